"""The arithmetic of a run's answers: what may serve as an operand, and what has been derived so far."""

import re
from collections import deque
from collections.abc import Sequence
from datetime import date
from fractions import Fraction

from projections.events.quotes import ValueKind
from projections.values import units
from projections.values.derivation import CALENDAR, CLOCK, Search, Term, formula, shown
from projections.values.readings import Clock, Day, Quantity, Value
from projections.values.wording import step_of

# How many earlier answers with values lend operands, and how many terms on each side of a value do.
WINDOW = 3
REACH = 80
# The most searches for one answer.
MAX_SEARCHES = 500

_ADJACENT_DAY = re.compile(
    r"\b(?:tomorrow|yesterday|(?:next|following|previous) day|day (?:after|before))\b",
    re.ASCII | re.IGNORECASE,
)
_ONE_DAY = Term(Fraction(units.DAY), units.SECONDS, "1 day")
# A date without a year is placed in a leap year, so that February 29 exists.
_SOME_YEAR = 2000


class Working:
    def __init__(self) -> None:
        self._window: deque[list[Term]] = deque(maxlen=WINDOW)
        # Arithmetic stays true, so a derived value may be said again after its operands have left the window.
        self._formulas: dict[tuple[str, Fraction], str] = {}

    def derive(self, text: str, values: Sequence[Value], found: Sequence[bool]) -> dict[int, str | None]:
        """For each value that was not found, by position: its formula, or None if it has none.

        One that the budget left untried is missing.
        """
        terms = [_term(text, value, supported) for value, supported in zip(values, found, strict=True)]
        earlier = [term for answer in reversed(self._window) for term in answer]
        if _ADJACENT_DAY.search(text):
            earlier.insert(0, _ONE_DAY)
        wanted = [at for at, value in enumerate(values) if not (found[at] or value.slight)]
        formulas: dict[int, str | None] = {at: None for at in wanted if terms[at] is None}
        wanted = [at for at in wanted if at not in formulas][:MAX_SEARCHES]
        # Twice, since a total may stand before the subtotals that it is made of.
        for _ in range(2):
            for at in wanted:
                term = terms[at]
                assert term
                formulas[at] = self._formulas.get((term.unit, term.size)) or formula(
                    Search(term, _step(text, values[at]), *_around(terms, at), earlier)
                )
                if derived := formulas[at]:
                    terms[at] = term._replace(supported=True)
                    self._formulas[term.unit, term.size] = derived
            if not any(formulas[at] for at in wanted):
                break
            wanted = [at for at in wanted if not formulas[at]]
        if kept := [term for term in reversed(terms) if term and term.supported and not term.small]:
            self._window.append(kept[:REACH])
        return formulas


def _around(terms: list[Term | None], at: int) -> tuple[list[Term], list[Term]]:
    before, after = reversed(terms[max(0, at - REACH) : at]), terms[at + 1 : at + 1 + REACH]
    return [term for term in before if term], [term for term in after if term]


def _step(text: str, value: Value) -> Fraction:
    first = value.readings[0]
    return Fraction(step_of(text, value, first)) if isinstance(first, Quantity) else Fraction(0)


def _term(text: str, value: Value, supported: bool) -> Term | None:
    first = value.readings[0]
    if value.kind is ValueKind.IDENTIFIER:
        return None
    if isinstance(first, Quantity):
        label = text[value.start : value.end] if value.kind is ValueKind.MEASURE else shown(first.size)
        small = value.slight and value.kind is ValueKind.NUMBER
        return Term(Fraction(first.size), first.unit, label, small, supported or (value.slight and not small))
    if isinstance(first, Clock):
        seconds = first.hour * 3600 + first.minute * 60 + first.second
        return Term(
            Fraction(seconds or units.DAY), CLOCK, f"{first.hour:02}:{first.minute:02}", False, supported
        )
    if isinstance(first, Day):
        try:
            day = date(first.year or _SOME_YEAR, first.month, first.day)
        except ValueError:
            return None
        label = day.isoformat() if first.year else day.isoformat()[5:]
        return Term(Fraction(day.toordinal() * units.DAY), CALENDAR, label, False, supported)
    return None
