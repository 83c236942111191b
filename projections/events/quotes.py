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


class ValueStatus(StrEnum):
    QUOTED = "quoted"
    ROUNDED = "rounded"
    DERIVED = "derived"
    # Found only where a tool or the user repeats the model: neither support nor a fault.
    ECHOED = "echoed"
    UNSUPPORTED = "unsupported"
    # A budget cut the reading short, so the value can be called neither supported nor invented.
    UNCHECKED = "unchecked"

    @property
    def supported(self) -> bool:
        return self in (ValueStatus.QUOTED, ValueStatus.ROUNDED, ValueStatus.DERIVED)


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
    # Where a quoted, rounded or echoed value was found.
    source: Place | None = None
    # How a derived value follows from others, as in "120 + 85".
    formula: str | None = None


def spellings(findings: tuple[Finding, ...], status: ValueStatus) -> tuple[str, ...]:
    """The values of this status as the answer spells them, each once, in order."""
    return tuple(dict.fromkeys(finding.text for finding in findings if finding.status is status))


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
        return ", ".join(spellings(self.values, ValueStatus.UNSUPPORTED))
