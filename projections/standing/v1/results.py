"""Takes a result, or the lack of one, into the turn."""

from collections import deque

from projections.events.conversation import GapNoted, Missing, ResultServed
from projections.events.standing import CallAction, CheckName, Code, ResultVerdict
from projections.standing.v1 import gate
from projections.standing.v1.outcome import UNREACHABLE, Tally
from projections.standing.v1.result_checks import ResultCase
from projections.standing.v1.rulebook import ArgumentRole, ToolClass
from projections.standing.v1.state import RECENT, Reading, RunState


def served(state: RunState, index: int, body: ResultServed) -> ResultVerdict | None:
    """A verdict is called for only where declared rules had something to say of the result."""
    call = None if body.call is None else state.calls.get(body.call)
    if call is None or call.tool != body.tool:
        call = gate.ungated(state, index, body.tool, body.arguments)
    gate.close(state, call)
    case, own = ResultCase(state, index, body), Tally()
    for check in state.parts.checks:
        if check.on_result:
            own.add(check.name, check.on_result(case))
    of_call = gate.ran(call, index)
    state.turn.tally.merge(of_call)
    state.turn.tally.merge(own)
    if call.action is not CallAction.RUN:
        own.merge(of_call)
    held_back = any(note.code is Code.ROWS_HELD_BACK for note in own.notes)
    if held_back:
        state.held_back.add(index)
    else:
        _take_in(state, case)
    if state.rules.index is None or not own.dispositions:
        return None
    return ResultVerdict(
        rules=state.parts.version,
        kind="result",
        of=index,
        held_back=held_back,
        under=state.rules.index,
        retrospective=state.retrospective,
        **own.fields(),
    )


def _take_in(state: RunState, case: ResultCase) -> None:
    turn, index, tool = state.turn, case.index, case.body.tool
    state.values.add_result(index, case.body)
    if case.tool.having(ArgumentRole.CODE):
        state.code_results.append(index)
    if case.failed or case.empty:
        (turn.errors if case.failed else turn.empty).setdefault(tool, deque(maxlen=RECENT)).append(index)
    elif not case.blank:
        turn.full[tool] = index
        turn.errors.pop(tool, None)
        turn.empty.pop(tool, None)
    if not case.failed:
        state.latest[tool] = index
        state.tools.add(tool)
        turn.tools.add(tool)
    for fact in case.marks.facts:
        state.facts[fact.entity, fact.field] = Reading(index, fact.value)
    _take_in_coverage(state, case)


def _take_in_coverage(state: RunState, case: ResultCase) -> None:
    search, marks, tool = state.turn.search, case.marks, case.body.tool
    search.declared |= bool(marks.coverage or marks.absent)
    if marks.coverage.checked or marks.absent:
        search.done = True
        search.silent.pop(tool, None)
    elif case.tool.kind is ToolClass.SEARCH:
        search.silent[tool] = case.index
    for subject in marks.coverage.checked:
        search.gaps.pop(subject, None)
    for subject in marks.coverage.gaps:
        if subject not in search.checked:
            search.gaps[subject] = tool, case.index
    search.checked.update(subject for subject in marks.coverage.checked if subject not in search.gaps)


def noted(state: RunState, index: int, gap: GapNoted) -> None:
    """The checks that need what is missing become unreachable."""
    turn = state.turn
    call = None if gap.call is None else state.calls.get(gap.call)
    if gap.missing in (Missing.MESSAGE, Missing.RESULT, Missing.SPAN):
        state.gaps.append(index)
        turn.content_missing = True
        turn.spans_missing |= gap.missing is Missing.SPAN
    if gap.missing is Missing.ARGUMENTS:
        turn.tally.add(CheckName.MADE_UP_ARGUMENT, UNREACHABLE)
        if call:
            # What was said of the call was said of arguments that it never had.
            applied, call.tally, call.action = call.tally.dispositions, Tally(), CallAction.RUN
            state.waiting.pop(call.index, None)
            for check in applied:
                call.tally.add(check, UNREACHABLE)
            if call.index in turn.calls:
                turn.calls.put(call)
    elif gap.missing is Missing.RESULT:
        turn.tally.add(CheckName.EMPTY_OR_FAILED, UNREACHABLE)
        if call:
            gate.close(state, call)
            turn.tally.merge(gate.ran(call, index))
        if tool := call.tool if call else gap.tool:
            turn.tools.add(tool)
            state.tools.add(tool)
