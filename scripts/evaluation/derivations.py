"""Reads the arithmetic that TAT-QA's annotators wrote, such as `($5,480-$2,968)/$2,968`."""

import ast
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from scripts.evaluation.generated_claims import Formula

_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_NUMBER = re.compile(r"([0-9][0-9,]*(?:\.[0-9]+)?|\.[0-9]+)\s*(%|thousand|million|billion)?")
# Accountants write a negative number in brackets.
_BRACKETED = re.compile(r"\(\s*([0-9][0-9,.]*)\s*\)")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
# A whole divisor up to this is taken for the count in an average, and not for a ratio's base.
_LARGEST_COUNT = 12


@dataclass(frozen=True)
class Derivation:
    figures: dict[str, Decimal]
    # In the scale of the answer.
    formula: Formula


def read_derivation(text: str, scale: str) -> Derivation:
    """Raises ValueError if it is not arithmetic. It never looks at the answer."""
    names: dict[Decimal, str] = {}

    def named(match: re.Match[str]) -> str:
        name = names.setdefault(Decimal(match[1].replace(",", "")), f"f{len(names)}")
        if match[2] == "%":
            return f"({name}/100)"
        return f"({name}*{_SCALES[match[2]]}/{_SCALES.get(scale, 1)})" if match[2] else name

    cleaned = _BRACKETED.sub(r"(-\1)", text.replace("$", "")).replace("[", "(").replace("]", ")")
    try:
        formula = _formula(
            ast.parse(_NUMBER.sub(named, cleaned).strip(), mode="eval").body, set(names.values())
        )
    except SyntaxError as error:
        raise ValueError(error.msg) from None
    figures = {name: value for value, name in names.items()}
    if scale == "percent" and _is_ratio(formula, figures):
        formula = ("*", formula, Fraction(100))
    return Derivation(figures, formula)


def _formula(node: ast.expr, names: set[str]) -> Formula:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)], _formula(node.left, names), _formula(node.right, names)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return "-", Fraction(0), _formula(node.operand, names)
    if isinstance(node, ast.Name) and node.id in names:
        return node.id
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return Fraction(node.value)
    raise ValueError("it is not arithmetic on numbers")


def _is_ratio(formula: Formula, figures: dict[str, Decimal]) -> bool:
    """Whether it divides by a figure, and has not been multiplied by 100 already."""
    if not isinstance(formula, tuple):
        return False
    op, left, right = formula
    factor = figures[right] if isinstance(right, str) else None
    if op == "*" and factor == 100:
        return False
    is_count = factor is not None and factor.as_tuple().exponent == 0 and factor <= _LARGEST_COUNT
    return (op == "/" and not is_count) or _is_ratio(left, figures) or _is_ratio(right, figures)
