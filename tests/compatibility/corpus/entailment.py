"""Both sides of each limit of the entailment rules, and of the JSON that all rules read."""

import json
from functools import reduce

from projections.events.claims import ClaimsSubmitted

from .book import around


def claim(left, op, right, scope="marginal"):
    return {"op": op, "left": left, "right": right, "scope": scope}


def of(left, op, right):
    return {"op": op, "left": left, "right": right}


def joined(op, operands):
    """As a balanced tree, which stays within the limit of nesting."""
    half = len(operands) // 2
    return of(joined(op, operands[:half]), op, joined(op, operands[half:])) if half else operands[0]


def region(low, high):
    return {"lower_end": low, "upper_end": high}


def entailment_budget(book):
    scene = book.scene().serve({"a": int("7" * 1000)})
    for factors in range(20, 28):
        scene.check(claim(reduce(lambda left, _: of(left, "*", "a"), range(factors), "a"), ">", 0))

    result = {"links": [["hub", n] for n in range(2000)], "rows": [{"n": 1}] * 400, "x": 2.5}
    result |= {"a": [region(1, 3)] * 3, "b": [region(1, 3)] * 3, "c": region(1, 3)}
    result |= {f"d{digits}": int("7" * digits) for digits in around(40)}
    scene.serve(result, declare={"relations": {"feeds": "links"}, "cases": "rows"})
    # `costly` takes 2,000 steps. `gauge` takes 4 for each case, so where it stops shows how many were left.
    # That shows the limits of the solver and of the shortcut, which choose between ways to one verdict.
    costly = {"rel": "feeds", "reaches": ["hub", "far"], "scope": "marginal"}
    gauge = claim("n", ">", 0, "per_case")
    shares = [of(f"a[{n}]", "/", of(f"a[{n}]", "+", f"b[{n}]")) for n in range(3)]
    # They name unknowns 10 and 11 times, and the bound is their least value.
    sums = [claim(joined("+", shares + ["c"] * more), ">=", 0.75 + more) for more in (1, 2)]
    formulas = [joined("+", ["x"] * 2**depth) for depth in around(3)]
    formulas += [of(f"d{digits}", "+", 1) for digits in around(40)]
    gauged = (each for left in formulas for each in (claim(left, ">", 0), gauge))
    scene.check(*sums, *[costly] * 655, *[gauge] * 18, *gauged)


def entailment_declaration(book):
    for paths in around(1000):
        declare = {"labels": [f"k{n}[*]" for n in range(paths)]}
        book.scene().serve({"a": 1}, declare=declare).check(claim("a", ">", 0))


def entailment_grammar(book):
    def nested(depth):
        return claim(reduce(lambda left, _: of(left, "+", 1), range(depth - 1), "a"), ">", 0)

    scene = book.scene().serve({"a": 1}).check(nested(64))
    scene.refuses(scene.submission(nested(65)))
    scene = book.scene().serve({"a": 1}).check(*[claim("a", ">", 0)] * 10_000)
    scene.refuses(scene.submission(*[claim("a", ">", 0)] * 10_001))


def entailment_polynomials(book):
    for halvings in around(24):
        square = of(of("x", "-", 1), "*", of("x", "-", 1))
        book.scene().serve({"x": region(0, 2**halvings)}).check(claim(square, ">=", 0))
    for unknowns in (99, 100, 101):
        total = joined("+", [f"x[{n}]" for n in range(unknowns)])
        # It is the total again, written so that no slope has a sign that shows.
        disguised = of(of(total, "*", of("y", "+", 1)), "-", of(total, "*", "y"))
        book.scene().serve({"x": [region(0, 1)] * unknowns, "y": region(0, 10)}).check(
            claim(disguised, ">=", 0)
        )


def entailment_precision(book):
    scene = book.scene().serve('{"one": 1.0, "zero": 0.0}', declare={"precision": {"*": "ulp"}})
    bounds = [("one", f"1.{'0' * 15}{digit}") for digit in "23"] + [
        ("zero", f"{digit}e-324") for digit in "45"
    ]
    for path, bound in bounds:
        written = json.dumps(claim(path, "<", "BOUND")).replace('"BOUND"', bound)
        scene.add(ClaimsSubmitted(receipt=scene.receipt, claims=written))


def exactjson(book):
    for depth in around(200):
        book.scene().serve("[" * depth + "1" + "]" * depth).check(claim("[0]" * depth, ">", 0))
    for digits in around(1000):
        scene = book.scene().serve(f'{{"a": {"7" * digits}, "b": 7e{digits}}}')
        scene.check(claim("a", ">", 0), claim("b", ">", 0))
    for length in (2**20 - 1, 2**20):
        book.scene().serve('{"a": 7.10}'.ljust(length)).check(claim("a", ">", 7.09))


CASES = [
    entailment_budget,
    entailment_declaration,
    entailment_grammar,
    entailment_polynomials,
    entailment_precision,
    exactjson,
]
