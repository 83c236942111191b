"""What a value of the evidence also says, given what stands around it.

`"wait_minutes": 90` is an hour and a half, `"amount_cents": 1999` is 19.99, 1930348800 is a moment, and 1,812
in a table "in millions" is 1.8 billion. Answers get no such benefit: they say what they mean.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from projections.events.quotes import ValueKind
from projections.values.v1 import dates, units
from projections.values.v1.plain import BREAK
from projections.values.v1.readings import (
    BARE,
    LOOSE,
    ONE,
    PERCENT,
    Clock,
    Day,
    Dialled,
    Letters,
    Name,
    Quantity,
    Reading,
    Tail,
    Value,
)

_SCALED = re.compile(
    r"""(?:\bin[ _]|_|["($€£] ?)(?:[$€£] ?|[a-z]{3} )?"""
    r"""(thousand|million|billion)(?:s|(?=[")]| [a-z]{3}[")]))"""
    r"|[$€£](m|bn|k)\b|[$€£(] ?'?(0)00s?\b(?![,.][0-9])",
    re.ASCII | re.IGNORECASE,
)
_KEY_SCALE = re.compile(rf"_(k|m|mm|mn|bn)(?:_?(?:usd|eur|gbp))?[\"'][:{BREAK}] ?\Z")
# Under such a key a number names something and is no amount or measure.
_NAMING_KEY = re.compile(
    r"""(?:[_"'](?:id|zip(?:_?code)?|postal_code|postcode|address[12]?|last_four|last4|phone)|[a-z]Id)"""
    rf"""["'][:{BREAK}] ?(?:["'](?:[A-Za-z.]{{1,9}} )?)?\Z"""
)
_MONTH_KEY = re.compile(rf"""(?:[_"']m|[a-z]M)onth["'][:{BREAK}] ?["']?\Z""")
# Payment services that write the currency in small letters give amounts in cents.
_IN_CENTS = re.compile(rf"""["']currency["'][:{BREAK}] ?["'](?:usd|eur|gbp|cad|aud|nzd|chf)["']""")
_AMOUNT_KEY = re.compile(rf"""(?:amount(?:_[a-z]{{1,12}})?|total|balance|fee|tax)["'][:{BREAK}] ?\Z""")
_COMPACT_TIME = re.compile(r"[0-9]{8}t([01][0-9]|2[0-3])([0-5][0-9])([0-5][0-9])z?")
_UTC = re.compile(r".*(?:Z|\+00:?00)")
_KEY_UNIT = re.compile(rf"(?:[_\"']([a-z]{{2,12}}|(?<=_)s)|[a-z]([A-Z][A-Za-z]{{1,11}}))[\"'][:{BREAK}] ?\Z")
_ISO_LENGTH = re.compile(r"p(?:([0-9]{1,6})d)?t(?:([0-9]{1,6})h)?(?:([0-9]{1,6})m)?(?:([0-9]{1,6})s)?")
_MEASURED = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)[a-z]{1,4}")
_ONE_DIGIT_CODE = re.compile("(?=.{6,10}$)[a-z]*+[0-9][a-z]*+")
_DIGIT = re.compile("[0-9]")
_SIGNIFICAND = re.compile(
    r"(?<![0-9.,])[0-9]{1,3}(?:,[0-9]{3})?(?:\.[0-9]{1,6})?(?= ?(?:[MB]|bn|[mb]illion)(?![A-Za-z]))"
)
_SEGMENT = re.compile("[@/]")
_DECLARED_UNIT = re.compile(rf'"units?"{BREAK} ?"([A-Za-z]{{1,12}})"')
_GROUP = re.compile(rf'_([a-z]{{1,12}}+)"{BREAK} ?(?=([{{{BREAK}][^{{}}\]]{{0,2000}}+))')
_MOST_UNITS = 2
_DIGEST = re.compile("[0-9a-f]{32,128}")
_SHORT_DIGESTS = range(7, 13)
_EPOCH = date(1970, 1, 1).toordinal()


