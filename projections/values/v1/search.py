"""One value that the evidence lacks, with the values around it from which it might follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from projections.values.v1 import units
from projections.values.v1.cues import Cue, Part
from projections.values.v1.readings import BARE, EXACT, PERCENT

# Points in time, in seconds since midnight and since the start of the calendar.
CLOCK, CALENDAR = "clock", "calendar"

NEAREST = 8
_UNCUED = 3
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
    # Arithmetic is on sizes, since prose mostly gives the sign in words.
    negative: bool = False
    # The size of the unit in which it is written: 3600 for hours.
    factor: Fraction = Fraction(1)
    part: Part = Part.PLAIN
    # The figure of the evidence that it rounds, if it does.
    unrounded: Decimal | None = None
    # How it was derived, if it was.
    formula: str | None = None

    @property
    def written(self) -> Fraction:
        return self.size / self.factor

    @property
    def signed(self) -> Fraction:
        return -self.size if self.negative else self.size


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
    # The terms above it in a table, the nearest first.
    above: Sequence[Term] = ()
    # Whether a sum need only round to the target, as after "about".
    rough: bool = False

    def near(self, unit: str, most: int = NEAREST) -> list[Term]:
        return distinct(self.like(self.before, unit)[:most] + self.like(self.after, unit)[: most // 2], most)

    def pool(self, unit: str, most: int = NEAREST) -> list[Term]:
        return distinct(self.near(unit, most) + self.like(self.earlier, unit), most)

    def operands(self, most: int = NEAREST) -> list[Term]:
        """Those of the target's own kind."""
        unit = self.target.unit
        if self.cues & Cue.WORKED_OUT:
            return self.pool(unit, most)
        return self.near(unit, _UNCUED) or self.pool(unit, _UNCUED)

    def like(self, terms: Sequence[Term], unit: str) -> list[Term]:
        # Or any long number would follow from its neighbour.
        tiny = self.target.unit == PERCENT or self.target.size < 100
        return [term for term in terms if term.unit == unit and term.supported and (tiny or not term.small)]

    def counts(self) -> list[Term]:
        """How many times something is taken: "3 nights", "two passengers", "40 shares"."""
        counts = []
        for term in (*self.before, *self.after):
            if term.unit == BARE and (term.small or term.supported) and 1 < term.size < 1000:
                counts.append(term)
        return distinct(counts, _COUNTS)

    def periods(self) -> list[Term]:
        """The nearest counts of days, weeks, months or years, by which a rate may be multiplied."""
        lengths = (
            term._replace(size=term.written)
            for term in (*self.before, *self.after, *self.earlier)
            if term.supported and units.is_period(term.unit, term.factor) and term.written > 1
        )
        return distinct(list(lengths), 2)

    @property
    def adds(self) -> bool:
        """What is called a difference is not a sum."""
        return Cue.TOTAL in self.cues or Cue.DIFFERENCE not in self.cues

    @property
    def subtracts(self) -> bool:
        """What is called a total and nothing else is not a difference, and nor is a line of a price list."""
        return bool(self.cues & (Cue.CHANGE | Cue.PAYMENT)) or not self.cues & (Cue.TOTAL | Cue.LISTED_PRICE)

    def equals(self, size: Fraction) -> bool:
        return self.rounds(size) if self.rough else size == self.target.size

    def rounds(self, size: Fraction) -> bool:
        return self.target.size != 0 and abs(size - self.target.size) * 2 <= self.step


def shown(size: Decimal) -> str:
    return f"{EXACT.normalize(size):f}"


def distinct(terms: Sequence[Term], most: int) -> list[Term]:
    kept: dict[Fraction, Term] = {}
    for term in terms:
        if len(kept) == most:
            break
        if term.size:
            kept.setdefault(term.size, term)
    return list(kept.values())


def added(terms: Sequence[Term]) -> tuple[Fraction, str]:
    return net(terms, ()), " + ".join([term.label for term in terms])


def net(plus: Sequence[Term], minus: Sequence[Term]) -> Fraction:
    """In integers, since adding fractions one by one is most of the cost of a search."""
    top, bottom = 0, 1
    for sign, terms in ((1, plus), (-1, minus)):
        for term in terms:
            numerator, denominator = term.size.as_integer_ratio()
            top, bottom = top * denominator + sign * numerator * bottom, bottom * denominator
    return Fraction(top, bottom)
