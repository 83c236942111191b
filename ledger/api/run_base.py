"""What every part of `Run` builds on: committing inputs to the run, and reading it back."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ledger.api.connection import Connection
from ledger.api.idempotency import next_attempt
from ledger.errors import ConflictError, NotFoundError
from ledger.store.history import StoredHistory
from ledger.store.tables import Session, Tables
from ledger.store.views import Tagger, Views
from projections.events.base import Input
from projections.fold import Fold

if TYPE_CHECKING:
    from ledger.store.transaction import Recorded, Transaction

T = TypeVar("T")


class RunBase:
    def __init__(self, connection: Connection, name: str, run_id: str | None = None) -> None:
        self.name = name
        self._connection = connection
        self._id = run_id

    @property
    def id(self) -> str:
        """32 hex digits, random. Entries carry this and never the name."""
        if self._id is None:
            self._id = self._connection.read(self._find) or self._connection.commit(self._opened)
        return self._id

    def __repr__(self) -> str:
        return f"Run({self.name!r})"

    def _commit(self, *bodies: Input) -> list["Recorded"]:
        """Record inputs with their verdicts, all or none. A new run's `run.opened` goes with them."""
        attempt = next_attempt()

        def work(transaction: "Transaction") -> list["Recorded"]:
            run = self._opened(transaction)
            if attempt is None:
                return [transaction.append(run, body) for body in bodies]
            transaction.fold(run)
            stamped = attempt.stamp(transaction, bodies)
            return attempt.earlier(transaction, run, stamped) or [transaction.append(run, b) for b in stamped]

        if not bodies:
            return []
        recorded = self._connection.commit(work)
        self._id = recorded[0].run
        return recorded

    def _read(self, work: Callable[[StoredHistory], T]) -> T:
        """Read the run's recorded events, verdicts included. It needs no private key."""
        return self._connection.read(lambda session: work(self._history(session)[0]))

    def _state(self, work: Callable[[Fold], T]) -> T:
        """Read the run's state, folded afresh from its inputs. It needs no private key."""

        def folded(session: Session) -> T:
            history, run, last = self._history(session)
            fold = Fold(run, history)
            fold.catch_up(last)
            return work(fold)

        return self._connection.read(folded)

    def _history(self, session: Session) -> tuple[StoredHistory, str, int]:
        self._id = self._id or self._find(session)
        row = Views(session).run(self._id) if self._id else None
        if row is None:
            raise NotFoundError(f"Nothing has been recorded in the run {self.name!r}.")
        if row.erased is not None:
            raise ConflictError(f"The run {self.name!r} was erased.")
        return StoredHistory(row, lambda: session), row.id, row.last

    def _find(self, session: Session) -> str | None:
        found = Views(session).find(Tagger(Tables(session))("run", self.name))
        return found[0].run if found else None

    def _opened(self, transaction: "Transaction") -> str:
        return self._id or transaction.run_named(self.name) or transaction.open_run(self.name)
