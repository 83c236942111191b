"""Ways to tamper with a database, an export, a bundle and a proof. Every verifier must catch each of them.

    sample = make_sample(folder)                    # once
    for tamper in tampers("export", "bundle"):
        path = tamper.applied(sample, scratch)      # a tampered copy
        ...                                         # must fail, given sample.vkey and, if `tamper.since`,
                                                    # the checkpoint in sample.since

`Forgery` is the dishonest operator, who holds the keys and signs a whole log again. It writes its own tiles
and proofs, apart from the product's.
"""

import json
import shutil
import sqlite3
from base64 import b64encode
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ledger import Ledger
from ledger.log.entry import LOG_RUN, NO_HASH, Entry, parse_entry
from ledger.log.keyfile import LocalKey
from ledger.log.note import NoteSigner
from projections import merkle

ORIGIN = "example.com/sample"
# In the sample: an event in the middle of the bundled run, the rotation, and the erasure.
AT, ROTATION, ERASURE = 5, 9, 14


@dataclass
class Draft:
    """An event to be signed. `overrides` replaces lines of its entry that would be worked out."""

    run: str
    type: str
    body: bytes | None
    time: str
    body_hash: bytes
    key: str | None = None
    target: str | None = None
    overrides: dict | None = None
    signer: NoteSigner | None = None


