"""Where in a long text a value may stand, found at the speed of `re`. Each hit is then read properly."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal, localcontext
from itertools import takewhile
from typing import NamedTuple

from projections.values.v1 import units
from projections.values.v1.readings import (
    EXACT,
    Clock,
    Day,
    Dialled,
    Letters,
    Name,
    Quantity,
    Reading,
    Tail,
    size_of,
)
from projections.values.v2.queries import Query

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_EPOCH = date(1970, 1, 1).toordinal()
# The units in which the same measure is likely to have been served.
_UNITS = "ms s min h d week month year mm cm km inch ft mi mg kg oz lb ml gal KB MB GB TB km/h m/s mph"
# A result may be in cents, or in thousands, millions and so on.
_SHIFTS = (0, 2, -3, -6, -9, -12)
_FACTORS = [unit for word in _UNITS.split() for unit in units.units(word)]
_GAP = "[.,' ]?+"
_JOINER = "[-_./@: ()]{0,2}+"
_STRETCH = 16 * 1024
# No hit, with what it looks ahead at, is longer than its pattern by more than this.
_LONGEST_NUMERAL = 128
_NOT_DIGITS = re.compile("[^0-9]")
_LETTERS = re.compile("[^-_./@: ]")


class Needle(NamedTuple):
    pattern: re.Pattern[str]
    # For a number: the least and the greatest digits that it may have, and its lengths as a whole number.
    digits: tuple[str, str] | None = None
    lengths: Container[int] = ()

    def hits(self, text: str) -> Iterator[re.Match[str]]:
        """A stretch at a time, since no other thread runs while `re` searches."""
        start, reach = 0, _LONGEST_NUMERAL + len(self.pattern.pattern)
        while start < len(text):
            end = after = start + _STRETCH
            for hit in self.pattern.finditer(text, start, end + reach):
                if hit.start() >= end:
                    break
                after = max(end, hit.end())
                if self.digits is None or self._may_be(hit, *self.digits):
                    yield hit
            start = after

    def _may_be(self, hit: re.Match[str], low: str, high: str) -> bool:
        whole = hit[0].isdigit() and hit.string[hit.start() - 1] not in ".,0"
        if whole and len(hit[0]) not in self.lengths:
            return False
        # In a row of CSV the number may end at a comma.
        for numeral in (hit[0], hit[0].partition(",")[0]):
            digits = _NOT_DIGITS.sub("", numeral).rstrip("0")
            if low <= digits <= high or (low > high and (digits >= low or digits <= high)):
                return True
        return False


def needles(query: Query) -> list[Needle]:
    patterns = dict.fromkeys(filter(None, map(_pattern, query.value.readings)))
    # A scale moves the point and leaves the digits, so numbers that differ only in scale share a needle.
    lengths: dict[tuple[str, str], set[int]] = {}
    for form, *keys in query.ranges:
        for factor in (Decimal(1), *(unit.factor for unit in _FACTORS if unit.dimension == form.unit)):
            low, high = (EXACT.divide(size_of(key), factor) for key in keys)
            own = lengths.setdefault((_digits(low), _digits(high)), set())
            own.update(size.adjusted() + 1 + shift for size in (low, high) for shift in _SHIFTS)
    numbers = (
        Needle(re.compile(_opening(*digits), re.ASCII), digits, own) for digits, own in lengths.items()
    )
    return [*(Needle(re.compile(pattern, re.ASCII)) for pattern in patterns), *numbers]


def word(text: str) -> Needle:
    return Needle(re.compile(re.escape(text) + r"(?!\w)", re.ASCII))


def _digits(size: Decimal) -> str:
    # A format rounds as the thread's context says.
    with localcontext(EXACT):
        return _NOT_DIGITS.sub("", f"{size:.15e}".partition("e")[0]).rstrip("0")


def _opening(low: str, high: str) -> str:
    """A numeral that opens with the digits which all from `low` to `high` share."""
    if not (low and high):
        return r"0(?<![0-9]0)[.0-9]*+"
    shared = [a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(low, high, strict=False))]
    if not shared or low > high:
        first = f"[{low[0]}-{high[0]}]" if low < high else f"[{low[0]}-91-{high[0]}]"
    else:
        first = shared[0]
    rest = "".join(_GAP + digit for digit in "".join(shared[1:]).rstrip("0")) if low < high else ""
    return f"{first}(?<![1-9].){rest}(?:[0-9]|[.,'][0-9]| [0-9]{{3}}(?![0-9.:-])){{0,24}}+"


def _pattern(reading: Reading) -> str:
    match reading:
        case Name(text) | Letters(text) | Tail(text):
            return _JOINER.join(map(_either_case, _LETTERS.findall(text.removeprefix("v")[:40])))
        case Dialled(digits):
            return _JOINER.join(digits[-7:])
        case Clock(hour, minute):
            half = f"|{hour % 12 or 12} ?[aApP]\\.?[mM]" if not minute else ""
            return f"(?:{hour}|{hour % 12 or 12})[:.h]{minute:02}{half}"
        case Day():
            return _of_day(reading)
        case Quantity():
            return ""


def _either_case(character: str) -> str:
    return f"[{character}{character.upper()}]" if "a" <= character <= "z" else re.escape(character)


def _of_day(day: Day) -> str:
    if not day.month:
        return f"{day.day}(?:st|nd|rd|th)|-{day.day:02}(?![0-9])"
    name = "".join(map(_either_case, _MONTHS[day.month - 1]))
    if not day.day:
        return f"{name}|[-/.]{day.month:02}(?![0-9])"
    forms = [
        f"{day.month}[-/.月]0?{day.day}(?![0-9])|{day.day}[-/.]0?{day.month}(?![0-9])",
        f"{name}[a-z.]{{0,7}}[- ] ?0?{day.day}(?![0-9])|{day.day}[a-z.]{{0,2}}[-/ ](?:of )?{name}",
    ]
    with suppress(ValueError):
        seconds = (date(*day).toordinal() - _EPOCH) * units.DAY
        forms += [f"{day.year}{day.month:02}{day.day:02}"]
        forms += [f"{(seconds + each) // 100_000}[0-9]{{5}}" for each in (0, units.DAY) if seconds > 0]
    return "|".join(forms)
