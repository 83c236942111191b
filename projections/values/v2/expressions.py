"""Arithmetic that an answer writes out, as in "2 × $120 + $85 = $325", in signs or in words."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from projections.values.v1 import units
from projections.values.v1.equations import _sum
from projections.values.v1.readings import PERCENT, Value
from projections.values.v1.search import CALENDAR, CLOCK, Term

_MOST_OPERANDS = 30
_LONGEST_GAP = 80
# An operator in words applies to all that stands before it.
_IN_WORDS = [
    (re.compile(pattern, re.ASCII), sign)
    for pattern, sign in (
        (r"\b(?:multipl(?:ying|ied|y)(?: it| that| this)? by|times)\b", "*"),
        (r"\bdivid(?:ing|ed|e)(?: it| that| this)? by\b", "/"),
        (r"\b(?:plus|adding)\b", "+"),
        (r"\b(?:minus|subtracting)\b", "-"),
        (r"\b(?:equals?|gives|giving|makes|comes to|results in|which is|is)\b", "="),
    )
]
# Emphasis, a remark in brackets, and words such as "nights" or "per person" say nothing of the arithmetic.
_NOISE = re.compile(
    r"\*\*|\\text\{[^{}]*+\}|\\(?:left|right|[, ])|\([^()0-9\n]*\)"
    r"|/[A-Za-z]++|(?!x\b)[A-Za-z](?:[A-Za-z']|-(?=[A-Za-z]))*+|[ _`,~]",
    re.ASCII,
)
_SIGNS = str.maketrans("x×·÷≈[]", "***/=()")
_OPERATOR = re.compile(r"\){0,3}[-+*/]\({0,3}")
_EQUALS = re.compile(r"\){0,3}=++\({0,3}")
_TOKEN = re.compile(r"[0-9]++|.")
# They turn one unit into another, or a share into a percentage, and so need no source.
CONSTANTS = frozenset(
    map(
        Fraction,
        [
            "24",
            "30",
            "32",
            "52",
            "60",
            "100",
            "360",
            "365",
            "1000",
            "1024",
            "3600",
            "1000000",
            "1.8",
            "2.54",
            "1.609",
            "2.2",
            "3.14",
            "0.5",
        ],
    )
)


class Expression(NamedTuple):
    # Positions among the answer's values.
    operands: range
    result: int
    size: Fraction
    formula: str
    # It has an equals sign, and no unit that could explain a wrong result.
    plain: bool


def expressions(text: str, values: Sequence[Value], terms: Sequence[Term | None]) -> Iterator[Expression]:
    # What stands between each value and the one before it.
    gaps = ["", *(_gap(text, values[at - 1], values[at]) for at in range(1, len(values))), ""]
    for equals, gap in enumerate(gaps):
        if not _EQUALS.fullmatch(gap):
            continue
        first, last = equals - 1, equals
        while _OPERATOR.fullmatch(gaps[first]) and equals - first <= _MOST_OPERANDS:
            first -= 1
        while _OPERATOR.fullmatch(gaps[last + 1]) and last - equals < _MOST_OPERANDS:
            last += 1
        signed = "=" in text[values[equals - 1].end : values[equals].start]
        if equals - first > 1 and last == equals:
            found = _worked(range(first, equals), equals, gaps, terms, signed)
        elif equals - first == 1 and last > equals and not _EQUALS.fullmatch(gaps[last + 1]):
            found = _worked(range(equals, last + 1), first, gaps, terms, signed)
        else:
            continue
        yield from [found] if found else ()


def _gap(text: str, left: Value, right: Value) -> str:
    between = text[left.end : right.start]
    if len(between) > _LONGEST_GAP:
        return ""
    if not (gap := _NOISE.sub("", between)):
        for words, sign in _IN_WORDS:
            if words.search(between):
                return sign
    return "*" if not gap and text[left.end - 1] == "x" else gap.translate(_SIGNS)


def _worked(
    operands: range, result: int, gaps: list[str], terms: Sequence[Term | None], signed: bool
) -> Expression | None:
    named = [term for at in (*operands, result) if (term := terms[at]) and term.unit not in (CLOCK, CALENDAR)]
    if len(named) <= len(operands):
        return None
    pattern = "".join(f"{gaps[at] if at > operands[0] else ''}{at - operands[0]}" for at in operands)
    depths = [0]
    for character in pattern:
        depths.append(depths[-1] + (character == "(") - (character == ")"))
    tokens = _TOKEN.findall("(" * -min(depths) + pattern + ")" * (depths[-1] - min(depths)))
    # A percentage is a share of something, unless it is only added to others.
    shares = not all(term.unit == PERCENT for term in named[:-1])
    sizes, labels = [], []
    for term in named[:-1]:
        size = term.size if term.unit == PERCENT or units.is_money(term.unit) else term.written
        share = shares and term.unit == PERCENT
        sizes.append((-size if term.negative else size) / (100 if share else 1))
        label = "-" * (term.negative and term.label[0] != "-") + term.label
        labels.append(f"({label} / 100)" if share else label)
    formula = "".join(labels[int(t)] if t.isdigit() else t if t in "()" else f" {t} " for t in tokens)
    try:
        size = _sum(tokens[::-1], sizes)
    except ZeroDivisionError:
        return None
    # A measure beside a price for each of it is a count.
    priced = "*" in pattern and units.is_money(named[-1].unit)
    kinds = {term.unit for term in named if not priced or units.is_money(term.unit)} - {""}
    plain = signed and len(kinds) <= 1 and all(map(units.is_money, kinds))
    return Expression(operands, result, abs(size), formula, plain)
