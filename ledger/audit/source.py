"""Where a whole log is read from. Nothing that comes through here is trusted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, TypeVar

from ledger.errors import DamageError
from ledger.store.sqlite_snapshot import ChangedWhileReading
from ledger.store.tables import Row

T = TypeVar("T")

_ATTEMPTS = 8


class Kind(StrEnum):
    LEDGER = "ledger"
    EXPORT = "export"
    BUNDLE = "bundle"
    PROOF = "proof"
    CERTIFICATE = "certificate"
    EXTRACT = "extract"
    REPORT = "report"

    @property
    def has_whole_runs(self) -> bool:
        return self not in (Kind.PROOF, Kind.CERTIFICATE, Kind.EXTRACT)


class Fault(DamageError):
    """Damage that lies at one entry."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(index, problem)
        self.index, self.problem = index, problem

    def __str__(self) -> str:
        return f"Entry {self.index}: {self.problem}."


@dataclass(frozen=True)
class Top:
    """What a source held at one moment, apart from its events."""

    checkpoint: bytes
    witnessed: list[tuple[int, bytes]]
    has_bodies: bool = True
    # How many rows of entries, of bodies and of hashes a database has.
    counts: tuple[int, int, int] | None = None
    # An erasure has committed, and the database's files have not been cleared of it.
    scrub_owed: bool = False


class Reader(Protocol):
    def top(self) -> Top: ...

    def checkpoint(self) -> bytes | None: ...

    def rows(self, start: int, stop: int, size: int) -> Iterator[Row]:
        """Whole tiles' worth of a log of this size, with their stored hashes. It may have gaps."""

    def rows_at(self, indexes: Sequence[int], size: int) -> Iterator[Row]:
        """Rows at rising indexes. It may have gaps, and need not give stored hashes."""

    def node(self, level: int, n: int, size: int) -> bytes:
        """A hash of the stored tree. See `merkle.Nodes`."""

    def place(self, level: int, n: int, size: int) -> str:
        """Where that hash is kept, for a message."""


class Source(Protocol):
    """It can be pickled, and then opens the same log in another process."""

    @property
    def kind(self) -> Kind: ...

    def reading(self) -> AbstractContextManager[Reader]:
        """Keep it short: an erasure waits for readers."""

    def close(self) -> None: ...


def read(source: Source, work: Callable[[Reader], T]) -> T:
    """Run `work`, again if a writer tore what it read."""
    for _ in range(_ATTEMPTS - 1):
        try:
            with source.reading() as reader:
                return work(reader)
        except ChangedWhileReading:
            continue
    with source.reading() as reader:
        return work(reader)
