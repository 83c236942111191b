"""A value found in a text, and the ways in which it can be read.

Matching is by key. A reading *offers* keys when it is evidence, and *needs* one of some keys when it is in
an answer. The keys of numbers sort as their sizes do, which is what makes rounding an indexed look-up.
"""

import re
from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import NamedTuple, TypeAlias

from projections.events.quotes import ValueKind

# Wide enough for any product of a numeral, a scale and a unit, so that nothing is ever rounded.
EXACT = Context(prec=400, rounding=ROUND_HALF_EVEN, Emin=-9999, Emax=9999, clamp=0, traps=[])
ONE = Decimal(1)

# The unit of a number that was written without one. As evidence it supports that number with any unit.
BARE = ""
# The unit under which a number is offered to bare numbers only: "24 hours" supports 24, and not $24.
LOOSE = "*"
PERCENT = "%"
BYTES = "bytes"

_DIGITS_MEET = re.compile(r"(?<=[0-9]) (?=[0-9])")
_NUMERIC = re.compile(r"[0-9]{1,40}(?:\.[0-9]{1,40})?")
_DIALLED = re.compile(r"(?=.{8,40}\Z)[0-9]++(?:-[0-9]++)++")
_JOINERS = re.compile(r"([-_./@:]++)")
_DIGIT = re.compile("[0-9]")
_ONE_WORD = re.compile("[a-uw-z][a-z0-9]*+")
# An identifier offers each of its segments and, unless it has very many, each short run of them.
_LONGEST_RUN = 6
_MOST_SEGMENTS = 16


def size_key(unit: str, negative: bool, size: Decimal) -> str:
    if size <= 0:
        return f"{unit} {'-' if negative else '+'}0"
    digits, _, exponent = f"{size:e}".partition("e")
    return f"{unit} {'-' if negative else '+'}{int(exponent) + 5000}{digits.rstrip('0').rstrip('.')}"


def size_of(key: str) -> Decimal:
    written = key.rpartition(" ")[2][1:]
    return Decimal(0) if written == "0" else Decimal(f"{written[4:]}e{int(written[:4]) - 5000}")


def _number_keys(size: Decimal) -> list[str]:
    return [size_key(BARE, False, size), size_key(LOOSE, False, size)]


class Quantity(NamedTuple):
    """A number in the base unit of its dimension. `step` is one unit of its last written place."""

    size: Decimal
    step: Decimal
    unit: str = BARE
    negative: bool = False
    # What the written number was multiplied by to reach the base unit.
    factor: Decimal = ONE

    def is_small(self) -> bool:
        """Whether it is written as a whole number from 0 to 12."""
        return self.step == self.factor and not self.negative and self.size <= EXACT.multiply(12, self.factor)

    def written(self) -> "Quantity":
        """The number without its unit."""
        if self.factor == 1:
            return Quantity(self.size, self.step, BARE, self.negative)
        size, step = EXACT.divide(self.size, self.factor), EXACT.divide(self.step, self.factor)
        return Quantity(size, step, BARE, self.negative)

    def times(self, factor: Decimal) -> "Quantity":
        return self._replace(size=EXACT.multiply(self.size, factor), step=EXACT.multiply(self.step, factor))

    def forms(self) -> list["Quantity"]:
        """What evidence may hold for this to be the same value."""
        if self.unit == BARE:
            return [self, self._replace(unit=LOOSE)]
        if self.unit == PERCENT:
            return [self, self.written(), self.written().times(Decimal("0.01"))]
        if self.unit == BYTES:
            return [self, self.written(), Quantity(self.size, self.step)]
        return [self, self.written()]

    def key(self) -> str:
        return size_key(self.unit, self.negative and self.size != 0, self.size)

    def offers(self) -> list[str]:
        if self.unit == BARE:
            return [self.key()]
        return [self.key(), *(form._replace(unit=LOOSE).key() for form in self.forms()[1:])]

    def needs(self) -> list[str]:
        return [form.key() for form in self.forms()]


class Day(NamedTuple):
    """A date. A part that was not written is 0."""

    year: int
    month: int
    day: int

    def key(self) -> str:
        return f"date {self.year}-{self.month}-{self.day}"

    def partial_key(self) -> str:
        """Offered only where the date was written just so, with nothing more."""
        return f"only {self.key()}"

    def offers(self) -> list[str]:
        year, month, day = self
        coarser = (self, Day(0, month, day), Day(year, month, 0), Day(0, month, 0), Day(0, 0, day))
        keys = [each.key() for each in coarser if any(each)]
        return [*keys, size_key(LOOSE, False, Decimal(year)) if year else self.partial_key()]

    def needs(self) -> list[str]:
        return [self.key()]

    def assembled(self) -> list[tuple[str, ...]]:
        """Sets of keys that give this date together: "March 4" in one place, and the year in another."""
        year, month, day = self
        if not (month and day):
            years = _number_keys(Decimal(year)) if month and year else []
            return [(Day(0, month, 0).partial_key(), year_key) for year_key in years]
        partial: list[tuple[str, ...]] = [(Day(0, 0, day).partial_key(), Day(0, month, 0).key())]
        if not year:
            return partial
        partial.insert(0, (Day(0, month, day).partial_key(),))
        return [(*keys, year_key) for keys in partial for year_key in _number_keys(Decimal(year))]


