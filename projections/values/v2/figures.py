"""The values in a cell, and what its field and its record add to them.

`"wait_minutes": 90` is an hour and a half, though `"sales_last_month": 90` is no length of time, and 120
beside `"currency": "EUR"` is not $120. Answers get no such benefit: they say what they mean.

The evidence also implies a scale or a unit by a key (`amount_cents`, `sales_bn`) or beside it ("in
millions"), cents by `"currency": "usd"` in small letters, a moment by a Unix time, a length by an ISO 8601
duration, and a hash by its first 7 to 12 characters. A number under a key such as `user_id` or `zip` supports
no amount or measure.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from projections.events.quotes import ValueKind
from projections.values.v1 import numerals, units
from projections.values.v1.implied import Implied
from projections.values.v1.readings import BARE, LOOSE, PERCENT, Clock, Day, Name, Quantity, Value
from projections.values.v2 import vocabulary
from projections.values.v2.records import LONGEST_LABEL, Record
from projections.values.v2.spelling import Spelled, is_encoded, short_clocks
from projections.values.v2.words import is_digits, is_small_letters, parts, stem

_SCALED = re.compile(
    r"\bin[ _](?:[$€£] ?|[a-z]{3} )?(thousand|million|billion)s"
    r"|\((?:[$€£] ?|[a-z]{3} )?(thousand|million|billion)"
    r"|[$€£](m|bn|k)\b|[$€£(] ?'?000s?\b(?![,.][0-9])",
    re.ASCII | re.IGNORECASE,
)
_DOTTED = re.compile(r"[0-9]++(?:\.[0-9]++)++")
# The 1.4 of "DP1.4".
_JOINED_VERSION = re.compile(r"(?<=[a-z])[0-9]{1,3}\.[0-9]{1,3}\Z")
# The noun that a number counts, perhaps after the other end of its range.
_COUNTED = re.compile(r"(?:(?: to | or |-)[0-9]++)?[ -]([A-Za-z]{3,}+)", re.ASCII)
_MONEY_BEFORE = re.compile(r"([A-Za-z]++)(?: is| of|:| =)? \Z")
# As in "rate_15yr".
_NUMBERED_UNIT = re.compile(r"_[0-9]++[a-z]++\Z")
_KEY = re.compile(r"(?=.{1,64}_|.{0,64}[a-z][A-Z0-9])[A-Za-z][A-Za-z0-9_]{2,63}")
_IN_KEY = re.compile(
    r"(?<![0-9])(?P<count>[1-9][0-9]{0,2})_?(?P<unit>[hd]|hr|wk|yr|(?i:(?:min|minute|hour|day|week|month|year)s?))"
    r"(?![a-z0-9])",
    re.ASCII,
)
_MICRO = Decimal("0.000001")
_CENT = Decimal("0.01")


class Setting(NamedTuple):
    """What a record and its document say of all the numbers in them."""

    mark: str | None = "."
    scale: Decimal | None = None
    currencies: frozenset[str] = frozenset()
    # Payment services that write the currency in small letters give amounts in cents.
    in_cents: bool = False
    unit: tuple[units.Unit, ...] = ()
    unit_name: str = ""


class Figure(NamedTuple):
    """A value in a cell."""

    start: int
    end: int
    value: Value
    keys: frozenset[str]
    # The currencies that a bare number can be in. None if it can be in any.
    currencies: frozenset[str] | None = None
    # The dimension of the unit that its field or its record gives it, and that unit as it is written there.
    unit: str = BARE
    unit_name: str = ""


def scale_of(text: str) -> Decimal | None:
    """From a heading such as "in millions"."""
    declared = _SCALED.search(text)
    return units.scale(declared[1] or declared[2] or declared[3] or "k") if declared else None


def setting_of(record: Record, outer: Setting) -> Setting:
    setting = outer
    for cell in record.cells:
        if not 0 < len(cell.text) <= 16 or cell.literal or not (named := parts(cell.field)):
            continue
        if not vocabulary.CURRENCY_FIELDS.isdisjoint(named) and _currencies(cell.text.upper()):
            # An exchange names two, and only one of them need be called a currency.
            codes = (each.text.upper() for each in record.cells if len(each.text) in (1, 3))
            currencies = frozenset(currency for code in codes for currency in _currencies(code))
            setting = setting._replace(currencies=currencies, in_cents=is_small_letters(cell.text))
        elif named[-1] == "unit":
            scale = (
                next(filter(None, map(units.scale, parts(cell.text))), None) if len(cell.text) > 2 else None
            )
            setting = setting._replace(
                unit=units.units(cell.text), unit_name=cell.text, scale=scale or setting.scale
            )
    if own := _unit_in(record.name):
        setting = setting._replace(unit=own, unit_name=parts(record.name)[-1])
    return setting


def _currencies(code: str) -> list[str]:
    return [unit.dimension for unit in units.units(code) if units.is_money(unit.dimension)]


@lru_cache(1 << 12)
def _unit_in(field: str) -> tuple[units.Unit, ...]:
    """The unit that ends a field's name: "wait_minutes", "Price (EUR)", "sizeMB"."""
    named = parts(field)
    if "%" in field or not named:
        return units.units("%") if named else ()
    last = named[-1]
    if "per" in named or last in vocabulary.NOT_UNITS or _says_when_or_per(named, field):
        return ()
    return _units(last)


