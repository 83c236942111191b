"""Claims about a served result, and the verdicts on them."""

from collections import Counter
from enum import StrEnum
from typing import Literal

from projections.events.base import Input, JsonText, Model, Text, Verdict


class ClaimsSubmitted(Input):
    TYPE = "claims.submitted"
    JUDGED_BY = "entailment"

    # The id of an earlier result of the same run.
    receipt: str
    # As submitted: a list of claims, one claim, or an object with the list under "claims".
    claims: JsonText


class ClaimVerdict(StrEnum):
    """In order of precedence: the first that applies wins. Only `entailed` licenses a claim."""

    UNREADABLE = "unreadable"
    OUT_OF_SCOPE = "out_of_scope"
    UNDEFINED = "undefined"
    INVALIDATED = "invalidated"
    NOT_COMPOSABLE = "not_composable"
    VACUOUS = "vacuous"
    INDETERMINATE = "indeterminate"
    ENTAILED = "entailed"
    REFUTED = "refuted"
    NOT_ENTAILED = "not_entailed"


class Cause(StrEnum):
    """Why, where a verdict has more than one cause."""

    # unreadable
    NOT_A_CLAIM = "not-a-claim"
    TOO_DEEP = "too-deep"
    UNKNOWN_KEY = "unknown-key"
    BAD_SCOPE = "bad-scope"
    BAD_SENTENCE = "bad-sentence"
    BAD_COMPARISON = "bad-comparison"
    BAD_OPERAND = "bad-operand"
    BAD_PATH = "bad-path"
    BAD_LABELS = "bad-labels"
    BAD_LINEAGE = "bad-lineage"
    FLAG_MISUSED = "flag-misused"
    LABEL_MISUSED = "label-misused"
    # out_of_scope
    NO_SEGMENT = "no-segment"
    NO_CASES = "no-cases"
    NO_RELATION = "no-relation"
    SCOPED_LINEAGE = "scoped-lineage"
    # undefined
    NO_RECEIPT = "no-receipt"
    # vacuous
    EMPTY_CASES = "empty-cases"
    # not_entailed
    OUT_OF_STEPS = "out-of-steps"


class Ruling(Model):
    """The verdict on one claim."""

    verdict: ClaimVerdict
    cause: Cause | None = None
    # The path or key at fault, as the claim wrote it, and the receipt that the claim gave with it.
    path: Text | None = None
    receipt: Text | None = None
    # For a `per_case` claim, the first case with this verdict, counted from 0.
    case: int | None = None
    # A rounded figure was compared with its own served value. The figure itself is supported.
    wrong_shape: bool = False


class ClaimsJudged(Verdict):
    kind: Literal["claims"]
    # One for each claim, in the order submitted.
    claims: tuple[Ruling, ...]

    @property
    def outcome(self) -> str:
        """`entailed` if every claim is. Otherwise `refuted` if any is, or else the first other verdict."""
        others = [ruling.verdict for ruling in self.claims if ruling.verdict is not ClaimVerdict.ENTAILED]
        if ClaimVerdict.REFUTED in others:
            return ClaimVerdict.REFUTED.value
        return (others[0] if others else ClaimVerdict.ENTAILED if self.claims else ClaimVerdict.VACUOUS).value

    @property
    def adverse(self) -> bool:
        return self.outcome != ClaimVerdict.ENTAILED

    @property
    def detail(self) -> str:
        words = Counter(
            f"{ruling.verdict} (wrong shape)" if ruling.wrong_shape else ruling.verdict.value
            for ruling in self.claims
        )
        return ", ".join(f"{count} {word}" for word, count in words.items())
