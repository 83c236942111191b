"""Zip archives of JSON files. Inspect compresses its own with Zstandard, which Python reads from 3.14."""

import sys
import zlib
from collections.abc import Iterator
from functools import partial

from ledger.importers.jsonvalues import Malformed, Object
from ledger.importers.records import Broken, records

if sys.version_info >= (3, 14):
    from zipfile import BadZipFile, ZipFile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError
    from backports.zstd.zipfile import BadZipFile, ZipFile

__all__ = ["UNREADABLE", "ZipFile", "objects_in"]

# The last two are for a method of compression that is not known, and for encryption.
UNREADABLE = (BadZipFile, ZstdError, zlib.error, Malformed, EOFError, NotImplementedError, RuntimeError)


def objects_in(archive: ZipFile, name: str) -> Iterator[Object]:
    """The member's one object, or each of those in its array. Raises Malformed."""
    with archive.open(name) as member:
        for record in records(name, iter(partial(member.read, 1 << 20), b"")):
            if isinstance(record, Broken):
                raise Malformed(f"{record.place}: {record.problem}")
            if not isinstance(record.value, dict):
                raise Malformed(f"{record.place}: this is not an object")
            yield record.value
