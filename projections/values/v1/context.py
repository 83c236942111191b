"""How the words around a value in an answer change what it stands for, or show that it states nothing."""

import re
from collections.abc import Sequence

from projections.events.quotes import ValueKind
from projections.values.v1 import codes, tables, units
from projections.values.v1.index import Index
from projections.values.v1.lookup import look_up
from projections.values.v1.patterns import any_case
from projections.values.v1.readings import BARE, PERCENT, Day, Letters, Quantity, Tail, Value

_ENDING = any_case(
    r"(?:\bend(?:s|ing|ed)?(?: in| with)?|last (?:4|four)(?: digits)?[a-z ]{0,24}|endet auf|endung|endziffern"
    r"|termin[a-z]{1,5} (?:en|em|par|con)|finissant par|尾号|末尾|下4桁|[*•·x]{3}|\.\.\.|…)[- :*_`\"'#(.]*\Z"
)
_MASKED = any_case(r"(?:x++[-_]?)*+([0-9a-z]{4})")
_YEAR = re.compile("20[0-9]{2}")
_EXAMPLE = any_case(
    r"(?:\be\.g\.|for (?:example|instance)|example|such as|like|format|z\. ?b\.|par exemple|por ejemplo)"
    r"[ ,:*_`\"'#(]*\Z"
)
_REQUEST = any_case(
    r"\b(?:provide|enter|give|tell|send|share|specify|need|format|looks?|starts?|bitte|veuillez)\b"
)
_SENTENCE_END = re.compile(r"[.!?] (?=[A-Z])|\n\n")
# The 100 of "× 100" and of "87 out of 100", and the factors between units.
_CONSTANTS = frozenset(("24", "52", "60", "100", "365", "1000", "1,000", "1024", "1,024", "3600", "3,600"))
_OPERATOR = re.compile(r"(?:[×÷]| [x*/]) ?\Z")
_OUT_OF = any_case(r"out of \Z")
_IDIOM = any_case(r"100% (?:sure|certain|confident)|365 days a year|24 hours a day|401\(k\)|403\(b\)")
_ROW_NUMBER = any_case(r"#|no\.?|nr\.?|rank|row|step")
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,24})[)\]]")
_WORD = re.compile("[A-Za-z]+|%")
_GROUPED_BY_POINT = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_AND = re.compile(r",? (?:and |or |& )?(?:the )?")


def in_context(evidence: Index, text: str, values: Sequence[Value]) -> list[Value]:
    """The values of an answer, as they are to be checked."""
    columns = tables.columns(text, values)
    read: list[Value] = []
    for at, value in enumerate(values):
        if isinstance(code := value.readings[0], Letters):
            if codes.checked(evidence, text, value, code) and not _is_example(text, value):
                read.append(value._replace(slight=False))
            continue
        value = _likeliest_first(evidence, text, value)
        value = _in_points(text, value)
        value = _tail(text, value) or (read and _another_day(text, read[-1], value)) or value
        if at in columns and value.kind is ValueKind.NUMBER and not value.slight:
            value = _under(columns[at].heading, value)
        numbers_row = at in columns and not columns[at].number and _ROW_NUMBER.fullmatch(columns[at].heading)
        states_nothing = (
            (numbers_row and value.kind is ValueKind.NUMBER and value.end - value.start < 4)
            or _IDIOM.match(text, value.start)
            or _is_constant(text, value)
            or _is_example(text, value)
        )
        read.append(
            value._replace(slight=True) if states_nothing and not look_up(evidence, text, value) else value
        )
    return read


def _likeliest_first(evidence: Index, text: str, value: Value) -> Value:
    """Arithmetic takes "1.249" or "5m" one way: as the evidence has it, or as a currency after it hints."""
    numbers = [each for each in value.readings if isinstance(each, Quantity)]
    if len(numbers) < 2:
        return value
    found = [each for each in numbers if look_up(evidence, text, value._replace(readings=(each,)))]
    if not found and value.kind is ValueKind.MONEY and _GROUPED_BY_POINT.match(text, value.start):
        found = numbers[1:]
    return value._replace(readings=tuple(dict.fromkeys((*found, *value.readings))))


def _in_points(text: str, value: Value) -> Value:
    """After a percentage, "0.25 points" are percentage points."""
    number = value.readings[0]
    if not (isinstance(number, Quantity) and number.unit == BARE and number.step < 1):
        return value
    if not (text.startswith(" point", value.end) and "%" in text[max(0, value.start - 200) : value.start]):
        return value
    return value._replace(readings=(number._replace(unit=PERCENT), *value.readings))


def _tail(text: str, value: Value) -> Value | None:
    """The last four characters of a card or an account: "ending in 2478", "xxxx-2478"."""
    found = _MASKED.fullmatch(text, value.start, value.end)
    if not found or value.kind not in (ValueKind.NUMBER, ValueKind.IDENTIFIER):
        return None
    if found.start(1) == value.start and not _ENDING.search(text, max(0, value.start - 48), value.start):
        return None
    tail = Tail(found[1].lower())
    if _YEAR.fullmatch(found[0]):
        # A contract may end in 2031 too.
        return value._replace(readings=(*value.readings, tail))
    return value._replace(kind=ValueKind.IDENTIFIER, readings=(tail, *value.readings), slight=False)


def _another_day(text: str, last: Value, value: Value) -> Value | None:
    """The 19 of "March 14, 19 and 21" may be a day."""
    day, number = last.readings[-1], value.readings[0]
    if not (
        isinstance(day, Day) and isinstance(number, Quantity) and _AND.fullmatch(text, last.end, value.start)
    ):
        return None
    if not (day.day and value.end - value.start == 2 and number.step == 1 and day.day < number.size <= 31):
        return None
    return value._replace(readings=(*value.readings, day._replace(day=int(number.size))))


def _under(heading: str, value: Value) -> Value:
    """A bare number under "Revenue ($M)" or "Share (%)" may be in that scale or unit."""
    number, said = value.readings[0], _BRACKETED.search(heading)
    if not said or not isinstance(number, Quantity):
        return value
    more = []
    for word in _WORD.findall(said[1]):
        if scale := units.scale(word) or units.scale(word.removesuffix("s")):
            more.append(number.times(scale))
        for unit in units.units(word):
            more.append(number.times(unit.factor)._replace(unit=unit.dimension, factor=unit.factor))
    return value._replace(readings=(*value.readings, *more))


def _is_constant(text: str, value: Value) -> bool:
    written, start = text[value.start : value.end], max(0, value.start - 8)
    if written not in _CONSTANTS:
        return False
    return bool(
        _OPERATOR.search(text, start, value.start)
        or (written == "100" and _OUT_OF.search(text, start, value.start))
    )


def _is_example(text: str, value: Value) -> bool:
    """Whether it only shows the user what to type: "Please give your order id (e.g. #W0000000)"."""
    if value.kind not in (ValueKind.IDENTIFIER, ValueKind.DATE, ValueKind.NUMBER):
        return False
    if not _EXAMPLE.search(text, max(0, value.start - 24), value.start):
        return False
    sentence = _SENTENCE_END.split(text[max(0, value.start - 160) : value.start])[-1]
    return _REQUEST.search(sentence) is not None
