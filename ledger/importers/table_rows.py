"""The rows of a CSV file as records, one at a time, however a spreadsheet saved it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, islice

from ledger.errors import InputError
from ledger.files import MAX_CONTENT, encoding_of
from ledger.importers.jsonvalues import Object
from ledger.importers.records import OPENS_AS_JSON, Broken, Place, Record
from ledger.tables import Header, find_header

# How many of a file's pieces, from the first that is not ASCII, are enough to tell its encoding by.
_SAMPLE = 128
# In place of every cell, so that a format can tell a header by its names alone.
_ANYTHING = ("text", '[{"role": "user", "content": "text"}]', '[{"from": "human", "value": "text"}]')


def header_in(start: bytes, recognised: Callable[[Object], object]) -> Header | None:
    """The row, within a file's first bytes, whose cells name the members of a known format."""
    text = start.decode(encoding_of(start), "replace").lstrip("\ufeff")
    if OPENS_AS_JSON.match(text):
        return None
    return find_header(
        text,
        lambda cells: any(recognised(dict.fromkeys(map(column_name, cells), each)) for each in _ANYTHING),
    )


def rows(pieces: Iterator[bytes], name: str, header: Header) -> Iterator[Record | Broken]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CONTENT))
    lines = islice(_lines(_decoded(pieces)), header.table.skipped, None)
    # Strict, because a quote that is never closed would otherwise swallow the rows below it.
    reader = csv.reader(lines, delimiter=header.table.delimiter, skipinitialspace=True, strict=True)
    keys, line = [column_name(cell) for cell in header.cells], 0
    try:
        for number, cells in enumerate(reader, 1):
            place, line = Place(name, header.table.skipped + line + 1), reader.line_num
            filled = [cell for cell in cells if cell.strip()]
            if number <= header.row or not filled or cells == header.cells:
                continue
            if any(cell.strip() for cell in cells[len(keys) :]):
                problem = f"this row has too many cells, as if a {header.table.delimiter!r} lacked quotes"
                yield Broken(place, problem, damaged=True)
            elif len(filled) == 1 < len(keys) - keys.count("") and cells[0].strip():
                yield Record(place, {"type": "note"})
            else:
                padded = chain(map(str.strip, cells), [""] * len(keys))
                yield Record(place, {key: cell for key, cell in zip(keys, padded, strict=False) if key})
    except (csv.Error, UnicodeError, InputError) as error:
        problem = str(error).removeprefix(f"{name}: ").partition(". ")[0]
        place = Place(name, header.table.skipped + line + 1)
        yield Broken(place, f"from here on this cannot be read as a table ({problem})", damaged=True)


@lru_cache(maxsize=1024)
def column_name(cell: str) -> str:
    """`User Input` and `userInput` are both `user_input`."""
    return "_".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", cell).lower().split())


def _decoded(pieces: Iterator[bytes]) -> Iterator[str]:
    for number, piece in enumerate(pieces):
        if piece.isascii() and b"\0" not in piece:
            yield piece.decode()
            continue
        sample = b"".join([piece, *islice(pieces, _SAMPLE)])
        texts = codecs.iterdecode(chain([sample], pieces), encoding_of(sample))
        yield next(texts, "").lstrip("" if number else "\ufeff")
        yield from texts


def _lines(texts: Iterator[str]) -> Iterator[str]:
    """Each ends in LF, within a cell too, whatever the file has."""
    newlines, held = io.IncrementalNewlineDecoder(None, translate=True), list[str]()
    for text in texts:
        *whole, rest = newlines.decode(text).split("\n")
        for line in whole:
            yield "".join([*held, line, "\n"])
            held.clear()
        held.append(rest)
    yield "".join(held)
