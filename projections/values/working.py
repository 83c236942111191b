"""The arithmetic of a run's answers: what may serve as an operand, and what has been derived so far."""

from collections import deque
from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction

from projections.events.quotes import ValueKind
from projections.values import units
from projections.values.derivation import CALENDAR, CLOCK, Search, Term, formula, shown
from projections.values.index import Index
from projections.values.readings import Clock, Day, Quantity, Value
from projections.values.wording import Cue, cues, day_offsets, step_of

# How many earlier answers with values lend their operands, and how many earlier messages a "tomorrow".
WINDOW = 3
# How many earlier results with columns lend their totals.
RESULTS = 8
# How many terms on each side of a value are looked at.
REACH = 80
MAX_SEARCHES = 500

# A date without a year is placed in a leap year, so that February 29 exists.
_SOME_YEAR = 2000


class Working:
    def __init__(self, evidence: Index) -> None:
        self._evidence = evidence
        self._answers: deque[list[Term]] = deque(maxlen=WINDOW)
        self._offsets: deque[list[int]] = deque(maxlen=WINDOW)
        self._totals: deque[dict[Fraction, str]] = deque(maxlen=RESULTS)
        # Arithmetic stays true, so a derived value may be said again after its operands have left the window.
        self._formulas: dict[tuple[str, Fraction], str] = {}

    def hear(self, message: str) -> None:
        self._offsets.append(day_offsets(message))

    def add_totals(self, totals: dict[Fraction, str]) -> None:
        if totals:
            self._totals.append(totals)

    def derive(self, text: str, values: Sequence[Value], found: Sequence[bool]) -> dict[int, str | None]:
        """For each value that was not found, by position: its formula, or None if it has none.

        One that the budget left untried is missing.
        """
        terms = [_term(text, value, supported) for value, supported in zip(values, found, strict=True)]
        missing = [at for at, value in enumerate(values) if not (found[at] or value.slight)]
        formulas: dict[int, str | None] = {at: None for at in missing if terms[at] is None}
        wanted = [(at, term) for at in missing if (term := terms[at])][:MAX_SEARCHES]
        earlier = [term for answer in reversed(self._answers) for term in answer] if wanted else []
        offsets = day_offsets(text) + [days for said in self._offsets for days in said] if wanted else []
        # Twice, since a total may stand before the subtotals that it is made of.
        for _ in range(2):
            for at, term in wanted:
                value = values[at]
                search = Search(term, _step(text, value), cues(text, value), *_around(terms, at), earlier)
                formulas[at] = derived = (
                    self._formulas.get((term.unit, term.size))
                    or formula(search)
                    or self._total(value, search)
                    or self._offset_date(value, offsets)
                )
                if derived:
                    terms[at] = term._replace(supported=True)
                    self._formulas[term.unit, term.size] = derived
            left = [(at, term) for at, term in wanted if not formulas[at]]
            wanted = left if len(left) < len(wanted) else []
        if kept := [term for term in reversed(terms) if term and term.supported and not term.small]:
            self._answers.append(kept[:REACH])
        return formulas

    def _total(self, value: Value, search: Search) -> str | None:
        first = value.readings[0]
        if not isinstance(first, Quantity) or Cue.TOTAL not in search.cues:
            return None
        size = search.target.size / Fraction(first.factor)
        return next((totals[size] for totals in reversed(self._totals) if size in totals), None)

    def _offset_date(self, value: Value, offsets: list[int]) -> str | None:
        """A date that is "tomorrow", or "a week later", from one in the evidence."""
        first = value.readings[0]
        if not isinstance(first, Day) or not (day := _date(first)):
            return None
        for days in offsets:
            base = day - timedelta(days)
            origin = Day(first.year and base.year, base.month, base.day)
            if origin.key() in self._evidence:
                length = "1 day" if abs(days) == 1 else f"{abs(days)} days"
                return f"{_day_label(origin)} {'+' if days > 0 else '-'} {length}"
        return None


def _around(terms: list[Term | None], at: int) -> tuple[list[Term], list[Term]]:
    before, after = reversed(terms[max(0, at - REACH) : at]), terms[at + 1 : at + 1 + REACH]
    return [term for term in before if term], [term for term in after if term]


def _step(text: str, value: Value) -> Fraction:
    first = value.readings[0]
    return Fraction(step_of(text, value, first)) if isinstance(first, Quantity) else Fraction(0)


def _date(day: Day) -> date | None:
    try:
        return (
            date(day.year or _SOME_YEAR, day.month, day.day)
            if not day.year or 1000 < day.year < 9000
            else None
        )
    except ValueError:
        return None


def _day_label(day: Day) -> str:
    return f"{day.year}-{day.month:02}-{day.day:02}".removeprefix("0-")


def _term(text: str, value: Value, supported: bool) -> Term | None:
    first = value.readings[0]
    if value.kind is ValueKind.IDENTIFIER:
        return None
    if isinstance(first, Quantity):
        label = text[value.start : value.end] if value.kind is ValueKind.MEASURE else shown(first.size)
        small = value.slight and value.kind is ValueKind.NUMBER
        usable = supported or (value.slight and not small)
        return Term(Fraction(first.size), first.unit, label, small, usable, first.negative)
    if isinstance(first, Clock):
        seconds = first.hour * 3600 + first.minute * 60 + first.second
        label = f"{first.hour:02}:{first.minute:02}"
        return Term(Fraction(seconds or units.DAY), CLOCK, label, supported=supported)
    if isinstance(first, Day) and (day := _date(first)):
        return Term(Fraction(day.toordinal() * units.DAY), CALENDAR, _day_label(first), supported=supported)
    return None
