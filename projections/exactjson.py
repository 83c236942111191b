"""JSON in which numbers keep their spelling, and the parts that cannot be trusted are marked.

`7.0` and `7` license different claims, so a number stays the text it was written as. Reading never depends
on the interpreter's recursion or integer limits, which differ between Python versions.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

MAX_DEPTH = 200
MAX_DIGITS = 1000


class NotJson(ValueError):
    """The text is not JSON. `line` and `column` count from 1."""

    def __init__(self, problem: str, line: int, column: int) -> None:
        super().__init__(f"line {line}, column {column}: {problem}")
        self.problem, self.line, self.column = problem, line, column


@dataclass(frozen=True, slots=True)
class Number:
    """A JSON number of at most MAX_DIGITS digits, exponent counted."""

    text: str

    @property
    def is_integer(self) -> bool:
        """Whether it is written with neither point nor exponent."""
        return self.text.lstrip("-").isdigit()

    @property
    def value(self) -> Fraction:
        digits, place = self.scaled()
        return Fraction(digits * 10**place) if place >= 0 else Fraction(digits, 10**-place)

    def scaled(self) -> tuple[int, int]:
        """Its digits as an integer, and the power of ten of the last written place: 8.43 is (843, -2)."""
        mantissa, _, exponent = self.text.lower().partition("e")
        whole, _, decimals = mantissa.partition(".")
        return whole_number(whole + decimals), whole_number(exponent or "0") - len(decimals)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands where the JSON has NaN, an infinity, an overlong number, a repeated key or too deep a nest."""

    text: str = "null"


Json: TypeAlias = "dict[str, Json] | list[Json] | str | bool | Number | Unreadable | None"


def whole_number(digits: str) -> int:
    """`int` for ASCII digits with an optional sign, whatever limit the interpreter was started with."""
    if len(digits) <= 600:
        return int(digits)
    if digits[0] == "-":
        return -whole_number(digits[1:])
    return whole_number(digits[:-500]) * 10**500 + int(digits[-500:])


def number(text: str) -> Number | Unreadable:
    """The number that this JSON number token spells."""
    if len(text) <= MAX_DIGITS and "e" not in text and "E" not in text:
        return Number(text)
    mantissa, _, exponent = text.lower().partition("e")
    size = exponent.lstrip("+-").lstrip("0")
    digits = len(mantissa.lstrip("-").replace(".", ""))
    if len(exponent) > MAX_DIGITS or len(size) > 4 or digits + int(size or "0") > MAX_DIGITS:
        return Unreadable(text)
    return Number(text)


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                members[key] = Unreadable()
            seen.add(key)
    return members


class _Numbers(dict[str, Json]):
    """Small counts are most of the numbers in real results, and are found here without a call to Python."""

    __missing__ = staticmethod(number)


def _decoder(strict: bool, read: Callable[[str], Json]) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_int=read, parse_float=read, parse_constant=Unreadable, object_pairs_hook=_object, strict=strict
    )


_COUNTS = _Numbers({text: Number(text) for text in map(str, range(256))})
_DECODERS = {strict: _decoder(strict, _COUNTS.__getitem__) for strict in (True, False)}
# In a text longer than this, equal numbers share one object, or a table of digits would take gigabytes.
_LONG = 1 << 20
# A string that never closes is taken to the end of the text, so that the scan stays linear.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_STRUCTURE = re.compile(_STRING + r"|[\[\]{}]", re.DOTALL)
_FILLING = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)++', re.DOTALL)
_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}


def loads(text: str, *, strict: bool = True) -> Json:
    """Read one JSON value. A leading byte-order mark is passed over. Raises NotJson.

    Unless `strict`, a string may hold control characters that are not escaped.
    """
    text = text.removeprefix("\ufeff")
    if text.count("[") + text.count("{") > MAX_DEPTH and _depth(text) > MAX_DEPTH:
        text = _without_deep_parts(text)
    decoder = _DECODERS[strict] if len(text) < _LONG else _decoder(strict, lru_cache(1 << 16)(number))
    try:
        value: Json = decoder.decode(text)
    except json.JSONDecodeError as error:
        raise NotJson(_problem(error), error.lineno, error.colno) from None
    return value


def read(text: str, *, strict: bool = True) -> Json:
    """The value of a tool result: what the JSON says, or the text itself if it is not JSON."""
    try:
        return loads(text, strict=strict)
    except NotJson:
        return text


def _problem(error: json.JSONDecodeError) -> str:
    """The slips that people and models make are named, where `json` says only what it expected."""
    text, at = error.doc, error.pos
    if at == len(text):
        return "it ends too soon" if text.strip() else "it is empty"
    if text.startswith("```", at):
        return "it has a Markdown code fence"
    if text.startswith(("//", "/*", "#"), at):
        return "JSON cannot have comments"
    if text[at] in "]}" and text[:at].rstrip().endswith(","):
        return "a comma comes before the closing bracket"
    return error.msg


def _depth(text: str) -> int:
    return max(accumulate(map(_NESTING.__getitem__, _FILLING.sub("", text))), default=0)


def _without_deep_parts(text: str) -> str:
    kept, resume, depth = [], 0, 0
    for token in _STRUCTURE.finditer(text):
        mark = text[token.start()]
        if mark in "[{":
            depth += 1
            if depth == MAX_DEPTH + 1:
                kept.append(text[resume : token.start()] + "NaN")
        elif mark != '"':
            if depth == MAX_DEPTH + 1:
                resume = token.end()
            depth -= 1
    if depth <= MAX_DEPTH:
        kept.append(text[resume:])
    return "".join(kept)


def dumps(value: Json) -> str:
    """Write a value compactly, each number as it was spelled."""
    if isinstance(value, Number | Unreadable):
        return value.text
    if isinstance(value, dict):
        return "{" + ",".join([f"{dumps(key)}:{dumps(member)}" for key, member in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([dumps(element) for element in value]) + "]"
    return json.dumps(value, ensure_ascii=False)


def walk(value: Json) -> Iterator[tuple[tuple[str | int, ...], Json]]:
    """Every value with the keys and indexes that lead to it, containers too, in written order."""
    pending: list[tuple[tuple[str | int, ...], Json]] = [((), value)]
    while pending:
        steps, node = pending.pop()
        yield steps, node
        if isinstance(node, dict):
            pending.extend(((*steps, key), node[key]) for key in reversed(node))
        elif isinstance(node, list):
            pending.extend(((*steps, i), node[i]) for i in range(len(node) - 1, -1, -1))
