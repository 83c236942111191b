"""Request bodies. What is to be recorded is cut from the JSON as it was sent, and is never written again."""

import io
import json
import zlib
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, model_validator
from pydantic.fields import FieldInfo
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from ledger.errors import InputError, LimitError
from ledger.files import verbatim_text
from ledger.http.problems import invalid
from ledger.inflater import inflated
from ledger.jsonread import elements, spans

MAX_INDEX = 2**53 - 1
_MAX_MEMBERS = 100

_VERBATIM = WithJsonSchema(
    {"$comment": "A string is its own text. Any other value is taken as it is spelled."}
)

# A member that is recorded. One that may be left out can also be null.
Verbatim = Annotated[str, _VERBATIM]
MaybeVerbatim = Annotated[str | None, _VERBATIM]
Index = Annotated[int, Field(strict=True, ge=0, le=MAX_INDEX)]


@dataclass(frozen=True)
class _Slice:
    text: str


class RequestBody(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        try:
            return cls.model_validate(_Slice(text_in(data) or "{}"))
        except ValidationError as error:
            raise invalid(error.errors(include_input=False, include_url=False), "body") from None

    @model_validator(mode="before")
    @classmethod
    def _cut(cls, given: _Slice) -> dict[str, Any]:
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        return {key: _value(key, fields.get(key), text) for key, text in members(given.text).items()}


class ScopedBody(RequestBody):
    scope: str | None = None
    """The sub-agent to record it for, with "/" between an agent and its own sub-agents."""


def text_in(data: bytes) -> str:
    """Bytes that are not UTF-8 are kept, so that they reach the record as they came."""
    return verbatim_text(data).strip(" \t\r\n")


def members(text: str) -> dict[str, str]:
    """The text of each member of a JSON object. Raises ValueError."""
    found: dict[str, str] = {}
    if not text.startswith("{"):
        raise ValueError("it must be a JSON object")
    for key, start, end in spans(text, "{}"):
        if key in found:
            raise ValueError(f"{key[:80]!a} is given twice")
        if len(found) == _MAX_MEMBERS or not key.isprintable():
            raise ValueError(f"there is no member {key[:80]!a}")
        found[key] = text[start:end]
    return found


def _value(key: str, field: FieldInfo | None, text: str) -> object:
    if field is None:
        return None
    if _VERBATIM in field.metadata:
        absent = text == "null" and not field.is_required()
        return None if absent else json.loads(text) if text.startswith('"') else text
    if text.startswith("[") and any(_is_body(each) for each in get_args(field.annotation)):
        return [_Slice(element) for element in elements(text)]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f'"{key}" is too long a number, or is nested too deep') from None


def _is_body(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, RequestBody)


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


class DecisionBody(RequestBody):
    signed: str | None = None
    """The note in which the person signs this decision with a key of their own."""
