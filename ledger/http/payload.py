"""The bytes of a request's body, within the limit however they are framed or compressed."""

import io
import zlib
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from ledger.errors import InputError, LimitError
from ledger.inflater import inflated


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
    if coding == "identity" or not data:
        return bytes(data)
    return await run_in_threadpool(_expanded, bytes(data), coding, limit)


def _expanded(data: bytes, coding: str, limit: int) -> bytes:
    plain = bytearray()
    try:
        # Small pieces, since zlib copies all that is left of one at each step.
        for piece in inflated(iter(partial(io.BytesIO(data).read, 1 << 16), b"")):
            plain += piece
            if len(plain) > limit:
                raise _too_large(limit)
    except (zlib.error, EOFError) as error:
        raise InputError(f"The body is not valid {coding} data ({error}).") from None
    return bytes(plain)


def _too_large(limit: int) -> LimitError:
    return LimitError(f"The body is over this server's limit of {limit:,} bytes. Split it.")
