"""Which run keeps a trace's spans, whether they come from a file or a few at a time. Each is stored once.

A live trace whose thread comes after its first span keeps a run of its own. One whose subject comes late, and
is another's, goes on in another run unless it has been settled. Release 1.0 made a run of each trace: those
stay, and a new trace that is imported with them goes on in the last. In files, a trace with no span of a
model, a tool or an agent is skipped.
"""

from collections.abc import Sequence

from ledger.importers.first_release.runs import first_runs
from ledger.importers.gathering import Spans, Traces
from ledger.importers.item_events import Appender, Written, file_name, short_name
from ledger.importers.labels import labelled
from ledger.importers.traces import threads
from ledger.importers.traces.repeats import compacted
from ledger.importers.traces.settlement import LEFT, is_misread, is_unsettled, stored_traces
from ledger.importers.traces.trace import Trace
from ledger.store.history import StoredHistory
from ledger.store.rehearsal import Recorded, Recording
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow, Views
from ledger.store.warm_runs import live_row
from projections.events.runs import Imported, ImportMarked
from projections.events.traces import SpanReceived, TraceSettled

_LIVE = Imported(format="otlp", source="received from a tracer")
# Filed for each trace that is put in a run, as release 1.0 did not.
_PLACED = "trace in run"


def receive(appender: Appender, trace: Trace) -> tuple[RunRow | None, Written]:
    """Store what has come of a running trace. There is no run if the trace's, or its thread's, was erased."""
    rows, session = _holders(appender, trace), appender.transaction.session
    # A server that starts again with other rules finishes the traces that it had begun.
    row = _ours(appender, rows) or next((row for row in rows if is_unsettled(session(), row)), None)
    if not (row and trace.subject and threads.is_open_to(appender, row, trace.subject)):
        return _store(appender, trace, rows, row, _LIVE)
    return _store_with_subject(appender, trace, row)


def record_traces(appender: Appender, read: Traces, *, afresh: bool = False) -> list[Written]:
    """Store a thread's traces from a file. Gives what became of each run, which is still to be settled."""
    parts = sorted(((Trace(each.spans), each) for each in read.traces), key=lambda pair: pair[0].start)
    holders = {trace.id: _holders(appender, trace) for trace, _ in parts}
    outcomes: dict[object, Written] = {}
    # By subject. A later trace repeats what an erased one said; and goes on from a run of release 1.0's.
    erased: set[str | None] = set()
    earlier: dict[str | None, RunRow] = {}
    for trace, spans in parts:
        rows = holders[trace.id]
        row = _ours(appender, rows)
        first = first_runs(appender, [] if row else spans.first_readings, [])
        old = row if row and _is_of_first_release(appender, row, trace) else None
        misread = [old] if old and is_misread(appender, old, trace) else first.misread
        barred = first.erased or (erased and (trace.subject is None or erased & {trace.subject, None}))
        if not row and (barred or any(each.erased is not None for each in rows)):
            erased.add(trace.subject)
            outcomes["erased", trace.subject] = Written(erased=True)
            continue
        if misread and not (afresh or (_new_spans(appender, trace, old.id, old) if old else first.grown)):
            outcomes["misread", trace.id] = Written(misread=tuple(map(appender.name_of, misread)))
            continue
        if old and not misread:
            earlier[trace.subject] = old
        held = None if misread else row
        run, written = _store(appender, trace, rows, held, _imported(spans), earlier.get(trace.subject))
        if run and misread:
            appender.label(run.id, tuple(("replaces", each.id) for each in misread))
            for each in misread:
                appender.label(each.id, (("replaced_by", run.id),))
        whole = outcomes.setdefault(run.id if run else ("erased", trace.subject), written)
        whole.events += written.events if whole is not written else []
    for key, received in outcomes.items():
        received.run, received.has_spans = key if isinstance(key, str) else None, True
    return list(outcomes.values())


def _store(
    appender: Appender,
    trace: Trace,
    holders: Sequence[RunRow],
    row: RunRow | None,
    imported: Imported,
    earlier: RunRow | None = None,
) -> tuple[RunRow | None, Written]:
    transaction, written = appender.transaction, Written()
    if row is None:
        kin = threads.kin(appender, trace)
        if any(each.erased is not None for each in (*holders, *kin)):
            return None, Written(erased=True)
        joined = threads.home(appender, trace, kin) or earlier
        run, written.opened = _file(appender, trace, joined, imported), joined is None
    else:
        run = row.id
    new = _new_spans(appender, trace, run, row)
    if new:
        transaction.raise_versions(run)
    for span in trace.stored:
        if once := new.pop(span.span, None):
            written.events.append(_append(transaction, run, span.model_copy(update={"once": once})))
    return Views(transaction.session()).run(run), written


