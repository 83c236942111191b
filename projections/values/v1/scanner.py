"""Finds the values of a text from left to right, with a bounded amount of work at each place."""

import re
from collections.abc import Iterator

from projections.events.quotes import ValueKind
from projections.values.v1 import codes, dates, grouped, identifiers, numerals, times
from projections.values.v1.plain import BREAK
from projections.values.v1.quantities import opens_with_currency, quantities
from projections.values.v1.readings import Name, Value

_WORDS = "|".join([*numerals.WORDS, *dates.ORDINALS, "hundred", "noon", "midday", "midnight"])
_NEXT = re.compile(rf"[0-9]|\b(?=[efhmnostz])(?:{_WORDS})\b", re.ASCII | re.IGNORECASE)
# "3. ", "## 2.1 ", "(14) " and "[14]" number a list, a heading or a note. So does the 14 of "Step 14".
_LINE_START = re.compile(r"(?:\A|\n)[ \t>*_+(-]*+(#*+)[ *_]*+\Z")
_NUMBERED = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,2}){0,3}[.)][*_]*+ +[^ \r\n]")
_HEADING = re.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2}){1,3} +[A-Z]")
_LABEL = re.compile(r"(?:\b(?:[Ss]tep|[Oo]ption) #?|[^A-Za-z0-9_\]]\[\^?)\Z", re.ASCII)
_COUNTER = re.compile(r"[0-9]{1,2}(?![0-9A-Za-z%]|[-.,:/][0-9A-Za-z]|, [0-9])")
# Words that a hyphen or a point joins to a number without making an identifier of it.
_PREFIX = re.compile(
    r"(?:mid|pre|post|top|under|over|sub|early|late|than|to)-|(?:no|nr|approx|ca|vs|pp?)\.",
    re.ASCII | re.IGNORECASE,
)
_NUMBERING_END = re.compile(r"[0-9.]++")
_LONG_CLOCK = re.compile(r"[0-9]{1,3}:[0-5][0-9](?![0-9])")


def scan(text: str) -> Iterator[Value]:
    """The values of a Plain text, in order. What is passed over comes as a value without readings."""
    floor = 0
    while found := _NEXT.search(text, floor):
        at = found.start()
        values = _in_digits(text, at, floor) if found[0].isdigit() else _in_words(text, at, floor)
        yield from codes.in_capitals(text, floor, values[0].start if values else at)
        yield from values or [Value(at, found.end(), ValueKind.NUMBER, (), slight=True)]
        floor = max(found.end(), values[-1].end if values else 0)
        if values and values[-1].kind is ValueKind.DATE and text.startswith("T", floor):
            floor += 1
    yield from codes.in_capitals(text, floor, len(text))


def _in_digits(text: str, at: int, floor: int) -> list[Value]:
    if number := _in_json(text, at):
        return [number]
    if address := identifiers.address(text, at, floor):
        return [address]
    start = identifiers.token_start(text, at, floor)
    if start < at:
        if account := grouped.iban(text, start):
            return [account]
        if year := dates.fiscal_year(text, start):
            return [year]
        date = dates.with_month(text, at, floor)
        if date and date[0].start == start and not identifiers.goes_on(text, date[-1].end):
            return date
        if not (_PREFIX.fullmatch(text, start, at) or opens_with_currency(text[start:at])):
            return [identifiers.identifier(text, start)]
    if date := dates.in_figures(text, at) or dates.with_month(text, at, floor):
        return date
    if time := times.time_of_day(text, at):
        return [time]
    if number := grouped.in_groups(text, at, floor):
        return [number]
    if clock := _LONG_CLOCK.match(text, at):
        return [Value(at, clock.end(), ValueKind.IDENTIFIER, (Name(clock[0]),))]
    if _is_numbering(text, at) and (numbering := _NUMBERING_END.match(text, at)):
        return [Value(at, numbering.end(), ValueKind.NUMBER, (), slight=True)]
    numeral = numerals.in_digits(text, at)
    return (numeral and quantities(text, at, floor, numeral)) or [identifiers.identifier(text, start)]


def _in_json(text: str, at: int) -> Value | None:
    lead = text[max(0, at - 40) : at]
    negative = lead.endswith("-")
    if not lead.removesuffix("-").rstrip(" \t\r\n").endswith(BREAK):
        return None
    if not (numeral := numerals.literal(text, at)):
        return None
    number = numeral.readings[0]._replace(negative=True) if negative else numeral.readings[0]
    return Value(at - negative, numeral.end, ValueKind.NUMBER, (number,), slight=number.is_small())


def _is_numbering(text: str, at: int) -> bool:
    if _NUMBERED.match(text, at) or _HEADING.match(text, at):
        line = _LINE_START.search(text, max(0, at - 24), at)
        if line and (line[1] or _NUMBERED.match(text, at)):
            return True
    return bool(_COUNTER.match(text, at) and _LABEL.search(text, max(0, at - 9), at))


def _in_words(text: str, at: int, floor: int) -> list[Value]:
    if date := dates.with_month(text, at, floor):
        return date
    if time := times.time_of_day(text, at):
        return [time]
    numeral = numerals.in_words(text, at)
    return quantities(text, at, floor, numeral) if numeral else []
