"""Closed intervals of rationals. Each operation gives an interval that holds every possible result."""

from fractions import Fraction
from typing import NamedTuple

ZERO, ONE = Fraction(0), Fraction(1)


class Interval(NamedTuple):
    # None where there is no wall.
    low: Fraction | None
    high: Fraction | None

    @property
    def point(self) -> Fraction | None:
        """Its one value, if it has only one."""
        return self.low if self.low == self.high else None

    @property
    def bounded(self) -> bool:
        return self.low is not None and self.high is not None

    @property
    def positive(self) -> bool:
        return self.low is not None and self.low.numerator > 0

    @property
    def negative(self) -> bool:
        return self.high is not None and self.high.numerator < 0

    @property
    def never_negative(self) -> bool:
        return self.low is not None and self.low.numerator >= 0

    @property
    def never_positive(self) -> bool:
        return self.high is not None and self.high.numerator <= 0


EVERYTHING = Interval(None, None)


def sign(number: Fraction) -> int:
    return (number.numerator > 0) - (number.numerator < 0)


def negate(a: Interval) -> Interval:
    return Interval(None if a.high is None else -a.high, None if a.low is None else -a.low)


def add(a: Interval, b: Interval) -> Interval:
    return Interval(
        None if a.low is None or b.low is None else a.low + b.low,
        None if a.high is None or b.high is None else a.high + b.high,
    )


def subtract(a: Interval, b: Interval) -> Interval:
    return add(a, negate(b))


def multiply(a: Interval, b: Interval) -> Interval:
    products: list[Fraction] = []
    # The directions in which the product has no bound.
    unbounded: list[int] = []
    for x, x_side in ((a.low, -1), (a.high, 1)):
        for y, y_side in ((b.low, -1), (b.high, 1)):
            if x is not None and y is not None:
                products.append(x * y)
            elif side := (x_side if x is None else sign(x)) * (y_side if y is None else sign(y)):
                unbounded.append(side)
            else:
                products.append(ZERO)
    return Interval(None if -1 in unbounded else min(products), None if 1 in unbounded else max(products))


def divide(a: Interval, b: Interval) -> Interval:
    if not (b.positive or b.negative):
        return EVERYTHING
    return multiply(a, Interval(ZERO if b.high is None else 1 / b.high, ZERO if b.low is None else 1 / b.low))


OPERATIONS = {"+": add, "-": subtract, "*": multiply, "/": divide}
