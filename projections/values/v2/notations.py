"""Reads a text into records: JSON or Python in it, tables, YAML or `key: value` lines, and prose."""

import re
from functools import partial

from projections.values.v2 import tables
from projections.values.v2.literals import OPENING, read_literal
from projections.values.v2.records import LONGEST_LABEL, Passage, Record
from projections.values.v2.tables import Span

# A string in a document may hold another, as a tool's reply does within a protocol's envelope.
_MOST_NESTED = 5
_DEEPEST = 20
_LINE = re.compile(r"[^\n]*+\n?")
_RULE = re.compile(r"[ \t]*+[-+|:=\u2500-\u257f][-+|:=\u2500-\u257f ]{2,}+\r?\n?")
_PAIR = re.compile(
    r"(?P<indent>[ \t]*+)(?P<item>(?:[-*•]|[0-9]{1,3}\.) ++)?"
    r"(?:[*\"]{0,2}+(?P<key>[^\s:*\"|,.][^:*\"|,\n]{0,47}+)[*\"]{0,2}+:\*{0,2}+(?:[ \t]++|(?=\r?$)))?"
    r"(?P<value>[^\r\n]*+)",
    re.ASCII | re.MULTILINE,
)


def read(passage: Passage, record: Record, nested: int = 0) -> None:
    text, at = passage.text, 0
    add_text = partial(_add_text, nested=nested)
    while opening := OPENING.search(text, at):
        _read_text(passage, at, opening.start(), record)
        # Documents that follow each other, as in JSON Lines, are the rows of a list.
        record.listed |= at > 0 and not text[at : opening.start()].strip(" \r\n")
        at = max(read_literal(passage, opening.start(), record, None, add_text), opening.start() + 1)
    _read_text(passage, at, len(text), record)


def _add_text(record: Record, key: Passage | None, value: Passage, nested: int) -> None:
    if nested < _MOST_NESTED and len(value.text) > 8 and ("\n" in value.text or OPENING.match(value.text)):
        inner = record.member(key)
        inner.nested = True
        read(value, inner, nested + 1)
    else:
        record.add(key, value)


def _read_text(passage: Passage, start: int, end: int, root: Record) -> None:
    for (first, last), rows in tables.in_html(passage.text, start, end):
        _read_lines(passage, start, first, root)
        tables.add_table(passage, rows, root)
        start = last
    _read_lines(passage, start, end, root)


def _read_lines(passage: Passage, start: int, end: int, root: Record) -> None:
    text = passage.text
    lines = [
        line.span() for line in _LINE.finditer(text, start, end) if line[0] and not _RULE.fullmatch(line[0])
    ]
    outline, at = _Outline(passage, root), 0
    while at < len(lines):
        if count := tables.add_settings(passage, lines, at, root):
            at += count
        elif rows := tables.table_at(text, lines, at):
            tables.add_table(passage, rows, root)
            at += len(rows)
        else:
            outline.add(lines[at])
            at += 1


class _Outline:
    """Lines nested by their indents. A key that comes again opens the next record of a list."""

    def __init__(self, passage: Passage, root: Record) -> None:
        self._passage, self._root = passage, root
        # The records that are open, each with the indent of its own lines and the keys that it has.
        self._open: list[tuple[int, Record, set[str]]] = []
        # A key with no value, which names what is indented under it.
        self._heading: Passage | None = None
        # The line before, if it may be the title of a record: one in no list, with no key.
        self._title: Passage | None = None

    def add(self, line: Span) -> None:
        pair = _PAIR.match(self._passage.text, *line)
        assert pair
        key = self._passage.part(*pair.span("key")) if pair["key"] else None
        start, end = pair.span("value")
        if key is None:
            if start < end:
                # The number of a list's item stays with it, and is passed over there.
                self._root.put("", self._passage.part(pair.end("indent"), end))
                self._title = self._passage.part(start, end) if not pair["indent"] else None
            return
        record = self._record(len(pair["indent"]) + len(pair["item"] or ""), key.text)
        quoted = end - start > 1 and pair["value"][0] == pair["value"][-1] and pair["value"][0] in "\"'"
        if start < end:
            record.add(key, self._passage.part(start + quoted, end - quoted, escaped=quoted))
        else:
            record.keep(key)
        self._heading = None if start < end else key

    def _record(self, indent: int, key: str) -> Record:
        title, self._title = self._title if indent else None, None
        while self._open and self._open[-1][0] > indent:
            self._open.pop()
        if not self._open or (self._open[-1][0] < indent and len(self._open) < _DEEPEST):
            outer = self._open[-1][1] if self._open else self._root
            entries = outer.member(self._heading, listed=True)
            entries.outline = True
            self._open.append((indent, entries.member(None), set()))
        _, record, keys = self._open[-1]
        if key in keys or (title and keys):
            assert record.parent
            record, keys = record.parent.member(None), set()
            self._open[-1] = indent, record, keys
        if title and len(title.text) <= LONGEST_LABEL:
            record.key = title.text.strip("#*: ")
        keys.add(key)
        return record