def _says_when_or_per(named: tuple[str, ...], field: str) -> bool:
    """Whether the unit that ends it may not be the number's: "sales_last_month", "price_kg", "co2_g_km"."""
    *_, before, last = "", *named
    plural = field.rstrip(") ]").endswith(("s", "S"))
    if last in vocabulary.CALENDAR:
        # A length is named in the plural, and "days" alone may count anything that is daily.
        return not plural or is_digits(before) or (not before and last not in ("second", "minute"))
    if any(units.is_money(each.dimension) or each.dimension == PERCENT for each in _units(last)):
        return False
    if not before:
        return len(last) == 1
    return bool(
        (before in vocabulary.PRICES and not plural)
        or (before in vocabulary.SPEEDS and last == "ms")
        or (before != "min" and _units(before))
        or _NUMBERED_UNIT.search(field)
    )


def _units(word: str) -> tuple[units.Unit, ...]:
    return units.units(word) or units.units(word.upper())


def figures_in(text: str, field: str, literal: bool, setting: Setting) -> tuple[Figure, ...]:
    read = _short if len(text) <= LONGEST_LABEL else _figures
    return read(text, field, literal, setting)


def _figures(text: str, field: str, literal: bool, setting: Setting) -> tuple[Figure, ...]:
    if literal and (numeral := numerals.literal(text, int(text[:1] == "-"))) and numeral.end == len(text):
        exact = numeral.readings[0]._replace(negative=text[0] == "-")
        value = Value(0, len(text), ValueKind.NUMBER, (exact,), slight=exact.is_small())
        keys = Implied(text).offers(value) if len(text) > 4 else exact.offers()
        return (_in_field(Figure(0, len(text), value, frozenset(keys)), exact, text, field, setting),)
    if field and (clocks := short_clocks(text)):
        times = [Value(start, end, ValueKind.TIME, (Clock(h % 24, m),)) for start, end, h, m in clocks]
        if len(times) > 1 or len(text.partition(":")[2]) == 1:
            return tuple(Figure(each.start, each.end, each, frozenset(each.offers())) for each in times)
    if is_encoded(text):
        return ()
    spelled = Spelled(text)
    values = [
        each for whole in spelled.values(setting.mark) for each in (*whole.parts, whole) if each.readings
    ]
    implied = Implied(spelled.text) if values else None
    figures = []
    for value in values:
        assert implied
        number, keys = value.readings[0], implied.offers(value)
        if isinstance(number, Name) and (joined := _JOINED_VERSION.search(number.text)):
            keys += Name(joined[0]).offers()
        if _DOTTED.fullmatch(spelled.text, value.start, value.end):
            keys += Name(spelled.text[value.start : value.end]).needs()
        if isinstance(number, Quantity) and setting.scale and number.unit != PERCENT:
            keys += number.times(setting.scale).offers()
        figure = Figure(spelled.original(value.start), spelled.original(value.end), value, frozenset(keys))
        if isinstance(number, Quantity) and number.unit == BARE:
            if field and value.end - value.start == len(spelled.text):
                figure = _in_field(figure, number, spelled.text, field, setting)
            elif _counts_something(spelled.text, value):
                figure = figure._replace(currencies=frozenset())
        figures.append(figure)
    return (*figures, *(_in_key(text) if not field and _KEY.fullmatch(text) else ()))


