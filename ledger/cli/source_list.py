"""A dataset's sources, from a list or from a table as a spreadsheet saves it."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

from ledger.errors import InputError
from ledger.files import name_of, read_text
from ledger.tables import column_name, find_header

_HEADERS = ("url", "urls", "sourceurl", "link", "address", "source", "sources", "path", "file")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")


def source_of(text: str, folder: Path = Path()) -> str | Path:
    return text if _URL.match(text) else folder / text


def read_sources(file: str) -> list[str | Path]:
    """One source a line, or the column headed url. A relative path is taken from the list's own folder."""
    text = read_text(file)
    try:
        listed = _column(text)
    except csv.Error as error:
        raise InputError(f"{name_of(file)}: {error}. Give one source a line.") from None
    if listed is None:
        listed = [line.strip().strip('"') for line in io.StringIO(text, newline=None)]
    wanted = [each for each in listed if each and not each.startswith(("#", "```"))]
    sources = [source_of(each, Path(file).parent) for each in wanted]
    if not sources:
        raise InputError(f"{name_of(file)} lists no source. Give one a line, or a column headed url.")
    return sources


def _column(text: str) -> list[str] | None:
    """None if the text has no header."""
    header = find_header(text, lambda cells: _named(cells) is not None and not any(map(_URL.match, cells)))
    if header is None or (column := _named(header.cells)) is None:
        return None
    rows = [cells for _, cells in islice(header.table.rows(), header.row, None)]
    # With one column, a delimiter is part of the URL.
    wanted = slice(column, column + 1) if len(header.cells) > 1 else slice(None)
    return [header.table.delimiter.join(cells[wanted]).strip() for cells in rows]


def _named(cells: list[str]) -> int | None:
    names = [column_name(cell) for cell in cells]
    return next((names.index(name) for name in _HEADERS if name in names), None)
