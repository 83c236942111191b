"""What anyone who has the files, and not the key, can do to them."""

from ledger import Ledger
from tests.tampering.edits import Tamper, at_path, flipped, in_file, in_json, sql, swap
from tests.tampering.sample import AT, ERASURE, ROTATION


def _entries(edit):
    def rewrite(data):
        entries = []
        while data:
            end = 2 + int.from_bytes(data[:2], "big")
            entries, data = [*entries, data[2:end]], data[end:]
        edit(entries)
        return b"".join(len(entry).to_bytes(2, "big") + entry for entry in entries)

    return in_file("tile/entries/000", rewrite)


def _bodies(edit):
    def rewrite(data):
        lines = data.split(b"\n")
        edit(lines)
        return b"\n".join(lines)

    return in_file("bodies/000", rewrite)


def on_database():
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
    yield Tamper("ledger", "cut the file", in_file("ledger.db", lambda data: data[: len(data) // 2]))
    yield Tamper("ledger", "overwrite the file", in_file("ledger.db", lambda data: b"x" * len(data)))


def on_export():
    def remove(name):
        return lambda folder, sample: (folder / name).unlink()

    for name, change, index in [
        ("change an entry", _entries(at_path(AT, to=lambda e: e.replace(b"result.", b"answer."))), AT),
        ("change a signature", _entries(at_path(AT, to=lambda e: flipped(e, -20))), AT),
        ("remove an entry", _entries(lambda entries: entries.pop(AT)), AT),
        ("remove a tile's last entry", _entries(lambda entries: entries.pop()), 255),
        ("reorder entries", _entries(swap(AT)), AT),
        ("repeat an entry", _entries(lambda entries: entries.insert(AT, entries[AT - 1])), AT),
        ("add an entry", _entries(lambda entries: entries.append(entries[-1])), 255),
        ("add a byte to the entries", in_file("tile/entries/001.p/44", lambda data: data + b"\0"), 299),
        ("remove a file of entries", remove("tile/entries/001.p/44"), 256),
        ("change a body", _bodies(at_path(AT, to=lambda body: body.replace(b"12.50", b"21.50"))), AT),
        ("drop a body", _bodies(at_path(AT, to=lambda body: b"")), AT),
        ("remove a body's line", _bodies(lambda lines: lines.pop(AT)), AT),
        ("end a body with CR LF", _bodies(at_path(AT, to=lambda body: body + b"\r")), AT),
        ("invent an erased body", _bodies(at_path(8, to=lambda body: b"{}")), 8),
        ("add a body", in_file("bodies/001.p/44", lambda data: data + b"{}\n"), 299),
        ("cut the last line feed", in_file("bodies/001.p/44", lambda data: data[:-1]), 299),
        ("remove a file of bodies", remove("bodies/001.p/44"), 256),
        ("change a tile", in_file("tile/0/000", lambda data: flipped(data, 32 * AT)), AT),
        ("change a high tile", in_file("tile/1/000.p/1", lambda data: flipped(data, 0)), 255),
        ("lengthen a tile", in_file("tile/0/001.p/44", lambda data: data + bytes(32)), 299),
        ("remove a tile", remove("tile/0/000"), 0),
        ("remove a high tile", remove("tile/1/000.p/1"), 255),
        ("change the root", in_file("checkpoint", lambda data: flipped(data, 30)), None),
        ("change the size", in_file("checkpoint", lambda data: data.replace(b"\n300\n", b"\n256\n")), None),
        (
            "claim a vast size",
            in_file("checkpoint", lambda d: d.replace(b"\n300\n", b"\n%d\n" % 2**62)),
            None,
        ),
        ("change the checkpoint's signature", in_file("checkpoint", lambda data: flipped(data, -20)), None),
        ("remove the checkpoint", remove("checkpoint"), None),
    ]:
        yield Tamper("export", name, change, index)


def on_bundle():
    def foreign(file, sample):
        with Ledger.open(sample.path("ledger"), read_only=True) as log:
            event = {
                name: value for name, value in log.prove(11).items() if name in ("entry", "body", "proof")
            }
        in_json(lambda bundle: (bundle["events"].insert(5, event), bundle.pop("manifest")))(file, sample)

    def drop(number):
        return lambda bundle: bundle["events"].pop(number)

    for name, edit, index in [
        ("change an entry", at_path("events", 2, "entry", to=lambda e: e.replace("result.", "answer.")), AT),
        ("change a signature", at_path("events", 2, "entry", to=lambda e: flipped(e, -20)), AT),
        ("change a body", at_path("events", 2, "body", to=lambda body: body.replace("12.50", "21.50")), AT),
        ("drop a body", at_path("events", 2, "body", to=lambda body: None), AT),
        ("change a path", at_path("events", 2, "proof", to=lambda proof: flipped(proof, 40)), AT),
        (
            "change a proof's checkpoint",
            at_path("events", 2, "proof", to=lambda proof: flipped(proof, -20)),
            AT,
        ),
        ("remove the first event", drop(0), 2),
        ("remove a middle event", drop(2), AT + 1),
        ("remove the last event", drop(-1), None),
        ("remove every event", at_path("events", to=lambda events: []), None),
        ("remove an event and the manifest", lambda b: (drop(2)(b), b.pop("manifest")), AT + 1),
        ("reorder events", lambda bundle: swap(2)(bundle["events"]), AT + 1),
        ("repeat an event", lambda bundle: bundle["events"].insert(2, bundle["events"][2]), AT),
        (
            "change the manifest",
            at_path("manifest", to=lambda note: note.replace("count 6", "count 5")),
            None,
        ),
        ("change the manifest's signature", at_path("manifest", to=lambda note: flipped(note, -20)), None),
        ("put the checkpoint for the manifest", lambda b: b.update(manifest=b["checkpoint"]), None),
        ("change the root", at_path("checkpoint", to=lambda note: flipped(note, 30)), None),
        ("remove the first key", lambda bundle: bundle["keys"].pop(0), ROTATION),
        ("remove the rotation", lambda bundle: bundle["keys"].pop(), None),
        ("remove every key", at_path("keys", to=lambda keys: []), None),
        ("add a member", lambda bundle: bundle.update(note="All is well"), None),
    ]:
        yield Tamper("bundle", name, in_json(edit), index)
    yield Tamper("bundle", "add another run's event", foreign, 11)
    for name, edit in [
        ("repeat a member", lambda text: text.replace('"body":', '"body": "{}", "body":', 1)),
        ("cut the file", lambda text: text[: len(text) // 2]),
    ]:
        yield Tamper("bundle", name, lambda file, sample, edit=edit: file.write_text(edit(file.read_text())))


def on_proof():
    for name, edit, index in [
        ("change the entry", at_path("entry", to=lambda entry: entry.replace("result.", "answer.")), AT),
        ("change the body", at_path("body", to=lambda body: body.replace("12.50", "21.50")), AT),
        ("drop the body", at_path("body", to=lambda body: None), AT),
        ("change the index", at_path("proof", to=lambda proof: proof.replace("index 5", "index 4")), 4),
        ("change the path", at_path("proof", to=lambda proof: flipped(proof, 40)), AT),
        ("claim an erasure", lambda proof: proof.update(body=None, erasure=proof["keys"][1]), ROTATION),
    ]:
        yield Tamper("proof", name, in_json(edit), index)
