"""What a cluster's workers run. Each task wraps the function that a replay on one machine calls.

Runs are dealt into shares by their ids. A share's rows travel with it from the scan that verified them, so
the log is read once, and nothing that is folded can have changed since it was checked.
"""

import pickle
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, cast

import projections
from ledger import audit, log
from ledger.audit.contents import VerifiedRow
from ledger.audit.run_index import RunIndex, Segment, Totals
from ledger.audit.run_replay import Tally, each_hashed, in_log_order, replay_own_run, replay_runs
from ledger.audit.scan import Scanned, Stretch, scan
from ledger.audit.source import Fault, Kind, Reader, Source
from ledger.audit.workers import Shared
from ledger.errors import DamageError, InputError
from ledger.log.entry import LOG_RUN
from ledger.store import bodies
from ledger.store.tables import Row

# About how many events a share has, and how many indexes a part of the digest spans.
SHARE = 16_384

# Bytes on their way to the share, or the part of the digest, that has this number.
Parcel = tuple[int, bytes]
# An event's index, body, time and type.
_Packed = tuple[int, bytes | None, str, str]


class Links(NamedTuple):
    """What `RunIndex` says of one share."""

    broken: Fault | None
    after_erasure: Fault | None
    missing_body: Fault | None
    totals: Totals


@cache
def code() -> str:
    """A hash of the rules, and of the code that checks entries and compares verdicts."""
    folders = [Path(package.__path__[0]) for package in (projections, audit, log)]
    files = [*(file for folder in folders for file in sorted(folder.rglob("*.py"))), Path(bodies.__file__)]
    return sha256(b"".join(sha256(file.read_bytes()).digest() for file in files)).hexdigest()


def other_code(worker: str) -> InputError:
    return InputError(
        f"The worker {worker} has other rule code than this machine, so it was refused."
        " Install this same release of claimledger on every worker."
    )


def shares_of(size: int) -> int:
    return -(-size // SHARE)


def share_of(run: str, shares: int) -> int:
    return int(run, 16) % shares


def scan_stretch(expected: str, pickled_source: bytes, stretch: Stretch) -> tuple[Scanned, list[Parcel]]:
    _check_code(expected)
    with closing(_Recorder(pickle.loads(pickled_source))) as source:
        scanned = scan(Shared(source, None), stretch)
    shares, dealt = shares_of(stretch.size), defaultdict[int, list[tuple[Segment, list[_Packed]]]](list)
    for segment in scanned.segments:
        rows = (source.seen[index - stretch.start] for index in array("q", segment[4]))
        dealt[share_of(segment[0], shares)].append((segment, list(map(_packed, rows))))
    return replace(scanned, segments=[]), [(share, pickle.dumps(each)) for share, each in dealt.items()]


def summary_of(stretch: tuple[Scanned, list[Parcel]]) -> tuple[Scanned, list[int]]:
    """What the client needs: the result, and which shares it has parcels for."""
    return stretch[0], [share for share, _ in stretch[1]]


def mark_of(scanned: Scanned) -> tuple[object, ...]:
    """The last leaf's hash covers every entry of a stretch, and those cover the bodies that are there."""
    return scanned.closing, scanned.body_bytes, str(scanned.fault)


def accepted(stretch: tuple[Scanned, list[Parcel]], mark: bytes) -> list[Parcel]:
    """A stretch is read again if its worker is lost, and must then be what the client has joined."""
    if mark_of(stretch[0]) != pickle.loads(mark):
        raise DamageError("The log changed after it was verified.")
    return stretch[1]


def check_links(expected: str, parcels: list[Parcel], erasures: bytes) -> Links:
    with _share(expected, parcels, erasures) as (index, _):
        broken, runs = index.first_broken_link()
        return Links(broken, index.first_after_erasure(), index.first_missing_body(), index.totals(runs))


def fold_share(expected: str, parcels: list[Parcel], erasures: bytes) -> tuple[Tally, list[Parcel]]:
    with _share(expected, parcels, erasures) as (index, rows):
        tally = replay_runs(rows, [run for run in index.runs() if run.erased is None])
        if own := index.run(LOG_RUN):
            tally.add(replay_own_run(rows.at(own.indexes)))
    parts = defaultdict[int, bytearray](bytearray)
    for hashed in each_hashed(tally.hashes):
        parts[int.from_bytes(hashed[:8]) // SHARE] += hashed
    return replace(tally, hashes=bytearray()), [(part, bytes(hashes)) for part, hashes in parts.items()]


def digest_part(parcels: list[Parcel]) -> bytes:
    return in_log_order(b"".join(hashes for _, hashes in parcels))


def _check_code(expected: str) -> None:
    """A worker can join at any time, so each task that verifies or folds asks."""
    if code() != expected:
        from distributed import get_worker

        raise other_code(get_worker().address)


def _packed(row: Row) -> _Packed:
    time, kind = row.entry.decode().split("\n", 8)[6:8]
    return row.position, row.body, time.removeprefix("time "), kind.removeprefix("type ")


@dataclass(frozen=True)
class _Held:
    rows: dict[int, VerifiedRow]

    def at(self, indexes: Sequence[int]) -> Iterator[VerifiedRow]:
        return map(self.rows.__getitem__, indexes)


@contextmanager
def _share(expected: str, parcels: list[Parcel], erasures: bytes) -> Iterator[tuple[RunIndex, _Held]]:
    _check_code(expected)
    dealt: list[tuple[Segment, list[_Packed]]] = [each for _, data in parcels for each in pickle.loads(data)]
    # A fold reads no entry, so those stay behind.
    rows = {
        position: VerifiedRow(position, b"", body, segment[0], time, kind)
        for segment, packed in dealt
        for position, body, time, kind in packed
    }
    with closing(RunIndex()) as index:
        index.add(segment for segment, _ in dealt)
        for erasure in pickle.loads(erasures):
            index.note_erasure(erasure)
        yield index, _Held(rows)


class _Recorder:
    """A source, and its reader, that keeps the rows that were last read from it."""

    def __init__(self, source: Source) -> None:
        self._source, self.seen = source, list[Row]()
        self.kind: Kind = source.kind

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        with self._source.reading() as self._reader:
            yield cast(Reader, self)

    def rows(self, start: int, stop: int, size: int) -> Iterator[Row]:
        self.seen = []
        for row in self._reader.rows(start, stop, size):
            self.seen.append(row)
            yield row

    def __getattr__(self, name: str) -> object:
        return getattr(self._reader, name)

    def close(self) -> None:
        self._source.close()
