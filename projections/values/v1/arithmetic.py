"""The arithmetic of a run's answers: what may serve as an operand, and what has been derived so far."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from projections.events.quotes import ValueKind
from projections.values.v1 import derivation, tables, units, wider
from projections.values.v1.cues import Cue, cues, part
from projections.values.v1.equations import Equation, equations
from projections.values.v1.families import families
from projections.values.v1.hedges import step_of
from projections.values.v1.index import Index
from projections.values.v1.lookup import Match
from projections.values.v1.moments import Moments, day_term
from projections.values.v1.readings import PERCENT, Clock, Day, Quantity, Value
from projections.values.v1.recent import RecentResults
from projections.values.v1.search import CLOCK, Search, Term, shown

# How many earlier answers with values lend their operands.
WINDOW = 3
# How many terms on each side of a value are looked at.
REACH = 80
# For one answer: how many values are searched for at all, and how many searches go on to the longer formulas.
MAX_SEARCHES = 500
MAX_WIDER = 20

_AMOUNTS = (ValueKind.MONEY, ValueKind.NUMBER)


class Working:
    def __init__(self, evidence: Index) -> None:
        self.moments = Moments(evidence)
        self.results = RecentResults()
        self._answers: deque[list[Term]] = deque(maxlen=WINDOW)
        # The first amounts of the user's last message.
        self._asked: list[Term] = []
        # Arithmetic stays true, so a derived value may be said again after its operands have left the window.
        self._formulas: dict[tuple[str, Fraction], str] = {}

    def hear(self, message: str, values: Iterable[Value]) -> None:
        """Take in a user's message, with those of its values that are evidence."""
        self.moments.hear(message)
        numbers = (value.readings[0] for value in values if value.kind in _AMOUNTS and not value.slight)
        amounts = (number for number in numbers if isinstance(number, Quantity))
        self._asked = [Term(Fraction(each.size), each.unit, shown(each.size)) for each in islice(amounts, 2)]

    def derive(
        self, text: str, values: Sequence[Value], matches: Sequence[Match | None]
    ) -> dict[int, str | None]:
        """For each value that was not found, by position: its formula, or None if it has none.

        One that the budget left untried is missing.
        """
        terms = [term_of(text, value, match) for value, match in zip(values, matches, strict=True)]
        missing = [at for at, value in enumerate(values) if not (matches[at] or value.slight)]
        formulas: dict[int, str | None] = {at: None for at in missing if terms[at] is None}
        if wanted := [(at, term) for at in missing if (term := terms[at])][:MAX_SEARCHES]:
            formulas |= self._searched(text, values, terms, wanted)
        if kept := [term for term in reversed(terms) if term and term.supported and not term.small]:
            self._answers.append(kept[:REACH])
        return formulas

    def _searched(
        self, text: str, values: Sequence[Value], terms: list[Term | None], wanted: list[tuple[int, Term]]
    ) -> dict[int, str | None]:
        """Marks in `terms` those that it derives, so that they serve as operands in turn."""
        formulas: dict[int, str | None] = {}
        earlier = [term for answer in reversed(self._answers) for term in answer]
        columns, offsets = tables.columns(text, values), self.moments.offsets(text)
        written = {each.result: each for each in equations(text, values, terms)}
        miscalculated = {
            at
            for each in written.values()
            if each.plain and not _holds(each, text, values, terms)
            for at in (*each.operands, each.result)
        }
        wider_left = MAX_WIDER
        # Twice, since a total may stand before the subtotals that it is made of.
        for _ in range(2):
            for at, term in wanted:
                value, column = values[at], columns.get(at)
                said = cues(text, value, column.heading if column else "")
                step, hedged = precision(text, value)
                # "$231K" claims no more than its three digits.
                scaled = term.factor < step <= term.size / 100
                before, after = reversed(terms[max(0, at - REACH) : at]), terms[at + 1 : at + 1 + REACH]
                above = (
                    [terms[i] for i in range(at - 1, max(-1, at - 4 * REACH), -1) if columns.get(i) == column]
                    if column
                    else []
                )
                search = Search(
                    term,
                    step,
                    said,
                    before=[each for each in before if each],
                    after=[each for each in after if each],
                    earlier=self.moments.today + earlier if Cue.FROM_TODAY in said else earlier,
                    above=[each for each in above if each],
                    rough=(hedged or scaled) and bool(said & Cue.WORKED_OUT),
                )
                derived = self._formulas.get((term.unit, term.size))
                if at in written and _follows(written[at], text, values, terms):
                    derived = written[at].formula
                elif not derived and at not in miscalculated:
                    derived = short_formula(search, self.results) or self.moments.formula(
                        text, value, offsets
                    )
                    if not derived and wider_left:
                        wider_left -= 1
                        derived = wider.formula(search, families(search, self.results.sheets, self._asked))
                formulas[at] = derived
                if derived:
                    terms[at] = term._replace(supported=True, formula=derived)
                    # What was only "about" so has not been shown to be so.
                    if not (hedged or scaled):
                        self._formulas[term.unit, term.size] = derived
            left = [(at, term) for at, term in wanted if not formulas[at]]
            wanted = left if len(left) < len(wanted) else []
        return formulas


