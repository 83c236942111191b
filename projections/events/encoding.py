"""The bytes of a body.

The encoding is JSON in UTF-8 with sorted keys, no white space, only the escapes that JSON requires, and no
field that is at its default. Text that is not valid UTF-8 is `{"base64": ...}`. A stored body is that
encoding with `"salt":"<32 hex digits>",` put first.
"""

import json
import re
from base64 import b64decode, b64encode
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json

from projections.events import catalogue
from projections.events.base import Body


def _members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a member is repeated")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_members)
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False)
_SCALARS = frozenset({str, int, bool})
_SALT = re.compile(rb'\{"salt":"[0-9a-f]{32}",')
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class BadBody(ValueError):
    """The bytes are not a body of their type."""


def text_of(data: bytes) -> str:
    """Any bytes as text, losing nothing."""
    return data.decode("utf-8", "surrogateescape")


def bytes_of(text: str) -> bytes:
    """The bytes that `text_of` was given. Other lone surrogates become their three-byte forms."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogatepass")


def encode(body: Body) -> bytes:
    fields = body.__pydantic_serializer__.to_python(body, exclude_defaults=True)
    try:
        if _SCALARS.issuperset(map(type, fields.values())):
            # The same bytes, several times sooner on a large result. It cannot sort nested keys.
            return to_json(dict(sorted(fields.items())))
        return _ENCODER.encode(fields).encode()
    except (UnicodeEncodeError, PydanticSerializationError):
        return _ENCODER.encode(_wrapped(fields)).encode()


def salted(encoding: bytes, salt: bytes) -> bytes:
    return b'{"salt":"%b"%b%b' % (salt.hex().encode(), b"" if encoding == b"{}" else b",", encoding[1:])


def unsalted(stored: bytes) -> bytes:
    """The encoding within a stored body. Bytes that do not open with a salt are returned whole."""
    salt = _SALT.match(stored)
    return b"{" + stored[salt.end() :] if salt else stored


def decode(event_type: str, stored: bytes) -> Body:
    """Raises BadBody, or catalogue.NewerRelease for a type or verdict that this release does not know.

    What two JSON readers could take differently is refused: a repeated member, or a value of another type.
    """
    try:
        fields = _DECODER.decode(stored.decode())
        if not isinstance(fields, dict) or not isinstance(fields.pop("salt", None), str):
            raise ValueError("it has no salt")
        if b"\\u" in stored and _SURROGATE.search(stored):
            _ENCODER.encode(fields).encode()  # Raises on half of a surrogate pair.
        # Quotes within a string are escaped, so these bytes can only be the start of a wrapper.
        plain = b'"base64"' not in stored
        given = fields if plain else _unwrapped(fields)
        body = catalogue.model_of(event_type, fields.get("kind")).model_validate(given)
        read = body.__pydantic_serializer__.to_python(
            body, mode="json" if plain else "python", exclude_unset=True
        )
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        raise BadBody(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise BadBody(f"it is not a salted JSON object in UTF-8 ({error})") from None
    if (read if plain else _listed(read)) != given:
        raise BadBody("a value is not of its field's type")
    return body


def _wrapped(value: object) -> object:
    if isinstance(value, dict):
        return {key: _wrapped(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_wrapped(element) for element in value]
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            return {"base64": b64encode(bytes_of(value)).decode()}
    return value


def _unwrapped(value: object) -> object:
    if isinstance(value, list):
        return [_unwrapped(element) for element in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and isinstance(encoded := value.get("base64"), str):
        return text_of(b64decode(encoded, validate=True))
    return {key: _unwrapped(member) for key, member in value.items()}


def _listed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _listed(member) for key, member in value.items()}
    return [_listed(element) for element in value] if isinstance(value, tuple) else value
