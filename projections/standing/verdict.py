"""An answer's standing, and what happens to it next."""

from projections.events.standing import (
    AnswerAction,
    AnswerServed,
    AnswerStanding,
    AnswerVerdict,
    CheckName,
    Code,
    Disposition,
)
from projections.standing.answer_case import AnswerCase
from projections.standing.outcome import Found, Tally, failed
from projections.standing.rulebook import Mode, Posture
from projections.standing.state import RunState
from projections.standing.table import ANSWER_CHECKS, READS_ANSWER, VERSION

# Asking again over these would only teach the model to reword its claim.
_NEVER_REVISED = (CheckName.CONTRADICTION, CheckName.OWN_RULE)
_REVISED_ONCE = (CheckName.VALUES, CheckName.STEPS, CheckName.NEGATIVE_CLAIM)


def answered(state: RunState, index: int, body: AnswerServed) -> AnswerVerdict:
    case, tally = AnswerCase(state, index, body), _calls_and_results(state)
    for check, function in ANSWER_CHECKS:
        tally.add(check.name, function(case))
    action, revise = _next(case, tally)
    state.turn.revisions.update(revise)
    state.turn.revising = bool(revise)
    return AnswerVerdict(
        rules=VERSION,
        kind="answer",
        of=index,
        asserted=tally.asserted,
        standing=_standing(case, tally),
        action=action,
        revise=revise,
        values=case.findings,
        claims=tuple(ruling for _, ruling in case.claims),
        under=state.rules.index,
        retrospective=state.retrospective,
        **tally.fields(),
    )


def _calls_and_results(state: RunState) -> Tally:
    tally = Tally()
    for call in state.waiting.values():
        tally.merge(call.tally)
    if state.halted:
        rule, index = state.halted
        tally.add(CheckName.PERMISSION, failed(Found(Code.RUN_HALTED, "", (rule,), (index,))))
    tally.merge(state.turn.tally)
    for call in state.turn.calls.latest():
        if call.expects_result(state.retrospective):
            tally.merge(call.tally)
        elif call.index not in state.waiting:
            tally.disclose(call.tally)
    return tally


def _standing(case: AnswerCase, tally: Tally) -> AnswerStanding:
    if case.state.waiting:
        return AnswerStanding.ASK
    if tally.reasons:
        return AnswerStanding.NOT_SURE
    enforced = case.book.mode is Mode.ENFORCE and case.structured
    if enforced and tally.has(Disposition.PASS, [CheckName.OWN_RULE]) and not _unproven(case, tally):
        return AnswerStanding.KNOWN
    if tally.has(Disposition.PASS, READS_ANSWER) and not tally.has(Disposition.FAIL, READS_ANSWER):
        return AnswerStanding.CONSISTENT
    return AnswerStanding.NOT_ASSESSED


def _unproven(case: AnswerCase, tally: Tally) -> bool:
    """Whether a structured answer's schema or own rule could not be applied. Silence is never a pass."""
    return case.structured and bool(tally.has(Disposition.UNREACHABLE, (CheckName.SHAPE, CheckName.OWN_RULE)))


def _next(case: AnswerCase, tally: Tally) -> tuple[AnswerAction, tuple[CheckName, ...]]:
    book, used = case.book, case.turn.revisions
    if case.body.streamed:
        return AnswerAction.DELIVER, ()
    faults = tally.has(Disposition.FAIL, (CheckName.SHAPE, *_NEVER_REVISED))
    if not tally.has(Disposition.FAIL, _NEVER_REVISED):
        revise = [check for check in faults if used[check] < book.retries]
        if book.posture is not Posture.ASSIST:
            revise += [check for check in tally.has(Disposition.FAIL, _REVISED_ONCE) if not used[check]]
        if revise:
            return AnswerAction.REVISE, tuple(revise)
    if book.mode is Mode.ENFORCE and (faults or _unproven(case, tally)):
        return AnswerAction.WITHHOLD, ()
    if book.posture is Posture.RAILS and tally.has(Disposition.FAIL, [CheckName.VALUES]):
        return AnswerAction.REFUSE, ()
    return AnswerAction.DELIVER, ()
