"""Whether two values are the same, and whether a text holds one."""

import re
from fractions import Fraction

from projections import exactjson, unicode14
from projections.exactjson import Json, Number

_MAX_TRIES = 1000
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?")
_SPACES = re.compile(f"[{unicode14.SPACE}]+")
_WORDLIKE = re.compile("[0-9a-z_]")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_FIGURE = re.compile(r"(?<![0-9a-z_.])-?[0-9]{1,100}+(?:\.[0-9]{1,100}+)?+(?![0-9])")


def squeezed(text: str) -> str:
    """With each stretch of white space as one space, and none at the ends."""
    return _SPACES.sub(" ", text).strip(" ")


def plain(text: str) -> str:
    """Without regard to case or spacing."""
    return squeezed(unicode14.fold(text))


def shown(value: Json) -> str:
    return value if isinstance(value, str) else exactjson.dumps(value)


def same(one: Json, other: Json) -> bool:
    """Numbers by value, even in a string; text without regard to case or spacing; objects in any order."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, Number) or isinstance(other, Number):
        return _figure(one) == _figure(other)
    if isinstance(one, str) and isinstance(other, str):
        return plain(one) == plain(other)
    return one is other


def _figure(value: Json) -> Fraction | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = Number(value)
    return value.value if isinstance(value, Number) else None


def mentions(text: str, value: Json) -> bool:
    """Whether `plain` text has each part of a value whole, and not within a longer word or number."""
    parts = [part for _, part in exactjson.walk(value) if not isinstance(part, dict | list)]
    if len(parts) > _MAX_TRIES:
        return False
    figures: set[Fraction] = set()
    if any(isinstance(part, Number) for part in parts):
        figures = {Number(figure).value for figure in _FIGURE.findall(_THOUSANDS.sub("", text))}
    return all(
        part.value in figures if isinstance(part, Number) else _has_whole(text, plain(shown(part)))
        for part in parts
    )


def _has_whole(text: str, words: str) -> bool:
    at = -1
    for _ in range(_MAX_TRIES):
        at = text.find(words, at + 1)
        if at < 0:
            return False
        end = at + len(words)
        if not (at and _WORDLIKE.match(text, at - 1)) and not _WORDLIKE.match(text, end):
            return True
    return False


def canonical(value: Json) -> str:
    """The same text for the same members in any order."""
    if isinstance(value, dict):
        return "{" + ",".join([f"{exactjson.dumps(k)}:{canonical(value[k])}" for k in sorted(value)]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([canonical(element) for element in value]) + "]"
    return exactjson.dumps(value)
