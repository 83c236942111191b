"""The figures of a result as columns and rows, for the few formulas that may reach into a result."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from projections.exactjson import Json, Number
from projections.values.v1.rows import document_of

_MAX_CHARACTERS = 256 * 1024
_MAX_ROWS = 100
_MAX_COLUMNS = 200
_MAX_DECIMALS = 60
_MAX_DIGITS = 30
_MAX_GROUPS = 5
# Smaller counts are not checked.
_LEAST_COUNT = 13
# Database drivers give a decimal as text.
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*+)\.[0-9]++")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(slots=True)
class Sheet:
    # One field over the rows of one list.
    columns: list[list[Decimal]] = field(default_factory=list)
    # The first figures that are written with a point, as prices are.
    decimals: list[Decimal] = field(default_factory=list)
    # A whole number and a decimal of one object, which may be a quantity and its price.
    lines: list[tuple[Decimal, Decimal]] = field(default_factory=list)
    # The length of a list, or how many of its rows have one label.
    counts: dict[int, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.columns or self.decimals or self.counts)


def sheet_of(result: str, usable: Callable[[Decimal], bool]) -> Sheet:
    """A figure that is not `usable` is left out, and so is its column."""
    sheet = Sheet()
    pending = [document_of(result)] if len(result) <= _MAX_CHARACTERS else []
    while pending and len(sheet.columns) < _MAX_COLUMNS:
        node = pending.pop()
        rows = list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else []
        pending += [row for row in reversed(rows) if isinstance(row, dict | list)]
        if _is_row(node):
            _add_members(sheet, rows, usable)
            continue
        if isinstance(node, dict):
            _add_members(sheet, rows, usable)
            # An object is a table only if all its members are rows, as when they are keyed by id.
            if not all(isinstance(row, dict) for row in rows):
                continue
        if len(rows) >= _LEAST_COUNT and len(sheet.counts) < _MAX_COLUMNS:
            sheet.counts = _counts(rows) | sheet.counts
        if 2 <= len(rows) <= _MAX_ROWS:
            sheet.columns += [each for each in _columns(rows) if len(each) > 1 and all(map(usable, each))]
    return sheet


def _figure(cell: Json) -> str | None:
    """A short number without an exponent, as it is written."""
    if isinstance(cell, Number):
        return cell.text if len(cell.text) <= _MAX_DIGITS and "e" not in cell.text.lower() else None
    return cell if isinstance(cell, str) and len(cell) <= _MAX_DIGITS and _DECIMAL.fullmatch(cell) else None


def _is_row(node: Json) -> bool:
    """Whether it is a list of cells with a label among them, whose figures are of different kinds."""
    if not isinstance(node, list) or any(isinstance(cell, dict | list) for cell in node):
        return False
    return len({_figure(cell) is None for cell in node if cell is not None}) == 2


def _add_members(sheet: Sheet, members: list[Json], usable: Callable[[Decimal], bool]) -> None:
    if len(sheet.decimals) >= _MAX_DECIMALS:
        return
    written = list(filter(None, map(_figure, members[:_MAX_ROWS])))
    decimals = [Decimal(text).copy_abs() for text in written if "." in text and usable(Decimal(text))]
    sheet.decimals += decimals[: _MAX_DECIMALS - len(sheet.decimals)]
    wholes = [Decimal(text) for text in written if text.isdigit() and usable(Decimal(text))]
    sheet.lines += [(count, price) for count in wholes[:3] if 1 < count < 1000 for price in decimals[:3]]


def _counts(rows: list[Json]) -> dict[int, str]:
    labels: dict[str, Counter[str | bool]] = {}
    for row in rows:
        for key, member in row.items() if isinstance(row, dict) else ():
            if isinstance(member, str | bool):
                labels.setdefault(key, Counter())[member] += 1
    counts = {len(rows): f"count of {len(rows)} rows"}
    for key, groups in labels.items():
        for label, count in groups.items() if len(groups) <= _MAX_GROUPS else ():
            name = label[:40] if isinstance(label, str) else str(label).lower()
            if count >= _LEAST_COUNT and len(counts) <= 2 * _MAX_GROUPS:
                counts.setdefault(count, _UNPRINTABLE.sub("?", f"count of rows whose {key[:40]} is {name}"))
    return counts


def _columns(rows: list[Json]) -> Iterator[list[Decimal]]:
    columns: dict[tuple[str, ...], list[Decimal]] = {}
    for row in rows:
        for path, cell in _cells(row, ()):
            if path in columns or len(columns) < _MAX_COLUMNS:
                columns.setdefault(path, []).append(Decimal(cell))
    return iter(columns.values())


def _cells(node: Json, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if figure := _figure(node):
        yield path, figure
    elif isinstance(node, list) and not path:
        for at, member in enumerate(node[:_MAX_COLUMNS]):
            if figure := _figure(member):
                yield (str(at),), figure
    elif isinstance(node, dict) and len(path) < 2:
        for key, member in node.items():
            yield from _cells(member, (*path, key))
