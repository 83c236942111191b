"""What the words around a number in an answer say about how to take it."""

import re
from decimal import Decimal
from itertools import islice

from projections.values.v1 import numerals, units
from projections.values.v1.patterns import any_case
from projections.values.v1.readings import EXACT, Quantity, Value, size_key

_HEDGE = any_case(
    r"(?:(?<![a-z])(?:(?P<above>over|above|more than|at least|exceeds?|exceeding|über|plus de|más de)"
    r"|(?P<below>under|below|less than|fewer than|nearly|almost|up to|knapp|presque|casi)"
    r"|about|around|approximately|approx\.?|roughly|some|circa|ca\.|close to|near|estimated"
    r"|etwa|rund|ungefähr|environ|près de|aproximadamente|cerca de|alrededor de|unos"
    r"|ongeveer|około|около|примерно|yaklaşık)"
    r"|[~≈約约약])[ *_]*\Z"
)
_HEDGE_AFTER = any_case(r"(?P<above>\+(?![0-9$])| or more)|-?ish\b| or so\b")
_DOWNWARD = any_case(
    r"\b(?:down|f[ae]ll|drop|declin|decreas|reduc|lower|less|los[st]|below|under|minus|negative|deficit"
    r"|shr[aiu]nk|short|behind|refund|credit|debit|owe|overdra|withdr|discount|slip|cut|south|west|earl)"
    r"|° ?[SW]\b"
)
# The second number of "+148/-22" counts what was taken away.
_ADDED = re.compile(r"\+[0-9,]++ ?/ ?\Z")
_COUNT = "[1-9][0-9]?|a|one|two|three|four|five|six"
_OFFSET = any_case(
    rf"\b(?:(?P<count>{_COUNT}) (?P<unit>day|week)s? (?:later|after|from now|(?P<back>earlier|before|ago))"
    rf"|(?:in|by) (?P<in_count>{_COUNT}) (?P<in_unit>day|week)s?"
    r"|(?P<two>day after tomorrow)|tomorrow|(?:next|following) day|day after"
    r"|(?P<yesterday>yesterday|previous day|day before))\b"
)
_MOST_OFFSETS = 3
_HALF, _TENTH = Decimal("0.5"), Decimal("0.1")


def signed_forms(text: str, value: Value) -> list[Quantity]:
    """What the evidence may hold for this number, the likeliest first.

    The sign of money depends on whose books it is in, and "fell 3%" says in a word what "-3%" does in a sign.
    """
    forms = [form for each in value.readings if isinstance(each, Quantity) for form in each.forms()]
    if forms and (
        units.is_money(forms[0].unit)
        or (forms[0].negative and _ADDED.search(text, max(0, value.start - 12), value.start))
        or (not forms[0].negative and _DOWNWARD.search(text, max(0, value.start - 40), value.end + 20))
    ):
        forms += [form._replace(negative=not form.negative) for form in forms]
    return forms


def rounding_ranges(text: str, value: Value) -> list[tuple[Quantity, str, str]]:
    """For each form of this number, the lowest and the highest key of those that round to it."""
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
        ranges.append(
            (form, size_key(form.unit, form.negative, low), size_key(form.unit, form.negative, high))
        )
    return ranges


def step_of(text: str, value: Value, number: Quantity) -> tuple[Decimal, bool]:
    """The precision that the answer claims for a number, and whether it says "about"."""
    hedge = _HEDGE.search(text, max(0, value.start - 20), value.start)
    return (_hedged_step(number), True) if hedge and not hedge.lastgroup else (number.step, False)


def _hedged_step(number: Quantity) -> Decimal:
    """After "about", the zeros that end a whole number only hold places, and "1.5 hours" is in halves."""
    written = number.written()
    if number.unit == units.SECONDS and written.step == _TENTH and EXACT.remainder(written.size, 1) == _HALF:
        return EXACT.multiply(number.step, 5)
    if written.step < 1:
        return number.step
    digits = f"{EXACT.divide(number.size, number.step):f}"
    return EXACT.scaleb(number.step, len(digits) - len(digits.rstrip("0"))) if number.size else number.step


def day_offsets(text: str) -> list[int]:
    """The days that "tomorrow", "the day before" and "two weeks later" add to a date."""
    offsets = []
    for found in islice(_OFFSET.finditer(text), _MOST_OFFSETS):
        count = (found["count"] or found["in_count"] or ("2" if found["two"] else "1")).lower()
        days = int(count) if count.isdigit() else numerals.WORDS.get(count, 1)
        if (found["unit"] or found["in_unit"] or "").lower() == "week":
            days *= 7
        offsets.append(-days if found["back"] or found["yesterday"] else days)
    return offsets
