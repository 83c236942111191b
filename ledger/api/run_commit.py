"""One commit to one run. All that can be done without the write lock is done before it is taken."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from ledger.api.connection import Connection
from ledger.api.idempotency import next_attempt
from ledger.errors import InputError
from ledger.store.rehearsal import Recorded, Recording
from ledger.store.transaction import Transaction
from ledger.store.views import Views
from projections import versions
from projections.events.base import Input
from projections.fold import Fold

# How often the work is done again because the run has moved. After that, what is left of it is done under the
# lock, so that a busy run does not starve.
_TRIES = 3


class RunCommit:
    def __init__(
        self,
        connection: Connection,
        name: str,
        run: str | None,
        bodies: Sequence[Input],
        raising: Collection[str],
    ) -> None:
        self._connection, self._name, self._run = connection, name, run
        self._bodies, self._raising = bodies, raising
        self._attempt = next_attempt()
        self._redacted = False

    def rehearsed(self) -> list[Recorded]:
        def rehearse(rehearsal: Recording) -> None:
            run = self._opened(rehearsal)
            rehearsal.raise_versions(run, self._raising)
            for body in self._bodies:
                rehearsal.append(run, body)

        return self._connection.commit_rehearsed(rehearse, self._append)

    def prepared(self) -> list[Recorded]:
        connection, bodies = self._connection, self._bodies
        connection.store()
        if self._run is None and (connection.redactor or any(body.JUDGED_BY for body in bodies)):
            self._run = connection.read(lambda session: Views(session).run_named(self._name))
            if self._run is None and connection.redactor:
                return self.rehearsed()
        if self._run is None:
            return connection.commit(self._append)
        self._redact(self._run)
        warm = connection.warm.get(self._run)
        if not any(warm.fold.judges(body) if warm else body.JUDGED_BY for body in bodies):
            connection.warm.give_way(self._run)
            if recorded := connection.commit(partial(self._append, patient=True)):
                return recorded
        with connection.warm.turn(self._run):
            for left in reversed(range(_TRIES)):
                # An erased run gets its error from the commit.
                with suppress(InputError):
                    connection.warm.using(self._run, connection.store(), self._prepare)
                if recorded := connection.commit(partial(self._append, patient=left > 0)):
                    break
        return recorded

    def _redact(self, run: str) -> None:
        if redactor := self._connection.redactor:
            before = None
            self._bodies = [before := redactor.redacted(run, body, before) for body in self._bodies]
            self._redacted = True

    def _prepare(self, fold: Fold) -> None:
        # New versions fold the run afresh, so work under the old ones would be lost.
        if not versions.newer_than(fold.versions, self._raising):
            fold.prepare(self._bodies)

    def _opened(self, recording: Recording) -> str:
        return self._run or recording.run_named(self._name) or recording.open_run(self._name)

    def _append(self, transaction: Transaction, *, patient: bool = False) -> list[Recorded]:
        """If it is `patient` and the run has moved, it appends nothing."""
        run, bodies = self._opened(transaction), self._bodies
        if self._attempt:
            bodies = self._attempt.stamp(transaction, bodies)
            if earlier := self._attempt.earlier(transaction, run, bodies):
                return earlier
        raised = self._raising and transaction.raise_versions(run, self._raising)
        if not transaction.fold(run).is_prepared(self._bodies) and patient and not raised:
            return []
        return [transaction.append(run, body, redacted=self._redacted) for body in bodies]
