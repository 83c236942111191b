"""Finds entries whose times cannot be true: those after the auditor's clock, or after a witness saw them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from ledger.audit.checkpoints import Signed
from ledger.log.cosignature import cosigned_at
from ledger.log.entry import CLOCK_MARGIN, now
from ledger.log.note import FormatError, VerifierKey


def misdated(
    indexes: Sequence[int],
    time_of: Callable[[int], str],
    checkpoints: Sequence[Signed],
    witnesses: Sequence[VerifierKey],
) -> Iterator[str]:
    """What is therefore not established. `indexes` are the audited entries', whose times never fall."""

    def after(moment: datetime, size: int) -> str | None:
        def is_late(index: int) -> bool:
            return datetime.fromisoformat(time_of(index)) - moment > CLOCK_MARGIN

        covered = indexes[: bisect_left(indexes, size)]
        if not covered or not is_late(covered[-1]):
            return None
        first = covered[bisect_right(covered, False, key=is_late)]
        which = f"entry {first}" if first == covered[-1] else f"entries {first} to {covered[-1]}"
        return f"The time of {which}: {time_of(first)} is after"

    if late := after(datetime.fromisoformat(now()), indexes[-1] + 1):
        yield f"{late} this machine's clock. The writer's clock was fast, or this one is slow."
    for witness in witnesses:
        for signed in checkpoints:
            # A forged cosignature fails the audit elsewhere.
            with suppress(FormatError):
                if (seconds := cosigned_at(signed.note, witness)) is None:
                    continue
                seen = datetime.fromtimestamp(seconds, UTC)
                if late := after(seen, signed.size):
                    yield f"{late} {witness.name} had seen it, at {seen:%Y-%m-%dT%H:%M:%S}Z."
                    break
