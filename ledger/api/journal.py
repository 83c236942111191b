"""A run as the rest of the API uses it: commit inputs, read its events, fold its state."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, Self, TypeVar

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.content import as_name
from ledger.api.run_commit import RunCommit
from ledger.errors import ConflictError, NotFoundError
from ledger.log.entry import LOG_RUN
from ledger.store.history import StoredHistory
from ledger.store.rehearsal import Recorded
from ledger.store.tables import Session
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow, Views
from projections import versions
from projections.events.base import Input, Verdict
from projections.fold import Fold
from projections.ruleset import Refused

if TYPE_CHECKING:
    from ledger.redaction.redactor import Redactor

T = TypeVar("T")
V = TypeVar("V", bound=Verdict)


class Journal:
    def __init__(self, connection: Connection, name: str, run_id: str | None = None) -> None:
        self.name = name
        self.connection = connection
        self._id = run_id
        # The sub-agent whose messages, calls, results and answers are recorded through this.
        self.scope: str | None = None
        # The rule sets in which every commit first brings the run up to date.
        self.raising: Collection[str] = ()

    @classmethod
    def named(cls, connection: Connection, name: str) -> Self:
        """It need not have begun. One that has may be given by its id."""
        name = as_name(name, "run's name")
        like_id = name != LOG_RUN and re.fullmatch("[0-9a-f]{32}", name) and connection.directory.exists()
        if like_id and connection.read(lambda session: Views(session).run(name)):
            return cls.existing(connection, records.run_row(connection, name))
        return cls(connection, name)

    @classmethod
    def existing(cls, connection: Connection, row: RunRow) -> Self:
        opened = connection.read(lambda session: records.opening(session, row))
        if opened is None:
            raise ConflictError(f"Run {row.id} was erased.")
        return cls(connection, opened.name, row.id)

    @property
    def id(self) -> str:
        """Asking for it records a run that has not begun."""
        if self._id is None:
            self._id = self.connection.read(self._find) or self.connection.commit(self.opened)
        return self._id

    def within(self, scope: str) -> Self:
        inner = copy(self)
        inner.scope = scope
        return inner

    def require(self, body: Input) -> None:
        """Refuse now what the run's rules are too old for, before work is done whose record would be lost."""
        try:
            with suppress(NotFoundError):
                if body.additions() and not self.raising and self.connection.directory.exists():
                    self.state(lambda fold: versions.check_understood(body, fold.versions))
        except Refused as error:
            raise ConflictError(str(error)) from None

    def commit(self, *bodies: Input, raising: Collection[str] = (), slow: bool = False) -> list[Recorded]:
        """Record inputs with their verdicts, all or none. A new run's `run.opened` goes with them.

        So does a `versions.raised`, if the run is behind in any of the rule sets named in `raising`. Say
        `slow` where much work rests on an earlier one of these same bodies: the whole commit is then
        rehearsed.
        """
        if not bodies:
            return []
        commit = RunCommit(self.connection, self.name, self._id, bodies, {*raising, *self.raising})
        recorded = commit.rehearsed() if slow else commit.prepared()
        self._id = recorded[0].run
        return recorded

    def append(self, body: Input) -> int:
        """Commit one input, and give its index."""
        return self.commit(body)[0].event.index

    def verdict_on(self, body: Input, kind: type[V]) -> V:
        """Commit one input, and give the verdict that it calls for."""
        verdict, redactor = self.commit(body)[0].verdict, self.connection.redactor
        assert verdict and isinstance(verdict.body, kind)
        return redactor.restored(self.id, body, verdict.body) if redactor else verdict.body

    def as_recorded(self, text: str) -> str:
        """What the run would hold in its place. That differs only where the ledger redacts."""
        redactor = self.redactor()
        return redactor.tokens(self.id).redacted(text) if redactor else text

    def redactor(self) -> "Redactor | None":
        if self.connection.directory.exists():
            self.connection.store()
        return self.connection.redactor

    def read(self, work: Callable[[StoredHistory], T]) -> T:
        """Read the run's recorded events, verdicts included. It needs no private key."""
        return self.connection.read(lambda session: work(StoredHistory(self._live(session), lambda: session)))

    def state(self, work: Callable[[Fold], T]) -> T:
        """Read the run's state. It needs no private key. What `work` gives must not change with the fold."""
        run = self.connection.read(self._live).id
        return self.connection.warm.using(run, self.connection.store(), work)

    def row(self, session: Session) -> RunRow | None:
        """None if the run has not begun."""
        self._id = self._id or self._find(session)
        return Views(session).run(self._id) if self._id else None

    def _live(self, session: Session) -> RunRow:
        row = self.row(session)
        if row is None:
            raise NotFoundError(f"Nothing has been recorded in the run {self.name!r}.")
        if row.erased is not None:
            raise ConflictError(f"The run {self.name!r} was erased.")
        return row

    def _find(self, session: Session) -> str | None:
        return Views(session).run_named(self.name)

    def opened(self, transaction: Transaction) -> str:
        """The run's id. One that has not begun is opened in this transaction."""
        return self._id or transaction.run_named(self.name) or transaction.open_run(self.name)


def raise_versions(journal: Journal) -> tuple[str, ...]:
    run, newer = journal.state(
        lambda fold: (fold.run, versions.newer_than(fold.versions, versions.RULE_SETS))
    )
    if not newer:
        journal.connection.await_standby()
    return newer and journal.connection.commit(lambda transaction: transaction.raise_versions(run))
