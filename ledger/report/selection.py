"""Which runs a report shows. A run is shown whole or not at all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from ledger.audit.contents import Contents, Rows, readable
from ledger.audit.run_index import IndexedRun
from ledger.errors import InputError, NotFoundError
from projections.events.runs import RunOpened

_BATCH = 1024


@dataclass(frozen=True)
class Selection:
    # Names or ids. With none, every run.
    runs: tuple[str, ...] = ()
    # Days in UTC, both included.
    from_date: date | None = None
    to_date: date | None = None

    @classmethod
    def parse(
        cls,
        runs: str | Iterable[str] = (),
        from_date: date | str | None = None,
        to_date: date | str | None = None,
    ) -> "Selection":
        first, last = _day(from_date, "from"), _day(to_date, "to")
        if first and last and first > last:
            raise InputError(f'The "from" date, {first}, is after the "to" date, {last}. Swap them.')
        return cls(tuple(dict.fromkeys([runs] if isinstance(runs, str) else runs)), first, last)

    def of(self, contents: Contents) -> list[IndexedRun]:
        """In the order opened. Names and times are read from verified events, never from a read model."""
        runs = list(contents.runs())
        if self.runs:
            runs = self._named(contents, runs)
        if self.from_date is None and self.to_date is None:
            return runs
        chosen: list[IndexedRun] = []
        for at in range(0, len(runs), _BATCH):
            with contents.reading() as rows:
                chosen += (run for run in runs[at : at + _BATCH] if self._active(rows, run))
        return chosen

    def _named(self, contents: Contents, runs: list[IndexedRun]) -> list[IndexedRun]:
        """As for other commands, a name comes before an id."""
        wanted = set(self.runs)
        found = {run.id: run.id for run in runs if run.id in wanted}
        whole = [run for run in runs if run.erased is None]
        for at in range(0, len(whole), _BATCH):
            with contents.reading() as rows:
                by_first = {run.indexes[0]: run.id for run in whole[at : at + _BATCH]}
                for event in readable(rows.at(list(by_first))):
                    if isinstance(event.body, RunOpened) and event.body.name in wanted:
                        found[event.body.name] = by_first[event.index]
        for reference in self.runs:
            if reference not in found:
                raise NotFoundError(
                    f"There is no run {reference[:200]!r}. `claimledger runs` lists them."
                    " An erased run has no name, so give its id."
                )
        ids = set(found.values())
        return [run for run in runs if run.id in ids]

    def _active(self, rows: Rows, run: IndexedRun) -> bool:
        """Whether an event of the run was recorded within the dates. Times never fall along a log."""
        first, last = str(self.from_date or date.min), str(self.to_date or date.max)
        low, high = 0, len(run.indexes)
        while low < high:
            middle = (low + high) // 2
            (row,) = rows.at([run.indexes[middle]])
            if row.time[:10] < first:
                low = middle + 1
            elif row.time[:10] > last:
                high = middle
            else:
                return True
        return False


def _day(given: date | str | None, name: str) -> date | None:
    if given is None or (isinstance(given, date) and not isinstance(given, datetime)):
        return given
    if isinstance(given, str) and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", given):
        with suppress(ValueError):
            return date.fromisoformat(given)
    raise InputError(f'The "{name}" date, {str(given)[:40]!r}, is not a day. Write it as in 2031-03-04.')
