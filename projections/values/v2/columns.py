"""What a value says of several rows at once: that none is higher or lower, or that each has it."""

import re
from decimal import Decimal

from projections.events.quotes import ValueKind
from projections.values.v1.hedges import step_of
from projections.values.v1.readings import EXACT, Quantity
from projections.values.v2 import vocabulary
from projections.values.v2.mentions import Mention
from projections.values.v2.queries import Match
from projections.values.v2.records import Cell
from projections.values.v2.scene import Scene
from projections.values.v2.statements import Statement
from projections.values.v2.words import parts

_FILLER = (
    r"(?: (?:of|at|to|is|are|was|will|be|reach|reaching|about|around|near|approximately|roughly|only|just))*+"
)
_GREATEST = re.compile(
    rf"\b(?:up to|as high as|at most|highs?|peak(?:s|ing)?|maximum){_FILLER}[ :*]++\Z", re.I | re.A
)
_LEAST = re.compile(rf"\b(?:as low as|lows?|minimum){_FILLER}[ :*]++\Z", re.ASCII | re.IGNORECASE)
_RANGE = re.compile(rf"\b(?:rang(?:e[sd]?|ing)(?: from| between)?|between){_FILLER}[ :*]++\Z", re.I | re.A)
_FEWEST_ROWS = 3
# A bound may miss by this part of the column's spread.
_NEAR_ENOUGH = 5


def beyond(scene: Scene, mention: Mention, matches: list[Match]) -> Cell | None:
    """The row that lies outside "up to", "as low as" or one end of a range."""
    number, sign = mention.query.number, _bound(mention)
    if not number or not sign or mention.statement.supposed or mention.statement.stems & vocabulary.PARTLY:
        return None
    slack = step_of(mention.statement.answer, mention.value, number)[0]
    outside = None
    for match in matches:
        cell = match.spot.cell
        if cell.column not in scene.columns or not match.spot.document.whole:
            return None
        rows = scene.rows(cell.column, mention.statement, (mention.value.start, mention.value.end)).cells
        rows = [row for row in rows if scene.document_of(row) is match.spot.document and _alike(row, cell)]
        if not _is_series(scene, cell, rows):
            return None
        sizes = [
            (EXACT.multiply(size, sign), row) for row in rows if (size := size_in(scene, row)) is not None
        ]
        if len(sizes) < _FEWEST_ROWS or (own := size_in(scene, cell)) is None:
            return None
        extreme, row = max(sizes, key=lambda each: each[0])
        spread = EXACT.subtract(extreme, min(size for size, _ in sizes))
        if EXACT.subtract(extreme, EXACT.multiply(own, sign)) <= max(
            EXACT.divide(slack, number.factor), EXACT.divide(spread, _NEAR_ENOUGH)
        ):
            return None
        outside = outside or row
    return outside


def _bound(mention: Mention) -> int:
    """1 if the value is given as the greatest, and -1 as the least."""
    opening = (mention.first or mention).value.start
    lead = mention.statement.answer, max(0, opening - 60), opening
    low, high = (mention.first or mention).query.number, (mention.last or mention).query.number
    if mention.first or mention.last:
        rising = low and high and not low.negative and low.size < high.size
        return (1 if mention.first else -1) if rising and _RANGE.search(*lead) else 0
    return 1 if _GREATEST.search(*lead) else -1 if _LEAST.search(*lead) else 0


def _is_series(scene: Scene, cell: Cell, rows: list[Cell]) -> bool:
    """Whether the rows give one measure again and again. A list of names and values does not."""
    if {scene.shape(row) for row in rows} != {scene.shape(cell)} or not scene.shape(cell):
        return False
    names = (each for each in cell.record.cells if each is not cell and not each.literal)
    return not vocabulary.ANY_FIELD.issuperset(parts(cell.field)) or all(map(scene.shape, names))


def _alike(row: Cell, cell: Cell) -> bool:
    """An answer may leave out the rows that are marked as unavailable or the like."""
    flags = [
        [c.text for c in each.record.cells if c.text.lower() in ("true", "false")] for each in (row, cell)
    ]
    return flags[0] == flags[1]


def size_in(scene: Scene, cell: Cell) -> Decimal | None:
    figures = scene.document_of(cell).figures[cell]
    if (
        not figures
        or (len(figures) > 1 and "(" not in cell.text)
        or not isinstance(number := figures[0].value.readings[0], Quantity)
    ):
        return None
    return number.written().size.copy_negate() if number.negative else number.written().size


def off_timetable(scene: Scene, mention: Mention, matches: list[Match]) -> Cell | None:
    """The day that lacks a time which is given for several: "Monday to Friday, 9:00 to 17:00"."""
    statement, holding = mention.statement, {match.spot.cell for match in matches}
    cell = matches[0].spot.cell
    if mention.value.kind is not ValueKind.TIME or cell.record.key.lower() not in vocabulary.WEEKDAYS:
        return None
    if statement.stems & vocabulary.VARYING or cell.column not in scene.columns:
        return None
    days = {day: scene.bits.get((day,), 0) for day in vocabulary.WEEKDAYS}
    lacking = None
    for rows in scene.readings(cell.column, statement, (mention.value.start, mention.value.end)):
        named = [row for row in rows.cells if days.get(row.record.key.lower(), 0) & rows.bits]
        # A day that has a line of its own further on is an exception.
        wrong = [
            row
            for row in named
            if row not in holding and not _named_again(scene, statement, days[row.record.key.lower()])
        ]
        if not wrong or len({row.record.parent for row in named}) > 1:
            return None
        lacking = lacking or wrong[0]
    return lacking


def _named_again(scene: Scene, statement: Statement, day: int) -> bool:
    return sum(bool(name.bits & day) for each in scene.answer.statements for name in scene.names[each]) > 1
