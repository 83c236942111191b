"""Seeded claims with Z3's verdict on each. It shares no code with the rule set that it is compared with."""

import json
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

import z3

# A figure's name, a number, or an operator with its operands.
Formula: TypeAlias = "str | Fraction | tuple[str, Formula, Formula]"
Walls: TypeAlias = tuple[Fraction | None, Fraction | None]

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# Z3's own count of work, so that the same claims go undecided on every machine.
_Z3_STEPS = 300_000


@dataclass(frozen=True)
class Problem:
    result: str
    declare: str
    walls: dict[str, Walls]
    op: str
    left: Formula
    right: Formula

    @property
    def claim(self) -> str:
        sides = {"left": operand_of(self.left), "right": operand_of(self.right)}
        return json.dumps({"op": self.op, **sides, "scope": "marginal"})


def problems(seed: int, count: int) -> Iterator[Problem]:
    random = Random(seed)
    for _ in range(count):
        figures = {name: _figure(random) for name in "abcd"[: random.randint(1, 4)]}
        walls = {name: figure[2] for name, figure in figures.items()}
        left: Formula = random.choice(list(walls))
        if random.random() < 0.9:
            other = _formula(random, list(walls), 2)
            left = (
                random.choice("+-*/"),
                (random.choice("+-*/"), left, other),
                _formula(random, list(walls), 1),
            )
        right = (
            _formula(random, list(walls), 2) if random.random() < 0.25 else _threshold(random, left, walls)
        )
        result = "{" + ", ".join(f'"{name}": {figure[0]}' for name, figure in figures.items()) + "}"
        declare = json.dumps(
            {"precision": {name: figure[1] for name, figure in figures.items() if figure[1]}}
        )
        yield Problem(result, declare, walls, random.choice(list(_COMPARISONS)), left, right)


def z3_verdict(problem: Problem) -> str | None:
    """None if Z3 gives up."""
    unknowns, within = _unknowns(problem, "")
    divisors: list[Any] = []
    sides = [_z3_term(side, unknowns, divisors) for side in (problem.left, problem.right)]
    holds = _COMPARISONS[problem.op](*sides)
    questions = [*(("indeterminate", divisor == 0, True) for divisor in divisors)]
    questions += [("entailed", z3.Not(holds), False), ("refuted", holds, False)]
    for verdict, condition, wanted in questions:
        possible = _possible(*within, condition)
        if possible is None or possible == wanted:
            return None if possible is None else verdict
    return "not_entailed"


def z3_monotone(problem: Problem) -> bool:
    """Whether Z3 proves that left - right only rises, or only falls, with each figure."""
    difference: Formula = ("-", problem.left, problem.right)
    unknowns, within = _unknowns(problem, "")
    others, others_within = _unknowns(problem, "'")
    here = _z3_term(difference, unknowns, [])
    for name in unknowns:
        there = _z3_term(difference, unknowns | {name: others[name]}, [])
        given = [*within, *others_within, unknowns[name] < others[name]]
        if _possible(*given, here < there) is not False and _possible(*given, here > there) is not False:
            return False
    return True


def _figure(random: Random) -> tuple[str, str | None, Walls]:
    """Its JSON, its declared precision, and the values that it admits."""
    if random.random() < 0.35:
        low, high = sorted(Decimal(random.randint(-8, 24)) / 4 for _ in range(2))
        ends = [None if random.random() < 0.25 else end for end in (low, high)]
        lower, upper = (None if end is None else Fraction(end) for end in ends)
        text = '{{"lower_end": {}, "upper_end": {}}}'.format(
            *("null" if end is None else end for end in ends)
        )
        return text, None, (lower, upper)
    digits = random.choice([random.randint(-3, 3), random.randint(-300, 2000)])
    number = Decimal(digits).scaleb(random.choice([0, -1, -1, -2, 1]))
    value, unit = Fraction(number), Fraction(10) ** int(number.as_tuple().exponent)
    precision = random.choice([None, None, None, "exact", "unit", "ulp"])
    if precision == "ulp":
        below, above = (Fraction(math.nextafter(float(number), side)) for side in (-math.inf, math.inf))
        return str(number), precision, (below, above)
    slack = unit if precision == "unit" else 0 if precision == "exact" or unit == 1 else unit / 2
    return str(number), precision, (value - slack, value + slack)


def _formula(random: Random, names: list[str], depth: int) -> Formula:
    if depth == 0 or random.random() < 0.35:
        return random.choice(names) if random.random() < 0.8 else Fraction(random.randint(-2, 5))
    return random.choice("+-*/"), _formula(random, names, depth - 1), _formula(random, names, depth - 1)


def _threshold(random: Random, formula: Formula, walls: dict[str, Walls]) -> Fraction:
    """At or just beside the formula's extreme over the corners, where a loose bound gives itself away."""
    values = []
    for _ in range(24):
        corner = {
            name: random.choice(
                [Fraction(-1000) if low is None else low, Fraction(1000) if high is None else high]
            )
            for name, (low, high) in walls.items()
        }
        try:
            values.append(value_of(formula, corner))
        except ZeroDivisionError:
            continue
    extreme = random.choice([min, max])(values, default=Fraction(0))
    if random.random() < 0.15 or extreme.denominator.bit_length() + extreme.numerator.bit_length() > 1500:
        return Fraction(round(extreme)) if abs(extreme) < 10**30 else Fraction(0)
    return extreme + random.choice([0, 0, -1, 1]) * Fraction(1, 10 ** random.randint(1, 9))


def value_of(formula: Formula, figures: dict[str, Fraction]) -> Fraction:
    if isinstance(formula, tuple):
        op, left, right = formula
        return Fraction(_ARITHMETIC[op](value_of(left, figures), value_of(right, figures)))
    return figures[formula] if isinstance(formula, str) else formula


def operand_of(formula: Formula) -> object:
    if isinstance(formula, tuple):
        return {"op": formula[0], "left": operand_of(formula[1]), "right": operand_of(formula[2])}
    if isinstance(formula, str):
        return formula
    top, bottom = formula.as_integer_ratio()
    return top if bottom == 1 else {"op": "/", "left": top, "right": bottom}


def _unknowns(problem: Problem, suffix: str) -> tuple[dict[str, Any], list[Any]]:
    unknowns = {name: z3.Real(name + suffix) for name in problem.walls}
    within = []
    for name, (low, high) in problem.walls.items():
        within += [] if low is None else [unknowns[name] >= z3.RealVal(str(low))]
        within += [] if high is None else [unknowns[name] <= z3.RealVal(str(high))]
    return unknowns, within


def _z3_term(formula: Formula, unknowns: dict[str, Any], divisors: list[Any]) -> Any:
    """Divisors are listed innermost first."""
    if not isinstance(formula, tuple):
        return unknowns[formula] if isinstance(formula, str) else z3.RealVal(str(formula))
    left, right = (_z3_term(side, unknowns, divisors) for side in formula[1:])
    if formula[0] == "/":
        divisors.append(right)
    return _ARITHMETIC[formula[0]](left, right)


def _possible(*conditions: Any) -> bool | None:
    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set("rlimit", _Z3_STEPS)
    solver.add(*conditions)
    answer = solver.check()
    return None if answer == z3.unknown else bool(answer == z3.sat)
