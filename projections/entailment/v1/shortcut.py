"""A fast path for the commonest claims: a marginal comparison of figures, numbers or short formulas of them.

It is interval arithmetic in whole numbers, and speaks only where that settles the claim, so it cannot
disagree with the general path in `judge`. Its work is bounded by the claim's shape, so it spends no steps.
"""

from projections.entailment.v1.declaration import Precision
from projections.entailment.v1.paths import descend, parse_path
from projections.entailment.v1.solver import VERDICTS
from projections.entailment.v1.world import World
from projections.events.claims import ClaimVerdict
from projections.exactjson import Json, Number

# The interval from low / scale to high / scale, where scale is positive.
_Span = tuple[int, int, int]

# How far a figure reaches either side, in halves of its last written place.
_HALVES = {Precision.EXACT: 0, Precision.ROUNDED: 1, Precision.UNIT: 2}
# Nothing is reduced to lowest terms, so only short formulas of short numbers are taken.
_DEEPEST = 3
_LONGEST = 40


def settled_at_once(claim: Json, world: World) -> ClaimVerdict | None:
    """`entailed`, `refuted`, or None to leave the claim to the general path."""
    if not isinstance(claim, dict) or len(claim) != (5 if isinstance(claim.get("sentence"), str) else 4):
        return None
    op, figures = claim.get("op"), list[Number]()
    if not isinstance(op, str) or claim.get("scope") != "marginal":
        return None
    left = _span(claim.get("left"), world, 0, figures)
    right = left and _span(claim.get("right"), world, 0, figures)
    if not (left and right and figures):
        return None
    low, high = left[0] * right[2] - right[1] * left[2], left[1] * right[2] - right[0] * left[2]
    verdict = VERDICTS.get((op, (low > 0) - (low < 0), (high > 0) - (high < 0)))
    return None if verdict is ClaimVerdict.NOT_ENTAILED else verdict


def _span(operand: Json, world: World, depth: int, figures: list[Number]) -> _Span | None:
    """None for anything that could be refused. The figures that it names are added to `figures`."""
    if isinstance(operand, Number):
        return _around(operand, 0)
    if isinstance(operand, str):
        steps = parse_path(operand)
        if steps is None or not isinstance(figure := descend(world.document, steps), Number):
            return None
        halves = _HALVES.get(world.precision(steps, figure))
        if halves is None or world.is_echo(figure) or (depth and not world.composable(steps)):
            return None
        figures.append(figure)
        return _around(figure, halves)
    if not isinstance(operand, dict) or len(operand) != 3 or depth == _DEEPEST:
        return None
    left = _span(operand.get("left"), world, depth + 1, figures)
    right = left and _span(operand.get("right"), world, depth + 1, figures)
    return _combined(operand.get("op"), left, right) if left and right else None


def _around(number: Number, halves: int) -> _Span | None:
    text = number.text
    if len(text) > _LONGEST or "e" in text or "E" in text:
        return None
    whole, _, decimals = text.partition(".")
    doubled = 2 * int(whole + decimals)
    return doubled - halves, doubled + halves, 2 * 10 ** len(decimals)


def _combined(op: Json, left: _Span, right: _Span) -> _Span | None:
    (a, b, m), (c, d, n) = left, right
    if op == "+":
        return a * n + c * m, b * n + d * m, m * n
    if op == "-":
        return a * n - d * m, b * n - c * m, m * n
    if op == "/" and c * d > 0:
        c, d, n = n * c, n * d, c * d
    elif op != "*":
        return None
    corners = a * c, a * d, b * c, b * d
    return min(corners), max(corners), m * n
