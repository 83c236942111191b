"""The values in a text, each read by the text's own conventions."""

import re
from collections.abc import Iterator
from decimal import Decimal

from projections.events.quotes import ValueKind
from projections.values.v1.plain import Plain
from projections.values.v1.readings import Name, Quantity, Value
from projections.values.v1.scanner import scan
from projections.values.v2.vocabulary import DECIMAL_COMMA, DECIMAL_POINT
from projections.values.v2.words import stems

# Each keeps the length of the text.
_RESPELLINGS = [
    (mark, re.compile(pattern, re.ASCII), instead)
    for mark, pattern, instead in (
        # A raised decimal point.
        ("·", r"(?<=[0-9])·(?=[0-9])", "."),
        # A line break that was escaped once too often.
        ("\\", r"\\(?:n(?!eq)|r(?=\\n)|t(?![a-z]))", " \n"),
        # "7-of-14".
        ("-of-", r"(?<=[0-9])-of-(?=[0-9])", " of "),
        ("-for-", r"(?<=[0-9])-for-(?=[0-9])", " for "),
        # The lines of "fees.py#L214-L220".
        ("#L", r"#L(?=[0-9])", "  "),
        ("-L", r"(?<=[0-9])-L(?=[0-9]++(?![-\w]))", ", "),
    )
]
# Programs that drop the zero of the minutes: "9:0-17:30".
_SHORT_CLOCKS = re.compile(r"([0-9]{1,2}):([0-9]{1,2})(?: ?- ?([0-9]{1,2}):([0-9]{1,2}))?")
_AMBIGUOUS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}+([.,])[0-9]{3}(?![0-9]|[.,][0-9])")
_NUMERAL = r"(?<![0-9A-Za-z.,])(?:{})(?![0-9A-Za-z]|[.,][0-9])"
_SHOWS = r"[0-9]{{1,3}}(?:{group}[0-9]{{3}})++{mark}[0-9]++|[0-9]++{mark}[0-9]{{1,2}}+|0{mark}[0-9]++"
_SHOWS_POINT = re.compile(_NUMERAL.format(_SHOWS.format(group=",", mark=r"\.")))
_SHOWS_COMMA = re.compile(_NUMERAL.format(_SHOWS.format(group=r"\.", mark=",")))
_EUROS_AFTER = re.compile(r"[0-9]\.[0-9]{3} ?(?:€|kr\b|zł|Kč)", re.ASCII)
_VERSION_BEFORE = re.compile(r"\b(?:version|release)[ :*`]{1,5}\Z", re.ASCII | re.IGNORECASE)
_SAMPLE = 4000
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/_=-]|\\*\r?\n|\\+n){60,}+")


class Spelled:
    """A text as the scanner reads it. Without `keys`, the field names of a JSON text are blanked."""

    def __init__(self, original: str, *, keys: bool = True) -> None:
        plain = Plain(original, keys=keys)
        self.text, self.original = plain.text, plain.original
        for mark, pattern, instead in _RESPELLINGS:
            if mark in self.text:
                self.text = pattern.sub(instead, self.text)

    def values(self, mark: str | None) -> Iterator[Value]:
        """`mark` is the decimal mark, if it is known."""
        for value in scan(self.text):
            if len(value.readings) > 1 and mark:
                value = _by_convention(self.text, value, mark)
            if value.readings:
                yield _as_version(self.text, value) if value.kind is ValueKind.NUMBER else value


def decimal_mark(text: str) -> str | None:
    """What the text's other numbers show, or else its language. None if it has neither to go by."""
    if not _AMBIGUOUS.search(text):
        return "."
    sample = text[:_SAMPLE]
    words = stems(sample)
    language = sum((word in DECIMAL_COMMA) - (word in DECIMAL_POINT) for word in words)
    numbers = len(_SHOWS_COMMA.findall(sample)) - len(_SHOWS_POINT.findall(sample))
    # A date such as "am 4.3." looks like a decimal, and a list such as "1,2" does too, so one is not enough.
    leaning = 2 * (numbers + len(_EUROS_AFTER.findall(sample))) + max(-3, min(3, language))
    return "," if leaning > 0 else "." if leaning < 0 or "$" in sample or not sample.isascii() else None


def _by_convention(text: str, value: Value, mark: str) -> Value:
    """ "2,000" is two thousand, or else two, and never whichever the evidence has."""
    if not (written := _AMBIGUOUS.search(text, value.start, value.end)):
        return value
    numbers = [each for each in value.readings if isinstance(each, Quantity)]
    steps: dict[tuple[str, Decimal], list[Decimal]] = {}
    for number in numbers:
        steps.setdefault((number.unit, number.factor), []).append(number.step)
    choose = min if written[1] == mark else max
    unmeant = [each for each in numbers if each.step != choose(steps[each.unit, each.factor])]
    return value._replace(readings=tuple(each for each in value.readings if each not in unmeant))


def _as_version(text: str, value: Value) -> Value:
    """Version 1.1 is not version 1.10."""
    written = text[value.start : value.end]
    if "." in written and _VERSION_BEFORE.search(text, max(0, value.start - 12), value.start):
        return value._replace(kind=ValueKind.IDENTIFIER, readings=(Name(written),))
    return value


def is_encoded(text: str) -> bool:
    """Whether it is part of an image or a key, whose stray digits would support any small number."""
    if not _BASE64.fullmatch(text):
        return False
    return 6 * sum(map(text.count, "+/_-\n")) < len(text) and text.lower() != text != text.upper()


def short_clocks(text: str) -> list[tuple[int, int, int, int]]:
    """For a field that holds a time or two with a one-digit minute: the span, hour and minute of each."""
    found = _SHORT_CLOCKS.fullmatch(text)
    if not found:
        return []
    ends = [group for group in (1, 3) if found[group]]
    times = [(found.start(g), found.end(g + 1), int(found[g]), int(found[g + 1])) for g in ends]
    return times if all(hour <= 24 and minute < 60 for *_, hour, minute in times) else []
