"""Numbers without their signs and units: digits under any locale's marks, and English number words."""

import re
from decimal import Decimal
from typing import NamedTuple

from projections.values.v1.readings import EXACT, ONE, Quantity

_DIGITS = re.compile(r"[0-9]{1,40}+(?:[.,'][0-9]{1,40}+){0,12}+")
_SPACED = re.compile(r"[1-9][0-9]{0,2}(?: [0-9]{3}(?![0-9])){1,6}(?:[.,][0-9]{1,40}+)?(?![-/:.,][0-9])")
_EXPONENT = re.compile(r"(?:e|E(?=[-+]))([-+]?[0-9]{1,3})(?![0-9A-Za-z])| ?[x×] ?10\^([-+]?[0-9]{1,3})")
_LITERAL = re.compile(r"[0-9]{1,40}+(?:\.[0-9]{1,60}+)?+(?:[eE][-+]?[0-9]{1,3}+)?+(?![0-9.eE])")
# Each way of writing a number, the likeliest first, with its decimal mark.
_NOTATIONS = [
    (re.compile(pattern), mark)
    for pattern, mark in (
        (r"[0-9]+(?:\.[0-9]+)?", "."),
        (r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?", "."),
        (r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]+)?", "."),
        (r"[1-9][0-9]{0,2}(?:[' ][0-9]{3})+(?:\.[0-9]+)?", "."),
        (r"[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+(?:,[0-9]+)?", ","),
        (r"[0-9]+,[0-9]+", ","),
    )
]
_MARKS = str.maketrans("", "", ".,' ")

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {
    **{word: n for n, word in enumerate(f"{_ONES} sixteen seventeen eighteen nineteen".split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
}
_GROUPS = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_BELOW_100 = "(?:(?:{})(?:[- ](?:{}))?|{})\\b".format(
    "|".join(_TENS.split()), "|".join(list(WORDS)[1:10]), "|".join(list(WORDS)[:20])
)
_BELOW_1000 = rf"(?:(?:{_BELOW_100} )?hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"
_IN_WORDS = re.compile(
    rf"(?:{_BELOW_1000} (?:{'|'.join(_GROUPS)}) (?:and )?){{0,3}}{_BELOW_1000}", re.ASCII | re.IGNORECASE
)
_MYRIADS = re.compile("(?:([0-9]{1,4})[億亿억] ?)?(?:([0-9]{1,4})[万萬만])?(?:([0-9]{1,4})(?![0-9.,年月]))?")
_ORDINAL_END = re.compile("-(?:first|second|third|[a-z]{3,5}th)(?![a-z])")


class Numeral(NamedTuple):
    end: int
    # More than one where locales disagree: "1.234" is about one, or over a thousand.
    readings: tuple[Quantity, ...]


def _quantity(digits: str) -> Quantity:
    size = Decimal(digits)
    return Quantity(size, EXACT.scaleb(ONE, int(size.as_tuple().exponent)))


def _readings(written: str) -> tuple[Quantity, ...]:
    if written.isdigit():
        return (Quantity(Decimal(written), ONE),)
    spellings = []
    for notation, mark in _NOTATIONS:
        if notation.fullmatch(written):
            whole, _, decimals = written.partition(mark)
            spellings.append(f"{whole.translate(_MARKS)}.{decimals}")
    return tuple(map(_quantity, dict.fromkeys(spellings)))


def literal(text: str, at: int) -> Numeral | None:
    """A number as JSON writes it."""
    digits = _LITERAL.match(text, at)
    return Numeral(digits.end(), (_quantity(digits[0]),)) if digits else None


def in_digits(text: str, at: int) -> Numeral | None:
    """Where no notation fits, as in "10,20,30", the number ends at the first comma."""
    digits = _SPACED.match(text, at) or _DIGITS.match(text, at)
    assert digits
    written = digits[0]
    readings = _readings(written)
    if not readings:
        written = written.partition(",")[0].partition("'")[0]
        readings = _readings(written)
    if not readings:
        return None
    end = at + len(written)
    if exponent := _EXPONENT.match(text, end):
        power = EXACT.scaleb(ONE, int(exponent[1] or exponent[2]))
        return Numeral(exponent.end(), (readings[0].times(power),))
    return Numeral(end, readings)


def in_myriads(text: str, at: int) -> Numeral | None:
    """A number in several East Asian groups, as "12万5000"."""
    found = _MYRIADS.match(text, at)
    assert found
    groups = [
        (int(digits), size) for digits, size in zip(found.groups(), (10**8, 10**4, 1), strict=True) if digits
    ]
    if len(groups) < 2:
        return None
    total = sum(count * size for count, size in groups)
    return Numeral(found.end(), (Quantity(Decimal(total), Decimal(groups[-1][1])),))


def in_words(text: str, at: int) -> Numeral | None:
    """A closing "thousand" or "million" is left to be read as a scale word."""
    words = _IN_WORDS.match(text, at)
    if not words or _ORDINAL_END.match(text, words.end()):
        return None
    total = group = 0
    for word in words[0].lower().replace("-", " ").split():
        if word in _GROUPS:
            total, group = total + group * _GROUPS[word], 0
        else:
            group = (group or 1) * 100 if word == "hundred" else group + WORDS.get(word, 0)
    return Numeral(words.end(), (Quantity(Decimal(total + group), ONE),))
