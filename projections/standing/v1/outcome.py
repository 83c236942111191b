"""What one check says, and the tally of many."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from projections.events.standing import CallAction, CheckName, Code, Disposition, Reason

# Bounds on a verdict's size. None of them can make a failed check pass.
MAX_REASONS = 20
MAX_VALUES = 200
MAX_VALUE_LENGTH = 300

_GRAVITY = (Disposition.NOT_APPLICABLE, Disposition.PASS, Disposition.UNREACHABLE, Disposition.FAIL)


@dataclass(frozen=True, slots=True)
class Found:
    """A reason, before it is filed under its check."""

    code: Code
    subject: str = ""
    values: Sequence[str] = ()
    events: Iterable[int] = ()

    def under(self, check: CheckName) -> Reason:
        return Reason(
            check=check,
            code=self.code,
            subject=_short(self.subject),
            values=tuple(_short(value) for value in self.values[:MAX_VALUES]),
            events=tuple(sorted(set(self.events))[-MAX_VALUES:]),
        )


def _short(text: str) -> str:
    return text if len(text) <= MAX_VALUE_LENGTH else text[: MAX_VALUE_LENGTH - 1] + "…"


@dataclass(frozen=True, slots=True)
class Outcome:
    disposition: Disposition
    reasons: Sequence[Found] = ()
    notes: Sequence[Found] = ()
    # What a check of a call asks of the gate.
    action: CallAction = CallAction.RUN
    # It rests on a callback.
    asserted: bool = False


PASSED = Outcome(Disposition.PASS)
NOT_APPLICABLE = Outcome(Disposition.NOT_APPLICABLE)
UNREACHABLE = Outcome(Disposition.UNREACHABLE)


def failed(*reasons: Found, action: CallAction = CallAction.RUN) -> Outcome:
    return Outcome(Disposition.FAIL, reasons, action=action)


def settled(
    reasons: Sequence[Found], *, compared: bool = True, unreachable: bool = False, notes: Sequence[Found] = ()
) -> Outcome:
    """The outcome of a check that looked at several things."""
    if reasons or unreachable:
        return Outcome(Disposition.FAIL if reasons else Disposition.UNREACHABLE, reasons, notes)
    return Outcome(Disposition.PASS if compared else Disposition.NOT_APPLICABLE, (), notes)


class CheckedFields(TypedDict):
    passed: tuple[CheckName, ...]
    failed: tuple[CheckName, ...]
    unreachable: tuple[CheckName, ...]
    reasons: tuple[Reason, ...]
    notes: tuple[Reason, ...]


class Tally:
    """The gravest disposition of each check, and the first reasons of each code."""

    __slots__ = ("asserted", "dispositions", "notes", "reasons")

    def __init__(self) -> None:
        self.dispositions: dict[CheckName, Disposition] = {}
        self.reasons: list[Reason] = []
        self.notes: list[Reason] = []
        self.asserted = False

    def add(self, check: CheckName, outcome: Outcome) -> None:
        if outcome is not NOT_APPLICABLE:
            self._raise(check, outcome.disposition)
            _extend(self.reasons, [found.under(check) for found in outcome.reasons[:MAX_VALUES]])
            _extend(self.notes, [found.under(check) for found in outcome.notes[:MAX_VALUES]])
            self.asserted |= outcome.asserted

    def merge(self, other: "Tally") -> None:
        for check, disposition in other.dispositions.items():
            self._raise(check, disposition)
        _extend(self.reasons, other.reasons)
        _extend(self.notes, other.notes)

    def disclose(self, other: "Tally") -> None:
        """Take in a rejected call. It did no harm, so what stopped it is a note and the rest is moot."""
        for check, disposition in other.dispositions.items():
            self._raise(check, disposition)
        _extend(self.notes, other.reasons[:1])

    def has(self, disposition: Disposition, checks: Iterable[CheckName]) -> tuple[CheckName, ...]:
        return tuple(check for check in checks if self.dispositions.get(check) is disposition)

    def fields(self) -> CheckedFields:
        return {
            "passed": self.has(Disposition.PASS, _ORDER),
            "failed": self.has(Disposition.FAIL, _ORDER),
            "unreachable": self.has(Disposition.UNREACHABLE, _ORDER),
            "reasons": tuple(self.reasons),
            "notes": tuple(self.notes),
        }

    def _raise(self, check: CheckName, disposition: Disposition) -> None:
        known = self.dispositions.get(check, Disposition.NOT_APPLICABLE)
        self.dispositions[check] = max(known, disposition, key=_GRAVITY.index)


_ORDER = tuple(CheckName)


def _extend(kept: list[Reason], more: Sequence[Reason]) -> None:
    counts = Counter(reason.code for reason in kept) if more else Counter()
    for reason in more:
        if counts[reason.code] < MAX_REASONS:
            counts[reason.code] += 1
            kept.append(reason)
