"""The standing rules, version 1: folds a run's messages, calls, results and answers."""

from projections.events.base import Body, Event, Verdict
from projections.events.conversation import GapNoted, MessageRecorded, ResultServed, Role
from projections.events.standing import (
    CORRECTION,
    AnswerServed,
    Applies,
    CallRequested,
    DecisionRecorded,
    Disposition,
    FindingFiled,
    JudgeVerdict,
    ResultJudged,
    RulesDeclared,
    RulesVerdict,
    StepRecorded,
)
from projections.ruleset import Refused, RunContext
from projections.standing.v1 import gate, results
from projections.standing.v1.parts import Parts
from projections.standing.v1.state import Declared, RunState, Turn
from projections.standing.v1.verdict import answered

_ACTS = (CallRequested, ResultServed, StepRecorded, FindingFiled, AnswerServed)
_OTHERS = (RulesDeclared, MessageRecorded, GapNoted, DecisionRecorded, ResultJudged)


class Standing:
    reads = frozenset(model.TYPE for model in (*_ACTS, *_OTHERS))

    def __init__(self, context: RunContext, parts: Parts) -> None:
        self.state = RunState(context, parts)

    def step(self, event: Event[Body]) -> Verdict | None:
        verdict = self._apply(event.index, event.body)
        if isinstance(event.body, _ACTS):
            self.state.turn.active = True
        return verdict

    def _apply(self, index: int, body: Body) -> Verdict | None:
        state = self.state
        match body:
            case MessageRecorded():
                self._message(index, body)
            case ResultServed():
                return results.served(state, index, body)
            case AnswerServed():
                return answered(state, index, body)
            case CallRequested():
                return gate.requested(state, index, body)
            case DecisionRecorded():
                return gate.decided(state, index, body)
            case RulesDeclared():
                applies = self._declare(index, body)
                return RulesVerdict(rules=state.parts.version, kind="rules", of=index, applies=applies)
            case ResultJudged():
                return self._judged(index, body)
            case GapNoted():
                results.noted(state, index, body)
            case StepRecorded(failed=False):
                state.steps.add(body.name)
                state.turn.steps.add(body.name)
            case FindingFiled():
                relied = [state.result(receipt).index for receipt in body.relies_on]
                aside = [state.result(receipt).index for receipt in body.sets_aside]
                state.turn.relied_on.difference_update(aside)
                state.turn.relied_on.update(relied)
                state.turn.set_aside.update(aside)
                state.turn.set_aside.difference_update(relied)
                state.values.add_model_words(index, body.text)
        return None

    def _declare(self, index: int, body: RulesDeclared) -> Applies:
        state = self.state
        try:
            declared = Declared(state.parts.parse_rules(body.rules), body.rules, index, body.retrospective)
        except ValueError as error:
            raise Refused(f"The rules: {error}") from None
        last = state.next_rules or state.rules
        if (last.text, last.retrospective) == (declared.text, declared.retrospective):
            return Applies.UNCHANGED
        # Rules that come before anything has been done cannot have been written to suit it.
        if not state.turn.active and (last.index is None or state.turn.number == 0):
            state.rules = declared
            return Applies.NOW
        state.next_rules = declared
        return Applies.NEXT_TURN

    def _message(self, index: int, body: MessageRecorded) -> None:
        state = self.state
        if body.role is Role.ASSISTANT:
            state.values.add_model_words(index, body.text)
            return
        if state.turn.revising and body.text.startswith(CORRECTION):
            return
        state.values.add_message(index, body.role, body.text)
        state.prompted = True
        if body.role is Role.USER:
            state.user_messages.append(index)
            state.turn = Turn(state.turn.number + 1)
            state.rules, state.next_rules = state.next_rules or state.rules, None
            # The user has had their say on any question, though it can still be answered. Approvals stay.
            state.waiting = {at: call for at, call in state.waiting.items() if not call.asking}

    def _judged(self, index: int, body: ResultJudged) -> JudgeVerdict:
        result = self.state.result(body.receipt).index
        self.state.turn.views.append((body.by, body.passed, (result, index)))
        disposition = {True: Disposition.PASS, False: Disposition.FAIL, None: Disposition.UNREACHABLE}
        return JudgeVerdict(
            rules=self.state.parts.version,
            kind="judge",
            of=index,
            asserted=True,
            disposition=disposition[body.passed],
        )
