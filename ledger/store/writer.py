"""The write path: take the lock, catch up with other writers, do the work, commit, and only then return.

Threads that arrive while a commit is on its way to disk share the next one.
"""

import os
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from ledger.errors import ConflictError, InputError, StorageError
from ledger.log.checkpoint import Checkpoint
from ledger.store.clock import Clock
from ledger.store.head import Head, load_head
from ledger.store.keys import Keyring
from ledger.store.seen import Seen
from ledger.store.tables import Session, Store, Tables
from ledger.store.transaction import Transaction
from ledger.store.views import project
from ledger.store.warm_runs import WarmRuns

if TYPE_CHECKING:
    from ledger.redaction.redactor import Redactor

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class _Job:
    work: Callable[[Transaction], Any]
    alone: bool
    done: bool = False
    result: Any = None
    error: BaseException | None = None


class _Spoiled(Exception):
    """A job failed half way, and the transaction was rolled back."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def _do(job: _Job, transaction: Transaction) -> None:
    before = transaction.size
    try:
        job.result = job.work(transaction)
    except InputError as error:
        # A refusal that comes before any append leaves the transaction fit for the other jobs.
        if transaction.size != before:
            raise
        job.error = error


class Writer:
    def __init__(
        self, store: Store, keyring: Keyring, seen: Seen, warm: WarmRuns, redactor: "Redactor | None"
    ) -> None:
        self._warm, self._redactor = warm, redactor
        self._clock = Clock()
        self._store = store
        self._keyring = keyring
        self._seen = seen
        self._known: Head | None = None
        self._committed: Checkpoint | None = None
        self._reset()
        _writers.add(self)

    def _reset(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._queue: list[_Job] = []
        self._leader: int | None = None

    def commit(self, work: Callable[[Transaction], T], *, alone: bool = False) -> T:
        """Run `work` under the write lock and return once all that it appended is durable.

        If it raises, none of that is written. It may be run on another thread, and more than once, so it
        must touch nothing but the transaction. With `alone`, it shares its commit with no other work.
        """
        job = _Job(work, alone)
        if self._leader == threading.get_ident():
            raise ConflictError("A ledger cannot be written to from within one of its own commits.")
        if batch := self._wait(job):
            try:
                self._lead(batch)
            finally:
                with self._changed:
                    self._leader = None
                    self._changed.notify_all()
        if job.error:
            raise job.error
        result: T = job.result
        return result

    def _wait(self, job: _Job) -> list[_Job]:
        """Wait until another thread has done the job, or it is this thread's turn to do some."""
        with self._changed:
            self._queue.append(job)
            try:
                while self._leader is not None and not job.done:
                    self._changed.wait()
            except BaseException:
                self._queue = [other for other in self._queue if other is not job]
                raise
            if job.done:
                return []
            self._leader = threading.get_ident()
            batch = [job] if job.alone else [other for other in self._queue if not other.alone]
            self._queue = [other for other in self._queue if other not in batch]
            return batch

    def _lead(self, batch: list[_Job]) -> None:
        try:
            self._commit_all(batch)
        except BaseException:
            for job in batch:
                if not job.done:
                    job.error, job.done = (
                        StorageError("The commit was interrupted. It may have happened."),
                        True,
                    )
            raise

    def _commit_all(self, jobs: list[_Job]) -> None:
        try:
            self._attempt(jobs)
        except _Spoiled as spoiled:
            if len(jobs) > 1:
                # Nothing was committed. One at a time, each gets the outcome that is its own.
                for job in jobs:
                    job.error = None
                    self._commit_all([job])
            else:
                jobs[0].error = spoiled.error
        except Exception as error:
            for job in jobs:
                job.error = error
        for job in jobs:
            job.done = True

    def _attempt(self, jobs: list[_Job]) -> None:
        known, self._known = self._known, None
        transaction, working = None, False
        try:
            with self._store.writing() as session:
                head = self._head(session, known)
                head.time = self._clock.time_after(head.time, session)
                transaction = Transaction(session, head, self._warm, self._redactor)
                working = True
                for job in jobs:
                    _do(job, transaction)
                working = False
                grown = transaction.finish()
            self._known = head
        except Exception as error:
            if working:
                raise _Spoiled(error) from None
            if isinstance(error, OSError):
                raise StorageError(f"{error.filename or 'The write lock'}: {error.strerror}.") from None
            raise
        finally:
            if transaction:
                transaction.release(committed=self._known is not None)
        if grown and head.note:
            self._committed = head.checkpoint()
            self._seen.advance(transaction.size, head.note)

    def _head(self, session: Session, known: Head | None) -> Head:
        if known and Tables(session).checkpoint() == known.note:
            return known
        project(session)
        seen = [checkpoint for checkpoint in (self._seen.checkpoint(), self._committed) if checkpoint]
        return load_head(session, self._keyring, known.signer if known else None, seen)


def _after_fork() -> None:
    # The threads that were waiting or leading exist only in the parent.
    for writer in _writers:
        writer._reset()


_writers: weakref.WeakSet[Writer] = weakref.WeakSet()
os.register_at_fork(after_in_child=_after_fork)
