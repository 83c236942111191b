"""Request bodies. What is to be recorded is cut from the JSON as it was sent, and is never written again."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, model_validator
from pydantic.fields import FieldInfo

from ledger.files import verbatim_text
from ledger.http.problems import invalid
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
        return {
            key: _value(key, cls.model_fields.get(key), text) for key, text in members(given.text).items()
        }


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
