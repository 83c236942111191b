"""The one place where stored bytes become a typed body, for the writer, the audit and every listing."""

from ledger.errors import DamageError
from projections.events.base import Body
from projections.events.encoding import BadBody, decode


def body_from(event_type: str, stored: bytes | None) -> Body:
    """Raises BadBody, as it does for a body that is missing, or NewerRelease."""
    return decode(event_type, stored or b"")


def sound_body(event_type: str, stored: bytes | None, problem: str) -> Body:
    """For a body that must be there and well formed. Otherwise a DamageError that opens with `problem`."""
    try:
        return body_from(event_type, stored)
    except BadBody as error:
        raise DamageError(f"{problem}: {error}.") from None
