"""Finds how the values that the evidence lacks follow from those that it has.

Written arithmetic comes first, then version 1's short formulas among the nearest values, and last the longer
ones, which are admitted only while together they would pass few values by chance.

Sums must be exact, unless the answer says "about", rounds their operands, or gives three digits and a scale
($231K). Ratios must hold to the precision written. Written arithmetic that is wrong is not derived in another
way. A "difference" is never a sum, and a plain "total" subtracts only a deduction.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, product

from projections.values.v1 import families, tables, units, wider
from projections.values.v1.arithmetic import precision, short_formula
from projections.values.v1.cues import Cue, Part, cues
from projections.values.v1.moments import Moments
from projections.values.v1.readings import BARE, PERCENT
from projections.values.v1.recent import RecentResults
from projections.values.v1.search import CALENDAR, CLOCK, Search, Term
from projections.values.v2 import operands, vocabulary
from projections.values.v2.expressions import CONSTANTS, Expression, expressions
from projections.values.v2.mentions import Mention
from projections.values.v2.operands import Operands
from projections.values.v2.words import stem_set

# How many terms on each side of a value are looked at.
REACH = 80
# For one answer: how many values are searched for at all, and how many searches go on to the longer formulas.
MOST_SEARCHES = 500
MOST_LONGER = 20
# A whole number below this is short.
_SHORT = 200
_BESIDE = 12
_OPERATORS = stem_set("x times gives giving equals plus minus divided multiplied makes")

_PERIOD = re.compile(
    rf"\b(?:for|per|a|an|one|the|each|every) (?:whole |full )?({'|'.join(vocabulary.PERIODS)})\b|/(\w++)",
    re.ASCII,
)


@dataclass(frozen=True)
class Background:
    """What the run lends to an answer's arithmetic."""

    # The supported values of the last answers, the nearest first: those that may be operands, and all.
    earlier: list[Term]
    remembered: list[Term]
    # The latest results, and the amounts that the user last named.
    results: list[Operands]
    asked: list[Term]
    moments: Moments

    @cached_property
    def recent(self) -> RecentResults:
        recent = RecentResults()
        for result in reversed(self.results):
            recent.add(result.sheet)
        return recent


