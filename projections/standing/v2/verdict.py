"""An answer's standing, and what happens to it next."""

from bisect import bisect_right
from collections.abc import Sequence

from projections.events.quotes import Finding, ValueStatus
from projections.events.standing import (
    AnswerAction,
    AnswerServed,
    AnswerStanding,
    AnswerVerdict,
    CheckName,
    Code,
    Compared,
    Disposition,
)
from projections.standing.v1.answer_case import AnswerCase
from projections.standing.v1.outcome import Tally
from projections.standing.v1.rulebook import Posture
from projections.standing.v1.state import RunState
from projections.standing.v1.verdict import next_action, tally_of, verdict_of
from projections.standing.v2 import checks
from projections.standing.v2.parts import Values


def answered(state: RunState, values: Values, index: int, body: AnswerServed) -> AnswerVerdict:
    case = AnswerCase(state, index, body)
    verdict = _of_agent(case) if body.scope is None else _of_sub_agent(case)
    return verdict.model_copy(update={"compared": _compared(values.statements, case.findings)})


def _of_agent(case: AnswerCase) -> AnswerVerdict:
    tally = tally_of(case)
    if case.book.posture is not Posture.ASSIST or _went_unread(case):
        _hold_unchecked_against(tally)
    action, revise = next_action(case, tally)
    would = None
    if case.body.streamed:
        # An answer that the user has seen cannot be revised, so this is where it would have ended.
        refused = case.book.posture is Posture.RAILS and tally.has(Disposition.FAIL, [CheckName.VALUES])
        would = AnswerAction.REFUSE if refused else None if action is AnswerAction.DELIVER else action
        action, revise = AnswerAction.DELIVER, ()
    case.turn.revisions.update(revise)
    case.turn.revising = bool(revise)
    return verdict_of(case, tally, action, revise).model_copy(update={"would": would})


def _went_unread(case: AnswerCase) -> bool:
    """Whether a budget left all of it unchecked. Padding an answer must not clear its flags."""
    return any(each.status is ValueStatus.UNCHECKED and each.end == 0 for each in case.findings)


def _hold_unchecked_against(tally: Tally) -> None:
    """Whoever asks for a guard does not want a value through because it could not be checked."""
    if unchecked := [note for note in tally.notes if note.code is Code.VALUE_UNCHECKED]:
        tally.notes = [note for note in tally.notes if note not in unchecked]
        tally.reasons += unchecked
        tally.dispositions[CheckName.VALUES] = Disposition.FAIL


def _of_sub_agent(case: AnswerCase) -> AnswerVerdict:
    """It reaches no user, so the rules for the user's answer do not apply. Only its values are checked."""
    tally = Tally()
    tally.add(CheckName.VALUES, checks.values(case))
    if _went_unread(case):
        _hold_unchecked_against(tally)
    passed = (
        AnswerStanding.CONSISTENT
        if tally.has(Disposition.PASS, [CheckName.VALUES])
        else AnswerStanding.NOT_ASSESSED
    )
    verdict = verdict_of(case, tally, AnswerAction.DELIVER, ())
    return verdict.model_copy(update={"standing": AnswerStanding.NOT_SURE if tally.reasons else passed})


def _compared(statements: Sequence[tuple[int, int]], findings: Sequence[Finding]) -> Compared:
    starts = [start for start, _ in statements]
    idle = (ValueStatus.ASIDE, ValueStatus.ECHOED, ValueStatus.UNCHECKED)
    compared = {bisect_right(starts, each.start) for each in findings if each.status not in idle}
    return Compared(statements=len(compared), of=len(statements))
