"""The one place where stored bytes become a typed body, for the writer, the audit and every listing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Protocol

from ledger.errors import DamageError
from projections.events.base import Body, Event
from projections.events.catalogue import NewerRelease
from projections.events.encoding import BadBody, decode


class Stored(Protocol):
    """An event's row, with what its entry says."""

    @property
    def position(self) -> int: ...
    @property
    def time(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def body(self) -> bytes | None: ...


def body_from(event_type: str, stored: bytes | None) -> Body:
    """Raises BadBody, as it does for a body that is missing, or NewerRelease."""
    return decode(event_type, stored or b"")


def sound_body(event_type: str, stored: bytes | None, problem: str) -> Body:
    """For a body that must be there and well formed. Otherwise a DamageError that opens with `problem`."""
    try:
        return body_from(event_type, stored)
    except BadBody as error:
        raise DamageError(f"{problem}: {error}.") from None


def readable(rows: Iterable[Stored]) -> Iterator[Event[Body]]:
    """Passes over the bodies that are erased, malformed or from a newer release."""
    for row in rows:
        with suppress(BadBody, NewerRelease):
            yield Event(row.position, row.time, body_from(row.type, row.body))
