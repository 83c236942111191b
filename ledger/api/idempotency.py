"""Makes a retried write safe. The key is in the event's own body, so the two commit together.

The commits made under a key are numbered, and every input of a commit carries its number. A retry that does
the same work finds each commit in turn. Work that depends on what is already recorded calls `resume` first.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import cast

from ledger.api.connection import Connection
from ledger.errors import ConflictError
from ledger.store.history import entry_of, event_of, listed_row
from ledger.store.rehearsal import Recorded
from ledger.store.tables import Session, Tables
from ledger.store.transaction import Transaction
from ledger.store.views import Tagger, Views
from projections.events.base import VERDICT, Body, Event, Input, Verdict
from projections.events.encoding import encode

# These hold only what the caller gave. Other inputs can hold a fresh id, a fetch or a model's reply.
_SAID = frozenset(
    {
        "message.recorded",
        "call.requested",
        "result.served",
        "claims.submitted",
        "quote.submitted",
        "answer.served",
    }
)


@dataclass(frozen=True)
class Attempt:
    """One commit of an idempotent request."""

    key: str
    request: bytes

    def stamp(self, transaction: Transaction, bodies: Sequence[Input]) -> list[Input]:
        once = f"{transaction.tag('once', self.key)}:{transaction.tag('request', self.request)}"
        return [body.model_copy(update={"once": once}) for body in bodies]

    def earlier(self, transaction: Transaction, run: str, bodies: Sequence[Input]) -> list[Recorded]:
        """What the first attempt recorded, if there was one. The bodies are those that `stamp` gave."""

        session = transaction.session()
        events = self.inputs(session, run)
        if events and [event.body.TYPE for event in events] != [body.TYPE for body in bodies]:
            raise _reused()
        for event, body in zip(events, bodies, strict=False):
            if not self.request and body.TYPE in _SAID and encode(event.body) != encode(body):
                raise _reused()
        return [Recorded(run, event, _verdict_on(session, event)) for event in events]

    def inputs(self, session: Session, run: str) -> list[Event[Body]]:
        tag = Tagger(Tables(session))
        found = Views(session).find(tag("once", self.key))
        if found and (found[0].run != run or found[0].detail != tag("request", self.request)):
            raise _reused()
        rows = (listed_row(session, each.index) for each in found)
        return [event_of(row, entry_of(row)) for row in rows]


@dataclass
class _Request:
    key: str
    content: bytes
    commits: int = 0

    @property
    def next(self) -> Attempt:
        return Attempt(f"{self.commits} {self.key}", self.content)


_request: ContextVar[_Request | None] = ContextVar("request", default=None)


@contextmanager
def idempotent(key: str, request: bytes) -> Iterator[None]:
    token = _request.set(_Request(key, request))
    try:
        yield
    finally:
        _request.reset(token)


def next_attempt() -> Attempt | None:
    if (request := _request.get()) is None:
        return None
    attempt = request.next
    request.commits += 1
    return attempt


def resume(connection: Connection, run: str) -> list[Event[Body]]:
    """The inputs that earlier attempts committed from here on, so that this one can do only the rest.

    It passes over all of their commits, so it is for the last operation under a key.
    """
    request, done = _request.get(), list[Event[Body]]()
    while request and (events := connection.read(lambda session: request.next.inputs(session, run))):
        done += events
        request.commits += 1
    return done


def _verdict_on(session: Session, event: Event[Body]) -> Event[Verdict] | None:
    row = Tables(session).row(event.index + 1)
    if row is None or (entry := entry_of(row)).type != VERDICT:
        return None
    return cast(Event[Verdict], event_of(row, entry))


def _reused() -> ConflictError:
    return ConflictError("This idempotency key was used for a different request. Use a new key.")
