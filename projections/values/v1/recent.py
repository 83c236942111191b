"""The columns and counts of the last few results, whose totals need not have their operands in an answer.

A column has one total, so these add few ways for a wrong value to pass, where sums of any two figures of a
result would pass nearly all.
"""

from collections import deque
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import product

from projections.values.v1.cues import Cue
from projections.values.v1.readings import BARE, EXACT, PERCENT
from projections.values.v1.search import Search, shown
from projections.values.v1.sheets import Sheet

RESULTS = 8
# A total of this many steps of its last place is too rare to need a word that calls it one, or to be exact.
# Prices crowd together, so an amount that is written in full needs more.
_RARE, _RARE_AMOUNT = 200, 1000


class RecentResults:
    def __init__(self) -> None:
        # The latest first, each with the totals of its columns.
        self._results: deque[tuple[Sheet, list[Decimal]]] = deque(maxlen=RESULTS)

    def add(self, sheet: Sheet) -> None:
        if sheet:
            self._results.appendleft((sheet, [reduce(EXACT.add, each).copy_abs() for each in sheet.columns]))

    @property
    def sheets(self) -> list[Sheet]:
        return [sheet for sheet, _ in self._results]

    def formula(self, search: Search) -> str | None:
        target = search.target
        least = _RARE if target.unit == BARE or search.step > target.factor else _RARE_AMOUNT
        rare = target.size >= least * search.step and Cue.LISTED_PRICE not in search.cues
        totalled = Cue.TOTAL in search.cues or (rare and search.adds)
        # A column of rates may be in fractions.
        factors = (Fraction(1), Fraction(100)) if target.unit == PERCENT else (target.factor,)
        for sheet, totals in self._results:
            if target.unit == BARE and search.step == 1 and target.size in sheet.counts:
                return sheet.counts[int(target.size)]
            if not (totalled or Cue.AVERAGE in search.cues):
                continue
            for (column, total), factor in product(zip(sheet.columns, totals, strict=True), factors):
                size = Fraction(total) * factor
                if totalled and (search.rounds(size) if rare else size == target.size):
                    return _sum(column)
                if Cue.AVERAGE in search.cues and search.rounds(size / len(column)):
                    return f"({_sum(column)}) / {len(column)}"
        return None


def _sum(column: list[Decimal]) -> str:
    return " + ".join(map(shown, column)).replace("+ -", "- ")
