"""The dishonest operator, who holds the keys and signs a whole log again.

It writes its own tiles and proofs, apart from the product's.
"""

import json
import shutil
import sqlite3
from base64 import b64encode
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ledger.log.entry import LOG_RUN, NO_HASH, Entry, parse_entry
from ledger.log.keyfile import LocalKey
from ledger.log.note import NoteSigner
from projections import merkle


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
        # Whoever can write the database can write this too.
        (ledger / "checkpoint.seen").write_bytes(self.checkpoint)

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