def _new_spans(appender: Appender, trace: Trace, run: str, row: RunRow | None) -> dict[str, str]:
    """The idempotency key of each that the run lacks, by its id."""
    # Release 1.0 kept one trace in a run, and left the trace's id out.
    prefix = run if row and _is_of_first_release(appender, row, trace) else f"{run} {trace.id}"
    keys = {span.span: appender.transaction.tag("span", f"{prefix} {span.span}") for span in trace.stored}
    views = Views(appender.transaction.session())
    return {span: f"{key}:" for span, key in keys.items() if not views.find(key)}


def _append(transaction: Recording, run: str, span: SpanReceived) -> Recorded:
    assert isinstance(transaction, Transaction)
    redacted, row = transaction.redacted(run, span), live_row(transaction.session(), run)
    assert isinstance(redacted, SpanReceived)
    return transaction.append(
        run, compacted(StoredHistory(row, transaction.session), redacted), redacted=True
    )


def _store_with_subject(appender: Appender, trace: Trace, run: RunRow) -> tuple[RunRow | None, Written]:
    """Its subject has come after the trace joined a run. If that is another's, it goes on elsewhere."""
    transaction = appender.transaction
    settled = Views(transaction.session()).latest(run, TraceSettled.TYPE) or -1
    placed = appender.filed(transaction.tag(_PLACED, f"{run.id} {trace.id}"))
    begun = next((each for each in stored_traces(appender, run, settled) if each.id == trace.id), None)
    if not begun or begun.subject or any(mark < settled for _, mark in placed):
        return _store(appender, trace, [], run, _LIVE)
    whole, leaves = Trace([*begun.stored, *trace.stored]), threads.has_subject(appender, run)
    tags = (
        [transaction.tag(LEFT, f"{run.id} {trace.id}")]
        if leaves
        else threads.lookups(appender, run.id, whole, is_home=False)
    )
    transaction.append(run.id, ImportMarked(lookups=tuple(tags), items=0))
    # Entries cannot move, so this run holds some of the subject's spans in either case.
    appender.label(run.id, labelled(subject=trace.subject))
    row, written = _store(appender, whole, [], None if leaves else run, _LIVE)
    written.events = written.events[len(begun.stored) :] if leaves else written.events
    return row, written


def _file(appender: Appender, trace: Trace, joined: RunRow | None, imported: Imported) -> str:
    """Open a run for a new trace, unless it has joined one, and file the run under the trace's names."""
    transaction = appender.transaction
    own = f"trace-{short_name(trace.id.lstrip('0')[:8])}"
    run = (
        joined.id if joined else appender.open(short_name(trace.thread) if trace.thread else own, imported)[0]
    )
    tags = [transaction.tag("trace", trace.id), transaction.tag(_PLACED, f"{run} {trace.id}")]
    if joined is None:
        tags.append(appender.rules_tag(run))
    if trace.thread:
        tags += [transaction.tag("run", appender.free_name(own))]
        tags += threads.lookups(appender, run, trace, is_home=True)
    transaction.append(run, ImportMarked(lookups=tuple(tags), items=0))
    # So that a person's run can be found while its spans are still waiting.
    identity = tuple(pair for pair in trace.labels if pair[0] in ("thread", "subject"))
    appender.label(run, identity, new=joined is None)
    return run


def _holders(appender: Appender, trace: Trace) -> list[RunRow]:
    """The latest first, since it may have replaced another."""
    return [row for row, _ in reversed(appender.filed(appender.transaction.tag("trace", trace.id)))]


def _ours(appender: Appender, rows: list[RunRow]) -> RunRow | None:
    return next((row for row in rows if row.erased is None and appender.under_these_rules(row)), None)


def _is_of_first_release(appender: Appender, run: RunRow, trace: Trace) -> bool:
    return not appender.filed(appender.transaction.tag(_PLACED, f"{run.id} {trace.id}"))


def _imported(spans: Spans) -> Imported:
    origin = spans.origin
    source = f"{file_name(origin.place.file)}, line {origin.place.line}, trace {origin.id}"
    return Imported(format=origin.format, source=source)
