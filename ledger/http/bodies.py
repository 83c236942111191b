"""Request bodies. What is to be recorded is cut from the JSON as it was sent, and is never written again."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, model_validator
from pydantic.fields import FieldInfo

from ledger.http.problems import invalid
from ledger.importers.jsonvalues import decode_at
from projections.events.encoding import text_of

MAX_INDEX = 2**53 - 1
_MAX_MEMBERS = 100

_SPACE = re.compile(r"[ \t\r\n]*")
# It finds where a value ends, and keeps as little of it as it can.
_SKIMMER = json.JSONDecoder(parse_int=len, parse_float=len, parse_constant=len, object_pairs_hook=len)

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
        return {
            key: _value(key, cls.model_fields.get(key), text) for key, text in members(given.text).items()
        }


def text_in(data: bytes) -> str:
    """Bytes that are not UTF-8 are kept, so that they reach the record as they came."""
    return text_of(data).removeprefix("\ufeff").strip(" \t\r\n")


def members(text: str) -> dict[str, str]:
    """The text of each member of a JSON object. Raises ValueError."""
    found: dict[str, str] = {}
    if not text.startswith("{"):
        raise ValueError("it must be a JSON object")
    for key, value in _parts(text, "}"):
        if key in found:
            raise ValueError(f"{key[:80]!a} is given twice")
        if len(found) == _MAX_MEMBERS or not key.isprintable():
            raise ValueError(f"there is no member {key[:80]!a}")
        found[key] = value
    return found


def _value(key: str, field: FieldInfo | None, text: str) -> object:
    if field is None:
        return None
    if _VERBATIM in field.metadata:
        absent = text == "null" and not field.is_required()
        return None if absent else json.loads(text) if text.startswith('"') else text
    if text.startswith("[") and any(_is_body(each) for each in get_args(field.annotation)):
        return [_Slice(element) for _, element in _parts(text, "]")]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f'"{key}" is too long a number, or is nested too deep') from None


def _is_body(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, RequestBody)


def _parts(text: str, closer: str) -> Iterator[tuple[str, str]]:
    """Each key and value of the object that is all of this text, or each element of the array."""

    def past(mark: str, at: int) -> int:
        if not text.startswith(mark, at):
            raise json.JSONDecodeError(f"Expecting {mark!r}", text, at)
        return _skip(text, at + 1)

    try:
        at, first = _skip(text, 1), True
        while not text.startswith(closer, at):
            at, first, key = at if first else past(",", at), False, ""
            if closer == "}":
                past('"', at)
                key, end = _SKIMMER.raw_decode(text, at)
                at = past(":", _skip(text, end))
            end = _end(text, at)
            yield key, text[at:end]
            at = _skip(text, end)
        if (end := past(closer, at)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON (line {error.lineno}, column {error.colno}: {error.msg})") from None


def _end(text: str, start: int) -> int:
    try:
        return _SKIMMER.raw_decode(text, start)[1]
    except RecursionError:
        return decode_at(text, start)[1]


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
