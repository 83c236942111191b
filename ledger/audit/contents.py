"""What an audit has verified, for those who go on to use it.

A source can change after it was checked. So each row that is read again is held to the leaf hash that the
audit derived, and its body to its entry.
"""

import os
from array import array
from binascii import a2b_base64
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple, Protocol

from ledger.audit.documents import Document
from ledger.audit.excerpt import Excerpt
from ledger.audit.proofs import Prover
from ledger.audit.report_record import Record
from ledger.audit.run_index import IndexedRun, RunIndex
from ledger.audit.source import Fault, Reader, read
from ledger.audit.whole_log import WholeLog, root_at
from ledger.audit.workers import Shared
from ledger.errors import ConflictError, InputError, NotFoundError
from ledger.log.entry import LOG_RUN, parse_entry
from ledger.log.note import NoteSigner
from ledger.store.bodies import body_from
from projections.events.base import Body, Event
from projections.events.catalogue import NewerRelease
from projections.events.encoding import BadBody
from projections.merkle import HASH_SIZE

_PAGE = 2048
_CHANGED = "it changed after it was verified"


class VerifiedRow(NamedTuple):
    position: int
    entry: bytes
    # None where the run was erased, or the export has no bodies.
    body: bytes | None
    run: str
    time: str
    type: str


class Rows(Protocol):
    def at(self, indexes: Sequence[int]) -> Iterator[VerifiedRow]:
        """The rows at rising indexes, all of which were verified. Raises Fault if one has changed."""


class BoundRows:
    def __init__(self, reader: Reader, leaves: int, size: int) -> None:
        self._reader, self._leaves, self._size = reader, leaves, size

    def at(self, indexes: Sequence[int]) -> Iterator[VerifiedRow]:
        rows, leaves = self._reader.rows_at(indexes, self._size), self._leaves
        for index in indexes:
            _, entry, body, _ = next(rows, None) or (index, b"", None, None)
            if sha256(b"\x00" + entry).digest() != os.pread(leaves, HASH_SIZE, index * HASH_SIZE):
                raise Fault(index, _CHANGED)
            # These bytes have been parsed strictly once.
            _, _, _, _, run, _, time, kind, body_hash, _ = entry.decode().split("\n", 9)
            if body is not None and sha256(body).digest() != a2b_base64(body_hash[5:]):
                raise Fault(index, _CHANGED)
            yield VerifiedRow(index, entry, body, run[4:], time[5:], kind[5:])


@contextmanager
def bound_rows(shared: Shared, reader: Reader, size: int) -> Iterator[BoundRows]:
    assert shared.leaves, "the audit was asked not to keep its contents"
    with open(shared.leaves, "rb", buffering=0) as leaves:
        yield BoundRows(reader, leaves.fileno(), size)


def body_of(row: VerifiedRow) -> bytes:
    """For a run that was whole when it was verified."""
    if row.body is None:
        raise Fault(row.position, "its body went missing after it was verified")
    return row.body


def readable(rows: Iterable[VerifiedRow]) -> Iterator[Event[Body]]:
    """Passes over the bodies that are erased, malformed or from a newer release."""
    for row in rows:
        with suppress(BadBody, NewerRelease):
            yield Event(row.position, row.time, body_from(row.type, row.body))


class LogContents:
    """Of a ledger or an export.

    `witnessed` is by rising size. The log's signatures on them were checked, and only the named witnesses'.
    """

    def __init__(self, log: WholeLog, shared: Shared, index: RunIndex) -> None:
        self.log, self.index, self._shared = log, index, shared
        self.signed, self.witnessed, self.has_bodies = log.signed, log.witnessed, log.has_bodies

    def key_events(self) -> list[bytes]:
        """Their entries."""
        return [row.entry for row in self.rows_at(self.log.chain.indexes)]

    def rows(self, run: IndexedRun | None = None) -> Iterator[VerifiedRow]:
        """One run's events, or all, in log order. An erased run's have no bodies."""
        return self.rows_at(run.indexes if run else range(self.signed.size))

    def rows_at(self, indexes: Sequence[int]) -> Iterator[VerifiedRow]:
        any_erased = self.log.totals.erased_runs > 0
        for at in range(0, len(indexes), _PAGE):
            with self.reading() as rows:
                for row in rows.at(indexes[at : at + _PAGE]):
                    suspect = any_erased and (row.body is None or self.log.totals.left_over)
                    if suspect and self.index.erasure(row.run) is not None:
                        yield row._replace(body=None)
                        continue
                    if self.has_bodies:
                        body_of(row)
                    yield row

    def runs(self) -> Iterator[IndexedRun]:
        return self.index.runs()

    def root_at(self, size: int) -> bytes:
        return read(self._shared.source, lambda reader: root_at(reader, size, self.signed.checkpoint))

    def bundle(self, run: str, signer: NoteSigner | None = None) -> Document:
        found = None if run == LOG_RUN else self.index.run(run)
        if found is None:
            raise NotFoundError(f"There is no run with the id {run}.")
        if found.erased is not None:
            raise ConflictError(f"Run {run} was erased.")
        if not self.has_bodies:
            raise InputError("This export has no bodies, and a bundle needs them.")

        def work(reader: Reader) -> Document:
            prover = Prover(reader, self.signed, self.log.chain.indexes, self.witnessed)
            return prover.bundle(found.indexes, signer)

        return read(self._shared.source, work)

    @contextmanager
    def reading(self) -> Iterator[Rows]:
        with (
            self._shared.source.reading() as reader,
            bound_rows(self._shared, reader, self.signed.size) as rows,
        ):
            yield rows


class ExcerptContents:
    """Of one file. It is all in memory, where it cannot change."""

    def __init__(self, excerpt: Excerpt, documents: list[Document], record: Record | None = None) -> None:
        """A report has a `record`, and a document for each run. Any other file is its own one document."""
        self.excerpt, self.documents, self.record = excerpt, documents, record
        self.signed, self.witnessed = excerpt.signed, excerpt.witnessed
        self.has_bodies = excerpt.parts.events[0].body is not None
        self._rows = {
            entry.position: VerifiedRow(
                entry.position, event.entry, event.body, entry.run, entry.time, entry.type
            )
            for entry, event in zip(excerpt.entries, excerpt.parts.events, strict=True)
        }
        self._runs: dict[str, IndexedRun] = {}
        for row in self.rows():
            self._runs.setdefault(row.run, IndexedRun(row.run, array("q"))).indexes.append(row.position)

    def key_events(self) -> list[bytes]:
        return [event.entry for event in self.excerpt.parts.keys]

    def rows(self, run: IndexedRun | None = None) -> Iterator[VerifiedRow]:
        return self.at(run.indexes if run else sorted(self._rows))

    def at(self, indexes: Sequence[int]) -> Iterator[VerifiedRow]:
        return map(self._rows.__getitem__, indexes)

    def runs(self) -> Iterator[IndexedRun]:
        return iter(self._runs.values() if self.excerpt.parts.kind.has_whole_runs else ())

    def bundle(self, run: str, signer: NoteSigner | None = None) -> Document:
        """A bundle gives itself, with whatever manifest it has."""
        if not self.excerpt.parts.kind.has_whole_runs or run not in self._runs:
            raise NotFoundError(f"This file does not hold the whole of run {run}.")
        return self._bundles[run]

    @cached_property
    def _bundles(self) -> dict[str, Document]:
        return {parse_entry(each["events"][0]["entry"].encode()).run: each for each in self.documents}

    def reading(self) -> AbstractContextManager[Rows]:
        return nullcontext(self)


Contents = LogContents | ExcerptContents
