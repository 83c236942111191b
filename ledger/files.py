"""Reading the files that people bring, and writing files that survive a crash."""

import codecs
import fcntl
import io
import json
import os
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from ledger.errors import InputError, LimitError
from ledger.inflater import GZIP_START, inflated

MAX_CONTENT = 64 * 1024 * 1024

StrPath = str | os.PathLike[str]

_MARKED = ("utf-8-sig", "utf-16", "utf-32")
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs"),
)
_PIECE = 1 << 13


def name_of(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def byte_pieces(path: StrPath, *, unzip: bool = True) -> Iterator[bytes]:
    """A file, or standard input for "-", decompressed if it is gzip. What precedes any damage is given."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            start = file.read(_PIECE)
            pieces = chain([start], iter(partial(file.read, _PIECE), b""))
            yield from filter(None, inflated(pieces) if unzip and start.startswith(GZIP_START) else pieces)
    except (zlib.error, EOFError) as error:
        raise InputError(f"{name_of(path)}: the gzip data is damaged ({error}). Copy it again.") from None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{name_of(path)}: {cause}. Give the path of a file that you can read.") from None


def read_bytes(path: StrPath, *, limit: int = MAX_CONTENT, unzip: bool = True) -> bytes:
    data = bytearray()
    for piece in byte_pieces(path, unzip=unzip):
        data += piece
        if len(data) > limit:
            raise LimitError(f"{name_of(path)} is over the limit of {limit / 2**20:g} MiB. Split it.")
    return bytes(data)


def encoding_of(data: bytes) -> str:
    """The codec that these bytes were written in."""
    if (form := json.detect_encoding(data)) in _MARKED:
        return form  # One stray byte would make chardet overrule the mark, and garble all the rest.
    if data.isascii() and b"\0" not in data:
        return "utf-8"  # Every command reads the ledger's settings, and chardet is slow to load.
    import chardet

    # Offered every form of Unicode, chardet takes a short text with one zero byte for UTF-16.
    candidates = (form, *_CODE_PAGES)
    found = chardet.detect(data, max_bytes=len(data), include_encodings=candidates, compat_names=False)
    # A score this low is chance: `£40` fits a dozen code pages equally well.
    return "cp1252" if found["confidence"] < 0.15 else found["encoding"] or "utf-8"


def decode_text(data: bytes, name: str) -> str:
    """Text as an editor or a spreadsheet saved it: Unicode in any form, or a legacy code page."""
    try:
        return data.decode(encoding_of(data)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: this is not {error.encoding} text. Save it as UTF-8."
        ) from None


def read_text(path: StrPath, *, limit: int = MAX_CONTENT) -> str:
    return decode_text(read_bytes(path, limit=limit), name_of(path))


def verbatim_text(data: bytes) -> str:
    """Text to record. No code page is guessed: a byte that is not UTF-8 reaches the record as it came."""
    return data.decode("utf-8-sig", "surrogateescape")


def narrowed(data: bytes) -> bytes:
    """The bytes as they came, but UTF-16 or UTF-32 with a byte-order mark, as PowerShell writes, as UTF-8."""
    with suppress(UnicodeError):
        if (encoding := json.detect_encoding(data)) in ("utf-16", "utf-32"):
            return data.decode(encoding).encode()
    return data


def verbatim_pieces(path: StrPath, pieces: Iterator[bytes] | None = None) -> Iterator[str]:
    """The `verbatim_text` of a JSON file of any size, in any form of Unicode, with lines that end in LF.

    InputError comes at the first damage, after all that precedes it. `pieces` are its bytes, if it is open.
    """
    pieces = pieces or byte_pieces(path)
    start = next(pieces, b"")
    encoding = json.detect_encoding(start)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    try:
        for piece in chain([start], pieces, [b""]):
            if text := decoder.decode(piece, not piece):
                yield text
    except UnicodeError:
        raise InputError(f"{name_of(path)}: part of it is not {encoding} text. Save it as UTF-8.") from None


def write_atomically(
    path: Path, data: bytes, *, mode: int = 0o644, sync: bool = True, replace: bool = True
) -> None:
    """After a crash the file holds the old bytes or the new, never a part.

    Without `replace`, a file that is there already stays, and it raises FileExistsError.
    """
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        (os.replace if replace else os.link)(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
    if sync:
        sync_directory(path.parent)


def write_output(path: Path, data: bytes) -> None:
    """To a path that a person named, which may be a pipe or a device."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
    else:
        write_atomically(path, data)


def sync_directory(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def flocked(path: Path, flags: int = os.O_RDONLY) -> Iterator[int]:
    """A descriptor of a file or a folder, which no other process has locked meanwhile."""
    descriptor = os.open(path, flags, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        # Closing alone would leave it locked for as long as a forked child lives.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
