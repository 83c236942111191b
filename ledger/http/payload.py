"""The bytes of a request's body, within the limit however they are framed or compressed."""

import gzip
import io
import zlib

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from ledger.errors import InputError, LimitError


async def read_payload(request: Request, limit: int) -> bytes:
    coding = ",".join(request.headers.getlist("content-encoding")).strip().lower() or "identity"
    if coding not in ("identity", "gzip", "x-gzip", "deflate"):
        raise InputError(f"The Content-Encoding is {coding[:40]!r}. Use gzip, deflate or none.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and (len(declared) > 20 or int(declared) > limit):
        raise _too_large(limit)
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            if len(data) > limit:
                raise _too_large(limit)
    except ClientDisconnect:
        raise InputError("The body was cut short.") from None
    return bytes(data) if coding == "identity" else await run_in_threadpool(_expanded, data, coding, limit)


def _expanded(data: bytearray, coding: str, limit: int) -> bytes:
    try:
        if coding == "deflate":
            stream = zlib.decompressobj()
            plain = stream.decompress(data, limit + 1)
            if len(plain) <= limit and (not stream.eof or stream.unused_data):
                raise EOFError("it does not end where the body does")
        else:
            plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"The body is not valid {coding} data ({error}).") from None
    if len(plain) > limit:
        raise _too_large(limit)
    return plain


def _too_large(limit: int) -> LimitError:
    return LimitError(f"The body is over this server's limit of {limit:,} bytes. Split it.")
