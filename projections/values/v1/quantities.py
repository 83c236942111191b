"""A number with what stands around it: sign, currency, scale word, unit, and the other end of a range."""

import re
from decimal import Decimal
from typing import NamedTuple

from projections import unicode14
from projections.events.quotes import ValueKind
from projections.values.v1 import numerals, units
from projections.values.v1.identifiers import LETTER, goes_on
from projections.values.v1.numerals import Numeral
from projections.values.v1.plain import BREAK
from projections.values.v1.readings import BARE, EXACT, PERCENT, Day, Dialled, Name, Quantity, Reading, Value
from projections.values.v1.units import Unit

_SIGN_OR_CODE = rf"(?:[A-Z]{{1,2}}(?=\$))?(?P<sign>[{unicode14.CURRENCY}])|(?P<code>[A-Za-z]{{2,3}})\.?"
_LEAD = re.compile(
    rf"(?:(?<![^\s(\[{{:=,;\"'*|~<>≈/{BREAK}])(?P<minus>-))?"
    rf"(?:(?<![{LETTER}0-9])(?:{_SIGN_OR_CODE}) ?(?P<inner>-)?)?(?P<point>(?<![{LETTER}0-9.)])\.)?\Z",
    re.ASCII,
)
_WORD = re.compile(
    "(?P<gap>[- ]?)(?P<word>"
    "(?:(?i:per ?cent|pour cent|por ciento|percentage points?|basis points?)|km/h|m/s"
    "|(?:met(?:er|re)s per second|miles per hour|kilomet(?:er|re)s per hour)"
    f"|(?:° ?|degrees? )(?:C(?:elsius)?|F(?:ahrenheit)?)|[{LETTER}]{{1,14}}+)(?![{LETTER}])"
    f"|[%‰°℃℉千万萬亿億만억元円원]|[美欧]元|ドル|ユーロ|[{unicode14.CURRENCY}](?! ?[0-9]))",
    re.ASCII,
)
# What the phrases of _WORD mean, by their first two letters.
_PHRASES = {"pe": "%", "po": "%", "ba": "bp", "me": "m/s", "mi": "mph", "ki": "km/h"}
_ORDINAL = frozenset(("st", "nd", "rd", "th", "ST", "ND", "RD", "TH", "er", "ème"))
# What may be joined to a number without making it an identifier: "3-day", "50/night", "12.Then".
_ATTACHED = re.compile(r"(?:(?:[-/][a-z]++|-[A-Z][a-z]++|/[A-Za-z]++){1,4}+|\.[A-Z][a-z]++)(?![-_./@]?[0-9])")
_LINK = re.compile(rf"(?:-to-| ?- ?| to | and | or | bis | à )(?:[{unicode14.CURRENCY}] ?)?(?=[0-9])")
_NEXT_LENGTH = re.compile(r",? ?(?:and )?(?=[0-9])")
_CODE_BEFORE = re.compile(r"(?<![A-Za-z0-9])([A-Z]{2,6}) \Z")
# No identifier has a thousands mark beside a slash.
_FRACTION = re.compile(r",[0-9]{3}(?:\.[0-9]++)?/[0-9]|/[0-9]{1,3},[0-9]{3}")
_DIALLED_DIGITS = 9
_CSV_AFTER = re.compile(r",[^ ]")


class _Phrase(NamedTuple):
    start: int
    end: int
    numeral: Numeral
    negative: bool = False
    scale: Decimal | None = None
    units: tuple[Unit, ...] = ()
    # The letters joined to the digits, which may as well make the whole an identifier.
    suffix: str = ""


def quantities(text: str, at: int, floor: int, numeral: Numeral) -> list[Value]:
    """The number at `at`, or both ends of its range. Nothing, if it is only the start of an identifier."""
    phrase = _phrase(text, at, floor, numerals.in_myriads(text, at) or numeral)
    if length := _length_of_time(text, phrase):
        return [length]
    if (last := _range_end(text, phrase)) and _is_range(text, phrase, last):
        return [_value(text, each) for each in _shared(phrase, last)]
    if not _ends(text, phrase):
        return []
    return [_value(text, phrase)._replace(parts=_pieces(text, at, numeral.end))]


def opens_with_currency(lead: str) -> bool:
    return lead.rstrip(".") in units.CURRENCY_CODES