def _in_key(key: str) -> Iterator[Figure]:
    """The period of `revenue_30d`. It supports that length of time, and no bare 30."""
    for found in _IN_KEY.finditer(key):
        unit, *_ = units.units(found["unit"].lower())
        number = Quantity(Decimal(found["count"]), Decimal(1)).times(unit.factor)
        number = number._replace(unit=unit.dimension, factor=unit.factor)
        value = Value(*found.span(), ValueKind.MEASURE, (number,))
        yield Figure(*found.span(), value, frozenset([number.key()]), frozenset())


_short = lru_cache(1 << 14)(_figures)


def _counts_something(text: str, value: Value) -> bool:
    before = _MONEY_BEFORE.search(text, max(0, value.start - 16), value.start)
    if before and stem(before[1]) in vocabulary.MONEY_FIELDS:
        return False
    noun = _COUNTED.match(text, value.end)
    return bool(noun and stem(noun[1]) not in vocabulary.FUNCTION | vocabulary.MONEY_FIELDS)


def _in_field(figure: Figure, number: Quantity, written: str, field: str, setting: Setting) -> Figure:
    """A number that is the whole of its cell."""
    named, keys = parts(field), set(figure.keys)
    last = named[-1] if named else ""
    if "." in written:
        keys.update(Name(written).needs())
    priced = not vocabulary.MONEY_FIELDS.isdisjoint(named)
    if last in vocabulary.NAMING_FIELDS or (named[:1] == ("address",) and not priced):
        return figure._replace(keys=frozenset(keys - {number.key()} | {number._replace(unit=LOOSE).key()}))
    if last == "month" and number.step == 1 and 1 <= number.size <= 12:
        keys.update(Day(0, int(number.size), 0).offers())
    own_scale = next(filter(None, map(units.scale, reversed(named[1:]))), None)
    if scale := own_scale or setting.scale:
        keys.update(number.times(scale).offers())
    in_cents = "cent" in named and ("per", "cent") not in pairwise(named)
    if in_cents or (priced and setting.in_cents and number.step == 1):
        keys.update(number.times(_CENT).offers())
    if last == "micro":
        keys.update(number.times(_MICRO).offers())
    if in_cents and number.size:
        # 1099 cents are not $1,099.
        keys = keys - {number.key()} | {number._replace(unit=LOOSE).key()}
    own = _unit_in(field)
    # A loose unit may or may not be this number's, so the number stays good for any other.
    may_be_unit = "per" not in named and (
        len(named) > 1 or (last in vocabulary.CALENDAR and field.endswith("s"))
    )
    usual = [unit for word in vocabulary.USUAL_UNITS.get(last, "").split() for unit in units.units(word)]
    for unit in own or setting.unit or usual or (units.units(last) if may_be_unit else ()):
        keys.update(number.times(unit.factor)._replace(unit=unit.dimension, factor=unit.factor).offers())
    sure = own or (setting.unit if last in ("value", "amount", "quantity") else ())
    currencies = frozenset(unit.dimension for unit in sure if units.is_money(unit.dimension))
    if sure and not currencies and sure[0].dimension != PERCENT:
        return figure._replace(
            keys=frozenset(keys - {number.key()}),
            unit=sure[0].dimension,
            unit_name=field[field.lower().rfind(last) :].rstrip(")]") if own else setting.unit_name,
        )
    # "passengers": 2 is no price, though "lamp": 2 may be.
    plural = figure.value.slight and field.endswith("s") and not last.endswith("s")
    counted = not priced and (plural or not vocabulary.COUNT_FIELDS.isdisjoint(named))
    allowed = currencies or (frozenset() if counted else setting.currencies or None)
    return figure._replace(keys=frozenset(keys), currencies=allowed)
