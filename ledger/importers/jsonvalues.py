"""Looking into the JSON of a record, whose members may be missing or of any type."""

import ast
import json
import warnings
from typing import TypeAlias

from ledger.jsonread import Malformed as Malformed
from ledger.jsonread import decode_at as decode_at
from ledger.jsonwrite import compact_json
from projections.exactjson import Json, Number

written = compact_json

Object: TypeAlias = dict[str, Json]


def parsed(value: Json) -> Json:
    """What a string holds, if that is a JSON object or array. Anything else is returned as it is."""
    if isinstance(value, str) and (text := value.strip(" \t\r\n\ufeff")).startswith(("{", "[")):
        try:
            inner, end = decode_at(text, 0)
        except json.JSONDecodeError:
            return value
        return inner if end == len(text) else value
    return value


def literal(text: str) -> Json:
    """The same, of JSON or of a dict or list as Python prints it."""
    value = parsed(text)
    if isinstance(value, str) and text.lstrip().startswith(("{", "[")):
        try:
            with warnings.catch_warnings(action="ignore"):
                return parsed(json.dumps(ast.literal_eval(text.strip())))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return text
    return value


def content(value: Json) -> str:
    """A string is its own text, and any other value is its JSON."""
    return value if isinstance(value, str) else written(value)


def first(members: Object, *keys: str) -> Json:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := members.get(key)) is not None:
            return value
    return None


def word(members: Object, *keys: str) -> str | None:
    """A name, an id or a time, as it was written: the first string or number under these keys."""
    for key in keys:
        value = members.get(key)
        if isinstance(value, Number):
            return value.text
        if isinstance(value, str) and value:
            return value
    return None


def as_object(value: Json) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def objects(value: Json, what: str) -> list[Object]:
    """A list that must hold only objects, if it is there at all."""
    found = [element for element in as_list(value) if isinstance(element, dict)]
    if value is not None and (not isinstance(value, list) or len(found) < len(value)):
        raise Malformed(f"{what} must be a list of objects")
    return found
