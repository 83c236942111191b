"""A fast path for the commonest claim: one figure on the left, one number on the right, marginal scope.

It works in whole numbers and builds nothing. It must give what the general path in `judge` gives.
"""

from projections.entailment.declaration import Precision
from projections.entailment.grammar import COMPARISONS
from projections.entailment.paths import descend, parse_path
from projections.entailment.solver import verdict_for_signs
from projections.entailment.world import World
from projections.events.claims import ClaimVerdict
from projections.exactjson import Json, Number

# How far a figure reaches either side, in halves of its last written place.
_HALVES = {Precision.EXACT: 0, Precision.ROUNDED: 1, Precision.UNIT: 2}


def settled_at_once(claim: Json, world: World) -> ClaimVerdict | None:
    """`entailed`, `refuted`, or None to leave the claim to the general path."""
    if not isinstance(claim, dict) or len(claim) != (5 if isinstance(claim.get("sentence"), str) else 4):
        return None
    op, path, number = claim.get("op"), claim.get("left"), claim.get("right")
    if not (isinstance(op, str) and isinstance(path, str) and isinstance(number, Number)):
        return None
    if op not in COMPARISONS or claim.get("scope") != "marginal" or (steps := parse_path(path)) is None:
        return None
    figure = descend(world.document, steps)
    if not isinstance(figure, Number) or world.is_echo(figure):
        return None
    halves = _HALVES.get(world.precision(steps, figure))
    if halves is None:
        return None
    (digits, place), (limit, limit_place) = figure.scaled(), number.scaled()
    finest = min(place, limit_place)
    unit = 10 ** (place - finest)
    gap = 2 * (digits * unit - limit * 10 ** (limit_place - finest))
    low, high = gap - halves * unit, gap + halves * unit
    verdict = verdict_for_signs(op, (low > 0) - (low < 0), (high > 0) - (high < 0))
    return None if verdict is ClaimVerdict.NOT_ENTAILED else verdict
