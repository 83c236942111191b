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
from projections.standing.v1.answer_case import AnswerCase
from projections.standing.v1.outcome import Found, Tally, failed
from projections.standing.v1.rulebook import Mode, Posture
from projections.standing.v1.state import RunState

# Asking again over these would only teach the model to reword its claim.
_NEVER_REVISED = (CheckName.CONTRADICTION, CheckName.OWN_RULE)
_REVISED_ONCE = (CheckName.VALUES, CheckName.STEPS, CheckName.NEGATIVE_CLAIM)


def answered(state: RunState, index: int, body: AnswerServed) -> AnswerVerdict:
    case = AnswerCase(state, index, body)
    tally = tally_of(case)
    action, revise = (AnswerAction.DELIVER, ()) if body.streamed else next_action(case, tally)
    state.turn.revisions.update(revise)
    state.turn.revising = bool(revise)
    return verdict_of(case, tally, action, revise)


def tally_of(case: AnswerCase) -> Tally:
    """What the checks say of the answer, and of the turn's calls and results."""
    tally = _calls_and_results(case.state)
    for check in case.state.parts.checks:
        if check.on_answer:
            tally.add(check.name, check.on_answer(case))
    return tally


def verdict_of(
    case: AnswerCase, tally: Tally, action: AnswerAction, revise: tuple[CheckName, ...]
) -> AnswerVerdict:
    state = case.state
    return AnswerVerdict(
        rules=state.parts.version,
        kind="answer",
        of=case.index,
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
    reading = [check.name for check in case.state.parts.checks if check.reads_answer]
    if tally.has(Disposition.PASS, reading) and not tally.has(Disposition.FAIL, reading):
        return AnswerStanding.CONSISTENT
    return AnswerStanding.NOT_ASSESSED


def _unproven(case: AnswerCase, tally: Tally) -> bool:
    """Whether a structured answer's schema or own rule could not be applied. Silence is never a pass."""
    return case.structured and bool(tally.has(Disposition.UNREACHABLE, (CheckName.SHAPE, CheckName.OWN_RULE)))


def next_action(case: AnswerCase, tally: Tally) -> tuple[AnswerAction, tuple[CheckName, ...]]:
    book, used = case.book, case.turn.revisions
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
