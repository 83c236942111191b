"""Putting tokens into a text, so that any JSON in it stays JSON."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_QUOTE = re.compile(r'(?<!\\)\\*+"')
_SPACE = r"(?:\s|\\++[nrt])"
_OPENS_AS_JSON = re.compile(rf'{_SPACE}*+[\[{{](?:{_SPACE}|[\[{{])*+(?:\\*+"|[0-9-])')
_NUMBER_BEFORE = re.compile(r"-?[0-9]*+\.?[0-9]*+(?:(?<=[0-9])[eE][-+]?[0-9]*+)?\Z")
_NUMBER_AFTER = re.compile(r"[-+.0-9eE]*+")
_ENDS_A_VALUE = re.compile(rf"{_SPACE}*+[,\]}}]")
_LONGEST_NUMBER = 40


class Swap(NamedTuple):
    start: int
    end: int
    token: str


def swapped(text: str, swaps: Iterable[Swap]) -> str:
    parts, at = list[str](), 0
    for swap in swaps:
        parts += text[at : swap.start], swap.token
        at = swap.end
    return "".join([*parts, text[at:]])


def kept_as_json(text: str, swaps: list[Swap]) -> Iterator[Swap]:
    """A token in the place of an object, or of any part of a number, must be a string for the whole of it.

    That holds too for JSON within a string, to any depth, as tracers write it.
    """
    if not swaps or not _OPENS_AS_JSON.match(text) or not text.rstrip().endswith(("}", "]")):
        yield from swaps
        return
    # For the text, and for each string that is open within it: whether it holds JSON.
    within, quotes, done = [True], _QUOTE.finditer(text), 0
    quote = next(quotes, None)
    for swap in swaps:
        while quote and quote.end() <= swap.start:
            if (depth := _depth(len(quote[0]) - 1)) < len(within) - 1:
                del within[depth + 1 :]
            elif depth == len(within) - 1 and within[-1]:
                within.append(_OPENS_AS_JSON.match(text, quote.end()) is not None)
            quote = next(quotes, None)
        if swap.end <= done:
            continue
        start, end = _whole_number(text, swap, done)
        if within[-1] and _ENDS_A_VALUE.match(text, end):
            mark = "\\" * (2 ** (len(within) - 1) - 1) + '"'
            swap = Swap(start, end, f"{mark}{swap.token}{mark}")
        yield swap._replace(start=max(swap.start, done))
        done = swap.end


def _depth(backslashes: int) -> int:
    """How many strings a quote mark stands within. Each doubles the backslashes before it, and adds one."""
    return (~backslashes & (backslashes + 1)).bit_length() - 1


def _whole_number(text: str, swap: Swap, earliest: int) -> tuple[int, int]:
    before = _NUMBER_BEFORE.search(text, max(earliest, swap.start - _LONGEST_NUMBER), swap.start)
    after = _NUMBER_AFTER.match(text, swap.end, swap.end + _LONGEST_NUMBER)
    return before.start() if before else swap.start, after.end() if after else swap.end
