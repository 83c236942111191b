"""Which entries each run has, learned from the entries themselves and kept on disk.

Runs interleave and never close, so a log can have as many open runs as entries. No content is kept here.
"""

import sqlite3
from array import array
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Protocol

from ledger.audit.source import Fault
from ledger.log.entry import LOG_RUN, NO_HASH, Entry

BROKEN_RUN = "its run-prev line is not the hash of its run's previous entry"

# One run's entries within one stretch: the run, the first index, the first run-prev line, the last leaf hash
# in base64, every index as 64-bit integers, the first index without a body or -1, and how many have one.
# `sqlite3` binds these types several times faster than it does bytes and None.
Segment = tuple[str, int, str, str, bytearray, int, int]

_NO_HASH = b64encode(NO_HASH).decode()
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -32000;
    CREATE TABLE segments (run, first INTEGER PRIMARY KEY, run_prev, last_leaf, indexes, gap, bodies);
    CREATE TABLE erased (run PRIMARY KEY, idx) WITHOUT ROWID;
    CREATE TABLE held (run PRIMARY KEY, idx) WITHOUT ROWID;
    BEGIN;
"""


@dataclass(frozen=True, slots=True)
class IndexedRun:
    id: str
    indexes: "array[int]"
    # The index of the `run.erased` that ended it.
    erased: int | None = None


@dataclass(frozen=True)
class Totals:
    runs: int = 0
    bodies: int = 0
    erased_runs: int = 0
    # Bodies of erased runs that are still there.
    left_over: int = 0


class Runs(Protocol):
    """What a check of the whole log tells and asks of its runs. `RunIndex` says what each means."""

    def add(self, segments: Iterable[Segment]) -> None: ...

    def obey(self, order: Entry) -> None: ...

    def note_erasure(self, order: Entry) -> None: ...

    def first_broken_link(self) -> tuple[Fault | None, int]: ...

    def first_after_erasure(self) -> Fault | None: ...

    def first_missing_body(self) -> Fault | None: ...

    def totals(self, runs: int) -> Totals: ...


class RunIndex:
    def __init__(self) -> None:
        # An empty name asks SQLite for a private file, which it makes only when its cache overflows.
        self._database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def add(self, segments: Iterable[Segment]) -> None:
        self._database.executemany("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?)", segments)

    def obey(self, order: Entry) -> None:
        """Take in a hold, a release or an erasure."""
        execute, target = self._database.execute, order.target
        if order.type == "hold.placed":
            execute("INSERT OR IGNORE INTO held VALUES (?, ?)", (target, order.position))
        elif order.type == "hold.released":
            execute("DELETE FROM held WHERE run = ?", (target,))
        else:
            self.note_erasure(order)
            for (hold,) in execute("SELECT idx FROM held WHERE run = ?", (target,)):
                raise Fault(order.position, f"it erases a run that was under the hold of entry {hold}")

    def note_erasure(self, order: Entry) -> None:
        row = order.target, order.position
        self._database.execute("INSERT OR IGNORE INTO erased VALUES (?, ?)", row)

    def first_broken_link(self, *, midway: bool = False) -> tuple[Fault | None, int]:
        """The first entry that does not follow on from its run, and how many runs there are.

        `midway` says that the index began after the log did, so that a run may too.
        """
        broken, runs, current, head = None, 0, None, _NO_HASH
        statement = "SELECT run, first, run_prev, last_leaf FROM segments ORDER BY run, first"
        for run, first, run_prev, last_leaf in self._database.execute(statement):
            if run != current:
                current, head, runs = run, run_prev if midway else _NO_HASH, runs + 1
            if run_prev != head and (broken is None or first < broken):
                broken = first
            head = last_leaf
        return None if broken is None else Fault(broken, BROKEN_RUN), runs

    def first_after_erasure(self) -> Fault | None:
        statement = "SELECT indexes, idx FROM segments CROSS JOIN erased USING (run)"
        rows = self._database.execute(statement) if self._any_erased() else ()
        late = ((index, end) for packed, end in rows for index in array("q", packed) if index > end)
        first = min(late, default=None)
        return first and Fault(first[0], f"its run had been ended by the erasure at entry {first[1]}")

    def first_missing_body(self) -> Fault | None:
        statement = "SELECT MIN(gap) FROM segments WHERE gap >= 0 AND run NOT IN (SELECT run FROM erased)"
        (gap,) = self._database.execute(statement).fetchone()
        return None if gap is None else Fault(gap, "its body is missing, and no erasure covers it")

    def totals(self, runs: int) -> Totals:
        (bodies,) = self._database.execute("SELECT SUM(bodies) FROM segments").fetchone()
        statement = "SELECT COUNT(DISTINCT run), SUM(bodies) FROM segments CROSS JOIN erased USING (run)"
        erased, left_over = self._database.execute(statement).fetchone() if self._any_erased() else (0, 0)
        return Totals(runs, bodies, erased, left_over or 0)

    def erasure(self, run: str) -> int | None:
        row = self._database.execute("SELECT idx FROM erased WHERE run = ?", (run,)).fetchone()
        return row[0] if row else None

    def run(self, run: str) -> IndexedRun | None:
        self._sort()
        statement = "SELECT indexes FROM segments WHERE run = ? ORDER BY first"
        packed = b"".join([each for (each,) in self._database.execute(statement, (run,))])
        return IndexedRun(run, array("q", packed), self.erasure(run)) if packed else None

    def runs(self) -> Iterator[IndexedRun]:
        """In the order opened, without the log's own."""
        self._sort()
        statement = (
            "SELECT opening.run, erased.idx, part.indexes FROM segments opening"
            " LEFT JOIN erased USING (run) CROSS JOIN segments part ON part.run = opening.run"
            " WHERE opening.run_prev = ? AND opening.run != ? ORDER BY opening.first, part.first"
        )
        rows = self._database.execute(statement, (_NO_HASH, LOG_RUN))
        for (run, erased), parts in groupby(rows, itemgetter(0, 1)):
            yield IndexedRun(run, array("q", b"".join([part[2] for part in parts])), erased)

    def _sort(self) -> None:
        self._database.execute("CREATE INDEX IF NOT EXISTS by_run ON segments (run)")

    def _any_erased(self) -> bool:
        return self._database.execute("SELECT 1 FROM erased").fetchone() is not None