class Implied:
    def __init__(self, text: str) -> None:
        self._text = text
        declared = _SCALED.search(text)
        self._scale = units.scale(declared[1] or declared[2] or "k") if declared else None
        self._in_cents = _IN_CENTS.search(text) is not None
        self._units = [
            unit
            for word in dict.fromkeys(_DECLARED_UNIT.findall(text)[:_MOST_UNITS])
            for unit in units.units(word)
        ]
        # Where each group with a unit in its key starts, in order, and where it ends.
        groups = [each for each in _GROUP.finditer(text) if units.units(each[1])]
        self._starts = [each.start(2) for each in groups]
        self._groups = [(each.end(2), each[1]) for each in groups]

    def offers(self, value: Value) -> list[str]:
        first = value.readings[0]
        if isinstance(first, Clock):
            # Programs write "10:30" for the morning. Only a one-digit hour is left open.
            two_digits = self._text[value.start : value.start + 2].isdigit()
            in_utc = _UTC.fullmatch(self._text, value.start, value.end) or self._text.startswith(
                (" UTC", " GMT"), value.end
            )
            return (first.offers() if two_digits else value.offers()) + [first.utc_key()] * bool(in_utc)
        readings: list[Reading] = [*value.readings]
        if isinstance(first, Quantity):
            if first.unit == BARE and _NAMING_KEY.search(self._text, max(0, value.start - 28), value.start):
                readings[0] = first._replace(unit=LOOSE)
            readings += self._of_number(value, first)
        elif isinstance(first, Name):
            readings += _of_name(first.text)
        elif isinstance(first, Dialled):
            readings.append(Tail(first.digits[-4:]))
        keys = [key for reading in readings for key in reading.offers()]
        keys += [reading.utc_key() for reading in readings if isinstance(reading, Clock)]
        if isinstance(first, Name) and _ONE_DIGIT_CODE.fullmatch(first.text):
            # Miscopied, it may have no digit left.
            keys += [key for key in Letters(first.text).neighbours() if not _DIGIT.search(key)]
        return keys

    def _of_number(self, value: Value, number: Quantity) -> list[Reading]:
        more: list[Reading] = []
        if self._scale and number.unit != PERCENT:
            more.append(number.times(self._scale))
        if self._text[value.start - 1 : value.start] == "(" and self._text.startswith(")", value.end):
            # Accountants write a loss so.
            more.append(number._replace(negative=True))
        if number.step > 1 and (digits := _SIGNIFICAND.search(self._text, value.start, value.end)):
            # Under a heading such as "$ million", an answer gives the 60.3 of "$60.3 million" alone.
            more.append(number._replace(size=Decimal(digits[0].replace(",", "")), unit=LOOSE, factor=ONE))
        if value.kind is not ValueKind.NUMBER:
            return more
        lead = max(0, value.start - 24), value.start
        if number.step == 1 and 1 <= number.size <= 12 and _MONTH_KEY.search(self._text, *lead):
            more.append(Day(0, int(number.size), 0))
        if self._in_cents and number.step == 1 and _AMOUNT_KEY.search(self._text, *lead):
            more.append(number.times(Decimal("0.01")))
        for unit in self._units_of(value):
            money = units.is_money(unit.dimension)
            based = number.times(unit.factor)
            more.append(based if money else based._replace(unit=unit.dimension, factor=unit.factor))
        if (key := _KEY_SCALE.search(self._text, max(0, value.start - 12), value.start)) and (
            scale := units.scale(key[1].replace("mm", "m"))
        ):
            more.append(number.times(scale))
        if value.end - value.start >= 5 and number.unit == BARE:
            more += _of_digits(self._text[value.start : value.end])
        return more

    def _units_of(self, value: Value) -> Sequence[units.Unit]:
        """From its own key, else that of the group that it is in, else a field named "unit"."""
        if key := _KEY_UNIT.search(self._text, max(0, value.start - 17), value.start):
            word = key[1] or key[2]
            if own := units.units(word) or units.units(word.lower()):
                return own
        if (at := bisect_right(self._starts, value.start)) and value.start < self._groups[at - 1][0]:
            return units.units(self._groups[at - 1][1])
        return self._units


def _of_digits(written: str) -> list[Reading]:
    whole = written.partition(".")[0]
    if not whole.isdigit():
        return []
    tail: list[Reading] = [Tail(whole[-4:])] if whole == written else []
    if len(whole) in (10, 13) and "10" <= whole[:2] <= "21":
        days, seconds = divmod(int(whole[:10]), units.DAY)
        day = date.fromordinal(_EPOCH + days)
        return [
            *tail,
            Day(day.year, day.month, day.day),
            Clock(seconds // 3600, seconds // 60 % 60, seconds % 60),
        ]
    return [*tail, *dates.inside(whole)]


def _of_name(name: str) -> list[Reading]:
    if (length := _ISO_LENGTH.fullmatch(name)) and any(length.groups()):
        counts = zip(length.groups("0"), (units.DAY, 3600, 60, 1), strict=True)
        return [Quantity(Decimal(sum(int(count) * size for count, size in counts)), ONE, units.SECONDS)]
    if measured := _MEASURED.fullmatch(name):
        # A number with a unit that is not listed, as in "1080p".
        return [Quantity(Decimal(measured[1]), ONE)]
    if moment := _COMPACT_TIME.fullmatch(name):
        return [*dates.inside(name), Clock(*map(int, moment.groups()))]
    if _DIGEST.fullmatch(name):
        return [Name(name[:length]) for length in _SHORT_DIGESTS]
    measures = [each for piece in _SEGMENT.split(name)[:8] if (each := _MEASURED.fullmatch(piece))]
    return [
        *(Quantity(Decimal(each[1]), ONE) for each in measures),
        *dates.inside(name),
        *([Tail(name[-4:])] if len(name) > 4 else ()),
    ]
