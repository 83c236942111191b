"""JSON from outside, read so that any part of it can be cut out or written again and lose nothing.

`projections.exactjson` marks a repeated key or too deep a nest as unreadable, and drops it. That is right for
judging, but a tool's result that comes as a JSON value must first be recorded as it came.
"""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping

from projections.exactjson import MAX_DEPTH, Json, Number, Unreadable

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]|NaN|-?Infinity', re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*+")
# It only finds where a value ends, so it converts no number, however long, and keeps as little as it can.
_SKIMMER = json.JSONDecoder(parse_int=len, parse_float=len, parse_constant=len, object_pairs_hook=len)


class Malformed(ValueError):
    """The input cannot be read. The message says why, and the caller adds where."""


class Repeating(dict[str, Json]):
    """An object in which a key is repeated."""

    pairs: list[tuple[str, Json]]


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = Repeating(members)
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


class RawObject:
    """A JSON object that stays the text it came as. Raises Malformed if the text is anything else."""

    def __init__(self, text: str = "{}") -> None:
        self.source = text
        members = list(spans(text, "{}"))
        self.keys = [key for key, _, _ in members]
        self._spans = {key: (start, end) for key, start, end in members}

    def __contains__(self, key: str) -> bool:
        return self.raw(key) is not None

    def raw(self, key: str) -> str | None:
        """A member's JSON text. None if it is missing or null."""
        start, end = self._spans.get(key, (0, 0))
        return None if (text := self.source[start:end]) in ("", "null") else text

    def string(self, key: str) -> str | None:
        raw = self.raw(key)
        return str(json.loads(raw)) if raw and raw[0] == '"' else None

    def object(self, key: str) -> "RawObject":
        """Empty if the member is not an object."""
        return object_of(self.raw(key) or "")

    def array(self, key: str) -> list[str] | None:
        raw = self.raw(key)
        return elements(raw) if raw and raw[0] == "[" else None

    def changed(self, members: Mapping[str, str]) -> str:
        """The object's text with these members, given as JSON text, replaced or added."""
        pieces: list[str] = []
        resume = 0
        for (start, end), key in sorted((self._spans[key], key) for key in members if key in self._spans):
            pieces += (self.source[resume:start], members[key])
            resume = end
        added = [f"{json.dumps(key)}:{raw}" for key, raw in members.items() if key not in self._spans]
        closer = self.source.rindex("}")
        comma = "," if added and self.keys else ""
        return "".join([*pieces, self.source[resume:closer], comma, ",".join(added), self.source[closer:]])


def object_of(raw: str) -> RawObject:
    """`raw` is known to be JSON. Anything but an object gives an empty one."""
    return RawObject(raw) if raw.startswith("{") else RawObject()


def elements(text: str) -> list[str]:
    """The text of each element of an array. Raises Malformed."""
    return [text[start:end] for _, start, end in spans(text, "[]")]


def array_of(raws: list[str]) -> str:
    return f"[{','.join(raws)}]"


def spans(text: str, brackets: str) -> Iterator[tuple[str, int, int]]:
    """Each key of the object ("{}") or array ("[]") that is all of this text, and its value's start and end.

    An array's keys are empty. Raises Malformed.
    """
    try:
        at, first = _past(brackets[0], text, _skip(text, 0)), True
        while not text.startswith(brackets[1], at):
            at, first, key = at if first else _past(",", text, at), False, ""
            if brackets == "{}":
                _past('"', text, at)
                key, end = _SKIMMER.raw_decode(text, at)
                at = _past(":", text, _skip(text, end))
            try:
                end = _SKIMMER.raw_decode(text, at)[1]
            except RecursionError:
                end = _decode_deep(text, at)[1]
            yield key, at, end
            at = _skip(text, end)
        if (end := _past(brackets[1], text, at)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        raise Malformed(f"it is not JSON (line {error.lineno}, column {error.colno}: {error.msg})") from None


def _past(mark: str, text: str, at: int) -> int:
    if not text.startswith(mark, at):
        raise json.JSONDecodeError(f"Expecting {mark!r}", text, at)
    return _skip(text, at + 1)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