class Arithmetic:
    """Marks in `terms` those that it derives, so that they serve as operands in turn."""

    def __init__(self, text: str, mentions: Sequence[Mention], terms: list[Term | None]) -> None:
        self._text, self._mentions, self.terms = text, mentions, terms
        self._values = values = [mention.value for mention in mentions]
        self._written = {each.result: each for each in expressions(text, values, terms)}
        self._longer_left = MOST_LONGER
        # It reads the whole answer.
        self._offsets = cache(lambda moments: moments.offsets(text))
        # The factors in written arithmetic that need no source.
        self.constants = {
            at for each in self._written.values() for at in each.operands if self._is_constant(at)
        }

    def derive(self, wanted: list[int], background: Callable[[], Background]) -> dict[int, str | None]:
        """For each position: its formula, or None if it has none. One that was left untried is missing."""
        formulas: dict[int, str | None] = dict.fromkeys(at for at in wanted if self.terms[at] is None)
        wanted = [at for at in wanted if at not in formulas and at not in self.constants][:MOST_SEARCHES]
        # A wrong sum is not put right by some other formula that happens to fit.
        faulty = [each for each in self._written.values() if each.plain and not self._holds(each)]
        wrong = {at for each in faulty for at in (*each.operands, each.result)}
        # Twice, since a total may stand before the subtotals that it is made of.
        for _ in range(2):
            for at in wanted:
                written, term = self._written.get(at), self.terms[at]
                assert term
                if written and self._holds(written) and all(map(self._stands, written.operands)):
                    formulas[at] = written.formula
                else:
                    formulas[at] = None if at in wrong else self._searched(at, term, background())
                self.take(at, formulas[at])
            left = [at for at in wanted if not formulas[at]]
            wanted = left if len(left) < len(wanted) else []
        return formulas

    def is_written(self, at: int) -> bool:
        return at in self._written

    def take(self, at: int, formula: str | None) -> None:
        """Note a value that has been derived in another way."""
        if formula and (term := self.terms[at]):
            # What was only "about" so has not been shown to be so.
            hedged = precision(self._text, self._values[at])[1]
            self.terms[at] = term._replace(supported=True, formula=None if hedged else formula)

    def _is_constant(self, at: int) -> bool:
        term = self.terms[at]
        if term is None or term.written not in CONSTANTS:
            return False
        # The 30 of "30 nights" is a claim.
        return term.unit == units.SECONDS or (
            term.unit == BARE and _OPERATORS.issuperset(self._mentions[at].noun[:1])
        )

    def _stands(self, at: int) -> bool:
        term = self.terms[at]
        return bool(term and (term.supported or term.small or at in self.constants))

    def _holds(self, written: Expression) -> bool:
        result = self.terms[written.result]
        assert result
        step = precision(self._text, self._values[written.result])[0]
        # A measure is worked in the unit that it is written in, and a ratio may be given in percent.
        scales = (
            (1, 100) if result.unit == PERCENT else (1,) if units.is_money(result.unit) else (result.factor,)
        )
        return any(abs(written.size * scale - result.size) * 2 <= step for scale in scales)

    @cached_property
    def _columns(self) -> dict[int, tables.Column]:
        return tables.columns(self._text, self._values)

    def _searched(self, at: int, term: Term, background: Background) -> str | None:
        for other in chain(self.terms, background.remembered):
            alike = other and (other.unit == term.unit or BARE in (other.unit, term.unit))
            if other and alike and other.formula and other.size == term.size:
                return other.formula
        search, value = self._search(at, term, background), self._values[at]
        moments = background.moments
        found = (
            short_formula(self._narrowed(at, search), background.recent)
            or moments.formula(self._text, value, self._offsets(moments))
            or self._over_a_period(at, search)
            or _pro_rata(search)
            or self._of_the_whole(at, search)
        )
        if found or not self._longer_left:
            return found
        self._longer_left -= 1
        longer = families.families(search, background.recent.sheets, background.asked)
        return wider.formula(search, chain(longer, operands.families(search, background.results)))

    def _search(self, at: int, term: Term, background: Background) -> Search:
        value, column, terms = self._values[at], self._columns.get(at), self.terms
        said = cues(self._text, value, column.heading if column else "")
        step, hedged = precision(self._text, value)
        # "$231K" claims no more than its three digits.
        scaled = term.factor < step <= term.size / 100
        rows = range(at - 1, max(-1, at - 4 * REACH), -1) if column else ()
        return Search(
            term,
            step,
            said,
            before=list(filter(None, reversed(terms[max(0, at - REACH) : at]))),
            after=list(filter(None, terms[at + 1 : at + 1 + REACH])),
            earlier=background.moments.today * (Cue.FROM_TODAY in said) + background.earlier,
            above=list(filter(None, (terms[row] for row in rows if self._columns.get(row) == column))),
            rough=(hedged or scaled) and bool(said & Cue.WORKED_OUT),
        )

    def _narrowed(self, at: int, search: Search) -> Search:
        """A short figure follows from something by chance, so with no word of arithmetic it must be close."""
        mention, term = self._mentions[at], search.target
        if (mention.first or mention.last) and (mention.first or mention).ranged:
            search = replace(search, cues=search.cues | Cue.LISTED_PRICE)
        short = term.size < _SHORT * term.factor <= _SHORT * search.step and not units.is_money(term.unit)
        if not short or search.cues & (Cue.WORKED_OUT | Cue.AVERAGE) or search.above:
            return search
        near = range(max(0, at - REACH), min(len(self.terms), at + REACH))
        close = (mention.statement, mention.statement.previous, self._mentions[max(0, at - 1)].statement)
        own = {id(self.terms[each]) for each in near if self._mentions[each].statement in close}
        before, after, earlier = (
            [each for each in side if id(each) in own or each.unit in (CLOCK, CALENDAR)]
            for side in (search.before, search.after, search.earlier)
        )
        return replace(search, before=before, after=after, earlier=earlier)

    def _of_the_whole(self, at: int, search: Search) -> str | None:
        """The amount just before a percentage, as a share of the greatest that the answer gives."""
        part = self.terms[at - 1] if at and search.target.unit == PERCENT else None
        if not (part and part.supported) or self._values[at].start - self._values[at - 1].end > _BESIDE:
            return None
        like = search.like([*search.before, *search.after], part.unit)
        whole = max(like, key=lambda term: term.size, default=part)
        if whole.size > part.size and search.rounds(100 * part.size / whole.size):
            return f"100 * {part.label} / {whole.label}"
        return None

    def _over_a_period(self, at: int, search: Search) -> str | None:
        """The amount before it, over a period named in words: "a week" is seven of a daily rate."""
        value = self._values[at]
        named = _PERIOD.finditer(self._text, max(0, value.start - 40), value.end + 16)
        counts = {count for period in named for count in vocabulary.PERIODS.get(period[1] or period[2], ())}
        for rate in search.pool(search.target.unit, 1) if units.is_money(search.target.unit) else ():
            for count in sorted(counts):
                if search.equals(rate.size * count):
                    return f"{count} * {rate.label}"
                if (
                    search.rounds(rate.size / count)
                    and rate.part is not Part.DEDUCTED
                    and search.step < Fraction(1)
                ):
                    return f"{rate.label} / {count}"
        return None


def _pro_rata(search: Search) -> str | None:
    """So many days' worth of a monthly or a yearly amount."""
    lengths = [each for each in search.periods() if each.unit == units.SECONDS][:1]
    if not units.is_money(search.target.unit) or search.step >= 1:
        return None
    for length, amount, days in product(lengths, search.near(search.target.unit, 2), (30, 365)):
        if search.rounds(amount.size * length.size / days):
            return f"{amount.label} * {length.size} / {days}"
    return None
