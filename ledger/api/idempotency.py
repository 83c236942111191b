"""Makes a retried write safe. The key is in the event's own body, so the two commit together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, cast

from ledger.errors import ConflictError
from ledger.store.history import entry_of, event_of, listed_row
from ledger.store.views import Views
from projections.events.base import Event, Input, Verdict

if TYPE_CHECKING:
    from ledger.store.transaction import Recorded, Transaction


@dataclass(frozen=True)
class Attempt:
    """One commit of an idempotent request."""

    key: str
    request: bytes

    def stamp(self, transaction: "Transaction", body: Input) -> Input:
        once = f"{transaction.tag('once', self.key)}:{transaction.tag('request', self.request)}"
        return body.model_copy(update={"once": once})

    def earlier(
        self, transaction: "Transaction", run: str, bodies: Sequence[Input]
    ) -> list["Recorded"] | None:
        """What the first attempt recorded, if there was one."""
        from ledger.store.transaction import Recorded

        session = transaction.session()
        found = Views(session).find(transaction.tag("once", self.key))
        if not found:
            return None
        reused = ConflictError("This idempotency key was used for a different request. Use a new key.")
        if found[0].run != run or found[0].detail != transaction.tag("request", self.request):
            raise reused
        recorded, index = [], found[0].index
        for body in bodies:
            event = self._event(transaction, run, index)
            if event is None or event.body.TYPE != body.TYPE:
                raise reused
            following = self._event(transaction, run, index + 1)
            verdict = (
                cast(Event[Verdict], following) if following and isinstance(following.body, Verdict) else None
            )
            recorded.append(Recorded(run, event, verdict))
            index += 2 if verdict else 1
        return recorded

    @staticmethod
    def _event(transaction: "Transaction", run: str, index: int) -> Event[Input] | None:
        if index >= transaction.size:
            return None
        row = listed_row(transaction.session(), index)
        entry = entry_of(row)
        return cast(Event[Input], event_of(row, entry)) if entry.run == run else None


_attempts: ContextVar[Iterator[Attempt] | None] = ContextVar("attempts", default=None)


@contextmanager
def idempotent(key: str, request: bytes) -> Iterator[None]:
    token = _attempts.set(map(lambda n: Attempt(f"{n} {key}", request), count()))  # noqa: C417
    try:
        yield
    finally:
        _attempts.reset(token)


def next_attempt() -> Attempt | None:
    attempts = _attempts.get()
    return next(attempts) if attempts else None
