"""Rules, calls and answers, and the verdicts on them."""

from enum import StrEnum
from typing import ClassVar, Literal

from projections.events.base import Input, JsonText, Model, Text, Verdict
from projections.events.claims import Ruling
from projections.events.conversation import Scope
from projections.events.quotes import Finding

# A correction opens with this. If it is recorded as a message, it is neither evidence nor a new turn.
CORRECTION = "[Automatic check] "


class RulesDeclared(Input):
    TYPE = "rules.declared"
    JUDGED_BY = "standing"

    rules: JsonText
    # They were applied on import, after the conversation had happened.
    retrospective: bool = False


class SchemaOutcome(Model):
    """What a JSON Schema library said. That can change with its version, so replay reads it from here."""

    # The first 16 hex digits of the SHA-256 of the schema's compact text.
    digest: str
    errors: tuple[Text, ...] = ()
    # The library could not apply the schema.
    unreachable: bool = False


class CallRequested(Input):
    TYPE = "call.requested"
    JUDGED_BY = "standing"
    # Version 1 would read a policy's condition against a token, as if that were the value.
    ADDED: ClassVar = {"scope": "standing/2", "redacted": "standing/2"}

    tool: Text
    arguments: JsonText
    # The id that the model or the source gave the call. Real ones repeat.
    call_id: Text | None = None
    source_time: Text | None = None
    validated: SchemaOutcome | None = None
    # The model's word on why it calls, and on where each argument came from. Neither is ever support.
    why: Text | None = None
    sources: JsonText | None = None
    scope: Scope = None


class DecisionRecorded(Input):
    """A person's word on a call that waits."""

    TYPE = "decision.recorded"
    JUDGED_BY = "standing"
    ADDED: ClassVar = {"redacted": "standing/2", "signed": None, "token": None}

    call: int
    by: Text
    approved: bool
    # A value for each argument that was asked about, and the schema's outcome with those in place.
    answers: JsonText | None = None
    validated: SchemaOutcome | None = None
    note: Text = ""
    # A note signed with the person's own key, and the server's word that it came with their token.
    signed: Text | None = None
    token: bool = False


class StepRecorded(Input):
    TYPE = "step.recorded"

    name: Text
    read: JsonText = "{}"
    wrote: JsonText = "{}"
    failed: bool = False


class FindingFiled(Input):
    """What the model says it found. It is a claim, and never support."""

    TYPE = "finding.filed"
    JUDGED_BY = "standing"

    text: Text
    # Receipts.
    relies_on: tuple[str, ...] = ()
    sets_aside: tuple[str, ...] = ()


class ResultJudged(Input):
    """A classifier's view of a result."""

    TYPE = "result.judged"
    JUDGED_BY = "standing"

    receipt: str
    by: Text
    # None if the classifier gave no view.
    passed: bool | None = None
    note: Text = ""


class CallbackOutcome(Model):
    rule: Text
    # None if the callback raised, or gave neither true nor false.
    passed: bool | None = None
    note: Text = ""


class AttachedClaims(Model):
    receipt: str
    claims: JsonText


class AnswerServed(Input):
    """An answer, as the model gave it. Its verdict says whether it was a draft, withheld or delivered."""

    TYPE = "answer.served"
    JUDGED_BY = "standing"
    ADDED: ClassVar = {"scope": "standing/2"}

    text: Text
    source_time: Text | None = None
    validated: SchemaOutcome | None = None
    callbacks: tuple[CallbackOutcome, ...] = ()
    claims: tuple[AttachedClaims, ...] = ()
    # The model's word that the answer reports having found nothing.
    none_found: bool = False
    # It had reached the user before it was checked.
    streamed: bool = False
    scope: Scope = None


class MarkedSpan(Model):
    """A stretch of an answer, in code points, that a second opinion objects to."""

    start: int
    end: int
    note: Text = ""


