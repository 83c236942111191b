"""Settling a run: working out the conversation that its stored spans show, and recording what it lacks.

A span that comes after that settles the run again. An answer first seen then is judged on the whole run,
later evidence included.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ledger.importers.item_events import Appender, Written
from ledger.importers.items import Answer, Call, Gap, Item, Omitted, Result, Said
from ledger.importers.labels import happened, merged
from ledger.importers.thread import Thread, likeness
from ledger.importers.traces import repeats, threads
from ledger.importers.traces.telling import Telling
from ledger.importers.traces.trace import Trace, traces_of
from ledger.store.history import StoredHistory
from ledger.store.tables import Session
from ledger.store.views import RunRow, Views
from projections.events.conversation import Role
from projections.events.runs import ImportMarked
from projections.events.traces import SpanReceived, TraceSettled

# Filed with a run for a trace that began in it, and went on in another.
LEFT = "trace that left a run"

_LATEST = "(SELECT COALESCE(MAX(idx), -1) FROM run_events WHERE run = runs.first_idx AND type = ?)"


class Settlement:
    """Nothing is written until `record`."""

    def __init__(self, appender: Appender, run: RunRow) -> None:
        self._appender, self._run = appender, run
        self._thread, self._calls = appender.recorded(run)
        self._start = len(self._thread.items)
        settled = Views(appender.transaction.session()).latest(run, TraceSettled.TYPE) or -1
        self._waiting = stored_traces(appender, run, after=settled)
        elsewhere = threads.calls_elsewhere(appender, run, self._waiting)
        if not elsewhere and (settled < 0 or self._goes_on(settled)):
            # The usual case, in which the earlier traces of a long thread need not be read again.
            Telling(self._thread, (trace.tree for trace in self._waiting))
            self._omitted = _omitted(self._thread.items)
            return
        traces, waiting = stored_traces(appender, run), {trace.id for trace in self._waiting}
        self._waiting = [trace for trace in traces if trace.id in waiting]
        elsewhere = threads.calls_elsewhere(appender, run, traces)
        told = threads.without_calls(Telling(Thread(), (t.tree for t in traces)), elsewhere, self._thread)
        self._thread.repeat(_as_held(told, self._thread), whole=True)
        self._omitted = _omitted(told if settled < 0 else [])

    @property
    def missing(self) -> int:
        """How many spans the waiting traces name, and do not have."""
        return sum(trace.tree.missing for trace in self._waiting)

    @property
    def awaits_content(self) -> bool:
        """Whether a model's span lacks messages that may yet come as log records."""
        models = [model for trace in self._waiting for model in trace.tree.models]
        return any(not (m.input or m.goes_on) or not (m.output or m.span.error is not None) for m in models)

    @property
    def self_evident(self) -> bool:
        """Whether a span that is still on its way could not change a verdict.

        That is so when each last answer's own span shows the results that it rests on, and no call lacks one.
        """
        new = self._thread.items[self._start :]
        lacking = any(isinstance(i, Gap) or (isinstance(i, Result) and i.text is None) for i in new)
        lacking = lacking or any(call >= self._start for call in self._thread.waiting())
        return not lacking and all(map(_shows_its_results, self._waiting))

    def record(self, appender: Appender) -> Written:
        """The run must be as it was when this was made."""
        run, transaction = self._run, appender.transaction
        events = appender.append(run.id, self._thread.items, self._start, self._calls)
        written = Written(appender.name_of(run), events=events, skipped=self._omitted.copy())
        written.skipped["span that is named as a parent and is not there"] += self.missing
        began = next((trace.start for trace in self._waiting if trace.start), 0)
        appender.label(run.id, merged(*(trace.labels for trace in self._waiting), happened(str(began))))
        for trace in self._waiting:
            # Its thread or its subject may have come after its first span.
            if tags := threads.lookups(appender, run.id, trace, is_home=False):
                transaction.append(run.id, ImportMarked(lookups=tuple(tags), items=0))
        stored = len(Views(transaction.session()).indexes(run, [SpanReceived.TYPE]))
        transaction.append(run.id, TraceSettled(spans=stored))
        return written

    def _goes_on(self, settled: int) -> bool:
        """Whether the waiting traces are all new, and take up the conversation where the run leaves it."""
        appender, held = self._appender, self._thread
        ids = {call.id for call in held.calls.values()} - {None}
        repeated = {
            likeness(Answer(i.text)) for i in held.items if isinstance(i, Said) and i.role is Role.ASSISTANT
        }
        for trace in self._waiting:
            marks = appender.filed(appender.transaction.tag("trace", trace.id))
            if any(row.id == self._run.id and mark < settled for row, mark in marks):
                return False
            outputs = [item for model in trace.tree.models for item in model.output]
            if any(
                item.id in ids if isinstance(item, Call) else likeness(item) in repeated for item in outputs
            ):
                return False
        return not any(model.previous for trace in self._waiting for model in trace.tree.models)


