"""Finds the arithmetic by which a value follows from a few supported ones.

Every formula that is tried is one more way for a wrong value to pass by chance, so the forms are few and the
operands are those that stand nearest: a handful where the sentence says that the value was worked out, and
fewer still where it does not.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, permutations
from typing import NamedTuple

from projections.values import units
from projections.values.readings import BARE, EXACT, PERCENT
from projections.values.wording import Cue

# Points in time, in seconds since midnight and since the start of the calendar.
CLOCK, CALENDAR = "clock", "calendar"

_NEAREST = 8
_FEWER = 5
_UNCUED = 3
_LONGEST_LIST = 40
_MULTIPLES = (2, 3, 4)
_COUNTS = 4


class Term(NamedTuple):
    """A value as arithmetic sees it."""

    size: Fraction
    unit: str
    # How a formula shows it.
    label: str
    # A small whole number. It may multiply and divide without being in the evidence.
    small: bool = False
    supported: bool = True
    # Arithmetic is on sizes, since prose mostly gives the sign in words. Only temperatures need it.
    negative: bool = False


@dataclass(frozen=True, slots=True)
class Search:
    target: Term
    # The precision to which the target is written.
    step: Fraction
    cues: Cue
    # The terms before it and after it in its answer, the nearest first, and those of earlier answers.
    before: Sequence[Term]
    after: Sequence[Term]
    earlier: Sequence[Term]

    def near(self, unit: str, most: int = _NEAREST) -> list[Term]:
        return _distinct(self.like(self.before, unit)[:most] + self.like(self.after, unit)[: most // 2], most)

    def pool(self, unit: str, most: int = _NEAREST) -> list[Term]:
        return _distinct(self.near(unit, most) + self.like(self.earlier, unit), most)

    def operands(self, most: int = _NEAREST) -> list[Term]:
        """Those of the target's own kind."""
        unit = self.target.unit
        if Cue.WORKED_OUT in self.cues:
            return self.pool(unit, most)
        return self.near(unit, _UNCUED) or self.pool(unit, _UNCUED)

    def like(self, terms: Sequence[Term], unit: str) -> list[Term]:
        # Or any long number would follow from its neighbour.
        tiny = self.target.unit == PERCENT or self.target.size < 100
        return [term for term in terms if term.unit == unit and term.supported and (tiny or not term.small)]

    def counts(self) -> list[Term]:
        """How many times something is taken: "3 nights", "two passengers", "14 days"."""
        counts = []
        for term in (*self.before, *self.after):
            if term.unit == BARE and (term.small or term.supported) and 1 < term.size < 1000:
                counts.append(term)
        return _distinct(counts, _COUNTS)

    def rounds(self, size: Fraction) -> bool:
        return self.target.size != 0 and abs(size - self.target.size) * 2 <= self.step


def shown(size: Decimal) -> str:
    return f"{EXACT.normalize(size):f}"


def _distinct(terms: list[Term], most: int) -> list[Term]:
    kept: dict[Fraction, Term] = {}
    for term in terms:
        if term.size and len(kept) < most:
            kept.setdefault(term.size, term)
    return list(kept.values())


def _pairs(search: Search) -> Iterator[str]:
    for a, b in combinations(search.operands(), 2):
        if a.size + b.size == search.target.size:
            yield f"{b.label} + {a.label}"
        if abs(a.size - b.size) == search.target.size:
            yield f"{a.label} - {b.label}" if a.size > b.size else f"{b.label} - {a.label}"


def _nothing_left(search: Search) -> Iterator[str]:
    if search.target.size == 0 and Cue.WORKED_OUT in search.cues:
        for a, b in combinations(search.like(search.before, search.target.unit)[:_FEWER], 2):
            if a.size == b.size:
                yield f"{b.label} - {a.label}"


def _lists(search: Search) -> Iterator[str]:
    """The total of the list that ends just before the value, or starts just after it."""
    for side, order in ((search.before, -1), (search.after, 1), (search.earlier, -1)):
        terms = search.like(side, search.target.unit)[:_LONGEST_LIST]
        total = Fraction(0)
        for count, term in enumerate(terms, 1):
            total += term.size
            if count > 1 and total == search.target.size:
                yield " + ".join(each.label for each in terms[:count][::order])


