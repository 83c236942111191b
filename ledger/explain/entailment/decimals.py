"""Exact values as decimals, for people to read and for claims to be built from."""

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from projections.entailment.v1 import Interval
from projections.exactjson import Json, Number, Unreadable

_WHOLE_DIGITS = 30
_POINT_DIGITS = 12
_WIDTH_DIGITS = 4


@dataclass(frozen=True)
class Bounds:
    """A closed interval. None means that there is no wall on that side."""

    at_least: Decimal | None
    at_most: Decimal | None

    def __str__(self) -> str:
        if self.at_least is None:
            return "any value" if self.at_most is None else f"at most {self.at_most}"
        if self.at_most is None:
            return f"at least {self.at_least}"
        return f"{self.at_least}" if self.at_least == self.at_most else f"{self.at_least} to {self.at_most}"


def bounds_of(span: Interval) -> Bounds:
    """Exact where a short decimal can be. Otherwise rounded outwards, so that it still holds every value."""
    low, high = span
    digits = _POINT_DIGITS
    if low is not None and high is not None and low != high:
        # Enough to show how wide it is.
        digits = _WIDTH_DIGITS + Decimal(int(max(abs(low), abs(high)) / (high - low))).adjusted() + 1
    return Bounds(_decimal(low, digits, ROUND_FLOOR), _decimal(high, digits, ROUND_CEILING))


def _decimal(value: Fraction | None, digits: int, rounding: str) -> Decimal | None:
    if value is None:
        return None
    if value.denominator == 1:
        return Decimal(value.numerator)
    parts = Decimal(value.numerator), Decimal(value.denominator)
    whole = Context(_WHOLE_DIGITS, rounding, MIN_EMIN, MAX_EMAX, traps=[]).divide(*parts)
    if Fraction(whole) == value:
        return whole
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, traps=[]).divide(*parts)


def plain(value: Json, decimal: type[Decimal] = Decimal) -> Any:
    """JSON as ordinary Python values. A number with a point or an exponent is a Decimal."""
    if isinstance(value, dict):
        return {key: plain(member, decimal) for key, member in value.items()}
    if isinstance(value, list):
        return [plain(element, decimal) for element in value]
    if isinstance(value, Number):
        return value.scaled()[0] if value.is_integer else decimal(value.text)
    return None if isinstance(value, Unreadable) else value
