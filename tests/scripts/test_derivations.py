from decimal import Decimal

import pytest

from scripts.evaluation.derivations import read_derivation
from scripts.evaluation.entailment import within_rounding


@pytest.mark.parametrize(
    ("text", "scale", "answer"),
    [
        ("($1,300 - $1,200)/$1,200", "percent", "8.33"),
        ("(41 + 44) / 2", "percent", "42.5"),
        ("7.5% - 6.25%", "percent", "1.25"),
        ("[8 + (20)] / 2", "", "-6"),
        ("1.5 million + 250 thousand", "thousand", "1750"),
    ],
)
def test_a_derivation_entails_its_answer_and_refutes_another(text, scale, answer):
    derivation = read_derivation(text, scale)
    assert within_rounding(derivation, Decimal(answer)) == "entailed"
    assert within_rounding(derivation, Decimal(answer) + 1) == "refuted"


@pytest.mark.parametrize("text", ["", "sales - 3", "2 ** 3"])
def test_what_is_not_arithmetic_is_not_converted(text):
    with pytest.raises(ValueError):
        read_derivation(text, "")
