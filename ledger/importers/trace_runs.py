"""Keeps each trace in a run of its own, whether its spans come from a file or a few at a time.

Receiving and judging are two steps. A span is stored when it arrives, once. When the trace is *settled*, the
conversation that all its stored spans show is worked out, and the part that the run lacks is recorded.
"""

from collections.abc import Callable, Sequence

from ledger.importers.gathering import Spans
from ledger.importers.item_events import Appender, Written, file_name, short_name
from ledger.importers.items import Omitted
from ledger.importers.traces import Trace
from ledger.store.history import StoredHistory
from ledger.store.tables import Session
from ledger.store.views import RunRow, Views
from projections.events.runs import Imported, ImportMarked
from projections.events.traces import SpanReceived, TraceSettled

_LATEST = "(SELECT COALESCE(MAX(idx), -1) FROM run_events WHERE run = runs.first_idx AND type = ?)"


def record_trace(appender: Appender, trace: Spans) -> Written:
    """A trace from a file, of which nothing more is expected."""
    origin = trace.origin
    source = f"{file_name(origin.place.file)}, line {origin.place.line}, trace {origin.id}"
    run, received = receive(appender, trace.spans, Imported(format=origin.format, source=source))
    if run is None or not is_unsettled(appender.transaction.session(), run):
        return received
    written = settle(appender, run, stored_trace(run, appender.transaction.session))
    written.opened, written.events = received.opened, [*received.events, *written.events]
    return written


def receive(
    appender: Appender, spans: Sequence[SpanReceived], imported: Imported
) -> tuple[RunRow | None, Written]:
    """Store those spans of one trace that are new. There is no run if the trace's was erased."""
    transaction, trace = appender.transaction, spans[0].trace
    tag = transaction.tag("trace", trace)
    rows = [row for row, _ in appender.filed(tag)]
    run = next((row.id for row in rows if row.erased is None and appender.under_these_rules(row)), None)
    written = Written(opened=run is None)
    if run is None:
        if any(row.erased is not None for row in rows):
            return None, Written(erased=True)
        run, _ = appender.open(f"trace-{short_name(trace.lstrip('0')[:8])}", imported)
        transaction.append(run, ImportMarked(lookups=(tag, appender.rules_tag(run)), items=0))
    # A span's id is its idempotency key.
    keyed = {transaction.tag("span", f"{run} {span.span}"): span for span in reversed(spans)}
    views = Views(transaction.session())
    new = [span.model_copy(update={"once": f"{key}:"}) for key, span in keyed.items() if not views.find(key)]
    written.events = [transaction.append(run, span) for span in reversed(new)]
    return Views(transaction.session()).run(run), written


def stored_trace(run: RunRow, session: Callable[[], Session]) -> Trace:
    events = StoredHistory(run, session).events([SpanReceived.TYPE])
    return Trace(event.body for event in events if isinstance(event.body, SpanReceived))


def settle(appender: Appender, run: RunRow, trace: Trace) -> Written:
    thread, calls = appender.recorded(run)
    start = len(thread.items)
    thread.repeat(trace.items, whole=True)
    written = Written(appender.name_of(run), events=appender.append(run.id, thread.items, start, calls))
    if not start:
        written.skipped.update(item.what for item in trace.items if isinstance(item, Omitted))
    written.skipped["span that is named as a parent and is not there"] += trace.missing
    appender.transaction.append(run.id, TraceSettled(spans=trace.size))
    return written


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
