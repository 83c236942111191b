"""One value of an answer, as it is looked for in a document."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from projections.values.v1 import units
from projections.values.v1.hedges import rounding_ranges, signed_forms, step_of
from projections.values.v1.readings import (
    BARE,
    BYTES,
    EXACT,
    LOOSE,
    PERCENT,
    Quantity,
    Value,
    size_key,
    size_of,
)
from projections.values.v2 import vocabulary
from projections.values.v2.documents import Document, Spot

# From so many steps of its last place a size may be cut short, and "about" allows one part in so many.
_CUT_FROM = 100
_ABOUT = 6
# These state a limit. It may be given as a round figure, and yet one of 300 is not "up to 400".
_LIMIT = re.compile(r"\b(?:up to|at least|at most) [ *_~]*+\Z", re.ASCII | re.IGNORECASE)
_NEAR_A_LIMIT = 20
_DOWNWARD = re.compile(rf"(?:{vocabulary.DOWNWARD})(?: by| about| nearly)?[ *]*+\Z", re.ASCII | re.IGNORECASE)
# The second number of "+100 -37" counts what was taken away.
_ADDED = re.compile(r"\+[0-9][0-9,]*+ \Z")


class Match(NamedTuple):
    spot: Spot
    # What the value is a rounding of, in the value's own unit. None if it is the same.
    unrounded: Decimal | None = None


def _with_other_sign(text: str, value: Value) -> list[Value]:
    """The value as the evidence may hold it, where a word or an arrow stands for its sign."""
    numbers = [each for each in value.readings if isinstance(each, Quantity)]
    cue = _ADDED if numbers and numbers[0].negative else _DOWNWARD
    if not numbers or not cue.search(text, max(0, value.start - 28), value.start):
        return []
    return [value._replace(readings=tuple(each._replace(negative=not each.negative) for each in numbers))]


class Query:
    def __init__(self, text: str, value: Value) -> None:
        """`text` is what the value stands in. Its words tell "about" and "down"."""
        self.value, first = value, value.readings[0]
        self.number = first if isinstance(first, Quantity) else None
        self.money = bool(self.number and units.is_money(self.number.unit))
        self.percent = bool(self.number and self.number.unit == PERCENT)
        signed = [value, *_with_other_sign(text, value)]
        forms = (form.key() for each in signed for form in signed_forms(text, each))
        self.keys = list(dict.fromkeys((*value.needs(), *forms)))
        if self.money and self.number and self.number.factor < 1:
            # 19 cents are the 0.19 of a price.
            self.keys.append(Quantity(self.number.size, self.number.step).key())
        self._about = bool(self.number and step_of(text, value, self.number)[1])
        self._limit = _LIMIT.search(text, max(0, value.start - 16), value.start) is not None
        self.ranges = list(dict.fromkeys(span for each in signed for span in rounding_ranges(text, each)))
        if (
            self.number
            and self.number.unit == BYTES
            and self.number.size >= EXACT.multiply(_CUT_FROM, self.number.step)
        ):
            # A file's size is as often cut short as rounded.
            size, most = self.number.size, EXACT.add(self.number.size, self.number.step)
            self.ranges.append((self.number, size_key(BARE, False, size), size_key(BARE, False, most)))

    @property
    def sought(self) -> tuple[object, ...]:
        """Queries that are alike in this have the same matches."""
        return repr(self.value.readings), *self.keys, *self.ranges, self._about, self._limit

    def matches(self, documents: Iterable[Document]) -> list[Match]:
        found: dict[tuple[int, int], Match] = {}
        for document in documents:
            keys: list[tuple[str, Decimal | None]] = [(key, None) for key in self.keys if key in document]
            for form, low, high in self.ranges:
                keys += [(key, self._unrounded(form, key)) for key in document.between(low, high)]
            for key, unrounded in keys:
                for spot in document.spots(key):
                    if self._in_its_currency(spot) and self._is_close(unrounded):
                        found.setdefault((id(spot.cell), spot.figure.start), Match(spot, unrounded))
        return list(found.values())

    def assembled(self, documents: list[Document]) -> list[Match]:
        """A date whose parts stand apart: "March 4" in one place, and the year in another."""
        for keys in self.value.assembled():
            spots = [[spot for document in documents for spot in document.spots(key)] for key in keys]
            if all(spots):
                return [Match(spot) for spot in spots[0]]
        return []

    def in_another_unit(self, documents: Iterable[Document]) -> Spot | None:
        """Where the record has the same number in another currency, or a field has it in another unit."""
        if not self.number or self.number.unit in (BARE, PERCENT):
            return None
        written = self.number.written()
        for document in documents:
            for spot in document.spots(written.key()) + document.spots(written._replace(unit=LOOSE).key()):
                if self.number.key() in spot.figure.keys or self.number.unit in (
                    spot.figure.currencies or ()
                ):
                    continue
                own = spot.figure.value.readings[0]
                unit = spot.figure.unit or (own.unit if isinstance(own, Quantity) else BARE)
                if self.money and (spot.figure.currencies or units.is_money(unit)):
                    return spot
                if not self.money and spot.cell.field and unit and not units.is_money(unit):
                    return spot
        return None

    def _is_close(self, unrounded: Decimal | None) -> bool:
        """Zeros hold places after "about", and yet 15 is not about 20."""
        if unrounded is None or self.number is None or not (self._about or self._limit):
            return True
        gap = EXACT.subtract(unrounded, self.number.size).copy_abs()
        if self._limit:
            is_round = self.number.written().size.as_tuple().digits[-1] == 0
            near = is_round and EXACT.multiply(gap, _NEAR_A_LIMIT) <= self.number.size
            return gap < self.number.step or near
        return gap <= self.number.step or EXACT.multiply(gap, _ABOUT) <= self.number.size

    def _in_its_currency(self, spot: Spot) -> bool:
        allowed = spot.figure.currencies
        if allowed is None or not self.money:
            return True
        return any(each.unit in allowed for each in self.value.readings if isinstance(each, Quantity))

    def _unrounded(self, form: Quantity, key: str) -> Decimal:
        if self.number is None or not form.size:
            return size_of(key)
        return EXACT.divide(EXACT.multiply(size_of(key), self.number.size), form.size)
