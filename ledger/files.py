"""Reading the files that people bring, and writing files that survive a crash."""

import codecs
import gzip
import io
import os
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from ledger.errors import InputError, LimitError

MAX_CONTENT = 64 * 1024 * 1024

StrPath = str | os.PathLike[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def name_of(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def open_bytes(path: StrPath, *, unzip: bool = True) -> Iterator[io.BufferedReader]:
    """A file, or standard input for "-", decompressed if it is gzip."""
    with ExitStack() as stack:
        try:
            raw: IO[bytes] = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise InputError(
                f"{name_of(path)}: {cause}. Give the path of a file that you can read."
            ) from None
        stream = io.BufferedReader(raw)  # type: ignore[type-var]
        stack.callback(stream.detach)
        try:
            zipped = unzip and stream.peek(3)[:3] == b"\x1f\x8b\x08"
            yield io.BufferedReader(gzip.GzipFile(fileobj=stream)) if zipped else stream  # type: ignore[misc]
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{name_of(path)}: the gzip data is damaged ({error}). Copy it again.") from None


def read_bytes(path: StrPath, *, limit: int = MAX_CONTENT, unzip: bool = True) -> bytes:
    with open_bytes(path, unzip=unzip) as stream:
        data = bytearray()
        while chunk := stream.read(min(1 << 20, limit + 1 - len(data))):
            data += chunk
    if len(data) > limit:
        raise LimitError(f"{name_of(path)} is over the limit of {limit / 2**20:g} MiB. Split it.")
    return bytes(data)


def unicode_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark names, or that the zero bytes of unmarked UTF-16 give away."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0:16:2], start[1:16:2]
    if len(odd) > 1 and all(even) and not any(odd):
        return "utf-16-le"
    if len(odd) > 1 and all(odd) and not any(even):
        return "utf-16-be"
    return None


def decode_text(data: bytes, name: str) -> str:
    """Text as an editor or a spreadsheet saved it: Unicode in any form, or a legacy code page."""
    declared = unicode_encoding(data)
    try:
        return data.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        if declared is None and (text := _legacy_text(data)) is not None:
            return text
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: this is not {error.encoding} text. Save it as UTF-8."
        ) from None


def _legacy_text(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    if b"\0" in data:
        return None
    # Western text has its accented letters singly or in pairs, which is too little for a detector to go on.
    if b"\x01\x01\x01" not in data.translate(bytes(128) + b"\x01" * 128):
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            pass
    best = from_bytes(data).best()
    return None if best is None else str(best)


def read_text(path: StrPath, *, limit: int = MAX_CONTENT) -> str:
    return decode_text(read_bytes(path, limit=limit), name_of(path))


def write_atomically(path: Path, data: bytes, *, mode: int = 0o644, sync: bool = True) -> None:
    """After a crash the file holds the old bytes or the new, never a part."""
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
    if sync:
        sync_directory(path.parent)


def sync_directory(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
