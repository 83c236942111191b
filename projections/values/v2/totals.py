"""The total, the mean or the difference of one field over the things that a statement names."""

from collections.abc import Iterator
from fractions import Fraction

from projections.values.v1.cues import Cue, cues
from projections.values.v1.hedges import step_of
from projections.values.v1.search import Term, added, shown
from projections.values.v2.columns import size_in
from projections.values.v2.mentions import Mention
from projections.values.v2.records import Cell
from projections.values.v2.scene import Rows, Scene

_MOST_NAMED = 6
_MOST_ROWS = 200
_MOST_COLUMNS = 200
# A total of so many steps of its last place may be rounded: $1.36M.
_ROUNDED_FROM = 100


def of_named(scene: Scene, mention: Mention, held: list[Cell]) -> str | None:
    """`held` are the cells of the field that the value is given as, if it is given as any."""
    number, statement = mention.query.number, mention.statement
    if number is None:
        return None
    said = cues(statement.answer, mention.value, "")
    size = Fraction(number.written().size)
    step = Fraction(step_of(statement.answer, mention.value, number)[0]) / Fraction(number.factor)
    for cells in _groups(scene, mention, held, bool(said & (Cue.TOTAL | Cue.AVERAGE))):
        sizes = [size_in(scene, cell) for cell in cells]
        terms = [Term(Fraction(each), "", shown(each)) for each in sizes if each is not None]
        if len(terms) != len(cells) or len(terms) < 2:
            continue
        total, formula = added(terms)
        if abs(abs(total) - size) * 2 <= (step if size >= _ROUNDED_FROM * step else 0):
            return formula
        if Cue.AVERAGE in said and abs(total / len(terms) - size) * 2 <= step:
            return f"({formula}) / {len(terms)}"
        low, high, *more = sorted(terms)
        if not more and Cue.CHANGE in said and high.size - low.size == size:
            return f"{high.label} - {low.label}"
    return None


def _groups(scene: Scene, mention: Mention, held: list[Cell], of_all: bool) -> Iterator[list[Cell]]:
    span = mention.value.start, mention.value.end
    own = list(dict.fromkeys(cell.column for cell in held))
    for column in own + list(scene.columns)[: _MOST_COLUMNS * mention.query.money]:
        readings = scene.readings(column, mention.statement, span)
        together = [Rows.of(readings)] if len(readings) > 1 else []
        yield from (
            rows.cells for rows in together + readings if rows.bits and len(rows.cells) <= _MOST_NAMED
        )
        if column in own and of_all:
            for document in scene.documents:
                cells = document.columns.get(column, [])
                yield from [cells] if len(cells) <= _MOST_ROWS and document.whole else []