def _phrase(text: str, at: int, floor: int, numeral: Numeral) -> _Phrase:
    lead = _LEAD.search(text, max(floor, at - 7), at)
    assert lead
    if lead["code"] and lead["code"] not in units.CURRENCY_CODES:
        lead = _LEAD.search(text, lead.end("code"), at)
        assert lead
    if lead["point"] and text[at : numeral.end].isdigit():
        tenths = EXACT.scaleb(Decimal(1), at - numeral.end)
        numeral = numeral._replace(readings=(numeral.readings[0].times(tenths),))
    sign = lead["sign"] or lead["code"]
    negative = bool(lead["minus"] or (lead["inner"] and not lead["code"]))
    phrase = _Phrase(lead.start(), numeral.end, numeral, negative, units=units.currency(sign) if sign else ())
    return _with_words(text, phrase)


def _with_words(text: str, phrase: _Phrase) -> _Phrase:
    found = _WORD.match(text, phrase.end)
    if not found:
        return phrase
    word, joined = found["word"], not found["gap"]
    suffix = word if joined and word.isascii() and word.isalpha() else ""
    scale = units.scale(word)
    if (
        scale
        and not phrase.scale
        and (
            joined or len(word) > 1 or phrase.units or text[found.end() : found.end() + 1] in ("€", "$", "£")
        )
    ):
        # Without a currency, "5m" is as likely minutes or metres.
        also = () if phrase.units else units.units(word)
        scaled = phrase._replace(end=found.end(), scale=scale, suffix=suffix, units=phrase.units or also)
        return scaled if also else _with_words(text, scaled)
    if phrase.units:
        return phrase
    if joined and (word in _ORDINAL or word == "x"):
        return phrase._replace(end=found.end(), suffix=word)
    if " " in word or word.startswith("°"):
        degrees = word.replace("degrees", "").replace("degree", "").lstrip("° ")
        word = _PHRASES.get(word[:2].lower()) or "°" + degrees[:1]
    if meanings := units.units(word):
        return phrase._replace(end=found.end(), units=meanings, suffix=suffix)
    return phrase


def _is_money(phrase: _Phrase) -> bool:
    return bool(phrase.units) and all(units.is_money(unit.dimension) for unit in phrase.units)


def _ends(text: str, phrase: _Phrase) -> bool:
    """Whether the token ends with the phrase."""
    if phrase.end > phrase.numeral.end and not phrase.suffix and text[phrase.numeral.end] != "-":
        return True
    if _FRACTION.search(text, max(0, phrase.end - 8), phrase.end + 9) and text.startswith("/", phrase.end):
        return True
    return _is_money(phrase) or not goes_on(text, phrase.end) or bool(_ATTACHED.match(text, phrase.end))


def _range_end(text: str, first: _Phrase) -> _Phrase | None:
    link = _LINK.match(text, first.end)
    numeral = link and numerals.in_digits(text, link.end())
    if not link or not numeral:
        return None
    last = _phrase(text, link.end(), first.end + 1, numeral)
    return last._replace(negative=False) if _ends(text, last) else None


def _is_range(text: str, first: _Phrase, last: _Phrase) -> bool:
    marked = first.units or first.scale or last.units or last.scale
    if text[first.end] != "-":
        return bool(marked) and not text.startswith(":", last.end) and bool(last.units or last.scale)
    if marked:
        return True
    # "10-15", "2019-2023" and the score "21-17" are numbers. "555-0142" and "2031-03" are not.
    low, high = text[first.start : first.end], text[last.start : last.end]
    if low.isdigit() and high.isdigit():
        if (low[0] == "0" and len(low) > 1) or (high[0] == "0" and len(high) > 1):
            return False
        rounds = low.endswith("0") and high.endswith("0")
        return max(len(low), len(high)) <= 3 or (
            int(low) < int(high) and (rounds or len(low) == len(high) == 4)
        )
    return True


def _shared(first: _Phrase, last: _Phrase) -> tuple[_Phrase, _Phrase]:
    """In "$1-2 million" the currency holds for the last end too, and the scale for the first."""
    if not last.units and _is_money(first):
        last = last._replace(units=first.units)
    low, high = first.numeral.readings[0].size, last.numeral.readings[0].size
    if low < high and not first.suffix:
        first = first._replace(scale=first.scale or last.scale, units=first.units or last.units)
    return first, last


