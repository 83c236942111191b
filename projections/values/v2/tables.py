"""Reads tables in text: delimited, aligned, drawn in boxes, in HTML, or as `key=value` on each line."""

import re
from collections.abc import Iterator

from projections.values.v2 import vocabulary
from projections.values.v2.records import Passage, Record
from projections.values.v2.words import stems

Span = tuple[int, int]

_BARS = "|│┃"
# The cells of a line, by what stands between them. In prose a space follows each comma.
_CELLS = {
    **{
        bar: re.compile(rf"(?:^ *+[{bar}])?+ *+([^{bar}\r\n]*?) *+(?:[{bar}](?: *+\r?$)?|\r?$)")
        for bar in _BARS
    },
    "\t": re.compile(r"([^\t\r\n]*+)(?:\t|\r?$)"),
    ",": re.compile(r'(?:"((?:[^"]|"")*+)"|([^,\r\n]*+))(?:,(?! )|\r?$)'),
    ";": re.compile(r'(?:"((?:[^"]|"")*+)"|([^;\r\n]*+))(?:;(?! )|\r?$)'),
    "  ": re.compile(r" *+((?:[^ \r\n]++| (?=[^ \r\n]))++)(?: ++|\r?$)"),
}
_WIDEST = 2000
_FIGURE = re.compile(r"[-+$€£]?[0-9][0-9.,]*+%?")
_HTML_ROW = (
    r"<tr\b[^<>]{0,200}+>(?:\s*+<t[dh]\b[^<>]{0,200}+>(?:[^<]++|<(?!/?t[dhr]\b)){0,20}+</t[dh]>)++\s*+</tr>"
)
_HTML_ROWS = re.compile(rf"(?:{_HTML_ROW}(?:\s|</?t(?:head|body|foot)>)*+){{2,}}+", re.ASCII)
_HTML_CELL = re.compile(
    r"<t[dh]\b[^<>]*+>\s*+(?:<\w++>)*+(.*?)(?:</\w++>)*?(?:(?<!\s)\s++)?</t[dh]>|</tr>", re.A | re.S
)
_SETTING = re.compile(r'([A-Za-z_][\w.]{0,47}+)=(?:"([^"\n]*+)"|([^\s"]*+))', re.ASCII)
_SETTINGS = re.compile(rf"(?:{_SETTING.pattern}(?:\s++|\Z)){{3,}}+", re.ASCII)
_SPELLING = re.compile(r"[0-9][0-9.,]*+|[A-Za-z][A-Za-z ]*+")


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
            add_table(passage, [names, cells], record)
            return True
    return False


def _are_headings(text: str, cells: list[Span], separator: str) -> bool:
    return separator in _BARS or not any(
        end - start > 48 or (_FIGURE.fullmatch(text, start, end) and end - start != 4) for start, end in cells
    )


def table_at(text: str, lines: list[Span], first: int) -> list[list[Span]]:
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


def add_table(passage: Passage, rows: list[list[Span]], record: Record) -> None:
    table = record.member(None, listed=True)
    if len(rows) > 2 and _lies_sideways(passage.text, rows):
        rows = list(map(list, zip(*rows, strict=True)))
    headings = [passage.part(*span) for span in rows[0]]
    for heading in headings:
        table.keep(heading)
    for spans in rows[1:]:
        row = table.member(None)
        for at, (heading, span) in enumerate(zip(headings, spans, strict=True), 1):
            row.put(heading.text.strip("* ") or f"column {at}", passage.part(*span))


def _lies_sideways(text: str, rows: list[list[Span]]) -> bool:
    """Whether each row is a field and each column a thing, as in a comparison of products."""
    corner = stems(text[slice(*rows[0][0])])
    if len(rows[0]) < 3 or not vocabulary.SIDEWAYS.issuperset(corner):
        return False
    kinds = [{_kind(text[start:end]) for start, end in row[1:]} for row in rows[1:]]
    across, down = (
        any(not vocabulary.MONEY_FIELDS.isdisjoint(stems(text[start:end])) for start, end in heads)
        for heads in (rows[0][1:], [row[0] for row in rows[1:]])
    )
    return all(len(each) == 1 for each in kinds) and (len(set[str]().union(*kinds)) > 1 or down > across)


def _kind(cell: str) -> str:
    return _SPELLING.sub(lambda found: "0" if found[0][0] <= "9" else "a", cell)


def in_html(text: str, start: int, end: int) -> Iterator[tuple[Span, list[list[Span]]]]:
    """Each table whose rows are all as wide, with its span."""
    for table in _HTML_ROWS.finditer(text, start, end):
        rows: list[list[Span]] = [[]]
        for cell in _HTML_CELL.finditer(text, *table.span()):
            if cell[1] is None:
                rows.append([])
            else:
                rows[-1].append(cell.span(1))
        if len({len(row) for row in rows[:-1]}) == 1 and len(rows[0]) > 1:
            yield table.span(), rows[:-1]


def add_settings(passage: Passage, lines: list[Span], first: int, record: Record) -> int:
    """Read the lines of `key=value` from this one on, and give how many there were."""
    last = first
    while last < len(lines) and _SETTINGS.fullmatch(passage.text, *lines[last]):
        last += 1
    table = record.member(None, listed=True) if last > first else record
    for line in lines[first:last]:
        row = table.member(None)
        for pair in _SETTING.finditer(passage.text, *line):
            row.add(passage.part(*pair.span(1)), passage.part(*pair.span(pair.lastindex or 0)))
    return last - first
