"""The folds that an open ledger keeps in memory, so that a verdict need not read its run from the start.

A fold is used by one thread at a time: by a commit, or by whoever works ahead of one or reads a run's state.
"""

import os
import random
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from ledger.errors import ConflictError, LedgerError, NotFoundError
from ledger.log.entry import LOG_RUN
from ledger.store.history import StoredHistory
from ledger.store.tables import Session, Store
from ledger.store.views import RunRow, Views, read_current
from projections.events.catalogue import NewerRelease
from projections.fold import Fold
from projections.ruleset import Refused

T = TypeVar("T")

MEMORY = 512 << 20

# A fold's memory is reckoned from the bytes of the bodies that it has read. It keeps their texts, and an
# index of one source and of the latest of them. By the version of the values rules: the index's bytes for
# each one read, as `tracemalloc` finds them on JSON, and how many are read. Dense logs take up to twice that.
_EMPTY, _TEXT = 4 << 10, 2
_INDEX = {1: (16, 16 << 20), 2: (40, 512 << 10)}


class WarmRun:
    def __init__(self, row: RunRow, sessions: Callable[[], Session]) -> None:
        self.row, self.sessions = row, sessions
        self.history = StoredHistory(row, lambda: self.sessions())
        self.fold = Fold(row.id, self.history)
        self.in_use = threading.Lock()
        # The state of the log for which `row` is known to be as the database has it.
        self.as_of: object = None
        self.weight = 0

    def catch_up(self, row: RunRow) -> None:
        self.row, self.as_of = row, None
        try:
            self.fold.catch_up(row.last)
        except (Refused, NewerRelease) as error:
            raise LedgerError(f"Run {row.id} cannot be written to: {error}.") from None

    def weigh(self) -> int:
        (factor, most), folded = _INDEX[min(2, self.fold.versions.get("values", 2))], self.history.folded
        return _EMPTY + _TEXT * folded + factor * (min(folded, most) + self.history.largest)


def live_row(session: Session, run: str) -> RunRow:
    row = Views(session).run(run)
    if row is None or run == LOG_RUN:
        raise NotFoundError(f"There is no run with the id {run}.")
    if row.erased is not None:
        raise ConflictError(f"Run {run} was erased, which ended it. Record under another name.")
    return row


class WarmRuns:
    def __init__(self) -> None:
        self._reset()
        _all.add(self)

    def _reset(self) -> None:
        self._changing = threading.Lock()
        self._runs: dict[str, WarmRun] = {}
        # For each run that threads have or want the turn of: its lock, and how many they are.
        self._turns: dict[str, tuple[threading.RLock, int]] = {}
        self.weight = 0

    def get(self, run: str) -> WarmRun | None:
        return self._runs.get(run)

    @contextmanager
    def turn(self, run: str) -> Iterator[None]:
        """Threads that need one run's state go one by one, so that none undoes another's work ahead."""
        with self._changing:
            lock, wanting = self._turns.get(run) or (threading.RLock(), 0)
            self._turns[run] = lock, wanting + 1
        try:
            with lock:
                yield
        finally:
            with self._changing:
                if (wanting := self._turns.pop(run, (lock, 1))[1]) > 1:
                    self._turns[run] = lock, wanting - 1

    def give_way(self, run: str) -> None:
        """Wait for whoever has the run's turn."""
        if run in self._turns:
            with self.turn(run):
                pass

    def using(self, run: str, store: Store, work: Callable[[Fold], T]) -> T:
        """Give `work` the run's fold, caught up with the database. It takes no write lock."""

        def caught_up(session: Session) -> T:
            row = live_row(session, run)
            # A replica may be behind what another showed.
            warm = kept if kept and kept.row.last <= row.last else WarmRun(row, lambda: session)
            warm.sessions = lambda: session
            warm.catch_up(row)
            result = work(warm.fold)
            self.keep(warm)
            return result

        with self.turn(run), kept.in_use if (kept := self.get(run)) else nullcontext():
            # A commit that failed may have spoiled it meanwhile.
            kept = kept if kept is self.get(run) else None
            try:
                return read_current(store, caught_up)
            except Refused:
                raise
            except BaseException:
                self.drop(run)
                raise

    def keep(self, warm: WarmRun) -> None:
        """Weigh it again, and let others go if memory is short. A run that has a fold keeps that one."""
        with self._changing:
            if self._runs.setdefault(warm.row.id, warm) is not warm:
                return
            before, warm.weight = warm.weight, warm.weigh()
            self.weight += warm.weight - before
            if self.weight > MEMORY:
                self._shed(warm.row.id)

    def drop(self, run: str) -> None:
        with self._changing:
            self._remove(run)

    def _shed(self, spared: str) -> None:
        # At random: if runs take turns, the one that has waited longest is the next to be needed.
        for run in random.sample(list(self._runs), len(self._runs)):
            if self.weight <= MEMORY * 0.95:
                return
            if run != spared and run not in self._turns:
                self._remove(run)

    def _remove(self, run: str) -> None:
        if warm := self._runs.pop(run, None):
            self.weight -= warm.weight
            warm.weight = 0


def _after_fork() -> None:
    # A thread of the parent may have been half way through a fold.
    for runs in _all:
        runs._reset()


_all: weakref.WeakSet[WarmRuns] = weakref.WeakSet()
os.register_at_fork(after_in_child=_after_fork)
