"""By when entries are known to have existed, and which of their own times therefore cannot be true."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from ledger.audit.checkpoints import Signed
from ledger.audit.results import AuditOutcome, Existed, Timestamped
from ledger.audit.trust import Trust
from ledger.log.cosignature import cosigned_at
from ledger.log.entry import CLOCK_MARGIN, now
from ledger.log.note import FormatError, VerifierKey


def timestamped_answer(trust: Trust, checkpoints: Sequence[Signed], audited: Sequence[int]) -> Timestamped:
    """The log extends each of `checkpoints`. `audited` are the rising indexes that need dating."""
    from ledger.log.timestamp import tokens_in

    try:
        tokens = [(token, each.size) for each in checkpoints for token in tokens_in(each.note)]
    except FormatError as error:
        return Timestamped(AuditOutcome.NO, f"A timestamp is forged: {error}.")
    good = [(token, size) for token, size in tokens if token.is_from(trust.tsa_roots)]
    existed, covered, others = [], 0, len(tokens) - len(good)
    for token, size in sorted(good, key=lambda each: (each[0].by, -each[1])):
        if (reach := bisect_left(audited, size)) > covered:
            time = f"{token.by:%Y-%m-%dT%H:%M:%SZ}"
            existed.append(Existed(audited[covered], audited[reach - 1], time, token.authority))
            covered = reach
    passed_over = f" Tokens of other authorities, or altered: {others:,}." if others else ""
    if not existed:
        detail = f"No timestamp from your authorities covers any entry here.{passed_over}"
        return Timestamped(AuditOutcome.NO, detail, (), len(audited), others)
    detail = f"Entries up to {existed[-1].last} existed by {existed[-1].time}.{passed_over}"
    return Timestamped(AuditOutcome.YES, detail, tuple(existed), len(audited) - covered, others)


def misdated(
    indexes: Sequence[int],
    time_of: Callable[[int], str],
    checkpoints: Sequence[Signed],
    witnesses: Sequence[VerifierKey],
    existed: Sequence[Existed] = (),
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
    for each in existed:
        if late := after(datetime.fromisoformat(each.time), each.last + 1):
            yield f"{late} it was timestamped, at {each.time}."
            break
