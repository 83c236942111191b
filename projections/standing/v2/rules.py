"""The standing rules, version 2. It takes what is new, and hands the rest to version 1."""

from projections.events.base import Body, Event, Verdict
from projections.events.conversation import MessageRecorded, ResultServed, Role
from projections.events.standing import AnswerJudged, AnswerServed, CallRequested, Disposition, JudgeVerdict
from projections.ruleset import Refused, RunContext
from projections.standing import v1
from projections.standing.v1.answer_case import json_within
from projections.standing.v1.result_checks import ResultCase
from projections.standing.v1.rulebook import Posture, ToolClass
from projections.standing.v2.failures import reports_failure
from projections.standing.v2.parts import Values
from projections.standing.v2.verdict import answered

_ACTS = {None: None, ToolClass.OTHER: None, ToolClass.ACTION: True}
_VIEWS = {True: Disposition.PASS, False: Disposition.FAIL, None: Disposition.UNREACHABLE}


class Standing:
    reads = v1.Standing.reads

    def __init__(self, context: RunContext, parts: v1.Parts, values: Values) -> None:
        """`values` is that of `parts`."""
        self._first, self._values = v1.Standing(context, parts), values
        self.state = self._first.state

    def step(self, event: Event[Body]) -> Verdict | None:
        index, body = event.index, event.body
        match body:
            case AnswerServed():
                verdict = answered(self.state, self._values, index, body)
                self.state.turn.active = True
                return verdict
            case AnswerJudged():
                return self._second_opinion(index, body)
            case MessageRecorded(role=Role.USER, scope=str()):
                # The user of a sub-agent is the model that delegated.
                self._values.add_model_words(index, body.text)
                return None
            case ResultServed():
                return self._served(event, body)
        return self._first.step(event)

    def absorb(self, event: Event[Body]) -> None:
        """An answer changes the state only if the rules can send it back, so most are not judged again."""
        body, book = event.body, self.state.book
        if (
            not isinstance(body, AnswerServed)
            or body.claims
            or book.posture is not Posture.ASSIST
            or book.schema
        ):
            self.step(event)
            return
        self._values.add_answer(event.index, _unfenced(body.text))
        self.state.turn.active = True
        self.state.turn.revising &= body.scope is not None

    def prepare(self, body: Body) -> None:
        if isinstance(body, AnswerServed):
            self._values.prepare_answer(_unfenced(body.text))
        elif isinstance(body, CallRequested):
            self._values.unseen_identifiers(body.arguments)

    def _served(self, event: Event[Body], body: ResultServed) -> Verdict | None:
        verdict = self._first.step(event)
        case = ResultCase(self.state, event.index, body)
        # A sub-agent's reply does nothing. What it did is in its own calls.
        if not (case.failed or reports_failure(body.result)) and body.from_scope is None:
            declared = _ACTS.get(case.tool.kind, False)
            hinted = None if body.read_only is None else not body.read_only
            self._values.add_success(event.index, body, hinted if declared is None else declared)
        return verdict

    def _second_opinion(self, index: int, body: AnswerJudged) -> JudgeVerdict:
        answer = self.state.context.earlier(body.answer)
        if answer is None or not isinstance(answer.body, AnswerServed):
            raise Refused(f"Event {body.answer} is not an answer of this run.")
        length = len(answer.body.text)
        if outside := next((each for each in body.spans if not 0 <= each.start <= each.end <= length), None):
            raise Refused(
                f"The span {outside.start} to {outside.end} is not within the answer's {length} characters."
            )
        return JudgeVerdict(
            rules=self.state.parts.version,
            kind="judge",
            of=index,
            asserted=True,
            disposition=_VIEWS[body.passed],
        )


def _unfenced(text: str) -> str:
    """An answer as `AnswerCase` gives it to the values rules."""
    inner = json_within(text)
    return text if inner is None else " " * text.index(inner) + inner
