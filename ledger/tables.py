"""Separated values as a spreadsheet saves them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

# In order of preference, since a comma is also punctuation and a decimal mark.
_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?[ ,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_ROWS_LOOKED_AT = 30


@dataclass(frozen=True)
class Table:
    text: str
    delimiter: str
    # The lines before `text`: one, if Excel's `sep=` line was there.
    skipped: int

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's cells, with the line on which it starts. Raises csv.Error."""
        lines = io.StringIO(self.text, newline="")
        # Strict, because a quote that is never closed would otherwise swallow the rows below it.
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = 1
        for cells in reader:
            yield self.skipped + line, cells
            line = reader.line_num + 1

    def opening(self) -> list[list[str]]:
        """The first rows, as far as they can be read."""
        found = []
        with suppress(csv.Error):
            for _, cells in islice(self.rows(), _ROWS_LOOKED_AT):
                found.append(cells)
        return found


@dataclass(frozen=True)
class Header:
    table: Table
    # Counted from 1.
    row: int
    cells: list[str]


def column_name(cell: object) -> str:
    """Without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(cell).casefold())


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> Header | None:
    """The first such row. One of a single cell may be a title, so it counts only if there is no other."""
    found = [
        Header(table, row, cells)
        for table in readings(text)
        for row, cells in enumerate(table.opening(), 1)
        if is_header(cells)
    ]
    return min(
        found, key=lambda header: (len(header.cells) == 1, header.row, -len(header.cells)), default=None
    )


def readings(text: str) -> list[Table]:
    """The text under each delimiter that it may have."""
    if declared := _DECLARED.match(text):
        return [Table(text[declared.end() :], declared[1], 1)]
    return [Table(text, delimiter, 0) for delimiter in _DELIMITERS]
