"""The total of each column of a result: of one field over the rows of one list.

These are the only sums whose operands need not be in an answer. A column has one total, so they add few
ways for a wrong value to pass, where sums of any two figures of a result would pass nearly all.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction

from projections import exactjson
from projections.exactjson import Json, Number
from projections.values.derivation import shown
from projections.values.readings import EXACT

_MAX_CHARACTERS = 256 * 1024
_MAX_ROWS = 100
_MAX_TOTALS = 200
_MAX_DIGITS = 30


def column_totals(result: str, usable: Callable[[Decimal], bool]) -> dict[Fraction, str]:
    """Each total, without its sign, and its formula. A column with a figure that is not `usable` has none."""
    totals: dict[Fraction, str] = {}
    if len(result) > _MAX_CHARACTERS:
        return totals
    pending = [exactjson.read(result)]
    while pending and len(totals) < _MAX_TOTALS:
        node = pending.pop()
        rows = list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else []
        pending += [row for row in reversed(rows) if isinstance(row, dict | list)]
        if not 2 <= len(rows) <= _MAX_ROWS:
            continue
        # An object is a table only if all its members are rows, as when they are keyed by id.
        if isinstance(node, dict) and not all(isinstance(row, dict) for row in rows):
            continue
        for column in _columns(rows):
            if len(column) > 1 and all(map(usable, column)):
                total = Decimal(0)
                for figure in column:
                    total = EXACT.add(total, figure)
                formula = " + ".join(map(shown, column)).replace("+ -", "- ")
                totals.setdefault(abs(Fraction(total)), formula)
    return totals


def _columns(rows: list[Json]) -> Iterator[list[Decimal]]:
    columns: dict[tuple[str, ...], list[Decimal]] = {}
    for row in rows:
        for path, cell in _cells(row, ()):
            if len(cell.text) <= _MAX_DIGITS and "e" not in cell.text.lower():
                columns.setdefault(path, []).append(Decimal(cell.text))
    return iter(columns.values())


def _cells(node: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Number]]:
    if isinstance(node, Number):
        yield path, node
    elif isinstance(node, dict) and len(path) < 2:
        for key, member in node.items():
            yield from _cells(member, (*path, key))
