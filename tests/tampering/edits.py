"""A tampering, and the small edits that one is made of."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tests.tampering.sample import Sample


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


def in_file(name, edit):
    return lambda folder, sample: (folder / name).write_bytes(edit((folder / name).read_bytes()))


def in_json(edit):
    def change(file, sample):
        document = json.loads(file.read_text())
        edit(document)
        file.write_text(json.dumps(document))

    return change


def at_path(*steps, to):
    """An edit that maps the value at the end of these steps."""

    def edit(value):
        for step in steps[:-1]:
            value = value[step]
        value[steps[-1]] = to(value[steps[-1]])

    return edit


def swap(at):
    return lambda items: items.insert(at, items.pop(at + 1))