class AnswerJudged(Input):
    """A second opinion on an answer, from a model or a detector. It never changes the standing."""

    TYPE = "answer.judged"
    JUDGED_BY = "standing"
    ADDED: ClassVar = {TYPE: "standing/2"}

    # The index of the `answer.served`.
    answer: int
    by: Text
    # None if it gave no view.
    passed: bool | None = None
    spans: tuple[MarkedSpan, ...] = ()
    note: Text = ""


class CheckName(StrEnum):
    SCHEMA = "schema"
    PERMISSION = "permission"
    CHECK_IN = "check-in"
    ASK_OR_ASSUME = "ask-or-assume"
    ARGUMENT_SOURCE = "argument-source"
    MADE_UP_ARGUMENT = "made-up-argument"
    DECLARED_LIMITS = "declared-limits"
    EMPTY_OR_FAILED = "empty-or-failed"
    PERIOD = "period"
    COLUMNS = "columns"
    CONFLICT = "conflict"
    JUDGE = "judge"
    SHAPE = "shape"
    VALUES = "values"
    CLAIMS = "claims"
    CONTRADICTION = "contradiction"
    DID_IT_RUN = "did-it-run"
    CODE_SHOWN = "code-shown"
    STEPS = "steps"
    NEGATIVE_CLAIM = "negative-claim"
    OWN_RULE = "own-rule"


class Disposition(StrEnum):
    PASS = "checked-pass"
    FAIL = "checked-fail"
    NOT_APPLICABLE = "not-applicable"
    UNREACHABLE = "unreachable"


class Code(StrEnum):
    """What a check found."""

    TOOL_UNDECLARED = "tool-undeclared"
    ARGUMENTS_INVALID = "arguments-invalid"
    ARGUMENTS_UNCHECKED = "arguments-unchecked"
    CALL_DENIED = "call-denied"
    RUN_HALTED = "run-halted"
    APPROVAL_NEEDED = "approval-needed"
    CALL_APPROVED = "call-approved"
    CALL_DECLINED = "call-declined"
    CALL_RAN_ANYWAY = "call-ran-anyway"
    ARGUMENT_MISSING = "argument-missing"
    ARGUMENT_ASSUMED = "argument-assumed"
    ARGUMENT_ANSWERED = "argument-answered"
    ARGUMENT_UNCONFIRMED = "argument-unconfirmed"
    ARGUMENT_UNSOURCED = "argument-unsourced"
    ARGUMENT_MADE_UP = "argument-made-up"
    DECLARED_ABSENT = "declared-absent"
    COVERAGE_GAP = "coverage-gap"
    RESULT_EMPTY = "result-empty"
    CALL_FAILED = "call-failed"
    CALL_UNFINISHED = "call-unfinished"
    PERIOD_NOT_HELD = "period-not-held"
    COLUMNS_MISMATCH = "columns-mismatch"
    ROWS_HELD_BACK = "rows-held-back"
    FACTS_CONFLICT = "facts-conflict"
    JUDGE_OBJECTED = "judge-objected"
    SHAPE_INVALID = "shape-invalid"
    VALUE_UNSUPPORTED = "value-unsupported"
    VALUE_UNCHECKED = "value-unchecked"
    CLAIM_NOT_ENTAILED = "claim-not-entailed"
    CLAIM_WRONG_SHAPE = "claim-wrong-shape"
    FACT_CONTRADICTED = "fact-contradicted"
    FACT_UNCHECKED = "fact-unchecked"
    TOOL_NOT_RUN = "tool-not-run"
    CODE_UNMATCHED = "code-unmatched"
    STEP_NOT_DONE = "step-not-done"
    NEGATIVE_UNCOVERED = "negative-uncovered"
    RULE_FAILED = "rule-failed"
    RULE_UNCHECKED = "rule-unchecked"
    VALUE_CONTRADICTED = "value-contradicted"
    VALUE_FROM_EARLIER_TURN = "value-from-earlier-turn"
    FAILURE_REPORTED = "failure-reported"


