"""Finds the arithmetic by which a value follows from a few supported ones.

Every formula that is tried is one more way for a wrong value to pass by chance, so the forms are few and the
operands are those that stand nearest: a handful where the sentence says that the value was worked out, and
fewer still where it does not.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, combinations, permutations

from projections.values.v1 import units
from projections.values.v1.cues import Cue, Part
from projections.values.v1.readings import BARE, PERCENT
from projections.values.v1.search import CALENDAR, CLOCK, Search, Term, added

_FEWER = 5
_LONGEST_LIST = 40
_MULTIPLES = (2, 3, 4)


def _pairs(search: Search) -> Iterator[str]:
    # What a value is made of may also follow it: "up 675, from 12,840 to 13,515".
    following = search.like(search.after[:2], search.target.unit) if search.cues & Cue.WORKED_OUT else []
    for a, b in chain(combinations(search.operands(), 2), combinations(following, 2)):
        if search.adds and search.equals(a.size + b.size):
            yield f"{b.label} + {a.label}"
        high, low = (a, b) if a.size > b.size else (b, a)
        if search.equals(high.size - low.size) and (search.subtracts or low.part is Part.DEDUCTED):
            yield f"{high.label} - {low.label}"


def _unit_left_out(search: Search) -> Iterator[str]:
    """A change whose unit is written only once: "112 mg, down 27 from 139"."""
    nearest = [term for term in (*search.before[:2], *search.after[:1]) if term.supported and not term.small]
    for a, b in permutations(nearest, 2) if Cue.CHANGE in search.cues else ():
        kinds = {a.unit, b.unit, search.target.unit}
        if (
            len(kinds) == 2
            and BARE in kinds
            and not kinds & {CLOCK, CALENDAR}
            and a.written - b.written == search.target.written
        ):
            yield f"{a.label} - {b.label}"


def _rounded_again(search: Search) -> Iterator[str]:
    """A value that was worked out, said again less exactly."""
    for term in search.pool(search.target.unit, _LONGEST_LIST):
        if term.formula and term.size != search.target.size and search.rounds(term.size):
            yield term.formula


def _rest_of_total(search: Search) -> Iterator[str]:
    """One share of a total that has been stated, as when a bill is split between two cards."""
    unit = search.target.unit
    totals = [
        t for t in search.like([*search.before, *search.after, *search.earlier], unit) if t.part is Part.TOTAL
    ]
    for total in totals[:2]:
        for side in (search.before, search.after):
            shares = [term for term in search.like(side, unit)[:3] if term.size < total.size]
            for count in range(1, len(shares) + 1):
                if total.size - added(shares[:count])[0] == search.target.size != 0:
                    yield " - ".join(term.label for term in (total, *shares[:count]))


def _nothing_left(search: Search) -> Iterator[str]:
    if search.target.size == 0 and search.cues & Cue.WORKED_OUT:
        for a, b in combinations(search.like(search.before, search.target.unit)[:_FEWER], 2):
            if a.size == b.size:
                yield f"{b.label} - {a.label}"


def _lists(search: Search) -> Iterator[str]:
    """The total or the mean of the list that ends just before the value, or starts just after it."""
    for side, order in ((search.above, -1), (search.before, -1), (search.after, 1), (search.earlier, -1)):
        terms = search.like(side, search.target.unit)[:_LONGEST_LIST]
        total = net = Fraction(0)
        for count, term in enumerate(terms, 1):
            total += term.size
            net += -term.size if _is_taken_off(term) else term.size
            if count == 1:
                continue
            if search.adds and search.equals(total):
                yield added(terms[:count][::order])[1]
            if net != total and search.equals(abs(net)):
                sign = net < 0
                signed = (
                    f"{'+-'[_is_taken_off(each) != sign]} {each.label}" for each in terms[:count][::order]
                )
                yield " ".join(signed).removeprefix("+ ")
            if Cue.AVERAGE in search.cues and search.rounds(total / count):
                yield f"({added(terms[:count][::order])[1]}) / {count}"


def _is_taken_off(term: Term) -> bool:
    return term.negative or term.part is Part.DEDUCTED


def _multiples(search: Search) -> Iterator[str]:
    unstated = [Term(Fraction(n), BARE, str(n)) for n in _MULTIPLES]
    stated = search.counts() + [Term(Fraction(12), BARE, "12")] * (Cue.YEARLY in search.cues)
    for rank, term in enumerate(search.operands(_FEWER)):
        is_unit_price = term.part is Part.RATE and search.target.part is not Part.RATE
        likely = search.cues & Cue.WORKED_OUT or (rank == 0 and Cue.LISTED_PRICE not in search.cues)
        periods = search.periods() if is_unit_price else []
        for count in stated + periods + (unstated if likely or is_unit_price else []):
            if term.size * count.size == search.target.size and count is not term:
                yield f"{count.label} * {term.label}"


def _triples(search: Search) -> Iterator[str]:
    for a, b, c in combinations(search.operands(_FEWER), 3) if search.adds else ():
        if a.size + b.size + c.size == search.target.size:
            yield f"{c.label} + {b.label} + {a.label}"


def _shares(search: Search) -> Iterator[str]:
    """An amount divided by a count, or a percentage of an amount."""
    for term in search.pool(search.target.unit, 3):
        for count in search.counts() if Cue.SHARED in search.cues else ():
            if count is not term and search.rounds(term.size / count.size):
                yield f"{term.label} / {count.label}"
        if Cue.SHARED | Cue.YEARLY in search.cues and search.rounds(term.size / 12):
            yield f"{term.label} / 12"
        for rate in search.pool(PERCENT, 3) if search.target.unit != PERCENT else ():
            part = term.size * rate.size / 100
            if search.rounds(part):
                yield f"{term.label} * {rate.label} / 100"
            for sign, size in (("+", term.size + part), ("-", term.size - part)):
                if search.rounds(size):
                    yield f"{term.label} * (1 {sign} {rate.label} / 100)"


def _priced(search: Search) -> Iterator[str]:
    """A quantity at a price for each unit, a price for each unit, or an amount at a rate of exchange."""
    unit = search.target.unit
    if not units.is_money(unit):
        return
    nearest = [term for term in (*search.before[:4], *search.after[:3]) if term.supported and term.size]
    for amount, other in permutations(nearest, 2):
        if not units.is_money(amount.unit) or units.is_money(other.unit):
            continue
        if other.unit in (PERCENT, CLOCK, CALENDAR):
            continue
        exchanged = amount.unit != unit and other.unit == BARE and other.size.denominator > 1
        own = amount.unit == unit
        if (exchanged or (own and amount.part is Part.RATE)) and search.rounds(amount.size * other.written):
            yield f"{other.label} * {amount.label}"
        if (exchanged or (own and search.target.part is Part.RATE)) and search.rounds(
            amount.size / other.written
        ):
            yield f"{amount.label} / {other.label}"


def _ratios(search: Search) -> Iterator[str]:
    target = search.target
    if target.unit == PERCENT:
        for rate in search.near(PERCENT, 2):
            if 100 - rate.size == target.size:
                yield f"100 - {rate.label}"
    elif target.unit != BARE or search.step >= 1:
        return
    nearest = (*search.before, *search.after, *search.earlier)
    for unit in list(dict.fromkeys(t.unit for t in nearest if t.unit not in (PERCENT, CLOCK, CALENDAR)))[:2]:
        for a, b in permutations(search.pool(unit, 4), 2):
            if target.unit == BARE:
                if search.rounds(a.size / b.size):
                    yield f"{a.label} / {b.label}"
            elif search.rounds(100 * a.size / b.size):
                yield f"100 * {a.label} / {b.label}"
            elif search.rounds(100 * abs(a.size - b.size) / b.size):
                high, low = (a, b) if a.size > b.size else (b, a)
                yield f"100 * ({high.label} - {low.label}) / {b.label}"


def _intervals(search: Search) -> Iterator[str]:
    """The time between two times of day, or between two dates."""
    if search.target.unit != units.SECONDS:
        return
    for unit in (CLOCK, CALENDAR):
        for a, b in permutations(search.pool(unit, 6), 2):
            gap = (a.size - b.size) % units.DAY if unit == CLOCK else a.size - b.size
            # Odd seconds may be left out.
            if search.equals(gap) or (search.step == 60 and search.rounds(gap)):
                yield f"{a.label} - {b.label}"


def _conversions(search: Search) -> Iterator[str]:
    """A neighbour said again in another unit."""
    target, sign = search.target, -1 if search.target.negative else 1
    if target.unit == units.FAHRENHEIT:
        for term in search.pool(units.CELSIUS, 2):
            if search.rounds(sign * (term.signed * 9 / 5 + 32)):
                yield f"{term.label} * 9 / 5 + 32"
    elif target.unit == units.CELSIUS:
        for term in search.pool(units.FAHRENHEIT, 2):
            if search.rounds(sign * (term.signed - 32) * 5 / 9):
                yield f"({term.label} - 32) * 5 / 9"
    for term in search.near(target.unit, 2):
        # An allowance is rounded down: 23 kg is given as 50 lb.
        cut_short = target.size >= 10 * search.step and 0 < term.size - target.size < search.step
        if term.factor != target.factor and (cut_short or search.rounds(term.size)):
            yield term.label


def _shifts(search: Search) -> Iterator[str]:
    """A time or a date that lies a stated length of time from another."""
    target = search.target
    for point in search.pool(target.unit, 4):
        for length in search.pool(units.SECONDS, 3):
            for sign, size in (("+", point.size + length.size), ("-", point.size - length.size)):
                if (size - target.size) % units.DAY == 0 if target.unit == CLOCK else size == target.size:
                    yield f"{point.label} {sign} {length.label}"


_ARITHMETIC: tuple[Callable[[Search], Iterator[str]], ...] = (
    _pairs,
    _nothing_left,
    _lists,
    _rest_of_total,
    _multiples,
    _triples,
    _shares,
    _priced,
    _ratios,
    _intervals,
    _conversions,
    _unit_left_out,
    _rounded_again,
)


def formula(search: Search) -> str | None:
    forms = (_shifts,) if search.target.unit in (CLOCK, CALENDAR) else _ARITHMETIC
    return next((found for form in forms for found in form(search)), None)
