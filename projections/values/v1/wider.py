"""Longer formulas, tried only while a match is unlikely to be chance.

That $615.14 is the sum of two of an order's prices is strong evidence, and that $60 is the sum of two figures
on a page is none. So each family of formulas is first asked how many of the values near the target it would
pass. Families are admitted, the sparsest first, until together they would pass one in ODDS.
"""

from collections.abc import Iterable
from fractions import Fraction

from projections.values.v1.families import Family
from projections.values.v1.search import CALENDAR, CLOCK, Search

ODDS = 50
# "Near" is within a quarter of the target.
_REACH = Fraction(1, 4)


def formula(search: Search, families: Iterable[tuple[Family, bool]]) -> str | None:
    """With each family comes whether its results need only round to the target."""
    target = search.target
    if target.unit in (CLOCK, CALENDAR) or not target.size:
        return None
    grain = _grain(target.size, search.step)
    room = 2 * _REACH * target.size / grain // ODDS
    if not room:
        return None
    low, high = target.size * (1 - _REACH), target.size * (1 + _REACH)
    tried = [(list(family), rough) for family, rough in families]
    # Most searches find nothing, and need no odds.
    if not any(
        search.rounds(size) if rough else size == target.size for family, rough in tried for size, _ in family
    ):
        return None
    passed = [
        {
            _nearest(size, grain): text
            for size, text in family
            if low <= size <= high and _is_written(size, grain, search.step if rough else 0)
        }
        for family, rough in tried
    ]
    taken: set[int] = set()
    for near in sorted(passed, key=len):
        taken.update(near)
        if len(taken) > room:
            break
        if found := near.get(_nearest(target.size, grain)):
            return found
    return None


def _grain(size: Fraction, step: Fraction) -> Fraction:
    """The precision that tells the value from its neighbours: $205.00 is no rarer than $205."""
    while step < 1 and not size % (10 * step):
        step *= 10
    return step


def _nearest(size: Fraction, grain: Fraction) -> int:
    return (2 * size + grain) // (2 * grain)


def _is_written(size: Fraction, grain: Fraction, step: Fraction | int) -> bool:
    """Whether it is a whole number of grains, give or take half a step."""
    return abs(size - _nearest(size, grain) * grain) * 2 <= step
