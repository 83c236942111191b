"""A result as a tree of records, whatever notation it came in."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from projections.values.v2.vocabulary import WEEKDAYS

_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\"'\\/bfnrt])")
_MEANINGS = {"b": " ", "f": " ", "n": "\n", "r": "\r", "t": "\t"}
# A key such as "address1" names a field. One such as "ORD-2210", "card_77120" or "2031-03-04" is data.
_FIELD = re.compile(r"[^0-9]*+|[a-z](?:[^0-9]++|[0-9]{1,3}+(?![0-9]))*+")
_DIGIT = re.compile("[0-9]")
# Longer text is prose, and no label or field's value.
LONGEST_LABEL = 64


def _meaning(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    return chr(int(code[1:], 16)) if len(code) > 1 else _MEANINGS.get(code, code)


def _escapes_in(raw: str) -> tuple[list[int], list[int]]:
    """Where each escape stands once decoded, and how many characters are gone before each and after all."""
    places, removed = [], [0]
    for escape in _ESCAPE.finditer(raw):
        places.append(escape.start() - removed[-1])
        removed.append(removed[-1] + len(escape[0]) - 1)
    return places, removed


class Passage:
    """Part of a text, with its escapes decoded, and the way back to places in the whole."""

    __slots__ = ("_escapes", "_outer", "_raw", "_start", "text")

    def __init__(
        self, raw: str, outer: "Passage | None" = None, start: int = 0, escaped: bool = False
    ) -> None:
        self._raw, self._outer, self._start = raw, outer, start
        self._escapes: tuple[list[int], list[int]] | None = None
        self.text = _ESCAPE.sub(_meaning, raw) if escaped and "\\" in raw else raw

    def part(self, start: int, end: int, escaped: bool = False) -> "Passage":
        return Passage(self.text[start:end], self, start, escaped)

    def original(self, position: int) -> int:
        if len(self.text) != len(self._raw):
            self._escapes = self._escapes or _escapes_in(self._raw)
            places, removed = self._escapes
            position += removed[bisect_left(places, position)]
        position += self._start
        return self._outer.original(position) if self._outer else position


class Cell:
    """One value of a record. Prose and keys have no field."""

    __slots__ = ("column", "field", "literal", "passage", "record", "text")

    def __init__(self, record: "Record", field: str, passage: Passage, literal: bool = False) -> None:
        self.record, self.passage, self.text = record, passage, passage.text
        self.field = field if len(passage.text) <= LONGEST_LABEL else ""
        # It stood without quotes in JSON or Python, so a number in it has a decimal point.
        self.literal = literal
        # The same for this field in every record of a kind.
        self.column = ""


class Record:
    """An object, a list, a table or a row."""

    __slots__ = (
        "cells",
        "children",
        "key",
        "listed",
        "name",
        "nested",
        "outline",
        "parent",
        "partial",
        "path",
        "thing",
    )

    def __init__(self, parent: "Record | None" = None, name: str = "", *, listed: bool = False) -> None:
        self.parent, self.name, self.listed = parent, name, listed
        self.cells: list[Cell] = []
        self.children: list[Record] = []
        # Its key, where that tells it from its peers.
        self.key = ""
        # Its end is missing, so it cannot be counted.
        self.partial = False
        # It is a list only because `key: value` lines might have repeated.
        self.outline = False
        # It is within a string of several lines.
        self.nested: bool = parent is not None and parent.nested
        self.path = ""
        # What its labels name: itself if it is one of several of a kind, or else what it is a detail of.
        self.thing = self
        if parent:
            parent.children.append(self)

    def add(self, key: Passage | None, value: Passage, literal: bool = False) -> None:
        if key is None:
            self.put(self.name if self.listed else "", value, literal)
        elif _is_data(key.text):
            self.member(key).put(self.name or "value", value, literal)
        else:
            self.keep(key)
            self.put(key.text, value, literal)

    def put(self, field: str, value: Passage, literal: bool = False) -> None:
        self.cells.append(Cell(self, field, value, literal))

    def member(self, key: Passage | None, *, listed: bool = False) -> "Record":
        child = Record(self, key.text if key else self.name, listed=listed)
        if key:
            child.keep(key)
            if _is_data(key.text):
                child.name, child.key = self.name, key.text
        return child

    def keep(self, key: Passage) -> None:
        """A key is evidence too."""
        if _DIGIT.search(key.text):
            self.put("", key)

    def things(self) -> Iterator["Record"]:
        """Its thing, and each that holds that one."""
        record: Record | None = self
        while record:
            yield record.thing
            record = record.thing.parent


@lru_cache(1 << 12)
def _is_data(key: str) -> bool:
    return not _FIELD.fullmatch(key) or (key.isascii() and key.lower() in WEEKDAYS)


def settled(root: Record) -> list[Record]:
    """Every record of the tree, in order, once each has its path and its thing, and each cell its column."""
    records, pending = [], [root]
    while pending:
        record = pending.pop()
        records.append(record)
        for cell in record.cells:
            cell.column = cell.field and f"{record.path}.{cell.field}"
        peers = record.children if record.listed else _peers(record)
        for child in record.children:
            child.path, child.thing = f"{record.path}.{child.name}"[-200:], record.thing
        for child in peers:
            child.path, child.thing = f"{record.path}.*", child
        pending += reversed(record.children)
    return records


def _peers(record: Record) -> list[Record]:
    """The members of an object that are several of a kind, as "north" and "south" are."""
    keyed = [child for child in record.children if child.key]
    kinds: dict[tuple[str, ...], list[Record]] = {}
    for child in record.children if len(record.children) > 1 else ():
        if not (child.key or child.listed) and (shape := tuple(c.field for c in child.cells if c.field)[:2]):
            kinds.setdefault(shape, []).append(child)
    for alike in (each for each in kinds.values() if len(each) > 1):
        if len(alike) == len(record.children) and not record.cells:
            for child in alike:
                child.key = child.name
            keyed += alike
        elif any(cell.field and not cell.literal for cell in alike[0].cells):
            keyed += alike
    return keyed