class Forgery:
    """Change `drafts`, then write the log in any form."""

    def __init__(self, ledger, signers):
        self.signers = {str(signer.key): signer for signer in signers}
        with closing(sqlite3.connect(Path(ledger) / "ledger.db")) as database:
            rows = database.execute(
                "SELECT state, body FROM stored_events LEFT JOIN bodies ON idx = originator_version"
                " ORDER BY originator_version"
            ).fetchall()
        self.drafts = [
            Draft(entry.run, entry.type, body, entry.time, entry.body_hash, entry.key, entry.target)
            for entry, body in ((parse_entry(note), body) for note, body in rows)
        ]

    def insert(self, index, run, event_type, fields, **more):
        body = json.dumps({"salt": "0" * 32, **fields}, separators=(",", ":")).encode()
        self.drafts.insert(index, Draft(run, event_type, body, self.drafts[index - 1].time, b"", **more))

    def order(self, index, event_type, target):
        fields = {"by": "x", "target": target} | ({"lookups": []} if event_type == "run.erased" else {})
        self.insert(index, LOG_RUN, event_type, fields, target=target)

    def rekey(self):
        """Put a stranger's keys in place of the log's."""
        for draft in self.drafts:
            if draft.key:
                signer = NoteSigner.named(self.signers[draft.key].key.name, LocalKey())
                draft.body = draft.body.replace(draft.key.encode(), str(signer.key).encode())
                draft.key = str(signer.key)
                self.signers[draft.key] = signer

    def sign(self):
        self.notes, self.leaves, heads = [], [], {}
        signer = self.signers[self.drafts[0].key]
        for index, draft in enumerate(self.drafts):
            body_hash = draft.body_hash if draft.body is None else sha256(draft.body).digest()
            prev, run_prev = self.leaves[-1] if index else NO_HASH, heads.get(draft.run, NO_HASH)
            lines = (draft.run, run_prev, draft.time, draft.type, body_hash, draft.key, draft.target)
            entry = Entry(signer.key.name, index, prev, *lines)._replace(**draft.overrides or {})
            self.notes.append((draft.signer or signer).sign(entry.text()))
            self.leaves.append(merkle.leaf_hash(self.notes[-1]))
            heads[draft.run] = self.leaves[-1]
            retiring, signer = signer, self.signers.get(draft.key, signer)
        self.signer, self.nodes, size = signer, merkle.nodes_of(self.leaves), len(self.leaves)
        self.root = b64encode(merkle.root(self.nodes, size)).decode()
        text = f"{signer.key.name}\n{size}\n{self.root}\n".encode()
        lines = [each.line(text) for each in ([signer] if retiring is signer else [retiring, signer])]
        self.checkpoint = text + b"\n" + b"".join(lines)

    def write(self, path, kind, run=None):
        """Over a ledger, an export or a bundle's file. The read models are left as they were."""
        self.sign()
        if kind == "bundle":
            Path(path).write_text(json.dumps(self._bundle(run)))
        else:
            (self._write_database if kind == "ledger" else self._write_export)(Path(path))

    def _write_database(self, ledger):
        frontier = merkle.Frontier()
        with closing(sqlite3.connect(ledger / "ledger.db")) as database, database:
            for table in ("stored_events", "bodies", "tree", "witnessed"):
                database.execute(f"DELETE FROM {table}")
            for index, (draft, note, leaf) in enumerate(
                zip(self.drafts, self.notes, self.leaves, strict=True)
            ):
                database.execute(
                    "INSERT INTO stored_events VALUES ('log', ?, ?, ?)", (index, draft.type, note)
                )
                database.execute("INSERT INTO tree VALUES (?, ?)", (index, b"".join(frontier.append(leaf))))
                if draft.body is not None:
                    database.execute("INSERT INTO bodies VALUES (?, ?)", (index, draft.body))
            database.execute("UPDATE checkpoint SET note = ?", (self.checkpoint,))

    def _write_export(self, folder):
        shutil.rmtree(folder, ignore_errors=True)
        size = len(self.notes)
        items = {
            "tile/entries": [len(note).to_bytes(2, "big") + note for note in self.notes],
            "bodies": [(draft.body or b"") + b"\n" for draft in self.drafts],
        }
        for level in range(3):
            items[f"tile/{level}"] = [self.nodes(8 * level, n) for n in range(size >> 8 * level)]
        for name, each in items.items():
            for start in range(0, len(each), 256):
                part = each[start : start + 256]
                file = folder / name / (f"{start // 256:03}" + (f".p/{len(part)}" if len(part) < 256 else ""))
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(b"".join(part))
        (folder / "checkpoint").write_bytes(self.checkpoint)

    def _bundle(self, run):
        size = len(self.notes)

        def proved(index):
            path = "".join(
                b64encode(h).decode() + "\n" for h in merkle.prove_inclusion(self.nodes, index, size)
            )
            proof = f"c2sp.org/tlog-proof@v1\nindex {index}\n{path}\n{self.checkpoint.decode()}"
            return {"entry": self.notes[index].decode(), "proof": proof}

        own = [index for index, draft in enumerate(self.drafts) if draft.run == run]
        manifest = (
            f"claimledger/manifest/v1\norigin {self.signer.key.name}\nsize {size}\nroot {self.root}\n"
            f"run {run}\ncount {len(own)}\nlast {b64encode(self.leaves[own[-1]]).decode()}\n"
        )
        return {
            "format": "claimledger/bundle/v1",
            "checkpoint": self.checkpoint.decode(),
            "keys": [proved(index) for index, draft in enumerate(self.drafts) if draft.key],
            "witnessed": [],
            "events": [proved(index) | {"body": self.drafts[index].body.decode()} for index in own],
            "manifest": self.signer.sign(manifest.encode()).decode(),
        }


def signer_of(log):
    """The key in force, as its operator holds it."""
    return NoteSigner.named(log.origin, LocalKey.load(log.path / "log.key"))


@dataclass
class Sample:
    """300 events, with interleaved runs, a rotation, a hold and an erasure."""

    folder: Path
    signers: list[NoteSigner]
    # The ids of the bundled run, of another, and of the erased one.
    run: str
    other: str
    erased: str

    @property
    def vkey(self):
        """The first key. The checkpoint is signed by its successor."""
        return str(self.signers[0].key)

    @property
    def since(self):
        return self.folder / "since"

    def path(self, kind):
        """Of the untouched "ledger", "export", "bundle" or "proof"."""
        return self.folder / kind

    def copy(self, kind, scratch):
        copy = Path(scratch) / f"tampered-{kind}"
        shutil.rmtree(copy, ignore_errors=True)
        (shutil.copytree if self.path(kind).is_dir() else shutil.copyfile)(self.path(kind), copy)
        return copy

    def forgery(self):
        return Forgery(self.path("ledger"), self.signers)


