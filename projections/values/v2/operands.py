"""Formulas that take operands from the latest results. All are held to the bound on chance."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import combinations, permutations, product

from projections import unicode14
from projections.events.quotes import ValueKind
from projections.values.v1 import units
from projections.values.v1.cues import Cue
from projections.values.v1.families import Family
from projections.values.v1.readings import BARE, PERCENT, Quantity
from projections.values.v1.search import Search, Term, added, shown
from projections.values.v1.sheets import Sheet
from projections.values.v2 import vocabulary
from projections.values.v2.documents import Document
from projections.values.v2.figures import Figure
from projections.values.v2.records import Cell
from projections.values.v2.words import parts

_MOST_ROWS = 100
_MOST_COLUMNS = 200
_MOST_FIGURES = 60
_MOST_MEMBERS = 6
_MOST_DIGITS = 30
_SMALL = 12
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Operands:
    """The numbers of one result. One that is not `usable` is left out, and so is its column."""

    def __init__(self, document: Document, usable: Callable[[Figure], bool]) -> None:
        self._numbers: dict[Cell, Decimal] = {}
        # Those that stand together, in one record or in one line of prose.
        self.groups: list[list[Term]] = []
        self._document = document
        for record in document.records:
            own = []
            for cell in record.cells:
                numbers = [number for figure in document.figures[cell] if (number := _number(cell, figure))]
                if all(map(usable, document.figures[cell])):
                    terms = [Term(Fraction(each.size), each.unit, shown(each.size)) for each in numbers]
                    # A remark may follow it: "17 (2m ago)".
                    if cell.field and numbers and (len(numbers) == 1 or "(" in cell.text):
                        self._numbers[cell] = (
                            numbers[0].size.copy_negate() if numbers[0].negative else numbers[0].size
                        )
                        own += terms[:1]
                    elif terms:
                        self.groups.append(terms)
            self.groups += [own] if own else []

    @cached_property
    def sheet(self) -> Sheet:
        sheet, numbers = Sheet(), self._numbers
        tables: dict[tuple[object, str], list[Cell]] = {}
        for column, cells in self._document.columns.items():
            for cell in cells:
                table = cell.record if cell.record.listed else cell.record.thing.parent
                tables.setdefault((table, column), []).append(cell)
        whole = (
            cells
            for cells in tables.values()
            if 1 < len(cells) <= _MOST_ROWS and set(cells) <= numbers.keys()
        )
        sheet.columns = [[numbers[cell] for cell in cells] for cells in whole][:_MOST_COLUMNS]
        sheet.decimals = [size.copy_abs() for cell, size in numbers.items() if "." in cell.text][
            :_MOST_FIGURES
        ]
        for group in self.groups[:_MOST_FIGURES]:
            counts = [each for each in group if each.size.denominator == 1 and 1 < each.size < 1000][:3]
            prices = [each for each in group if each.size.denominator > 1][:3]
            sheet.lines += [(Decimal(a.label), Decimal(b.label)) for a, b in product(counts, prices)]
        sheet.counts = _counts(self._document)
        return sheet

    @cached_property
    def amounts(self) -> list[Term]:
        priced = (
            size
            for cell, size in self._numbers.items()
            if "." in cell.text or vocabulary.MONEY_FIELDS & set(parts(cell.field))
        )
        return [
            Term(Fraction(size.copy_abs()), BARE, shown(size.copy_abs())) for size in dict.fromkeys(priced)
        ][:_MOST_FIGURES]


def _counts(document: Document) -> dict[int, str]:
    """The lengths of its lists, and how many rows have one label. Small counts are too common to go by."""
    counts = {}
    for cells in document.columns.values():
        labels = Counter(unicode14.pin(cell.text).lower() for cell in cells)
        for label, count in labels.items() if len(labels) <= _MOST_MEMBERS else ():
            counts[count] = f"count of rows whose {cells[0].field[:40]} is {label[:40]}"
    for record in document.records:
        if rows := len(record.children or record.cells) * (
            record.listed or any(each.key for each in record.children)
        ):
            counts[rows] = f"count of {rows} rows"
    return {count: _UNPRINTABLE.sub("?", what) for count, what in counts.items() if count > _SMALL}


def _number(cell: Cell, figure: Figure) -> Quantity | None:
    number = figure.value.readings[0]
    if not isinstance(number, Quantity) or figure.value.kind is ValueKind.IDENTIFIER:
        return None
    named = not vocabulary.NAMING_FIELDS.isdisjoint(parts(cell.field)[-1:])
    plain = figure.end - figure.start <= _MOST_DIGITS and abs(number.size.adjusted()) <= _MOST_DIGITS
    return number.written()._replace(unit=number.unit) if plain and not named else None


def families(search: Search, results: Sequence[Operands]) -> Iterator[tuple[Family, bool]]:
    """Each family, and whether its results need only round to the target."""
    target = search.target
    stated = [term for term in (*search.before[:3], *search.after[:2]) if term.supported and not term.small]
    if target.unit != PERCENT and search.adds:
        yield (added(_terms(column)) for result in results for column in result.sheet.columns), False
    if Cue.LISTED_PRICE in search.cues:
        return
    if target.unit == PERCENT or (target.unit == BARE and search.step < 1):
        for result in results:
            yield _ratios(stated, result, 100 if target.unit == PERCENT else 1), True
    # Only the nearest, or a sum of unlike things would pass.
    for result in results if target.unit != PERCENT and search.adds else ():
        yield (
            _with_neighbours([each for each in stated[:1] if each.unit == target.unit], result),
            False,
        )
    if units.is_money(target.unit) and search.cues & (Cue.WORKED_OUT | Cue.PAYMENT):
        for result in results:
            yield _pairs(search, list(combinations(result.amounts, 2))), False
        for result in results[:2]:
            yield _replaced(search, result), False
        for first, second in combinations(results[:4], 2):
            yield _pairs(search, list(product(first.amounts, second.amounts))), False
        for result in results:
            yield _pairs(search, list(product(search.pool(target.unit, 2), result.amounts))), False


def _terms(column: list[Decimal]) -> list[Term]:
    return [Term(Fraction(size.copy_abs()), BARE, shown(size.copy_abs())) for size in column]


def _replaced(search: Search, result: Operands) -> Family:
    """An amount that was worked out earlier, after one row has been put in the place of another."""
    worked = [term for term in search.pool(search.target.unit, 20) if term.formula][:3]
    for term, column in product(worked, result.sheet.columns[:_MOST_MEMBERS]):
        for a, b in permutations(_terms(column[:_MOST_MEMBERS]), 2):
            yield abs(term.size + a.size - b.size), f"{term.label} + {a.label} - {b.label}"


def _around(stated: Sequence[Term], result: Operands) -> Iterator[tuple[Term, list[Term]]]:
    """Each value that the answer gives nearby, with the figures that stand beside it in the result."""
    for term in stated:
        holding = (group for group in result.groups if any(each.size == term.written for each in group))
        if group := next(holding, None):
            yield term, group


def _with_neighbours(stated: Sequence[Term], result: Operands) -> Family:
    """The whole of which a stated value is a part: "412 of 424", from 412 passed, 3 failed and 9 skipped."""
    for _, group in _around(stated, result):
        for first, last in combinations(range(min(len(group), _MOST_MEMBERS) + 1), 2):
            if last - first > 1 and len({term.unit for term in group[first:last]}) == 1:
                yield added(group[first:last])


def _ratios(stated: Sequence[Term], result: Operands, scale: int) -> Family:
    """One figure of a record over another, where the answer gives one of them or the record is alone."""
    groups = [group for _, group in _around(stated, result)] or result.groups * (len(result.groups) == 1)
    lead = f"{scale} * " * (scale > 1)
    for group in groups:
        for a, b in permutations([term for term in group if term.size][:_MOST_MEMBERS], 2):
            yield scale * a.size / b.size, f"{lead}{a.label} / {b.label}"
            if scale > 1:
                yield scale * abs(a.size - b.size) / b.size, f"{lead}({_apart(a, b)}) / {b.label}"


def _pairs(search: Search, pairs: list[tuple[Term, Term]]) -> Family:
    for a, b in pairs:
        if search.adds:
            yield added((a, b))
        if search.subtracts:
            yield abs(a.size - b.size), _apart(a, b)


def _apart(a: Term, b: Term) -> str:
    return f"{a.label} - {b.label}" if a.size > b.size else f"{b.label} - {a.label}"
