"""What a value of the evidence also says, given what stands around it.

`"wait_minutes": 90` is an hour and a half, `"amount_cents": 1999` is 19.99, 1930348800 is a moment, and 1,812
in a table "in millions" is 1.8 billion. Answers get no such benefit: they say what they mean.
"""

import re
from datetime import date
from decimal import Decimal

from projections.events.quotes import ValueKind
from projections.values import dates, units
from projections.values.plain import BREAK
from projections.values.readings import BARE, ONE, PERCENT, Clock, Day, Name, Quantity, Reading, Value

_SCALED = re.compile(
    r"(?:\bin[ _]|_)(?:[$€£] ?|[a-z]{3} )?(thousand|million|billion)s", re.ASCII | re.IGNORECASE
)
_KEY_UNIT = re.compile(rf"(?:[_\"']([a-z]{{2,12}})|[a-z]([A-Z][A-Za-z]{{1,11}}))[\"'][:{BREAK}] ?\Z")
_ISO_LENGTH = re.compile(r"p(?:([0-9]{1,6})d)?t(?:([0-9]{1,6})h)?(?:([0-9]{1,6})m)?(?:([0-9]{1,6})s)?")
_MEASURED = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)[a-z]{1,4}")
_DIGEST = re.compile("[0-9a-f]{32,128}")
_SHORT_DIGESTS = (7, 8, 10, 12)
_EPOCH = date(1970, 1, 1).toordinal()


class Implied:
    def __init__(self, text: str) -> None:
        self._text = text
        declared = _SCALED.search(text)
        self._scale = units.scale(declared[1]) if declared else None

    def offers(self, value: Value) -> list[str]:
        first = value.readings[0]
        if isinstance(first, Clock):
            # Programs write "10:30" for the morning. Only a one-digit hour is left open.
            two_digits = self._text[value.start : value.start + 2].isdigit()
            return first.offers() if two_digits else value.offers()
        if isinstance(first, Quantity):
            more = self._of_number(value, first)
        else:
            more = _of_name(first.text) if isinstance(first, Name) else []
        return [key for reading in (*value.readings, *more) for key in reading.offers()]

    def _of_number(self, value: Value, number: Quantity) -> list[Reading]:
        more: list[Reading] = []
        if self._scale and number.unit != PERCENT:
            more.append(number.times(self._scale))
        if self._text[value.start - 1 : value.start] == "(" and self._text.startswith(")", value.end):
            # Accountants write a loss so.
            more.append(number._replace(negative=True))
        if value.kind is not ValueKind.NUMBER:
            return more
        if key := _KEY_UNIT.search(self._text, max(0, value.start - 17), value.start):
            word = key[1] or key[2]
            for unit in units.units(word) or units.units(word.lower()):
                money = units.is_money(unit.dimension)
                based = number.times(unit.factor)
                more.append(based if money else based._replace(unit=unit.dimension, factor=unit.factor))
        if value.end - value.start >= 8 and number.unit == BARE:
            more += _of_digits(self._text[value.start : value.end])
        return more


def _of_digits(written: str) -> list[Reading]:
    whole = written.partition(".")[0]
    if not whole.isdigit():
        return []
    if len(whole) in (10, 13) and "10" <= whole[:2] <= "21":
        days, seconds = divmod(int(whole[:10]), units.DAY)
        day = date.fromordinal(_EPOCH + days)
        return [Day(day.year, day.month, day.day), Clock(seconds // 3600, seconds // 60 % 60, seconds % 60)]
    return list(dates.inside(whole))


def _of_name(name: str) -> list[Reading]:
    if (length := _ISO_LENGTH.fullmatch(name)) and any(length.groups()):
        counts = zip(length.groups("0"), (units.DAY, 3600, 60, 1), strict=True)
        return [Quantity(Decimal(sum(int(count) * size for count, size in counts)), ONE, units.SECONDS)]
    if measured := _MEASURED.fullmatch(name):
        # A number with a unit that is not listed, as in "1080p".
        return [Quantity(Decimal(measured[1]), ONE)]
    if _DIGEST.fullmatch(name):
        return [Name(name[:length]) for length in _SHORT_DIGESTS]
    return list(dates.inside(name))
