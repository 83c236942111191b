"""Which of the verified runs a report shows, or are judged again. A run is taken whole or not at all."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ledger.audit.contents import Contents, VerifiedRow, readable
from ledger.audit.run_index import IndexedRun
from ledger.errors import NotFoundError
from ledger.explain.periods import TOLD, Dates, Where, happened
from ledger.files import StrPath
from ledger.store.redacted_labels import hidden_in, runs_with
from projections.events.base import Body, Event
from projections.events.runs import RunLabelled, RunOpened, labels_among

_BATCH = 1024
_Labelled = list[Event[Body]]


@dataclass(frozen=True)
class Selection:
    # Names or ids. With none, every run.
    runs: tuple[str, ...] = ()
    where: Where = field(default_factory=Where)

    @classmethod
    def parse(cls, runs: str | Iterable[str], where: Where) -> "Selection":
        return cls(tuple(dict.fromkeys([runs] if isinstance(runs, str) else runs)), where)

    def of(self, contents: Contents, path: StrPath) -> list[IndexedRun]:
        """In the order opened. It reads the verified events of `path`, and no read model."""
        runs = list(contents.runs())
        if self.runs:
            runs = self._named(contents, runs)
        if not self.where:
            return runs
        labelled: dict[str, _Labelled] = {}
        for at in range(0, len(runs), _BATCH):
            with contents.reading() as rows:
                for run in runs[at : at + _BATCH]:
                    if (labels := self._labels_if_within(rows.at(run.indexes))) is not None:
                        labelled[run.id] = labels
        for key, value in self.where.pairs:
            plain = {run for run, events in labelled.items() if value in labels_among(events).get(key, ())}
            held = {run: hidden_in(events, key) for run, events in labelled.items() if run not in plain}
            labelled = {run: labelled[run] for run in plain | runs_with(Path(path), key, value, held)}
        return [run for run in runs if run.id in labelled]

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

    def _labels_if_within(self, rows: Iterable[VerifiedRow]) -> _Labelled | None:
        """The events that label a run, or None if it is outside the dates."""
        # Results are passed over as they come: one run's can be more than memory holds.
        where, recorded, kept = self.where, False, list[VerifiedRow]()
        for row in rows:
            recorded = recorded or where.covers(row.time, row.time)
            if row.type in (RunLabelled.TYPE, *TOLD):
                kept.append(row)
        labelled = list(readable(row for row in kept if row.type == RunLabelled.TYPE))
        span = happened(labels_among(labelled), readable(row for row in kept if row.type in TOLD))
        if span is None or where.dates == Dates.RECORDED:
            within = recorded
        else:
            within = where.covers(*span) or (recorded and where.dates == Dates.EITHER)
        return labelled if within else None
