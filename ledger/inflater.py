"""Compressed data, expanded in small pieces so that the reader can stop at its own limit."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import chain

GZIP_START = b"\x1f\x8b\x08"

_PIECE = 1 << 16


def inflated(compressed: Iterable[bytes]) -> Iterator[bytes]:
    """Gzip in any number of members, zlib, or bare deflate, in pieces of at most 64 KiB.

    Raises EOFError if the data stops midway, and zlib.error if it is damaged.
    """
    pieces, start = filter(None, compressed), b""
    while len(start) < 2 and (piece := next(pieces, b"")):
        start += piece
    # RFC 1950: a zlib stream names method 8, and its first two bytes are a multiple of 31.
    header = int.from_bytes(start[:2], "big")
    wrapped = start[:2] == GZIP_START[:2] or (header >> 8 & 15 == 8 and header % 31 == 0)
    window = 32 + zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS
    inflater = zlib.decompressobj(window)
    for piece in chain([start], pieces):
        while piece:
            if inflater.eof:
                if not (piece := piece.lstrip(b"\0\r\n")):
                    break
                inflater = zlib.decompressobj(window)
            yield inflater.decompress(piece, _PIECE)
            piece = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()
    if not inflater.eof:
        raise EOFError("it is cut short")
