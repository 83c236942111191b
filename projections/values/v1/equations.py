"""Arithmetic that an answer writes out, as in "2 × $120 + $85 = $325"."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from projections.events.quotes import ValueKind
from projections.values.v1 import units
from projections.values.v1.readings import BARE, PERCENT, Value
from projections.values.v1.search import CALENDAR, CLOCK, Term

_MOST_OPERANDS = 20
_LONGEST_GAP = 60
# Emphasis, a remark in brackets, and words such as "nights" or "per person" say nothing of the arithmetic.
_NOISE = re.compile(
    r"\*\*|\\text\{[^{}]*+\}|\\[, ]|\([^()0-9\n]*\)|/[A-Za-z]++|(?!x\b)[A-Za-z][A-Za-z']*+|[ _`]", re.ASCII
)
_SIGNS = str.maketrans("x×·÷≈[]", "***/=()")
_OPERATOR = re.compile(r"\){0,3}[-+*/]\({0,3}")
_EQUALS = re.compile(r"\){0,3}=")
_PER = re.compile(r"(?:/| per )([A-Za-z]{1,14}+)")
_TOKEN = re.compile(r"[0-9]++|.")


class Equation(NamedTuple):
    # Positions among the answer's values.
    operands: range
    result: int
    size: Fraction
    formula: str
    # Whether it has only amounts of one currency and counts, so that no unit can explain a wrong result.
    plain: bool


def equations(text: str, values: Sequence[Value], terms: Sequence[Term | None]) -> Iterator[Equation]:
    if "=" not in text and "≈" not in text:
        return
    # What stands between each value and the one before it.
    gaps = ["", *(_gap(text, values[at - 1], values[at]) for at in range(1, len(values))), ""]
    for result, gap in enumerate(gaps):
        if not _EQUALS.fullmatch(gap) or _OPERATOR.fullmatch(gaps[result + 1]):
            continue
        first = result - 1
        while _OPERATOR.fullmatch(gaps[first]) and result - first <= _MOST_OPERANDS:
            first -= 1
        named = [term for term in terms[first : result + 1] if term and term.unit not in (CLOCK, CALENDAR)]
        if not 2 <= result - first <= _MOST_OPERANDS or len(named) != result - first + 1:
            continue
        pattern = "".join(f"{at - first}{gaps[at + 1]}" for at in range(first, result))[:-1]
        pattern = "(" * (pattern.count(")") - pattern.count("(")) + pattern
        if worked := _worked(_TOKEN.findall(pattern), named):
            priced = [unit for value in values[first:result] for unit in _priced_by(text, value)]
            kinds = {term.unit for term in named if (term.unit, term.factor) not in priced} - {BARE}
            plain = len(kinds) == 1 and all(map(units.is_money, kinds))
            yield Equation(range(first, result), result, *worked, plain)


def _priced_by(text: str, value: Value) -> list[tuple[str, Fraction]]:
    """The GB of "$2/GB". A measure in that very unit is a count."""
    per = _PER.match(text, value.end) if value.kind is ValueKind.MONEY else None
    return [(unit.dimension, Fraction(unit.factor)) for unit in units.units(per[1])] if per else []


def _gap(text: str, left: Value, right: Value) -> str:
    between = text[left.end : right.start]
    if len(between) > _LONGEST_GAP:
        return ""
    gap = _NOISE.sub("", between).translate(_SIGNS)
    return "*" if not gap and text[left.end - 1] == "x" else gap


def _worked(tokens: list[str], terms: list[Term]) -> tuple[Fraction, str] | None:
    """`tokens` are operators, brackets and the positions of `terms`, the last of which is the result."""
    # A percentage is a share of something, unless it is only added to others.
    shares = not all(term.unit == PERCENT for term in terms[:-1])
    sizes, labels = [], []
    for term in terms[:-1]:
        size = term.size if term.unit == PERCENT or units.is_money(term.unit) else term.written
        share = shares and term.unit == PERCENT
        sizes.append((-size if term.negative else size) / (100 if share else 1))
        label = "-" * (term.negative and term.label[0] != "-") + term.label
        labels.append(f"({label} / 100)" if share else label)
    formula = "".join(labels[int(t)] if t.isdigit() else t if t in "()" else f" {t} " for t in tokens)
    pending = tokens[::-1]
    try:
        size = _sum(pending, sizes)
    except (ZeroDivisionError, IndexError):
        return None
    return None if pending else (abs(size), formula)


def _sum(pending: list[str], sizes: list[Fraction]) -> Fraction:
    total = _product(pending, sizes)
    while pending and pending[-1] in "+-":
        total += (1 if pending.pop() == "+" else -1) * _product(pending, sizes)
    return total


def _product(pending: list[str], sizes: list[Fraction]) -> Fraction:
    total = _factor(pending, sizes)
    while pending and pending[-1] in "*/":
        total = total * _factor(pending, sizes) if pending.pop() == "*" else total / _factor(pending, sizes)
    return total


def _factor(pending: list[str], sizes: list[Fraction]) -> Fraction:
    token = pending.pop()
    if token != "(":
        return sizes[int(token)]
    inner = _sum(pending, sizes)
    pending.pop()
    return inner
