"""What a value says of several rows at once: that none is higher or lower, or that each has it."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from projections.events.quotes import ValueKind
from projections.values.v1.hedges import step_of
from projections.values.v1.readings import EXACT, Quantity
from projections.values.v2 import vocabulary
from projections.values.v2.documents import Document
from projections.values.v2.mentions import Mention
from projections.values.v2.queries import Match
from projections.values.v2.records import Cell, Record
from projections.values.v2.scene import Scene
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


class _Series(NamedTuple):
    """Rows of one shape, with the one that is furthest out."""

    shape: tuple[object, ...]
    row: Cell
    extreme: Decimal
    spread: Decimal


def beyond(scene: Scene, mention: Mention, matches: list[Match]) -> Cell | None:
    """The row that lies outside "up to", "as low as" or one end of a range."""
    number, sign = mention.query.number, _bound(mention)
    if not number or not sign or mention.statement.supposed or mention.statement.stems & vocabulary.PARTLY:
        return None
    slack = step_of(mention.statement.answer, mention.value, number)[0]
    span, flags = (mention.value.start, mention.value.end), cache(_flags)

    @cache
    def series(document: Document, column: str, marks: tuple[str, ...]) -> _Series | None:
        rows = scene.rows(column, mention.statement, span).cells
        rows = [row for row in rows if scene.document_of(row) is document and flags(row.record) == marks]
        shapes = set(map(scene.shape, rows))
        sizes = [
            (EXACT.multiply(size, sign), row) for row in rows if (size := size_in(scene, row)) is not None
        ]
        if len(shapes) != 1 or len(sizes) < _FEWEST_ROWS:
            return None
        extreme, row = max(sizes, key=lambda each: each[0])
        return _Series(shapes.pop(), row, extreme, EXACT.subtract(extreme, min(size for size, _ in sizes)))

    outside, seen = None, set()
    for match in matches:
        document, cell, _ = match.spot
        if (same := (cell.record, cell.column, cell.text, cell.literal)) in seen:
            continue
        seen.add(same)
        if cell.column not in scene.columns or not document.whole:
            return None
        found = series(document, cell.column, flags(cell.record))
        if not (found and _is_in_series(scene, cell, found)) or (own := size_in(scene, cell)) is None:
            return None
        if EXACT.subtract(found.extreme, EXACT.multiply(own, sign)) <= max(
            EXACT.divide(slack, number.factor), EXACT.divide(found.spread, _NEAR_ENOUGH)
        ):
            return None
        outside = outside or found.row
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


def _is_in_series(scene: Scene, cell: Cell, series: _Series) -> bool:
    """Whether the rows give one measure again and again. A list of names and values does not."""
    if not series.shape or series.shape != scene.shape(cell):
        return False
    names = (each for each in cell.record.cells if each is not cell and not each.literal)
    return not vocabulary.ANY_FIELD.issuperset(parts(cell.field)) or all(map(scene.shape, names))


def _flags(record: Record) -> tuple[str, ...]:
    """An answer may leave out the rows that are marked as unavailable or the like."""
    return tuple(cell.text for cell in record.cells if cell.text.lower() in ("true", "false"))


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
            if row not in holding and not days[row.record.key.lower()] & scene.named_again
        ]
        if not wrong or len({row.record.parent for row in named}) > 1:
            return None
        lacking = lacking or wrong[0]
    return lacking
