"""JSON that stays the text it came as. One member can be read or replaced, and the rest is not rewritten."""

import json
import re
from collections.abc import Iterator, Mapping

from ledger.importers.jsonvalues import Malformed, decode_at

_SPACE = re.compile(r"[ \t\r\n]*+")
# It only finds where a value ends, so it converts no number, however long.
_SKIPPER = json.JSONDecoder(parse_int=len, parse_float=len)


class RawObject:
    """A JSON object. Raises Malformed if the text is anything else."""

    def __init__(self, text: str = "{}") -> None:
        self.source = text
        members = list(_parts(text, "{}"))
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
    return [text[start:end] for _, start, end in _parts(text, "[]")]


def array_of(raws: list[str]) -> str:
    return f"[{','.join(raws)}]"


def _parts(text: str, brackets: str) -> Iterator[tuple[str, int, int]]:
    """Each member's key, and where its value starts and ends."""
    at = _after(text, 0, brackets[0])
    more = not text.startswith(brackets[1], at)
    while more:
        key = ""
        if brackets == "{}":
            _after(text, at, '"')
            end = _end(text, at)
            key, at = json.loads(text[at:end]), _after(text, end, ":")
        end = _end(text, at)
        yield key, at, end
        at = _skip(text, end)
        if more := text.startswith(",", at):
            at = _skip(text, at + 1)
    if _after(text, at, brackets[1]) != len(text):
        raise Malformed("there is more after the JSON value")


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _after(text: str, at: int, mark: str) -> int:
    at = _skip(text, at)
    if not text.startswith(mark, at):
        raise Malformed(f"character {at + 1} should be {mark}")
    return _skip(text, at + 1)


def _end(text: str, start: int) -> int:
    try:
        try:
            return _SKIPPER.raw_decode(text, start)[1]
        except RecursionError:
            return decode_at(text, start)[1]
    except json.JSONDecodeError as error:
        raise Malformed(f"character {error.pos + 1}: {error.msg}") from None
