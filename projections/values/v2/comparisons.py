"""What follows from the fields of the things that a statement names: a gap, a share, a rate or a duration.

The names choose the operands, so there are few formulas. They count only while few fall near the value.
"""

from collections.abc import Iterable, Iterator
from datetime import date
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

from projections.values.v1 import units
from projections.values.v1.arithmetic import precision
from projections.values.v1.cues import Cue, cues
from projections.values.v1.readings import BARE, Clock, Day
from projections.values.v1.search import Term, added, shown
from projections.values.v1.wider import ODDS
from projections.values.v2 import vocabulary
from projections.values.v2.columns import size_in
from projections.values.v2.fields import Fields
from projections.values.v2.mentions import Mention
from projections.values.v2.records import Cell, Record
from projections.values.v2.scene import Scene
from projections.values.v2.words import is_digits, parts

Result = tuple[Fraction, str]

_MOST_COLUMNS = 40
_MOST_ROWS = 100
_MOST_SIDES = 4
# A record with more figures gives any value by chance.
_MOST_FIGURES = 8
# However short the value is, so many results may fall within a quarter of it.
_FEWEST_NEAR = 2
_FEWEST_STEPS = 10


class Comparisons:
    def __init__(self, scene: Scene, fields: Fields) -> None:
        self._scene, self._fields = scene, fields
        # The columns that hold nothing but numbers.
        self._terms: dict[str, dict[Cell, Term]] = {}
        for column, cells in scene.columns.items():
            if len(self._terms) < _MOST_COLUMNS and len(cells) <= _MOST_ROWS and _measures(cells[0]):
                sizes = {cell: size for cell in cells if (size := size_in(scene, cell)) is not None}
                if len(sizes) == len(cells):
                    self._terms[column] = {
                        cell: Term(Fraction(size), BARE, shown(size)) for cell, size in sizes.items()
                    }
        self._sizes = {
            column: {term.size for term in terms.values()} for column, terms in self._terms.items()
        }

    def formula(self, mention: Mention) -> str | None:
        number, statement = mention.query.number, mention.statement
        said = cues(statement.answer, mention.value, "")
        if number is None or not number.size or Cue.LISTED_PRICE in said:
            return None
        size, step = Fraction(number.size), precision(statement.answer, mention.value)[0]
        records = self._records(mention)
        if number.unit == units.SECONDS and (found := _rare(self._durations(records), size, step)):
            return found
        if number.unit != BARE and not mention.query.money:
            size, step = size / Fraction(number.factor), step / Fraction(number.factor)
        spoken = [column for column in self._terms if self._fields.mentioned(column, statement.stems)]
        families = (
            self._across(mention, said, spoken),
            self._within(mention, said, records),
            self._across(mention, said, list(self._terms)),
        )
        found = next(filter(None, (_rare(family, size, step) for family in families)), None)
        return found or _rare(self._changes(mention, said), size, step, rounded=True)

    def is_of_other_rows(self, mention: Mention) -> bool:
        """Whether it is given as the gap between two things, or one's own change, and is that of others."""
        number = mention.query.number
        if number is None or not mention.compares or mention.query.percent:
            return False
        size, found = Fraction(number.size), False
        for column, terms in self._terms.items():
            groups, sizes = self._groups(mention, column), self._sizes[column]
            if len(groups) == 2:
                first, second = self._sides(mention, column)
                is_own = abs(first.size - second.size) == size
            elif len(groups) == 1 and len(groups[0]) > 1 and mention.statement.stems & vocabulary.CHANGE:
                is_own = any(terms[cell].size + gap in sizes for cell in groups[0] for gap in (size, -size))
            else:
                continue
            if is_own:
                return False
            found = found or any(each + size in sizes for each in sizes)
        return found

    def _across(self, mention: Mention, said: Cue, columns: list[str]) -> Iterator[Result]:
        """From one field of several rows."""
        percent = mention.query.percent
        for column in columns:
            terms, sides = list(self._terms[column].values()), self._sides(mention, column)
            if mention.compares or Cue.CHANGE in said:
                for low, high in map(sorted, _opposed(sides, terms)):
                    gap, apart = high.size - low.size, f"{high.label} - {low.label}"
                    # A gap is in percent only where the column can be.
                    if not percent or high.size <= 100:
                        yield gap, apart
                    for base in (each for each in (low, high) if percent and each.size > 0):
                        yield 100 * gap / base.size, f"100 * ({apart}) / {base.label}"
            whole = _together(terms)
            for side in sides if percent and whole.size > 0 and not mention.compares else ():
                yield 100 * side.size / whole.size, f"100 * {side.label} / {whole.label}"

    def _changes(self, mention: Mention, said: Cue) -> Iterator[Result]:
        """In "North fell 7% to $2,213": how that figure differs from the rows of North beside its own."""
        others = self._scene.answer.mentions_in(mention.statement)
        if not (mention.compares or Cue.CHANGE in said):
            return
        beside = [
            each for pair in pairwise(others) if mention in pair for each in pair if each is not mention
        ]
        stated = {Fraction(number.size) for each in beside if (number := each.query.number)}
        for column, terms in self._terms.items():
            for cells in self._groups(mention, column) if stated & self._sizes[column] else ():
                rows = [terms[cell] for cell in cells]
                for now, base in (*pairwise(rows), *pairwise(reversed(rows))):
                    if now.size in stated:
                        low, high = sorted((now, base))
                        gap, apart = high.size - low.size, f"{high.label} - {low.label}"
                        if not mention.query.percent:
                            yield gap, apart
                        elif base.size > 0:
                            yield 100 * gap / base.size, f"100 * ({apart}) / {base.label}"

    def _sides(self, mention: Mention, column: str) -> list[Term]:
        terms = self._terms[column]
        return [_together([terms[cell] for cell in cells]) for cells in self._groups(mention, column)]

    def _groups(self, mention: Mention, column: str) -> list[tuple[Cell, ...]]:
        """For each name in the statement, the rows that answer to it."""
        terms, scene = self._terms[column], self._scene
        chosen = (
            tuple(cell for cell in terms if scene.fit(cell) & name.bits)
            for name in scene.names[mention.statement]
        )
        return [cells for cells in dict.fromkeys(chosen) if 0 < len(cells) < len(terms)][:_MOST_SIDES]

    def _records(self, mention: Mention) -> dict[Record, list[Cell]]:
        """Those that the value may be said of, each with its cells."""
        span, records = (mention.value.start, mention.value.end), dict[Record, list[Cell]]()
        for column in list(self._scene.columns)[: 5 * _MOST_COLUMNS]:
            if (rows := self._scene.rows(column, mention.statement, span)).known:
                for cell in rows.cells if len(rows.cells) <= _MOST_SIDES else ():
                    records.setdefault(cell.record, []).append(cell)
        return records

    def _within(self, mention: Mention, said: Cue, records: dict[Record, list[Cell]]) -> Iterator[Result]:
        """From several fields of one record."""
        percent = mention.query.percent
        statements = filter(None, (mention.statement, mention.statement.previous))
        others = (each for statement in statements for each in self._scene.answer.mentions_in(statement))
        counts = [
            Term(Fraction(number.size), BARE, shown(number.size))
            for each in others
            if each is not mention and each.noun and (number := each.query.number) and number.size > 1
            if each.value.slight or (mention.query.money and number.unit == BARE and number.step == 1)
        ]
        for cells in records.values():
            terms = {cell: self._terms[cell.column][cell] for cell in cells if cell.column in self._terms}
            own = [term for term in terms.values() if term.size > 0] * (len(terms) <= _MOST_FIGURES)
            for a, b in permutations(own, 2):
                if percent and a.size < b.size:
                    yield 100 * a.size / b.size, f"100 * {a.label} / {b.label}"
                elif not percent and Cue.SHARED in said and b.size > 1:
                    yield a.size / b.size, f"{a.label} / {b.label}"
                if not percent and (mention.compares or Cue.DIFFERENCE in said) and a.size > b.size:
                    yield a.size - b.size, f"{a.label} - {b.label}"
            if percent or not own:
                continue
            yearly = mention.query.money and mention.statement.stems & vocabulary.YEARLY
            for cell, term in terms.items() if yearly else ():
                for many in filter(None, map(vocabulary.TIMES_A_YEAR.get, parts(cell.field))):
                    yield many * term.size, f"{many} * {term.label}"
            if Cue.TOTAL in said and len(own) > 1:
                yield added(own)
            times = [term for cell, term in terms.items() if _counts(cell) and term.size > 1]
            for count, term in product(counts[:2] + times, own):
                if count is not term and term.size > 1 and term not in times:
                    yield count.size * term.size, f"{count.label} * {term.label}"

    def _durations(self, records: dict[Record, list[Cell]]) -> Iterator[Result]:
        for cells in records.values():
            moments = [(at, cell.text) for cell in cells if (at := self._moment(cell)) is not None]
            for (first, start), (last, end) in combinations(sorted(moments[:_MOST_SIDES]), 2):
                yield Fraction(last - first), f"{end} - {start}"

    def _moment(self, cell: Cell) -> int | None:
        """In seconds, if the cell is a date, a time or both."""
        readings = [each.value.readings[0] for each in self._scene.document_of(cell).figures[cell]]
        day = next((each for each in readings if isinstance(each, Day)), None)
        clock = next((each for each in readings if isinstance(each, Clock)), None)
        if not (day or clock) or not cell.text.isascii() or not cell.text.isprintable():
            return None
        try:
            days = date(*day).toordinal() if day else 0
        except ValueError:
            return None
        return days * units.DAY + (clock.hour * 3600 + clock.minute * 60 + clock.second if clock else 0)