class Reason(Model):
    check: CheckName
    code: Code
    # The tool, rule or fact that it is about.
    subject: Text = ""
    values: tuple[Text, ...] = ()
    # The indexes of the events behind it.
    events: tuple[int, ...] = ()


class Checked(Verdict):
    """The checks by disposition. One that is in none of the three lists was not applicable."""

    passed: tuple[CheckName, ...] = ()
    failed: tuple[CheckName, ...] = ()
    unreachable: tuple[CheckName, ...] = ()
    reasons: tuple[Reason, ...] = ()
    # Found and disclosed, but without effect on the standing.
    notes: tuple[Reason, ...] = ()
    # The index of the `rules.declared` in force.
    under: int | None = None
    # The event had already happened, so the action is what the rules would have called for.
    retrospective: bool = False

    def disposition(self, check: CheckName) -> Disposition:
        if check in self.failed:
            return Disposition.FAIL
        if check in self.unreachable:
            return Disposition.UNREACHABLE
        return Disposition.PASS if check in self.passed else Disposition.NOT_APPLICABLE

    @property
    def detail(self) -> str:
        found = ((reason.code, reason.subject, ", ".join(reason.values)) for reason in self.reasons)
        return "; ".join(" ".join(filter(None, parts)) for parts in found)


class Applies(StrEnum):
    NOW = "now"
    NEXT_TURN = "next-turn"
    UNCHANGED = "unchanged"


class RulesVerdict(Verdict):
    kind: Literal["rules"]
    applies: Applies

    @property
    def outcome(self) -> str:
        return self.applies

    @property
    def adverse(self) -> bool:
        return False


class CallAction(StrEnum):
    RUN = "run"
    REJECT = "reject"
    WAIT = "wait"


class CallVerdict(Checked):
    """On a call, and again on each decision about it."""

    kind: Literal["call"]
    action: CallAction
    # The `call.requested` that this is about, where that is not `of`.
    call: int | None = None
    # The arguments that a default or a person supplied, as a JSON object.
    supplied: JsonText | None = None

    @property
    def outcome(self) -> str:
        return self.action

    @property
    def adverse(self) -> bool:
        return self.action != CallAction.RUN or bool(self.reasons)


class ResultVerdict(Checked):
    kind: Literal["result"]
    held_back: bool = False

    @property
    def outcome(self) -> str:
        return "hold-back" if self.held_back else "serve"

    @property
    def adverse(self) -> bool:
        return self.held_back or bool(self.reasons)


class JudgeVerdict(Verdict):
    kind: Literal["judge"]
    disposition: Disposition

    @property
    def outcome(self) -> str:
        return self.disposition

    @property
    def adverse(self) -> bool:
        return self.disposition == Disposition.FAIL


class AnswerStanding(StrEnum):
    ASK = "ask"
    NOT_SURE = "not-sure"
    KNOWN = "known"
    CONSISTENT = "consistent"
    NOT_ASSESSED = "not-assessed"


class AnswerAction(StrEnum):
    DELIVER = "deliver"
    REVISE = "revise"
    REFUSE = "refuse"
    WITHHOLD = "withhold"


class Compared(Model):
    """How many of an answer's statements (sentences, list items and table rows) had a value to compare."""

    statements: int
    of: int


class AnswerVerdict(Checked):
    kind: Literal["answer"]
    standing: AnswerStanding
    action: AnswerAction = AnswerAction.DELIVER
    # The checks over which the model is asked to revise.
    revise: tuple[CheckName, ...] = ()
    values: tuple[Finding, ...] = ()
    # The verdict on each attached claim, in order.
    claims: tuple[Ruling, ...] = ()
    # None under standing/1, which does not count.
    compared: Compared | None = None
    # What the rules would have done with a streamed answer, had the user not seen it already.
    would: AnswerAction | None = None

    @property
    def outcome(self) -> str:
        return self.standing

    @property
    def adverse(self) -> bool:
        doubted = self.standing in (AnswerStanding.ASK, AnswerStanding.NOT_SURE)
        return doubted or self.action != AnswerAction.DELIVER or self.would is not None
