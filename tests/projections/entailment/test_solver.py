from collections import Counter

import pytest

from projections.entailment.v1 import solver
from scripts.evaluation.entailment import verdict_on
from scripts.evaluation.generated_claims import problems, z3_monotone, z3_verdict


def region(low, high):
    return {"lower_end": low, "upper_end": high}


def total(terms):
    half = len(terms) // 2
    return (total(terms[:half]), "+", total(terms[half:])) if half else terms[0]


@pytest.mark.parametrize(("seed", "small"), [(1, solver._SMALL), (2, 3)], ids=["whole", "by parts"])
def test_it_agrees_with_z3_and_is_exact_on_monotone_claims(seed, small, monkeypatch):
    monkeypatch.setattr(solver, "_SMALL", small)
    seen = Counter()
    for problem in problems(seed, 250):
        ours, theirs = verdict_on(problem.claim, problem.result, problem.declare), z3_verdict(problem)
        seen[theirs] += 1
        if theirs not in (None, ours):
            assert ours == "not_entailed" and not z3_monotone(problem), problem
    assert all(seen[word] > 30 for word in ("entailed", "refuted", "not_entailed", "indeterminate"))


GROWTH = (("a", "-", "b"), "/", "b")
SHARE = ("x", "/", ("x", "+", 1))


@pytest.mark.parametrize(
    ("result", "claim", "verdict"),
    [
        ({"a": 1.5}, (("a", "-", "a"), "==", 0), "entailed"),
        ({"a": [1.5]}, ("a[0]", "==", "a.0"), "entailed"),
        ({"a": 1.5, "b": 1.5}, ("a", "==", "b"), "not_entailed"),
        ({"a": region(6, 8), "b": region(2, 4)}, (GROWTH, ">=", 0.5), "entailed"),
        ({"a": region(6, 8), "b": region(2, 4)}, (GROWTH, ">", 0.5), "not_entailed"),
        ({"a": region(6, 8), "b": region(2, 4)}, (GROWTH, ">", 3), "refuted"),
        ({"x": region(0, None)}, (SHARE, "<", 1), "entailed"),
        ({"x": region(0, None)}, (SHARE, "<", 0.999999999), "not_entailed"),
        ({"x": region(1, None)}, ((1, "/", (1, "/", "x")), ">=", 1), "entailed"),
        ({"x": region(None, None)}, (("x", "*", "x"), ">=", 0), "entailed"),
        ({"x": region(-1, 1)}, ((1, "/", (("x", "*", "x"), "+", 0.5)), "<=", 2), "entailed"),
        ({"x": 1.5}, ((1, "/", ("x", "-", "x")), ">", 0), "indeterminate"),
        ({"x": 0.0}, ((0, "*", (1, "/", "x")), "==", 0), "indeterminate"),
    ],
)
def test_a_figure_named_twice_is_one_unknown(rule, result, claim, verdict):
    assert rule(result, claim).verdict == verdict


@pytest.mark.parametrize(("op", "verdict"), [(">=", "entailed"), (">", "not_entailed"), ("<", "refuted")])
def test_a_long_monotone_sum_is_decided_at_its_very_edge(rule, op, verdict):
    result = {f"{name}{i}": region(1, 99) for name in "ab" for i in range(30)}
    shares = total([(f"a{i}", "/", (f"a{i}", "+", f"b{i}")) for i in range(30)])
    ruling = rule(result, (shares, op, 0.3))
    assert (ruling.verdict, ruling.cause) == (verdict, None)


def test_numbers_that_grow_past_the_budget_are_not_entailed(rule):
    power = "a"
    for _ in range(11):
        power = (power, "*", power)
    ruling = rule('{"a": ' + "7" * 1000 + "}", (power, ">", 0))
    assert (ruling.verdict, ruling.cause) == ("not_entailed", "out-of-steps")