class Clock(NamedTuple):
    hour: int
    minute: int
    second: int = 0

    def offers(self) -> list[str]:
        return [f"time {self.hour}:{self.minute}:{second}" for second in (self.second, 0)]

    def needs(self) -> list[str]:
        return self.offers()[:1]

    def utc_key(self) -> str:
        """Offered only by a time that says it is in UTC."""
        return f"utc {self.hour}:{self.minute}"


class Name(NamedTuple):
    """An identifier, case-folded. Joiners matter only in keeping digits apart: ORD-12 is ORD12."""

    text: str

    def offers(self) -> list[str]:
        if _ONE_WORD.fullmatch(self.text):
            return [f"name {self.text}"]
        # Segments are at the even places, and joiners between them.
        pieces = _JOINERS.split(self.text)
        places = range(0, len(pieces), 2)
        runs = [(0, places[-1])] + [
            (first, last)
            for first in places
            for last in places[first // 2 : first // 2 + _LONGEST_RUN]
            if len(places) <= _MOST_SEGMENTS or first == last
        ]
        keys = []
        for run in dict.fromkeys("".join(pieces[first : last + 1]) for first, last in runs):
            if _NUMERIC.fullmatch(number := run.removeprefix("v")):
                keys.append(size_key(LOOSE, False, Decimal(number)))
            if _DIGIT.search(run):
                keys.append(_name_key(run))
        return keys + self._dialled()[1:]

    def needs(self) -> list[str]:
        return [_name_key(self.text), *self._dialled()]

    def _dialled(self) -> list[str]:
        """Telephone and card numbers are written both with hyphens and without."""
        return _number_keys(Decimal(self.text.replace("-", ""))) if _DIALLED.fullmatch(self.text) else []


def _name_key(text: str) -> str:
    if "." in text and text[0] == "v" and "0" <= text[1] <= "9":
        text = text[1:]
    return "name " + _DIGITS_MEET.sub(".", _JOINERS.sub(" ", text)).replace(" ", "")


class Dialled(NamedTuple):
    """A telephone or card number. Its groups do not matter, and a country code may be on one side only."""

    digits: str
    # Whether it opens with a country code.
    abroad: bool = False

    def offers(self) -> list[str]:
        return [_number_keys(Decimal(self.digits))[1], *(f"national {each}" for each in self._national())]

    def needs(self) -> list[str]:
        keys = [key for each in (self.digits, *self._national()) for key in _number_keys(Decimal(each))]
        return keys if self.abroad else [*keys, f"national {self.digits.lstrip('0')}"]

    def _national(self) -> list[str]:
        """Country codes have one digit (1 and 7), two or three."""
        lengths = () if not self.abroad else (1,) if self.digits[0] in "17" else (2, 3)
        return [self.digits[length:].lstrip("0") or "0" for length in lengths]


class Tail(NamedTuple):
    """The last four characters of a longer identifier."""

    text: str

    def offers(self) -> list[str]:
        return [f"tail {self.text}"]

    def needs(self) -> list[str]:
        return [
            *self.offers(),
            _name_key(self.text),
            *(_number_keys(Decimal(self.text)) if self.text.isdigit() else ()),
        ]


class Letters(NamedTuple):
    """A code without a digit, in small letters."""

    text: str

    def offers(self) -> list[str]:
        return [*self.needs(), *self.neighbours()]

    def needs(self) -> list[str]:
        return [f"name {self.text}"]

    def neighbours(self) -> list[str]:
        """Keys that it shares with codes that have one character changed, or the same in another order."""
        changed = (f"near {self.text[:at]}?{self.text[at + 1 :]}" for at in range(len(self.text)))
        return [*changed, f"near {''.join(sorted(self.text))}"]


Reading: TypeAlias = Quantity | Day | Clock | Name | Dialled | Tail | Letters


class Value(NamedTuple):
    start: int
    end: int
    kind: ValueKind
    # The likeliest first. A value with none is passed over.
    readings: tuple[Reading, ...]
    # The same span as several values, for when it is not one: "120/80", "2 hours 30 minutes".
    parts: tuple["Value", ...] = ()
    # It is not checked in an answer, as a bare whole number up to 12 is not. It is still evidence.
    slight: bool = False

    def offers(self) -> list[str]:
        return [key for reading in self.readings for key in reading.offers()]

    def needs(self) -> list[str]:
        return [key for reading in self.readings for key in reading.needs()]

    def all_keys(self) -> list[str]:
        return self.offers() + self.needs()

    def assembled(self) -> list[tuple[str, ...]]:
        return [keys for day in self.readings if isinstance(day, Day) for keys in day.assembled()]
