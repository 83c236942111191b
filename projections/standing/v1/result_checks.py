"""The checks of a tool's result. Some are settled when it comes, and some when the turn is answered."""

import re
from functools import cached_property

from projections import exactjson
from projections.entailment.v1.paths import descend
from projections.events.conversation import ResultServed
from projections.events.standing import Code, Disposition
from projections.exactjson import Json, Number
from projections.standing.v1.answer_case import AnswerCase
from projections.standing.v1.marks import NO_MARKS, read_marks
from projections.standing.v1.outcome import (
    NOT_APPLICABLE,
    PASSED,
    UNREACHABLE,
    Found,
    Outcome,
    failed,
    settled,
)
from projections.standing.v1.periods import span_between, span_of
from projections.standing.v1.rulebook import ArgumentRole, Columns, ColumnType
from projections.standing.v1.sameness import same, shown
from projections.standing.v1.state import FactKey, Reading, RunState

_BLANK = re.compile(r"[\s\ufeff]*+", re.ASCII)
_EMPTY = re.compile(r"[\s\ufeff]*+(?:\[\s*+\]|\{\s*+\})\s*+", re.ASCII)
# "Error rate: 2%" and `{"error": null}` are findings, not failures.
_OPENS_AS_ERROR = re.compile(
    r"""[\s\ufeff"'\[<]*+(?:
        (?:(?:tool|mcp|api|http|fatal|internal|server|validation|unexpected|an)[ _-](?:use_)?){0,2}
        (?:error|exception)
        (?:\s*+(?:[:!.(\]>]|-(?![a-z])|$|[45]\d\d\b)
          |\ (?:\w++(?<=ing)|in|on|from|when|while|code|(?:has\ )?occurred)\b)
      | (?-i:[A-Za-z_.]{1,80}(?:Error|Exception))(?:[:(]|$)
      | traceback\ \(most\ recent | (?:fatal|failed):(?!\s*+[0-9]{1,2}\b) | failed\ to\b
      | \{\s*+["']errors?["']\s*+:\s*+(?!null|none|false|[0-9]|""|''|\[\s*+\]|\{\s*+\})
    )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def opens_as_error(text: str) -> bool:
    """Transcripts seldom flag a failure, so on import it is told from how the result begins."""
    return bool(_OPENS_AS_ERROR.match(text[:500]))


class ResultCase:
    def __init__(self, state: RunState, index: int, body: ResultServed) -> None:
        self.state, self.index, self.body = state, index, body
        self.tool = state.book.tool(body.tool)
        marks = read_marks(body.marks)
        self.marks_unreadable = marks is None
        self.failed = body.failed or (state.imported and opens_as_error(body.result))
        self.marks = NO_MARKS if self.failed or marks is None else marks
        self.blank = bool(_BLANK.fullmatch(body.result))
        declares = self.marks.facts or self.marks.absent or self.marks.coverage
        self.empty = not declares and bool(_EMPTY.fullmatch(body.result))

    @cached_property
    def arguments(self) -> dict[str, Json]:
        value = exactjson.read(self.body.arguments)
        return value if isinstance(value, dict) else {}

    def found(self, code: Code, *values: str) -> Found:
        return Found(code, self.body.tool, values, (self.index,))


def absent(case: ResultCase) -> Outcome:
    if case.marks.absent:
        return failed(case.found(Code.DECLARED_ABSENT, *case.marks.absent))
    return settled((), compared=bool(case.marks.coverage), unreachable=case.marks_unreadable)


def coverage(case: AnswerCase) -> Outcome:
    left_out: dict[tuple[str, int], list[str]] = {}
    for subject, result in case.turn.search.gaps.items():
        left_out.setdefault(result, []).append(subject)
    reasons = [Found(Code.COVERAGE_GAP, tool, gaps, (index,)) for (tool, index), gaps in left_out.items()]
    return settled(reasons, compared=False)


def empty_or_failed(case: AnswerCase) -> Outcome:
    turn = case.turn
    reasons = [Found(Code.RESULT_EMPTY, tool, (), events) for tool, events in turn.empty.items()]
    reasons += [Found(Code.CALL_FAILED, tool, (), events) for tool, events in turn.errors.items()]
    reasons += [
        Found(Code.CALL_UNFINISHED, call.tool, (), (call.index,))
        for call in turn.calls.latest()
        if call.expects_result(case.state.retrospective) and turn.full.get(call.tool, -1) < call.index
    ]
    return settled(reasons, compared=bool(turn.full))


def period(case: ResultCase) -> Outcome:
    whole, start, end = (
        next((case.arguments.get(name) for name in case.tool.having(role)), None)
        for role in (ArgumentRole.PERIOD, ArgumentRole.PERIOD_START, ArgumentRole.PERIOD_END)
    )
    if case.failed or (case.marks.asked is None and whole is None and start is None and end is None):
        return NOT_APPLICABLE
    asked = (span_between(start, end) if whole is None else span_of(whole)) or case.marks.asked
    held = case.marks.held
    if asked is None or held is None:
        return UNREACHABLE
    return PASSED if held.holds(asked) else failed(case.found(Code.PERIOD_NOT_HELD, asked.text, held.text))


def columns(case: ResultCase) -> Outcome:
    declared = case.tool.columns
    if declared is None or case.failed:
        return NOT_APPLICABLE
    rows = descend(exactjson.read(case.body.result), declared.rows)
    if isinstance(rows, list):
        wrong = [name for name in declared.types if not all(_fits(row, name, declared) for row in rows)]
    else:
        wrong = list(declared.types)
    if not wrong:
        return PASSED
    if declared.hold_back and not case.state.retrospective:
        return Outcome(Disposition.FAIL, notes=[case.found(Code.ROWS_HELD_BACK, *wrong)])
    return failed(case.found(Code.COLUMNS_MISMATCH, *wrong))


def _fits(row: Json, name: str, declared: Columns) -> bool:
    if not isinstance(row, dict):
        return False
    cell, kind = row.get(name), declared.types[name]
    if cell is None:
        return name in declared.nullable
    if isinstance(cell, Number):
        whole = kind is ColumnType.INTEGER and (cell.is_integer or cell.value.denominator == 1)
        return whole or kind in (ColumnType.NUMBER, ColumnType.ANY)
    exact = {ColumnType.STRING: str, ColumnType.BOOLEAN: bool}.get(kind)
    return kind is ColumnType.ANY or (exact is not None and isinstance(cell, exact))


def conflict(case: AnswerCase) -> Outcome:
    """A reading that the model relied on, against another such, or a later one that it ignored."""
    state, turn = case.state, case.turn
    relied = turn.relied_on | {result for result, _ in case.claims}
    readings: dict[FactKey, list[Reading]] = {}
    for index in sorted(relied):
        event = state.context.earlier(index)
        if event and isinstance(event.body, ResultServed):
            for fact in ResultCase(state, index, event.body).marks.facts:
                readings.setdefault((fact.entity, fact.field), []).append(Reading(index, fact.value))
    reasons = []
    for key, (first, *others) in readings.items():
        latest = state.facts.get(key)
        if latest and latest.event not in turn.set_aside:
            others.append(latest)
        if other := next((each for each in others if not same(first.value, each.value)), None):
            values = (shown(first.value), shown(other.value))
            reasons.append(Found(Code.FACTS_CONFLICT, ".".join(key), values, (first.event, other.event)))
    return settled(reasons, compared=bool(readings))


def judge(case: AnswerCase) -> Outcome:
    """A classifier's view is disclosed, and gives no reason."""
    views = case.turn.views
    objections = [
        Found(Code.JUDGE_OBJECTED, by, (), events) for by, passed, events in views if passed is False
    ]
    if objections:
        return Outcome(Disposition.FAIL, notes=objections)
    return settled((), compared=bool(views), unreachable=any(passed is None for _, passed, _ in views))