def _measures(cell: Cell) -> bool:
    return vocabulary.NAMING_FIELDS.union(["year"]).isdisjoint(parts(cell.field)[-1:])


def _counts(cell: Cell) -> bool:
    """As `qty`, `seats` and `times_per_day` do."""
    named = parts(cell.field)
    plural = bool(named) and cell.field.lower().startswith(f"{named[0]}s")
    return is_digits(cell.text) and (plural or not vocabulary.COUNT_FIELDS.isdisjoint(named))


def _together(terms: list[Term]) -> Term:
    size, formula = added(terms)
    return Term(size, BARE, f"({formula})" if len(terms) > 1 else formula)


def _opposed(sides: list[Term], rows: list[Term]) -> Iterable[tuple[Term, Term]]:
    """What is compared with what. A side that is not named is the row beside it, or an end of the list."""
    if len(sides) > 1:
        return combinations(sides, 2)
    if sides and sides[0] in rows:
        at = rows.index(sides[0])
        return [(sides[0], other) for other in (*rows[max(0, at - 1) : at], *rows[at + 1 : at + 2])]
    return [(rows[0], rows[-1]), (rows[-2], rows[-1])] if len(rows) > 1 and not sides else []


def _rare(results: Iterable[Result], size: Fraction, step: Fraction, rounded: bool = False) -> str | None:
    near = {each: formula for each, formula in results if abs(each - size) * 4 <= size}
    # $205.00 is no rarer than $205.
    grain = max(step, Fraction(size.denominator == 1))
    if not near or len(near) > max(_FEWEST_NEAR, size / grain / 2 / ODDS if grain else 0):
        return None
    # Much rounds to a short value, so that must be exact unless the answer gives an operand.
    slack = step if rounded or size >= _FEWEST_STEPS * step else 0
    return next((formula for each, formula in near.items() if abs(each - size) * 2 <= slack), None)
