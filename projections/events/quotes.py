"""One sentence held against one receipt, and what the values check says of each value."""

from enum import StrEnum
from typing import Literal

from projections.events.base import Input, Model, Text, Verdict


class ValueKind(StrEnum):
    NUMBER = "number"
    MONEY = "money"
    PERCENT = "percent"
    # A number with any other unit.
    MEASURE = "measure"
    DATE = "date"
    TIME = "time"
    IDENTIFIER = "identifier"
    # Words that say what a yes-or-no field or a status holds.
    STATE = "state"
    # Words that say that something was done.
    ACTION = "action"


class ValueStatus(StrEnum):
    QUOTED = "quoted"
    ROUNDED = "rounded"
    DERIVED = "derived"
    # Found only where a tool or the user repeats the model: neither support nor a fault.
    ECHOED = "echoed"
    UNSUPPORTED = "unsupported"
    # A budget cut the reading short, so the value can be called neither supported nor invented.
    UNCHECKED = "unchecked"
    # The field of the thing that the answer names holds something else.
    CONTRADICTED = "contradicted"
    # It stands in suggested code, an example or advice: neither support nor a fault.
    ASIDE = "aside"

    @property
    def supported(self) -> bool:
        return self in (ValueStatus.QUOTED, ValueStatus.ROUNDED, ValueStatus.DERIVED)

    @property
    def flagged(self) -> bool:
        return self in (ValueStatus.UNSUPPORTED, ValueStatus.CONTRADICTED)


class Place(Model):
    """A span, in code points, of a message's `text` or of a served `result`."""

    event: int
    start: int
    end: int


class Finding(Model):
    """One value of an answer. `text` is `answer[start:end]`."""

    text: Text
    start: int
    end: int
    kind: ValueKind
    status: ValueStatus
    # Where a quoted, rounded or echoed value was found, or what contradicts a value.
    source: Place | None = None
    # How a derived value follows from others, as in "120 + 85".
    formula: str | None = None
    # Other places that fit as well as the source.
    ties: tuple[Place, ...] = ()
    # For a contradicted value: the record's field, with the thing that it belongs to, and what it holds.
    field: Text | None = None
    holds: Text | None = None


def spellings(findings: tuple[Finding, ...], status: ValueStatus) -> tuple[str, ...]:
    """The values of this status as the answer spells them, each once, in order."""
    return tuple(dict.fromkeys(finding.text for finding in findings if finding.status is status))


def flagged(findings: tuple[Finding, ...]) -> tuple[str, ...]:
    """The unsupported and the contradicted values as the answer spells them, each once, in order."""
    return tuple(dict.fromkeys(finding.text for finding in findings if finding.status.flagged))


class QuoteSubmitted(Input):
    TYPE = "quote.submitted"
    JUDGED_BY = "values"

    receipt: str
    sentence: Text


class QuoteOutcome(StrEnum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    # The sentence has no values, or only echoes.
    NOTHING_TO_CHECK = "nothing_to_check"
    # The result or the sentence is too large to read in full, and a value is left unchecked.
    UNREACHABLE = "unreachable"


class QuoteVerdict(Verdict):
    kind: Literal["quote"]
    verdict: QuoteOutcome
    values: tuple[Finding, ...] = ()

    @property
    def outcome(self) -> str:
        return self.verdict.value

    @property
    def adverse(self) -> bool:
        return self.verdict in (QuoteOutcome.UNSUPPORTED, QuoteOutcome.UNREACHABLE)

    @property
    def detail(self) -> str:
        return ", ".join(flagged(self.values))