def short_formula(search: Search, results: RecentResults) -> str | None:
    found = derivation.formula(search) or results.formula(search)
    sides = search.before[:4], search.after[:2], search.above
    if found or not any(term.unrounded for side in sides for term in side):
        return found
    # The answer rounds its operands, and may have worked with the figures as they were served.
    before, after, above = (list(map(_unrounded, side)) for side in sides)
    rough = bool(search.cues & Cue.WORKED_OUT)
    return derivation.formula(
        replace(search, before=before, after=after, earlier=(), above=above, rough=rough)
    )


def _holds(equation: Equation, text: str, values: Sequence[Value], terms: list[Term | None]) -> bool:
    result = terms[equation.result]
    assert result
    step = precision(text, values[equation.result])[0]
    # A measure is worked in the unit that it is written in, and a ratio may be given in percent.
    scales = (1, 100) if result.unit == PERCENT else (1,) if units.is_money(result.unit) else (result.factor,)
    return any(abs(equation.size * scale - result.size) * 2 <= step for scale in scales)


def _follows(equation: Equation, text: str, values: Sequence[Value], terms: list[Term | None]) -> bool:
    operands = (terms[at] for at in equation.operands)
    return all(term and (term.supported or term.small) for term in operands) and _holds(
        equation, text, values, terms
    )


def _unrounded(term: Term) -> Term:
    if term.unrounded is None:
        return term
    return term._replace(size=Fraction(term.unrounded), label=shown(term.unrounded))


def precision(text: str, value: Value) -> tuple[Fraction, bool]:
    first = value.readings[0]
    step, hedged = step_of(text, value, first) if isinstance(first, Quantity) else (0, False)
    return Fraction(step), hedged


def term_of(text: str, value: Value, match: Match | None) -> Term | None:
    first, supported = value.readings[0], match is not None
    if value.kind is ValueKind.IDENTIFIER:
        return None
    if isinstance(first, Quantity):
        label = text[value.start : value.end] if value.kind is ValueKind.MEASURE else shown(first.size)
        small = value.slight and value.kind is ValueKind.NUMBER
        return Term(
            Fraction(first.size),
            first.unit,
            label,
            small,
            supported or (value.slight and not small),
            first.negative,
            Fraction(first.factor),
            part(text, value),
            match.figure if match else None,
        )
    if isinstance(first, Clock):
        seconds = first.hour * 3600 + first.minute * 60 + first.second
        label = f"{first.hour:02}:{first.minute:02}" + f":{first.second:02}" * bool(first.second)
        return Term(Fraction(seconds or units.DAY), CLOCK, label, supported=supported)
    return day_term(first, supported) if isinstance(first, Day) else None
