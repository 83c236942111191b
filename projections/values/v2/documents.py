"""A text read in full, or one stretch of a long one, with its values, labels and columns at hand."""

import re
from bisect import bisect_left, bisect_right
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from projections.events.quotes import Place, ValueKind
from projections.values.v1.codes import as_typed
from projections.values.v1.readings import Name, Value
from projections.values.v2.figures import Figure, Setting, figures_in, setting_of
from projections.values.v2.labels import Label, labels_of
from projections.values.v2.records import Cell, Record, settled
from projections.values.v2.words import is_digits, parts


class Origin(Enum):
    RESULT = auto()
    USER = auto()
    SYSTEM = auto()
    # The model's own words: passed to a tool or a sub-agent, said along the way, or given as an answer.
    PASSED = auto()
    SAID = auto()
    ANSWERED = auto()


class Source(NamedTuple):
    """One text of a run."""

    event: int
    origin: Origin
    text: str
    tool: str = ""
    arguments: str = ""


class Spot(NamedTuple):
    """A value in a document."""

    document: "Document"
    cell: Cell
    figure: Figure

    def place(self) -> Place:
        return self.document.place(self.cell, self.figure.start, self.figure.end)


_ASKED = re.compile(r': ?"([^"\\]{2,48}+)"')
_MOST_ASKED = 1000
_CODE = re.compile("[A-Z]{1,3}")
# The digits of a flight or a row, and the fields of its record in which its letters are looked for.
_LONGEST_NUMBER, _MOST_FIELDS = 4, 20


class Document:
    def __init__(self, source: Source, root: Record, setting: Setting, *, whole: bool = True) -> None:
        self.source, self.root, self.whole = source, root, whole
        self.records = settled(root)
        self.figures: dict[Cell, tuple[Figure, ...]] = {}
        self._spots: dict[str, list[tuple[Cell, Figure]]] = {}
        self.columns: dict[str, list[Cell]] = {}
        settings: dict[Record | None, Setting] = {None: setting}
        for record in self.records:
            own = settings[record] = setting_of(record, settings[record.parent])
            for cell in record.cells:
                figures = figures_in(cell.text, cell.field, cell.literal, own)
                self._add(cell, _joined(cell, figures) if len(cell.text) <= _LONGEST_NUMBER else figures)

    def _add(self, cell: Cell, figures: tuple[Figure, ...]) -> None:
        if self.source.origin is Origin.USER:
            figures += _typed_codes(cell.text)
        self.figures[cell] = figures
        if cell.field and self.source.origin is Origin.RESULT:
            self.columns.setdefault(cell.column, []).append(cell)
        for figure in figures:
            for key in figure.keys:
                self._spots.setdefault(key, []).append((cell, figure))

    def place(self, cell: Cell, start: int, end: int) -> Place:
        original = cell.passage.original
        return Place(event=self.source.event, start=original(start), end=original(end))

    def __contains__(self, key: object) -> bool:
        return key in self._spots

    def spots(self, key: str) -> list[Spot]:
        return [Spot(self, *each) for each in self._spots.get(key, ())]

    def between(self, low: str, high: str) -> list[str]:
        """The keys of numbers sort as their sizes do."""
        return self.keys[bisect_left(self.keys, low) : bisect_right(self.keys, high)]

    @cached_property
    def keys(self) -> list[str]:
        return sorted(self._spots)

    @cached_property
    def labels(self) -> dict[Label, list[Record]]:
        """The things that each label names. A result is also named by what its call asked for."""
        if not self.columns:
            return {}
        named = [(labels_of(record.key), record) for record in self.records if record.key]
        named += [
            (labels_of(text), self.root) for text in _ASKED.findall(self.source.arguments[:_MOST_ASKED])
        ]
        for cells in self.columns.values():
            named += [(labels_of(cell.text), cell.record.thing) for cell in cells if _may_name(cell)]
        labels: dict[Label, list[Record]] = {}
        for own, thing in named:
            for label in own:
                labels.setdefault(label, []).append(thing)
        return labels


def _joined(cell: Cell, figures: tuple[Figure, ...]) -> tuple[Figure, ...]:
    """Flight UA523 and seat 14C may each be kept in two fields."""
    if len(figures) != 1 or parts(cell.field)[-1:] not in (("number",), ("row",)) or not is_digits(cell.text):
        return figures
    codes = [each.text.lower() for each in cell.record.cells[:_MOST_FIELDS] if _CODE.fullmatch(each.text)]
    names = (Name(text) for code in codes for text in (code + cell.text, cell.text + code))
    return (figures[0]._replace(keys=figures[0].keys.union(*(name.needs() for name in names))),)


def _may_name(cell: Cell) -> bool:
    return not cell.literal or (
        is_digits(cell.text) and parts(cell.field)[-1:] in (("id",), ("number",), ("year",))
    )


def _typed_codes(text: str) -> tuple[Figure, ...]:
    """People type a code in small letters too."""
    codes = (
        (found.span(), Value(*found.span(), ValueKind.IDENTIFIER, (code,))) for found, code in as_typed(text)
    )
    return tuple(Figure(*span, value, frozenset(value.needs())) for span, value in codes)
