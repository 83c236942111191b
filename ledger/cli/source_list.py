"""A dataset's sources, from a list or from a table as a spreadsheet saves it."""

import csv
import io
import re
from pathlib import Path

from ledger.errors import InputError
from ledger.files import name_of, read_text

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
    sources = [source_of(each, Path(file).parent) for each in listed if each and not each.startswith("#")]
    if not sources:
        raise InputError(f"{name_of(file)} lists no source. Give one a line, or a column headed url.")
    return sources


def _column(text: str) -> list[str] | None:
    """None if the text has no header. Of the readings that find one, that with the most columns wins."""
    best: tuple[int, list[str] | None] = (0, None)
    for delimiter in ",;\t|":
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))
        for number, row in enumerate(rows[:20]):
            names = [re.sub("[^a-z]", "", cell.lower()) for cell in row]
            column = next((names.index(name) for name in _HEADERS if name in names), None)
            if column is not None and len(row) > best[0]:
                # With one column, a delimiter is part of the URL.
                cells = [r[column : column + 1] if len(row) > 1 else r for r in rows[number + 1 :]]
                best = (len(row), [delimiter.join(cell).strip() for cell in cells])
            if any(_URL.match(cell) for cell in row):
                break
    return best[1]