def make_sample(folder):
    folder = Path(folder)
    with Ledger.open(folder / "ledger", create=True, origin=ORIGIN) as log:
        signers = [signer_of(log)]
        run, other, gone = log.run("bundled"), log.run("other"), log.run("gone")
        run.message("user", "How much was the fare?")
        other.message("user", "A secret of another run")
        run.record("fare", {}, '{"fare": 12.50, "note": "café"}')
        run.record("fare", {}, '{"fare": 13.50}')
        gone.message("user", "Forget me")
        log.rotate_key()
        signers.append(signer_of(log))
        run.message("user", "Thank you")
        other.message("user", "Goodbye")
        log.hold(gone, "a dispute")
        log.release(gone)
        assert log.erase(gone, "on request").index == ERASURE
        other.record_many([("count", {}, {"n": n}) for n in range(284)])
        run.message("user", "One last thing")
        log.export(folder / "export")
        log.bundle(run, folder / "bundle")
        (folder / "proof").write_text(json.dumps(log.prove(AT)))
        (folder / "since").write_bytes(log.checkpoint().encode())
        return Sample(folder, signers, run.id, other.id, gone.id)


@dataclass(frozen=True)
class Tamper:
    kind: str
    name: str
    change: Callable[[Path, Sample], None]
    # The entry that a verifier should name, where one is to blame.
    index: int | None = None
    # It leaves a valid log, which only the earlier checkpoint gives away.
    since: bool = False
    # Only the signature of an ordinary entry gives it away.
    signature: bool = False

    def applied(self, sample, scratch):
        path = sample.copy(self.kind, scratch)
        self.change(path, sample)
        return path

    def __str__(self):
        return f"{self.kind}: {self.name}"


def tampers(*kinds):
    return [tamper for tamper in _all() if not kinds or tamper.kind in kinds]


def flipped(data, at):
    """With one letter, digit or byte changed for another."""
    if isinstance(data, str):
        return flipped(data.encode(), at).decode()
    at %= len(data)
    return data[:at] + (b"B" if data[at] == ord("A") else b"A") + data[at + 1 :]


def sql(script):
    def change(ledger, sample=None):
        with closing(sqlite3.connect(ledger / "ledger.db")) as database:
            database.create_function("flipped", 2, flipped)
            database.executescript(script)

    return change


def _file(name, edit):
    return lambda folder, sample: (folder / name).write_bytes(edit((folder / name).read_bytes()))


def _entries(edit):
    def rewrite(data):
        entries = []
        while data:
            end = 2 + int.from_bytes(data[:2], "big")
            entries, data = [*entries, data[2:end]], data[end:]
        edit(entries)
        return b"".join(len(entry).to_bytes(2, "big") + entry for entry in entries)

    return _file("tile/entries/000", rewrite)


def _bodies(edit):
    def rewrite(data):
        lines = data.split(b"\n")
        edit(lines)
        return b"\n".join(lines)

    return _file("bodies/000", rewrite)


def _json(edit):
    def change(file, sample):
        document = json.loads(file.read_text())
        edit(document)
        file.write_text(json.dumps(document))

    return change


def _at(*steps, to):
    """An edit that maps the value at the end of these steps."""

    def edit(value):
        for step in steps[:-1]:
            value = value[step]
        value[steps[-1]] = to(value[steps[-1]])

    return edit


def _swap(at):
    return lambda items: items.insert(at, items.pop(at + 1))


def _forged(kind, edit):
    def change(path, sample):
        forgery = sample.forgery()
        edit(forgery, sample)
        forgery.write(path, kind, sample.run)

    return change


def _all():
    return [*_on_database(), *_on_export(), *_on_bundle(), *_on_proof(), *_by_operator()]


