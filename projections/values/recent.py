"""The columns and counts of the last few results, whose totals need not have their operands in an answer.

A column has one total, so these add few ways for a wrong value to pass, where sums of any two figures of a
result would pass nearly all.
"""

from collections import deque
from decimal import Decimal
from fractions import Fraction
from functools import reduce

from projections.values.cues import Cue
from projections.values.readings import BARE, EXACT
from projections.values.search import Search, shown
from projections.values.sheets import Sheet

RESULTS = 8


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
        for sheet, totals in self._results:
            if target.unit == BARE and search.step == 1 and target.size in sheet.counts:
                return sheet.counts[int(target.size)]
            if not search.cues & (Cue.TOTAL | Cue.AVERAGE):
                continue
            for column, total in zip(sheet.columns, totals, strict=True):
                size = Fraction(total) * target.factor
                if Cue.TOTAL in search.cues and size == target.size:
                    return _sum(column)
                if Cue.AVERAGE in search.cues and search.rounds(size / len(column)):
                    return f"({_sum(column)}) / {len(column)}"
        return None


def _sum(column: list[Decimal]) -> str:
    return " + ".join(map(shown, column)).replace("+ -", "- ")
