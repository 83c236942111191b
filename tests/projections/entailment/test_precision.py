import math
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from projections.entailment.v1.declaration import Precision
from projections.entailment.v1.precision import admitted, canonical
from projections.exactjson import Number


@pytest.mark.parametrize(
    ("text", "precision", "low", "high"),
    [
        ("8.43", "rounded", "8.425", "8.435"),
        ("700.0", "rounded", "699.95", "700.05"),
        ("-1.2E3", "rounded", "-1250", "-1150"),
        ("8.43", "unit", "8.42", "8.44"),
        ("7", "unit", "6", "8"),
        ("19.99", "exact", "19.99", "19.99"),
    ],
)
def test_a_number_stands_for_an_interval(text, precision, low, high):
    assert admitted(Number(text), Precision(precision)) == (Fraction(low), Fraction(high))


@given(st.floats(-1e308, 1e308))
@example(0.0)
@example(1.0)
@example(-0.5)
@example(2.0**-1022)
def test_ulp_reaches_the_neighbouring_floats(value):
    neighbours = tuple(Fraction(math.nextafter(value, side)) for side in (-math.inf, math.inf))
    assert admitted(Number(repr(value)), Precision.ULP) == neighbours


@given(*[st.from_regex(r"-?[01]{1,2}(\.[01]{1,2})?([eE][+-]?[012])?", fullmatch=True).map(Number)] * 2)
def test_numbers_share_a_canonical_spelling_only_if_they_are_equal(a, b):
    assert canonical(a).value == a.value
    assert (canonical(a) == canonical(b)) == (a.value == b.value)