def _multiples(search: Search) -> Iterator[str]:
    unstated = [Term(Fraction(n), BARE, str(n)) for n in _MULTIPLES]
    for rank, term in enumerate(search.operands(_FEWER)):
        for count in search.counts() + (unstated if rank == 0 or Cue.WORKED_OUT in search.cues else []):
            if term.size * count.size == search.target.size and count is not term:
                yield f"{count.label} * {term.label}"


def _triples(search: Search) -> Iterator[str]:
    for a, b, c in combinations(search.operands(_FEWER), 3):
        if a.size + b.size + c.size == search.target.size:
            yield f"{c.label} + {b.label} + {a.label}"


def _shares(search: Search) -> Iterator[str]:
    """An amount divided by a count, or a percentage of an amount."""
    for term in search.pool(search.target.unit, 3):
        for count in search.counts() if Cue.SHARED in search.cues else ():
            if count is not term and search.rounds(term.size / count.size):
                yield f"{term.label} / {count.label}"
        for rate in search.pool(PERCENT, 3) if search.target.unit != PERCENT else ():
            part = term.size * rate.size / 100
            if search.rounds(part):
                yield f"{term.label} * {rate.label} / 100"
            for sign, size in (("+", term.size + part), ("-", term.size - part)):
                if search.rounds(size):
                    yield f"{term.label} * (1 {sign} {rate.label} / 100)"


def _ratios(search: Search) -> Iterator[str]:
    target = search.target
    if target.unit == PERCENT:
        for rate in search.near(PERCENT, 2):
            if 100 - rate.size == target.size:
                yield f"100 - {rate.label}"
    elif target.unit != BARE or not (search.step < 1 or target.size < 100):
        return
    nearest = (*search.before, *search.after, *search.earlier)
    for unit in list(dict.fromkeys(t.unit for t in nearest if t.unit not in (PERCENT, CLOCK, CALENDAR)))[:2]:
        for a, b in permutations(search.pool(unit, 4), 2):
            if target.unit == BARE:
                if search.step < 1 and search.rounds(a.size / b.size):
                    yield f"{a.label} / {b.label}"
            elif search.rounds(100 * a.size / b.size):
                yield f"100 * {a.label} / {b.label}"
            elif search.rounds(100 * abs(a.size - b.size) / b.size):
                high, low = (a, b) if a.size > b.size else (b, a)
                yield f"100 * ({high.label} - {low.label}) / {b.label}"


def _intervals(search: Search) -> Iterator[str]:
    """The time between two times of day, or between two dates."""
    if search.target.unit != units.SECONDS:
        return
    for unit in (CLOCK, CALENDAR):
        for a, b in permutations(search.pool(unit, 6), 2):
            gap = a.size - b.size
            if search.target.size == (gap % units.DAY if unit == CLOCK else gap):
                yield f"{a.label} - {b.label}"


def _temperatures(search: Search) -> Iterator[str]:
    def signed(term: Term) -> Fraction:
        return -term.size if term.negative else term.size

    sign = -1 if search.target.negative else 1
    if search.target.unit == units.FAHRENHEIT:
        for term in search.pool(units.CELSIUS, 2):
            if search.rounds(sign * (signed(term) * 9 / 5 + 32)):
                yield f"{term.label} * 9 / 5 + 32"
    elif search.target.unit == units.CELSIUS:
        for term in search.pool(units.FAHRENHEIT, 2):
            if search.rounds(sign * (signed(term) - 32) * 5 / 9):
                yield f"({term.label} - 32) * 5 / 9"


def _shifts(search: Search) -> Iterator[str]:
    """A time or a date that lies a stated length of time from another."""
    target = search.target
    for point in search.pool(target.unit, 4):
        for length in search.pool(units.SECONDS, 3):
            for sign, size in (("+", point.size + length.size), ("-", point.size - length.size)):
                if (size - target.size) % units.DAY == 0 if target.unit == CLOCK else size == target.size:
                    yield f"{point.label} {sign} {length.label}"


_ARITHMETIC: tuple[Callable[[Search], Iterator[str]], ...] = (
    _pairs,
    _nothing_left,
    _lists,
    _multiples,
    _triples,
    _shares,
    _ratios,
    _intervals,
    _temperatures,
)


def formula(search: Search) -> str | None:
    forms = (_shifts,) if search.target.unit in (CLOCK, CALENDAR) else _ARITHMETIC
    return next((found for form in forms for found in form(search)), None)
