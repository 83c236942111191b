"""JSON from outside, read so that any part of it can be written again and lose nothing.

`projections.exactjson` marks a repeated key or too deep a nest as unreadable, and drops it. That is right for
judging, but a tool's result that a file holds as a JSON value must first be recorded as it came.
"""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeAlias

from projections.exactjson import MAX_DEPTH, Json, Number, Unreadable

Object: TypeAlias = dict[str, Json]

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|NaN|-?Infinity', re.DOTALL)
_STRING = json.JSONEncoder(ensure_ascii=False).encode


class Malformed(ValueError):
    """A record cannot be read. The message says why, and the caller adds where."""


class _Repeating(dict[str, Json]):
    """An object in which a key is repeated."""

    pairs: list[tuple[str, Json]]


def _object(pairs: list[tuple[str, Json]]) -> Object:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = _Repeating(members)
        members.pairs = pairs
    return members


def _decoder(constant: Callable[[str], Unreadable]) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_int=Number, parse_float=Number, parse_constant=constant, object_pairs_hook=_object
    )


_DECODER = _decoder(Unreadable)


def decode_at(text: str, start: int) -> tuple[Json, int]:
    """The value that starts here, and where it ends. Raises json.JSONDecodeError."""
    try:
        return _DECODER.raw_decode(text, start)
    except RecursionError:
        return _decode_deep(text, start)


def _decode_deep(text: str, start: int) -> tuple[Json, int]:
    """Each part that is nested too deep is decoded as a NaN, which then stands for the part's own text."""
    kept, verbatim, resume, depth = [], deque[str](), start, 0
    for token in _TOKEN.finditer(text, start):
        mark = text[token.start()]
        if mark in "[{":
            depth += 1
            if depth == MAX_DEPTH:
                kept.append(text[resume : token.start()])
                resume = token.start()
        elif mark in "]}":
            if depth == MAX_DEPTH:
                verbatim.append(text[resume : token.end()])
                kept.append("NaN".ljust(token.end() - resume))
                resume = token.end()
            depth -= 1
            if depth == 0:
                shallow = "".join([" " * start, *kept, text[resume : token.end()]])
                return _decoder(lambda _: Unreadable(verbatim.popleft())).raw_decode(shallow, start)
        elif mark != '"' and depth < MAX_DEPTH:
            verbatim.append(token[0])
    raise json.JSONDecodeError("Expecting a closing bracket", text, len(text))


def parsed(value: Json) -> Json:
    """What a string holds, if that is a JSON object or array. Anything else is returned as it is."""
    if isinstance(value, str) and (text := value.strip(" \t\r\n\ufeff")).startswith(("{", "[")):
        try:
            inner, end = decode_at(text, 0)
        except json.JSONDecodeError:
            return value
        return inner if end == len(text) else value
    return value


def written(value: Json, *, sort: bool = False) -> str:
    """Compact JSON, each number as it was spelled."""
    pieces: list[str] = []
    pending: list[Json] = [value]
    while pending:
        node = pending.pop()
        if isinstance(node, Number | Unreadable):
            pieces.append(node.text)
        elif isinstance(node, dict | list):
            members: Iterable[tuple[str, Json]]
            if isinstance(node, dict):
                pairs = node.pairs if isinstance(node, _Repeating) else list(node.items())
                pairs = sorted(pairs, key=lambda pair: pair[0]) if sort else pairs
                brackets, members = "{}", ((_STRING(key) + ":", member) for key, member in pairs)
            else:
                brackets, members = "[]", (("", member) for member in node)
            pieces.append(brackets[0])
            inside: list[Json] = []
            for lead, member in members:
                inside += (Unreadable("," + lead if inside else lead), member)
            pending += (Unreadable(brackets[1]), *reversed(inside))
        else:
            pieces.append(_STRING(node))
    return "".join(pieces)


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
