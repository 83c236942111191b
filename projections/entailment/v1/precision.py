"""The values that a written number may stand for."""

from fractions import Fraction

from projections.entailment.v1.declaration import Precision
from projections.entailment.v1.intervals import Interval, negate
from projections.exactjson import Number, whole_number

# Binary64 keeps 52 bits after the leading one, and its smallest step is 2 ** -1074.
_FRACTION_BITS = 52
_SMALLEST_STEP = -1074


def admitted(number: Number, precision: Precision) -> Interval:
    if precision is Precision.EXACT:
        value = number.value
        return Interval(value, value)
    if precision is Precision.ULP:
        return _binary64_neighbours(number.value)
    digits, place = number.scaled()
    halves = 1 if precision is Precision.ROUNDED else 2
    up, down = (10**place, 2) if place >= 0 else (1, 2 * 10**-place)
    return Interval(Fraction((2 * digits - halves) * up, down), Fraction((2 * digits + halves) * up, down))


def canonical(number: Number) -> Number:
    """One spelling for each value. It is safe as a key, where chosen Fractions can all share a hash."""
    mantissa, _, exponent = number.text.lower().partition("e")
    whole, _, decimals = mantissa.lstrip("-").partition(".")
    written = (whole + decimals).lstrip("0")
    digits = written.rstrip("0")
    if not digits:
        return Number("0")
    place = whole_number(exponent or "0") - len(decimals) + len(written) - len(digits)
    minus = "-" if mantissa.startswith("-") else ""
    return Number(minus + digits + ("0" * place if place >= 0 else f"e{place}"))


def _binary64_neighbours(value: Fraction) -> Interval:
    """From the binary64 number below the nearest one to the one above it, as if none overflowed."""
    if value < 0:
        return negate(_binary64_neighbours(-value))
    step = _step_above(value)
    nearest = round(value / step) * step
    above = _step_above(nearest)
    # Just below a power of two, steps are half the size.
    return Interval(nearest - _step_above(nearest - above / 2), nearest + above)


def _step_above(value: Fraction) -> Fraction:
    exponent = _SMALLEST_STEP
    if value > 0:
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        if value < Fraction(2) ** exponent:
            exponent -= 1
    return Fraction(2) ** max(exponent - _FRACTION_BITS, _SMALLEST_STEP)