def _on_database():
    entry = "UPDATE stored_events SET state = {} WHERE originator_version = {}".format
    state = "(SELECT state FROM stored_events WHERE originator_version = {})".format
    move = "UPDATE stored_events SET originator_version = {1} WHERE originator_version = {0};".format
    retyped = "CAST(replace(CAST(state AS TEXT), 'result.served', 'answer.served') AS BLOB)"
    for name, script, index in [
        ("change an entry", entry(retyped, AT), AT),
        ("change a signature", entry("flipped(state, -20)", AT), AT),
        ("change the last entry", entry("flipped(state, -20)", 299), 299),
        ("change the rotation's signature", entry("flipped(state, -20)", ROTATION), ROTATION),
        ("put a number for an entry", entry(7, AT), AT),
        ("remove an entry", f"DELETE FROM stored_events WHERE originator_version = {AT}", AT),
        ("remove the first entry", "DELETE FROM stored_events WHERE originator_version = 0", 0),
        ("remove the last entry", "DELETE FROM stored_events WHERE originator_version = 299", 299),
        ("reorder entries", move(AT, 999) + move(AT + 1, AT) + move(999, AT + 1), AT),
        ("repeat an entry", entry(state(AT - 1), AT), AT),
        ("add an entry", f"INSERT INTO stored_events VALUES ('log', 300, 'x', {state(299)})", 300),
        ("hide an entry elsewhere", f"INSERT INTO stored_events VALUES ('x', 3, 'x', {state(3)})", None),
        ("change a body", f"UPDATE bodies SET body = flipped(body, -5) WHERE idx = {AT}", AT),
        ("drop a body", f"DELETE FROM bodies WHERE idx = {AT}", AT),
        ("drop the erasure's body", f"DELETE FROM bodies WHERE idx = {ERASURE}", ERASURE),
        ("drop every body", "DELETE FROM bodies", 0),
        ("invent an erased body", "INSERT INTO bodies VALUES (8, CAST('{}' AS BLOB))", 8),
        ("add a stray body", "INSERT INTO bodies VALUES (-1, CAST('{}' AS BLOB))", None),
        ("change a leaf hash", f"UPDATE tree SET hashes = flipped(hashes, 0) WHERE idx = {AT}", AT),
        ("change an inner hash", f"UPDATE tree SET hashes = flipped(hashes, -1) WHERE idx = {AT}", AT),
        ("change a high hash", "UPDATE tree SET hashes = flipped(hashes, -1) WHERE idx = 255", 255),
        ("remove a hash", f"DELETE FROM tree WHERE idx = {AT}", AT),
        ("add a stray hash", "INSERT INTO tree VALUES (300, zeroblob(32))", None),
        ("change the root", "UPDATE checkpoint SET note = flipped(note, 30)", None),
        ("change the checkpoint's signature", "UPDATE checkpoint SET note = flipped(note, -20)", None),
        ("remove the checkpoint", "DELETE FROM checkpoint", None),
        ("invent a witnessed checkpoint", "INSERT INTO witnessed SELECT 7, note FROM checkpoint", None),
        (
            "put a view for a table",
            "ALTER TABLE bodies RENAME TO b; CREATE VIEW bodies AS SELECT * FROM b",
            None,
        ),
    ]:
        yield Tamper("ledger", name, sql(script), index)
    yield Tamper("ledger", "cut the file", _file("ledger.db", lambda data: data[: len(data) // 2]))
    yield Tamper("ledger", "overwrite the file", _file("ledger.db", lambda data: b"x" * len(data)))


def _on_export():
    def remove(name):
        return lambda folder, sample: (folder / name).unlink()

    for name, change, index in [
        ("change an entry", _entries(_at(AT, to=lambda e: e.replace(b"result.", b"answer."))), AT),
        ("change a signature", _entries(_at(AT, to=lambda e: flipped(e, -20))), AT),
        ("remove an entry", _entries(lambda entries: entries.pop(AT)), AT),
        ("remove a tile's last entry", _entries(lambda entries: entries.pop()), 255),
        ("reorder entries", _entries(_swap(AT)), AT),
        ("repeat an entry", _entries(lambda entries: entries.insert(AT, entries[AT - 1])), AT),
        ("add an entry", _entries(lambda entries: entries.append(entries[-1])), 255),
        ("add a byte to the entries", _file("tile/entries/001.p/44", lambda data: data + b"\0"), 299),
        ("remove a file of entries", remove("tile/entries/001.p/44"), 256),
        ("change a body", _bodies(_at(AT, to=lambda body: body.replace(b"12.50", b"21.50"))), AT),
        ("drop a body", _bodies(_at(AT, to=lambda body: b"")), AT),
        ("remove a body's line", _bodies(lambda lines: lines.pop(AT)), AT),
        ("end a body with CR LF", _bodies(_at(AT, to=lambda body: body + b"\r")), AT),
        ("invent an erased body", _bodies(_at(8, to=lambda body: b"{}")), 8),
        ("add a body", _file("bodies/001.p/44", lambda data: data + b"{}\n"), 299),
        ("cut the last line feed", _file("bodies/001.p/44", lambda data: data[:-1]), 299),
        ("remove a file of bodies", remove("bodies/001.p/44"), 256),
        ("change a tile", _file("tile/0/000", lambda data: flipped(data, 32 * AT)), AT),
        ("change a high tile", _file("tile/1/000.p/1", lambda data: flipped(data, 0)), 255),
        ("lengthen a tile", _file("tile/0/001.p/44", lambda data: data + bytes(32)), 299),
        ("remove a tile", remove("tile/0/000"), 0),
        ("remove a high tile", remove("tile/1/000.p/1"), 255),
        ("change the root", _file("checkpoint", lambda data: flipped(data, 30)), None),
        ("change the size", _file("checkpoint", lambda data: data.replace(b"\n300\n", b"\n256\n")), None),
        ("claim a vast size", _file("checkpoint", lambda d: d.replace(b"\n300\n", b"\n%d\n" % 2**62)), None),
        ("change the checkpoint's signature", _file("checkpoint", lambda data: flipped(data, -20)), None),
        ("remove the checkpoint", remove("checkpoint"), None),
    ]:
        yield Tamper("export", name, change, index)


def _on_bundle():
    def foreign(file, sample):
        with Ledger.open(sample.path("ledger"), read_only=True) as log:
            event = {
                name: value for name, value in log.prove(11).items() if name in ("entry", "body", "proof")
            }
        _json(lambda bundle: (bundle["events"].insert(5, event), bundle.pop("manifest")))(file, sample)

    def drop(number):
        return lambda bundle: bundle["events"].pop(number)

    for name, edit, index in [
        ("change an entry", _at("events", 2, "entry", to=lambda e: e.replace("result.", "answer.")), AT),
        ("change a signature", _at("events", 2, "entry", to=lambda e: flipped(e, -20)), AT),
        ("change a body", _at("events", 2, "body", to=lambda body: body.replace("12.50", "21.50")), AT),
        ("drop a body", _at("events", 2, "body", to=lambda body: None), AT),
        ("change a path", _at("events", 2, "proof", to=lambda proof: flipped(proof, 40)), AT),
        ("change a proof's checkpoint", _at("events", 2, "proof", to=lambda proof: flipped(proof, -20)), AT),
        ("remove the first event", drop(0), 2),
        ("remove a middle event", drop(2), AT + 1),
        ("remove the last event", drop(-1), None),
        ("remove every event", _at("events", to=lambda events: []), None),
        ("remove an event and the manifest", lambda b: (drop(2)(b), b.pop("manifest")), AT + 1),
        ("reorder events", lambda bundle: _swap(2)(bundle["events"]), AT + 1),
        ("repeat an event", lambda bundle: bundle["events"].insert(2, bundle["events"][2]), AT),
        ("change the manifest", _at("manifest", to=lambda note: note.replace("count 6", "count 5")), None),
        ("change the manifest's signature", _at("manifest", to=lambda note: flipped(note, -20)), None),
        ("put the checkpoint for the manifest", lambda b: b.update(manifest=b["checkpoint"]), None),
        ("change the root", _at("checkpoint", to=lambda note: flipped(note, 30)), None),
        ("remove the first key", lambda bundle: bundle["keys"].pop(0), ROTATION),
        ("remove the rotation", lambda bundle: bundle["keys"].pop(), None),
        ("remove every key", _at("keys", to=lambda keys: []), None),
        ("add a member", lambda bundle: bundle.update(note="All is well"), None),
    ]:
        yield Tamper("bundle", name, _json(edit), index)
    yield Tamper("bundle", "add another run's event", foreign, 11)
    for name, edit in [
        ("repeat a member", lambda text: text.replace('"body":', '"body": "{}", "body":', 1)),
        ("cut the file", lambda text: text[: len(text) // 2]),
    ]:
        yield Tamper("bundle", name, lambda file, sample, edit=edit: file.write_text(edit(file.read_text())))


def _on_proof():
    for name, edit, index in [
        ("change the entry", _at("entry", to=lambda entry: entry.replace("result.", "answer.")), AT),
        ("change the body", _at("body", to=lambda body: body.replace("12.50", "21.50")), AT),
        ("drop the body", _at("body", to=lambda body: None), AT),
        ("change the index", _at("proof", to=lambda proof: proof.replace("index 5", "index 4")), 4),
        ("change the path", _at("proof", to=lambda proof: flipped(proof, 40)), AT),
        ("claim an erasure", lambda proof: proof.update(body=None, erasure=proof["keys"][1]), ROTATION),
    ]:
        yield Tamper("proof", name, _json(edit), index)


def _by_operator():
    """Logs that are signed throughout, and wrong."""

    def line(index, **overrides):
        return lambda forgery, sample: setattr(forgery.drafts[index], "overrides", overrides)

    def signed_by(index, number):
        return lambda forgery, sample: setattr(forgery.drafts[index], "signer", sample.signers[number])

    def fork(forgery, sample):
        forgery.drafts[AT].body = forgery.drafts[AT].body.replace(b"12.50", b"21.50")

    def write_on(forgery, sample):
        forgery.insert(20, sample.erased, "message.recorded", {"role": "user", "text": "Still here"})

    def erase_own(forgery, sample):
        forgery.order(20, "run.erased", LOG_RUN)

    def mislead(forgery, sample):
        draft = forgery.drafts[ERASURE]
        draft.body = draft.body.replace(sample.erased.encode(), sample.other.encode())

    past = "2001-01-01T00:00:00.000000Z"
    for kind in ("ledger", "export", "bundle"):
        for name, edit, index, flags in [
            ("sign it all with another key", lambda forgery, sample: forgery.rekey(), None, {}),
            ("cut the tail", lambda forgery, sample: forgery.drafts.pop(), None, {"since": True}),
            ("fork", fork, None, {"since": True}),
            ("sign with the retired key", signed_by(10, 0), 10, {"signature": True}),
            ("sign with a key before its time", signed_by(AT, 1), AT, {"signature": True}),
            ("have a key sign its own rotation", signed_by(ROTATION, 1), ROTATION, {}),
            ("break the chain", line(AT + 1, prev=NO_HASH), AT + 1, {}),
            ("break a run's chain", line(AT, run_prev=NO_HASH), AT, {}),
            ("break a run's chain far on", line(299, run_prev=NO_HASH), 299, {}),
            ("give a run a past", line(1, run_prev=b"x" * 32), 1, {}),
            ("turn time back", line(AT, time=past), AT, {}),
            ("give a date that never was", line(299, time="2999-02-30T00:00:00.000000Z"), 299, {}),
            ("misnumber an entry", line(AT, position=AT + 1), AT, {}),
        ]:
            yield Tamper(kind, name, _forged(kind, edit), index, **flags)
    for kind in ("ledger", "export"):
        for name, edit, index in [
            ("break the chain between tiles", line(256, prev=NO_HASH), 256),
            ("turn time back between tiles", line(256, time=past), 256),
            ("write to an erased run", write_on, 20),
            ("erase under a hold", lambda forgery, sample: forgery.drafts.pop(ERASURE - 1), ERASURE - 1),
            ("drop bodies with no erasure", lambda forgery, sample: forgery.drafts.pop(ERASURE), 7),
            ("erase the log's own run", erase_own, 20),
            ("name another target in the body", mislead, ERASURE),
            (
                "open the log twice",
                lambda forgery, sample: line(ROTATION, type="log.opened")(forgery, sample),
                9,
            ),
        ]:
            yield Tamper(kind, name, _forged(kind, edit), index)
