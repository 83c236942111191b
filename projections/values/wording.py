"""What the words around a number in an answer say about how to take it."""

import re
from decimal import Decimal

from projections.values import units
from projections.values.readings import EXACT, Quantity, Value, size_key

_HEDGE = re.compile(
    r"(?:\b(?:(?P<above>over|above|more than|at least|exceeds?|exceeding|upwards of|über|plus de|más de)"
    r"|(?P<below>under|below|less than|fewer than|nearly|almost|up to|knapp|presque|casi)"
    r"|about|around|approximately|approx\.?|roughly|some|circa|ca\.|close to|near|estimated|etwa|rund|ungefähr"
    r"|environ|près de|aproximadamente|cerca de|alrededor de|unos|ongeveer)|[~≈約约])[ *_]*\Z",
    re.ASCII | re.IGNORECASE,
)
_HEDGE_AFTER = re.compile(r"(?P<above>\+| or more)|-?ish\b| or so\b", re.ASCII)
_DOWNWARD = re.compile(
    r"\b(?:down|f[ae]ll|drop|declin|decreas|reduc|lower|less|los[st]|below|under|minus|negative|deficit|shr[aiu]nk"
    r"|short|behind|refund|credit|debit|owe|overdra|withdr|discount|slip|cut|south|west|earl)|°? ?[SW]\b",
    re.ASCII | re.IGNORECASE,
)
_HALF = Decimal("0.5")


def signed_forms(text: str, value: Value) -> list[Quantity]:
    """What the evidence may hold for this number, the likeliest first.

    The sign of money depends on whose books it is in, and "fell 3%" says in a word what "-3%" does in a sign.
    """
    forms = [form for each in value.readings if isinstance(each, Quantity) for form in each.forms()]
    if forms and (
        units.is_money(forms[0].unit)
        or (not forms[0].negative and _DOWNWARD.search(text, max(0, value.start - 40), value.end + 20))
    ):
        forms += [form._replace(negative=not form.negative) for form in forms]
    return forms


def rounding_ranges(text: str, value: Value) -> list[tuple[str, str]]:
    """The lowest and the highest key of the numbers that round to this one."""
    hedge = _HEDGE.search(text, max(0, value.start - 20), value.start) or _HEDGE_AFTER.match(text, value.end)
    ranges = []
    for form in signed_forms(text, value):
        step = _hedged_step(form) if hedge else form.step
        below = above = EXACT.multiply(step, _HALF)
        if hedge and hedge.lastgroup == "above":
            below, above = Decimal(0), step
        elif hedge and hedge.lastgroup == "below":
            below, above = step, Decimal(0)
        low = max(EXACT.subtract(form.size, below), EXACT.multiply(form.size, _HALF))
        high = EXACT.add(form.size, above)
        ranges.append((size_key(form.unit, form.negative, low), size_key(form.unit, form.negative, high)))
    return ranges


def step_of(text: str, value: Value, number: Quantity) -> Decimal:
    """The precision that the answer claims for a number."""
    hedge = _HEDGE.search(text, max(0, value.start - 20), value.start)
    return _hedged_step(number) if hedge and not hedge.lastgroup else number.step


def _hedged_step(number: Quantity) -> Decimal:
    """After "about", the zeros that end a whole number only hold places."""
    if number.written().step < 1:
        return number.step
    digits = f"{EXACT.divide(number.size, number.step):f}"
    return EXACT.scaleb(number.step, len(digits) - len(digits.rstrip("0"))) if number.size else number.step
