"""The other runs that hold a run's conversation, as when a file was imported again under other rules."""

from dataclasses import dataclass

from ledger.store.history import StoredHistory, labels_of
from ledger.store.tables import Session, Tables
from ledger.store.views import RunRow, Tagger, Views, label_tag
from projections.events.runs import ImportMarked
from projections.events.traces import SpanReceived

# A mark that more runs share is that of a greeting, or of a system prompt.
_COMMON = 50
_TIES = ("replaces", "overlaps")


@dataclass(frozen=True)
class Twins:
    # They hold the same conversation. What is ordered for the run is done to them too.
    same: tuple[str, ...] = ()
    # They hold a longer or shorter one, some of the same traces, or the copy of release 1.0, and may be
    # another person's.
    overlapping: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Marks:
    # The keyed hashes that it is filed under, and those of them that say where it ends or which traces it
    # has.
    every: frozenset[str]
    telling: frozenset[str]


def twins_of(session: Session, run: RunRow) -> Twins:
    views, tag, ours, labels = (
        Views(session),
        Tagger(Tables(session)),
        _marks(session, run),
        labels_of(session, run),
    )
    # Release 1.0 kept no user, so a run of its that a later import names may be another person's only record.
    tied = {other for key in _TIES for other in labels.get(key, ())}
    tied |= {found.run for key in _TIES for found in views.find(label_tag(tag, key, run.id))}
    filed = (views.find(each, _COMMON + 1) for each in ours.every)
    near = {each.run for found in filed if len(found) <= _COMMON for each in found}
    rows = (views.run(other) for other in sorted((near | tied) - {run.id}))
    same, overlapping = list[str](), list[str]()
    for row in (row for row in rows if row and row.erased is None):
        theirs = _marks(session, row)
        if ours.telling and theirs.telling == ours.telling:
            same.append(row.id)
        elif row.id in tied or theirs.telling & ours.every or ours.telling & theirs.every:
            overlapping.append(row.id)
    return Twins(tuple(same), tuple(overlapping))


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
