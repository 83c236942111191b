"""Decides a comparison for every value that its figures may have.

Three stages, each tried only if the one before leaves the sign of `left - right` open:

1. Interval arithmetic. It is exact when no unknown is named twice and all have both walls.
2. An unknown in which the formula provably rises or falls is fixed at the end where it is least.
3. What remains is written as one polynomial over another, and `polynomials` finds the sign.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

from projections.entailment.v1 import intervals, polynomials
from projections.entailment.v1.budget import Budget, weight
from projections.entailment.v1.intervals import ONE, ZERO, Interval
from projections.entailment.v1.polynomials import Box, Polynomial
from projections.events.claims import ClaimVerdict


class Operation(NamedTuple):
    op: str
    left: "Term"
    right: "Term"


# An int is an unknown: its place in the box.
Term: TypeAlias = Fraction | int | Operation


class _Enclosed(NamedTuple):
    """The interval of a term, and of its two operands if it has them."""

    span: Interval
    operands: tuple["_Enclosed", ...] = ()


# A formula that names unknowns no more often than this is cheap to multiply out.
_SMALL = 10

# The signs of `left - right` for which each comparison holds.
_HOLDS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}


def _verdict(holds: tuple[int, ...], lowest: int, highest: int) -> ClaimVerdict:
    # The box is connected and no divisor is zero in it, so each sign between the two occurs too.
    outcomes = [each in holds for each in range(lowest, highest + 1)]
    if all(outcomes):
        return ClaimVerdict.ENTAILED
    return ClaimVerdict.NOT_ENTAILED if any(outcomes) else ClaimVerdict.REFUTED


# By the comparison, and the lowest and the highest sign of `left - right`.
VERDICTS = {
    (op, lowest, highest): _verdict(holds, lowest, highest)
    for op, holds in _HOLDS.items()
    for lowest, highest in combinations_with_replacement((-1, 0, 1), 2)
}


def compare(op: str, left: Interval, right: Interval) -> ClaimVerdict:
    """Compare two quantities that do not depend on each other."""
    return VERDICTS[op, _order(left.low, right.high, -1), _order(left.high, right.low, 1)]


def decide(op: str, left: Term, right: Term, box: Box, budget: Budget) -> ClaimVerdict:
    """Raises OutOfSteps."""
    difference = Operation("-", left, right)
    if _may_divide_by_zero(difference, box, budget):
        return ClaimVerdict.INDETERMINATE
    return VERDICTS[op, *_signs(difference, box, budget)]


def _order(a: Fraction | None, b: Fraction | None, unbounded: int) -> int:
    """The sign of a - b, or `unbounded` if either is a missing wall."""
    if a is None or b is None:
        return unbounded
    difference = a.numerator * b.denominator - b.numerator * a.denominator
    return (difference > 0) - (difference < 0)


def _may_divide_by_zero(term: Term, box: Box, budget: Budget) -> bool:
    if not isinstance(term, Operation):
        return False
    if _may_divide_by_zero(term.left, box, budget) or _may_divide_by_zero(term.right, box, budget):
        return True
    return term.op == "/" and _signs(term.right, box, budget) not in ((1, 1), (-1, -1))


def _signs(term: Term, box: Box, budget: Budget) -> tuple[int, int]:
    """The lowest and highest sign of a term that never divides by zero. If unsure, it errs outwards."""
    span = _enclose(term, box, budget).span
    if span.positive or span.negative:
        return (1, 1) if span.positive else (-1, -1)
    unknowns = _unknowns(term)
    if len(unknowns) == len(set(unknowns)) and all(box[unknown].bounded for unknown in unknowns):
        return _order(span.low, ZERO, -1), _order(span.high, ZERO, 1)
    lowest = _lowest_sign(term, box, budget)
    return lowest, 1 if lowest == 1 else -_lowest_sign(Operation("-", ZERO, term), box, budget)


def _lowest_sign(term: Term, box: Box, budget: Budget) -> int:
    box, span = least(term, box, budget, by_parts=len(_unknowns(term)) > _SMALL)
    if span.positive or span.negative or span.point is not None:
        return 1 if span.positive else -1 if span.negative else 0
    numerator, denominator = _quotient(term, box, budget)
    # The denominator is never zero in the box, so its sign at any one point is its sign everywhere.
    corner = [next((wall for wall in walls if wall is not None), ZERO) for walls in box]
    if polynomials.enclosure(denominator, [Interval(x, x) for x in corner], budget).negative:
        numerator = polynomials.combine([(-ONE, numerator)], budget)
    lowest = polynomials.lowest_sign(numerator, box, budget)
    return -1 if lowest is None else lowest


def _unknowns(term: Term) -> list[int]:
    if isinstance(term, Operation):
        return _unknowns(term.left) + _unknowns(term.right)
    return [term] if isinstance(term, int) else []


def _enclose(term: Term, box: Box, budget: Budget) -> _Enclosed:
    if not isinstance(term, Operation):
        return _Enclosed(box[term] if isinstance(term, int) else Interval(term, term))
    left, right = _enclose(term.left, box, budget), _enclose(term.right, box, budget)
    return _Enclosed(_apply(term.op, left.span, right.span, budget), (left, right))


def _apply(op: str, a: Interval, b: Interval, budget: Budget) -> Interval:
    budget.spend(weight(a.low) + weight(a.high) + weight(b.low) + weight(b.high))
    return intervals.OPERATIONS[op](a, b)


def least(term: Term, box: Box, budget: Budget, *, by_parts: bool) -> tuple[Box, Interval]:
    """A part of the box in which the term still has its least value, and the term's interval there."""
    budget.spend(len(box))
    narrowed = list(box)
    while True:
        enclosed = _enclose(term, narrowed, budget)
        if enclosed.span.point is not None:
            return narrowed, enclosed.span
        parts = list(_parts(term, enclosed, Interval(ONE, ONE), budget))
        slopes: dict[int, Interval] = {}
        for part, slope in parts:
            if isinstance(part, int):
                slopes[part] = _apply("+", slopes[part], slope, budget) if part in slopes else slope
        if not _fix(slopes, narrowed) and not (
            by_parts and _fix(_exact_slopes(parts, narrowed, budget), narrowed)
        ):
            return narrowed, enclosed.span