def is_misread(appender: Appender, run: RunRow, trace: Trace) -> bool:
    """Whether release 1.0 judged other answers of this trace than are read today, or on other evidence."""
    stored = stored_traces(appender, run)
    if is_unsettled(appender.transaction.session(), run) or [each.id for each in stored] != [trace.id]:
        return False
    today = Telling(Thread(), [stored[0].tree]).thread
    return _grounds(appender.recorded(run)[0]) != _grounds(today)


def is_unsettled(session: Session, run: RunRow) -> bool:
    received, settled = (Views(session).latest(run, model.TYPE) for model in (SpanReceived, TraceSettled))
    return run.erased is None and (received or 0) > (settled or 0)


def unsettled(session: Session, since: int) -> list[tuple[str, int]]:
    """Each run that has spans still to be settled, with its latest. It looks no further back than `since`."""
    statement = (
        f"SELECT id, {_LATEST} FROM runs WHERE last_idx >= ? AND erased IS NULL AND {_LATEST} > {_LATEST}"
        " ORDER BY first_idx"
    )
    types = (SpanReceived.TYPE, since, SpanReceived.TYPE, TraceSettled.TYPE)
    return [(run, index) for run, index in session.query(statement, types)]


def stored_traces(appender: Appender, run: RunRow, after: int = -1) -> list[Trace]:
    traces = traces_of(repeats.whole(StoredHistory(run, appender.transaction.session), after))
    return [
        each for each in traces if not appender.filed(appender.transaction.tag(LEFT, f"{run.id} {each.id}"))
    ]


def _shows_its_results(trace: Trace) -> bool:
    tree = trace.tree
    last = tree.models[-1] if tree.models else None
    if last is None or tree.scope_of(last):
        return False
    return any(isinstance(i, Result) for i in last.input) and any(isinstance(i, Answer) for i in last.output)


def _as_held(told: list[Item], held: Thread) -> list[Item]:
    """A sub-agent's work may have been recorded before the span of its tool came, and so in no scope."""
    spare = Counter(map(likeness, held.items))
    spare.subtract(map(likeness, told))
    items: list[Item] = []
    for item in told:
        if isinstance(item, Said | Answer | Call) and item.scope and spare[likeness(item)] < 0:
            bare = replace(item, scope=None)
            if spare[likeness(bare)] > 0:
                spare[likeness(bare)] -= 1
                item = bare
        items.append(item)
    return items


def _grounds(thread: Thread) -> tuple[object, ...]:
    """The answers, the replies of sub-agents, and whether anything is missing."""
    items = thread.items
    lacking = any(isinstance(i, Gap) or (isinstance(i, Result) and i.text is None) for i in items)
    lacking = lacking or any(call.arguments is None for call in thread.calls.values())
    replies = [item.from_scope for item in items if isinstance(item, Result) and item.from_scope]
    return [likeness(item) for item in items if isinstance(item, Answer)], replies, lacking


def _omitted(items: Iterable[Item]) -> Counter[str]:
    return Counter(item.what for item in items if isinstance(item, Omitted))
