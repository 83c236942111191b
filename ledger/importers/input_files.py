"""The files that a path stands for, and the records in each, whatever holds them."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from zipfile import is_zipfile

from ledger.files import StrPath, byte_pieces, name_of
from ledger.importers.archives import UNREADABLE, ZipFile
from ledger.importers.formats.table import FORMATS, format_for
from ledger.importers.records import Broken, Place, Record, records
from ledger.importers.table_rows import header_in, rows


def files_in(path: StrPath) -> Iterator[StrPath] | None:
    """Those of a folder and the folders within it, by name, without the hidden ones. None for a file."""
    return _walk(Path(path)) if path != "-" and os.path.isdir(path) else None


def is_archive(path: StrPath) -> bool:
    return path != "-" and os.path.isfile(path) and is_zipfile(path)


def records_of(path: StrPath) -> Iterator[Record | Broken]:
    if is_archive(path):
        return _unpacked(path)
    pieces = byte_pieces(path)
    start = next(pieces, b"")
    pieces = chain([start], pieces)
    header = header_in(start, format_for)
    return rows(pieces, name_of(path), header) if header else records(path, pieces)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        # A link to nothing is given too, so that it is named. A pipe or a device would never end.
        yield from (path for path in paths if path.is_file() or not path.exists())


def _unpacked(path: StrPath) -> Iterator[Record | Broken]:
    name = name_of(path)
    try:
        with ZipFile(path) as archive:
            unpacked = (each.unpack(archive) for each in FORMATS if each.unpack)
            for number, value in enumerate(next((each for each in unpacked if each is not None), ()), 1):
                yield Record(Place(name, 1, number), value)
    except UNREADABLE as error:
        yield Broken(Place(name, 0), f"the archive cannot be read ({error})", damaged=True)
