"""Reads a text into records: JSON or Python in it, tables, YAML or `key: value` lines, and prose."""

import re
from functools import partial

from projections.values.v2.literals import OPENING, read_literal
from projections.values.v2.records import Passage, Record

Span = tuple[int, int]

# A string in a document may hold another, as a tool's reply does within a protocol's envelope.
_MOST_NESTED = 5
_DEEPEST = 20
_LINE = re.compile(r"[^\n]*+\n?")
_RULE = re.compile(r"[ \t]*+[-+|:=─│┼][-+|:=─│┼ ]{2,}+\r?\n?")
_PAIR = re.compile(
    r"(?P<indent>[ \t]*+)(?P<item>(?:[-*•]|[0-9]{1,3}\.) ++)?"
    r"(?:[*\"]{0,2}+(?P<key>[^\s:*\"|,.][^:*\"|,\n]{0,47}+)[*\"]{0,2}+:\*{0,2}+(?:[ \t]++|(?=\r?$)))?"
    r"(?P<value>[^\r\n]*+)",
    re.ASCII | re.MULTILINE,
)
# The cells of a line, by what stands between them. In prose a space follows each comma.
_CELLS = {
    "|": re.compile(r"(?:^ *+\|)?+ *+([^|\r\n]*?) *+(?:\|(?: *+\r?$)?|\r?$)"),
    "\t": re.compile(r"([^\t\r\n]*+)(?:\t|\r?$)"),
    ",": re.compile(r'(?:"((?:[^"]|"")*+)"|([^,\r\n]*+))(?:,(?! )|\r?$)'),
    ";": re.compile(r'(?:"((?:[^"]|"")*+)"|([^;\r\n]*+))(?:;(?! )|\r?$)'),
    "  ": re.compile(r" *+((?:[^ \r\n]++| (?=[^ \r\n]))++)(?: ++|\r?$)"),
}
_WIDEST = 2000
_FIGURE = re.compile(r"[-+$€£]?[0-9][0-9.,]*+%?")


def read(passage: Passage, record: Record, nested: int = 0) -> None:
    text, at = passage.text, 0
    add_text = partial(_add_text, nested=nested)
    while opening := OPENING.search(text, at):
        _read_lines(passage, at, opening.start(), record)
        # Documents that follow each other, as in JSON Lines, are the rows of a list.
        record.listed |= at > 0 and not text[at : opening.start()].strip(" \r\n")
        at = max(read_literal(passage, opening.start(), record, None, add_text), opening.start() + 1)
    _read_lines(passage, at, len(text), record)


def _add_text(record: Record, key: Passage | None, value: Passage, nested: int) -> None:
    if nested < _MOST_NESTED and len(value.text) > 8 and ("\n" in value.text or OPENING.match(value.text)):
        inner = record.member(key)
        inner.nested = True
        read(value, inner, nested + 1)
    else:
        record.add(key, value)


def cells_of(text: str, line: Span, separator: str) -> list[Span]:
    """Empty unless the whole line falls into cells."""
    row, at, cells = text[line[0] : line[1]].rstrip("\r\n"), 0, []
    if len(row) > _WIDEST or separator not in row.strip(" "):
        return []
    while at < len(row):
        if not (cell := _CELLS[separator].match(row, at)) or cell.end() == at:
            return []
        start, end = cell.span(cell.lastindex or 0)
        cells.append((line[0] + start, line[0] + end))
        at = cell.end()
    return [*cells, (line[0] + at,) * 2] if separator in ",;\t" and row.endswith(separator) else cells


def read_row(passage: Passage, heading: Span, line: Span, record: Record) -> bool:
    """Read one line of a long table, if it is one."""
    for separator in _CELLS:
        names, cells = cells_of(passage.text, heading, separator), cells_of(passage.text, line, separator)
        if len(names) == len(cells) > 1 and _are_headings(passage.text, names, separator):
            _add_table(passage, [names, cells], record)
            return True
    return False


def _are_headings(text: str, cells: list[Span], separator: str) -> bool:
    return separator == "|" or not any(
        end - start > 48 or (_FIGURE.fullmatch(text, start, end) and end - start != 4) for start, end in cells
    )


def _table_at(text: str, lines: list[Span], first: int) -> list[list[Span]]:
    """The rows of the table that opens at this line, headings first."""
    for separator in _CELLS:
        rows = [cells_of(text, lines[first], separator)]
        if len(rows[0]) < 2 or not _are_headings(text, rows[0], separator):
            continue
        for at in range(first + 1, len(lines)):
            cells = cells_of(text, lines[at], separator)
            if separator == "  " and at == first + 1 and len(cells) == len(rows[0]) + 1:
                # A data frame has no heading over its index.
                rows[0].insert(0, (0, 0))
            if len(cells) != len(rows[0]):
                break
            rows.append(cells)
        if len(rows) > (2 if separator == "  " else 1):
            return rows
    return []


def _add_table(passage: Passage, rows: list[list[Span]], record: Record) -> None:
    table = record.member(None, listed=True)
    headings = [passage.part(*span) for span in rows[0]]
    for heading in headings:
        table.keep(heading)
    for spans in rows[1:]:
        row = table.member(None)
        for at, (heading, span) in enumerate(zip(headings, spans, strict=True), 1):
            row.put(heading.text.strip("* ") or f"column {at}", passage.part(*span))


def _read_lines(passage: Passage, start: int, end: int, root: Record) -> None:
    text = passage.text
    lines = [
        line.span() for line in _LINE.finditer(text, start, end) if line[0] and not _RULE.fullmatch(line[0])
    ]
    outline, at = _Outline(passage, root), 0
    while at < len(lines):
        if rows := _table_at(text, lines, at):
            _add_table(passage, rows, root)
        else:
            outline.add(lines[at])
        at += len(rows) or 1


class _Outline:
    """Lines nested by their indents. A key that comes again opens the next record of a list."""

    def __init__(self, passage: Passage, root: Record) -> None:
        self._passage, self._root = passage, root
        # The records that are open, each with the indent of its own lines and the keys that it has.
        self._open: list[tuple[int, Record, set[str]]] = []
        # A key with no value, which names what is indented under it.
        self._heading: Passage | None = None

    def add(self, line: Span) -> None:
        pair = _PAIR.match(self._passage.text, *line)
        assert pair
        key = self._passage.part(*pair.span("key")) if pair["key"] else None
        start, end = pair.span("value")
        if key is None:
            if start < end:
                # The number of a list's item stays with it, and is passed over there.
                self._root.put("", self._passage.part(pair.end("indent"), end))
            return
        record = self._record(len(pair["indent"]) + len(pair["item"] or ""), key.text)
        quoted = end - start > 1 and pair["value"][0] == pair["value"][-1] and pair["value"][0] in "\"'"
        if start < end:
            record.add(key, self._passage.part(start + quoted, end - quoted, escaped=quoted))
        else:
            record.keep(key)
        self._heading = None if start < end else key

    def _record(self, indent: int, key: str) -> Record:
        while self._open and self._open[-1][0] > indent:
            self._open.pop()
        if not self._open or (self._open[-1][0] < indent and len(self._open) < _DEEPEST):
            outer = self._open[-1][1] if self._open else self._root
            entries = outer.member(self._heading, listed=True)
            entries.outline = True
            self._open.append((indent, entries.member(None), set()))
        _, record, keys = self._open[-1]
        if key in keys:
            assert record.parent
            record, keys = record.parent.member(None), set()
            self._open[-1] = indent, record, keys
        keys.add(key)
        return record
