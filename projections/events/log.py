"""Events of the log's own run. Their bodies are never erased."""

from projections.events.base import Input, Text


class LogOpened(Input):
    """Entry 0."""

    TYPE = "log.opened"

    format: int
    key: str
    # 32 random bytes in hex: the HMAC key under which run names and import identities are looked up.
    lookup_key: str


class KeyRotated(Input):
    """Signed by the old key. `key` signs from the next entry on."""

    TYPE = "key.rotated"

    key: str


class _Order(Input):
    target: str
    by: Text
    reason: Text = ""


class RunErased(_Order):
    """The bodies of the run `target` are gone, and the run has ended."""

    TYPE = "run.erased"

    # Keyed hashes of the run's name and import identities, so that it is not recorded again by accident.
    lookups: tuple[str, ...]


class HoldPlaced(_Order):
    """The run `target` cannot be erased until the hold is released."""

    TYPE = "hold.placed"


class HoldReleased(_Order):
    TYPE = "hold.released"