def _fix(slopes: dict[int, Interval], box: list[Interval]) -> bool:
    """Put each unknown whose slope keeps one sign at its lower-valued end. True if any was moved."""
    moved = False
    for unknown, slope in slopes.items():
        low, high = box[unknown]
        end = low if slope.never_negative else high if slope.never_positive else None
        if end is not None and low != high:
            box[unknown], moved = Interval(end, end), True
    return moved


def _parts(
    term: Term, enclosed: _Enclosed, slope: Interval, budget: Budget
) -> Iterator[tuple[Term, Interval]]:
    """Each part of a formula, outermost first, with an interval that holds the formula's derivative by it."""
    yield term, slope
    if isinstance(term, Operation):
        left, right = enclosed.operands
        if term.op == "*":
            by_left, by_right = _apply("*", slope, right.span, budget), _apply("*", slope, left.span, budget)
        elif term.op == "/":
            by_left = _apply("/", slope, right.span, budget)
            by_right = intervals.negate(_apply("*", by_left, enclosed.span, budget))
        else:
            by_left, by_right = slope, slope if term.op == "+" else intervals.negate(slope)
        yield from _parts(term.left, left, by_left, budget)
        yield from _parts(term.right, right, by_right, budget)


def _exact_slopes(parts: list[tuple[Term, Interval]], box: Box, budget: Budget) -> dict[int, Interval]:
    """The sign of the slope of each unknown that is named only within one small part.

    A sum of many shares a / (a + b) is too large to multiply out, but each share is not.
    """
    everywhere = Counter(part for part, _ in parts if isinstance(part, int))
    slopes: dict[int, Interval] = {}
    for part, outer in reversed(parts):
        named = _unknowns(part)
        if len(named) > _SMALL or not (outer.never_negative or outer.never_positive):
            continue
        for unknown, times in Counter(named).items():
            if times == everywhere[unknown] and unknown not in slopes and box[unknown].point is None:
                slopes[unknown] = intervals.multiply(outer, _slope_sign(part, unknown, box, budget))
    return slopes


def _slope_sign(term: Term, unknown: int, box: Box, budget: Budget) -> Interval:
    """By the quotient rule, whose denominator is a square."""
    top, bottom = _quotient(term, box, budget)
    gain = polynomials.product(polynomials.derivative(top, unknown), bottom, budget)
    loss = polynomials.product(polynomials.derivative(bottom, unknown), top, budget)
    for direction, span in ((ONE, Interval(ZERO, None)), (-ONE, Interval(None, ZERO))):
        slope = polynomials.combine([(direction, gain), (-direction, loss)], budget)
        if polynomials.lowest_sign(slope, box, budget) in (0, 1):
            return span
    return intervals.EVERYTHING


def _quotient(term: Term, box: Box, budget: Budget) -> tuple[Polynomial, Polynomial]:
    """The term as a numerator and a denominator."""
    if isinstance(term, int):
        point = box[term].point
        return {(term,): ONE} if point is None else polynomials.constant(point), {(): ONE}
    if not isinstance(term, Operation):
        return polynomials.constant(term), {(): ONE}
    (a, b), (c, d) = _quotient(term.left, box, budget), _quotient(term.right, box, budget)
    if term.op == "/":
        c, d = d, c
    if term.op in "*/":
        return polynomials.product(a, c, budget), polynomials.product(b, d, budget)
    if b != d:
        a, c, b = (polynomials.product(x, y, budget) for x, y in ((a, d), (c, b), (b, d)))
    return polynomials.combine([(ONE, a), (ONE if term.op == "+" else -ONE, c)], budget), b