def _length_of_time(text: str, first: _Phrase) -> Value | None:
    """One length written in several units, as "2 hours and 30 minutes" or "1h30m"."""
    phrases: list[_Phrase] = []
    phrase: _Phrase | None = first
    while phrase and (unit := next((u for u in phrase.units if u.dimension == units.SECONDS), None)):
        if phrases and unit.factor >= phrases[-1].units[0].factor:
            break
        phrases.append(phrase._replace(units=(unit,), scale=None, suffix=""))
        gap = _NEXT_LENGTH.match(text, phrase.end)
        numeral = gap and numerals.in_digits(text, gap.end())
        phrase = _phrase(text, gap.end(), gap.end(), numeral) if gap and numeral else None
    if len(phrases) < 2 or goes_on(text, phrases[-1].end):
        return None
    total = Decimal(0)
    for each in phrases:
        total = EXACT.add(total, _readings(each)[0].size)
    step = _readings(phrases[-1])[0].step
    parts = tuple(_value(text, each)._replace(slight=False) for each in phrases)
    return Value(
        first.start, phrases[-1].end, ValueKind.MEASURE, (Quantity(total, step, units.SECONDS),), parts
    )


def _readings(phrase: _Phrase) -> list[Quantity]:
    written = [each._replace(negative=phrase.negative) for each in phrase.numeral.readings]
    scaled = [each.times(phrase.scale) for each in written] if phrase.scale else written
    if not phrase.units:
        return scaled
    either = phrase.suffix == "m" and not _is_money(phrase)
    measured = [
        each.times(unit.factor)._replace(unit=unit.dimension, factor=unit.factor)
        for unit in phrase.units
        for each in (written if either else scaled)
    ]
    return measured + scaled if either else measured


def _value(text: str, phrase: _Phrase) -> Value:
    sizes = _readings(phrase)
    first, written = sizes[0], text[phrase.start : phrase.end]
    readings: list[Reading] = [*sizes]
    if first.unit == BARE:
        kind, slight = ValueKind.NUMBER, first.is_small()
    elif first.unit == PERCENT:
        kind, slight = ValueKind.PERCENT, False
    elif units.is_money(first.unit):
        kind, slight = ValueKind.MONEY, False
    else:
        # "2 days" and "one hour" are counts of things, as "2 bags" is.
        counted = units.is_period(first.unit, first.factor)
        kind, slight = ValueKind.MEASURE, first.is_small() and (counted or not written[0].isdigit())
    if phrase.suffix in _ORDINAL:
        if 1 <= first.size <= 31 and first.step == 1:
            readings.append(Day(0, 0, int(first.size)))
    elif phrase.suffix and kind is not ValueKind.MONEY:
        readings.append(Name(unicode14.fold(written)))
    elif written.count(".") == 3 and kind is ValueKind.NUMBER:
        return Value(phrase.start, phrase.end, ValueKind.IDENTIFIER, (Name(written), first))
    elif written.isdigit() and (code := _CODE_BEFORE.search(text, max(0, phrase.start - 7), phrase.start)):
        readings.append(Name(code[1].lower() + written))
    if len(written) >= _DIALLED_DIGITS and written.isdigit():
        readings.append(Dialled(written))
    return Value(phrase.start, phrase.end, kind, tuple(readings), slight=slight)


def _pieces(text: str, start: int, end: int) -> tuple[Value, ...]:
    """The groups of "12 150" may be numbers of their own, and so may those of "12,150" in a row of CSV."""
    written = text[start:end]
    if " " not in written:
        if "," not in written:
            return ()
        before, after = text[start - 1 : start], text[end : end + 1]
        if not (before in (",", "[") or _CSV_AFTER.match(text, end) or (before == "\n" and after in "\r\n")):
            return ()
    pieces = []
    for piece in written.replace(",", " ").split(" "):
        numeral = numerals.in_digits(piece, 0) if piece[0].isdigit() else None
        if not numeral:
            return ()
        small = numeral.readings[0].is_small()
        pieces.append(Value(start, start + len(piece), ValueKind.NUMBER, numeral.readings, slight=small))
        start += len(piece) + 1
    return tuple(pieces)
