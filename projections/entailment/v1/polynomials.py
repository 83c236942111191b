"""The lowest sign that a polynomial takes over a box, in exact arithmetic.

One unknown x is removed at a time. Writing x = (low + high t) / (1 + t), or low + t where there is no upper
wall, makes the polynomial one in t >= 0. If no coefficient of that is ever negative, neither is the
polynomial; the first and last coefficients are its values at the ends, so a negative one is a counterexample.
(They are the Bernstein coefficients, up to positive factors.) In degree one this always decides. In higher
degrees the interval is split until it does.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from projections.entailment.v1 import intervals
from projections.entailment.v1.budget import Budget, weight
from projections.entailment.v1.intervals import ONE, ZERO, Interval, sign

# Coefficients by monomial, none of them zero. A monomial is its unknowns in order: x0 x0 x2 is (0, 0, 2).
Polynomial: TypeAlias = dict[tuple[int, ...], Fraction]
# The interval of each unknown.
Box: TypeAlias = Sequence[Interval]

_MAX_DEPTH = 100
_MAX_SPLITS = 24


def constant(value: Fraction) -> Polynomial:
    return {(): value} if value else {}


def combine(parts: Sequence[tuple[Fraction, Polynomial]], budget: Budget) -> Polynomial:
    """The sum of each polynomial times its factor."""
    total: Polynomial = {}
    for factor, polynomial in parts:
        for monomial, coefficient in polynomial.items() if factor else ():
            total[monomial] = value = total.get(monomial, ZERO) + factor * coefficient
            budget.spend(weight(value) + len(monomial) // 16)
    return {monomial: value for monomial, value in total.items() if value}


def product(a: Polynomial, b: Polynomial, budget: Budget) -> Polynomial:
    budget.spend(len(a) * len(b))
    shifted = [(factor, {tuple(sorted(m + n)): value for n, value in b.items()}) for m, factor in a.items()]
    return combine(shifted, budget)


def derivative(polynomial: Polynomial, unknown: int) -> Polynomial:
    derived = {}
    for monomial, coefficient in polynomial.items():
        if power := monomial.count(unknown):
            at = monomial.index(unknown)
            derived[monomial[:at] + monomial[at + 1 :]] = coefficient * power
    return derived


def enclosure(polynomial: Polynomial, box: Box, budget: Budget) -> Interval:
    total = Interval(ZERO, ZERO)
    for monomial, coefficient in polynomial.items():
        term = Interval(coefficient, coefficient)
        for unknown in monomial:
            term = intervals.multiply(term, box[unknown])
            budget.spend(weight(term.low) + weight(term.high))
        total = intervals.add(total, term)
        budget.spend(weight(total.low) + weight(total.high))
    return total


def lowest_sign(polynomial: Polynomial, box: Box, budget: Budget, depth: int = 0) -> int | None:
    """1 if it is always positive, 0 if its least value is zero, -1 if it is ever negative, None if unsure."""
    if not any(polynomial):
        return sign(polynomial.get((), ZERO))
    bounds = enclosure(polynomial, box, budget)
    if bounds.positive or bounds.negative:
        return 1 if bounds.positive else -1
    if depth >= _MAX_DEPTH:
        return None
    degrees: dict[int, int] = {}
    for monomial in polynomial:
        for unknown, power in Counter(monomial).items():
            degrees[unknown] = max(power, degrees.get(unknown, 0))
    unknown = min(degrees, key=lambda each: (degrees[each], each))
    # The polynomial as one in that unknown, lowest power first.
    powers: list[Polynomial] = [{} for _ in range(degrees[unknown] + 1)]
    for monomial, coefficient in polynomial.items():
        powers[monomial.count(unknown)][tuple(each for each in monomial if each != unknown)] = coefficient
    span = box[unknown]
    if len(powers) == 2:
        slope = enclosure(powers[1], box, budget)
        end = span.low if slope.never_negative else span.high if slope.never_positive else None
        if end is not None:
            return lowest_sign(combine([(ONE, powers[0]), (end, powers[1])], budget), box, budget, depth + 1)
    return _lowest_along(powers, span, box, budget, depth + 1)


def _lowest_along(
    powers: list[Polynomial], span: Interval, box: Box, budget: Budget, depth: int
) -> int | None:
    lowest, unsure = 1, False
    # Breadth first, so that a counterexample is found before the steps go on a point that touches zero.
    pieces = [(piece, 0) for piece in (_halves(span) if span == intervals.EVERYTHING else (span,))]
    for piece, splits in pieces:
        first, *middle, last = _coefficients(powers, piece, budget)
        ends = [lowest_sign(first, box, budget, depth)]
        if ends[0] == -1:
            return -1
        ends.append(lowest_sign(last, box, budget, depth))
        if ends[1] == -1:
            return -1
        if None in ends:
            unsure = True
        elif all(lowest_sign(coefficient, box, budget, depth) in (0, 1) for coefficient in middle):
            # An end at infinity is never reached, so a zero there is not a value of the polynomial.
            if ends[0] == 0 or (ends[1] == 0 and piece.bounded):
                lowest = 0
        elif splits < _MAX_SPLITS:
            pieces.extend((half, splits + 1) for half in _halves(piece))
        else:
            unsure = True
    return None if unsure else lowest


def _coefficients(powers: list[Polynomial], span: Interval, budget: Budget) -> list[Polynomial]:
    """The coefficients in t, after x = (start + step t) / (1 + shrink t) and clearing the denominator."""
    if span.low is None:
        assert span.high is not None
        start, step, shrink = span.high, -ONE, ZERO
    else:
        start, step, shrink = (span.low, ONE, ZERO) if span.high is None else (span.low, span.high, ONE)
    degree = len(powers) - 1
    rows = []
    for power in range(degree + 1):
        row = [ONE]
        for a, b in [(start, step)] * power + [(ONE, shrink)] * (degree - power):
            row = [a * same + b * lower for same, lower in zip([*row, ZERO], [ZERO, *row], strict=True)]
            budget.spend(sum(map(weight, row)))
        rows.append(row)
    return [combine(list(zip(column, powers, strict=True)), budget) for column in zip(*rows, strict=True)]


def _halves(span: Interval) -> tuple[Interval, Interval]:
    low, high = span
    if not (span.never_negative or span.never_positive):
        middle = ZERO
    elif low is not None and high is not None:
        middle = (low + high) / 2
    elif low is not None:
        middle = 4 * low + 1
    else:
        assert high is not None
        middle = 4 * high - 1
    return Interval(low, middle), Interval(middle, high)
