"""The other runs that hold a run's conversation, as when a file was imported again under other rules."""

from dataclasses import dataclass

from ledger.store.history import StoredHistory, labels_of
from ledger.store.tables import Session, Tables
from ledger.store.views import RunRow, Tagger, Views
from projections.events.runs import ImportMarked
from projections.events.traces import SpanReceived

# A mark that more runs share is that of a greeting, or of a system prompt.
_COMMON = 50


@dataclass(frozen=True)
class Twins:
    # They hold the same conversation. What is ordered for the run is done to them too.
    same: tuple[str, ...] = ()
    # They hold a longer or shorter one, or some of the same traces, and may be another person's.
    overlapping: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Marks:
    # The keyed hashes that it is filed under, and those of them that say where it ends or which traces it
    # has.
    every: frozenset[str]
    telling: frozenset[str]


def twins_of(session: Session, run: RunRow) -> Twins:
    views, ours, labels = Views(session), _marks(session, run), labels_of(session, run)
    same = {*labels.get("replaces", ()), *labels.get("replaced_by", ())}
    filed = (views.find(tag, _COMMON + 1) for tag in ours.every)
    near = {each.run for found in filed if len(found) <= _COMMON for each in found} - {run.id}
    rows = [row for other in sorted(near | same) if (row := views.run(other)) and row.erased is None]
    marks = {row.id: _marks(session, row) for row in rows}
    # The labels are anyone's to write, so each must name the other.
    named = {row.id for row in rows if row.id in same and _names(session, row, run.id)}
    same = named | {
        other for other, theirs in marks.items() if ours.telling and theirs.telling == ours.telling
    }
    overlapping = (
        o for o, theirs in marks.items() if theirs.telling & ours.every or ours.telling & theirs.every
    )
    return Twins(tuple(sorted(same)), tuple(other for other in overlapping if other not in same))


def _names(session: Session, run: RunRow, other: str) -> bool:
    labels = labels_of(session, run)
    return other in (*labels.get("replaces", ()), *labels.get("replaced_by", ()))


def _marks(session: Session, run: RunRow) -> _Marks:
    if run.erased is not None:
        return _Marks(frozenset(), frozenset())
    history, tag = StoredHistory(run, lambda: session), Tagger(Tables(session))
    every, telling, before = set[str](), set[str](), 0
    for event in history.events([ImportMarked.TYPE, SpanReceived.TYPE]):
        match event.body:
            case SpanReceived(trace=trace):
                telling.add(tag("trace", trace))
            case ImportMarked(lookups=lookups, items=items) if items:
                # A mark opens with a hash for each item that is new, or for all if none was filed before.
                links = items if len(lookups) > items else items - before
                every.update(lookups[:links])
                telling, before = set(lookups[links - 1 : links]), items
    return _Marks(frozenset(every | telling), frozenset(telling))
