"""Receiving spans from a running agent."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from ledger.api.connection import Connection
from ledger.api.content import as_text
from ledger.api.imports.report import ImportReport
from ledger.api.imports.totals import Totals
from ledger.errors import InputError, LedgerError, StorageError
from ledger.importers.item_events import Appender, Written
from ledger.importers.jsonvalues import Malformed
from ledger.importers.spans import request_spans
from ledger.importers.trace_runs import is_unsettled, receive, settle, stored_trace, unsettled
from ledger.store.history import entry_of, listed_row
from ledger.store.tables import Session
from ledger.store.transaction import Transaction
from ledger.store.views import Views
from projections.events.runs import Imported
from projections.events.traces import SpanReceived

_PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class SpansReceived:
    accepted: int
    duplicate: int
    rejected: int
    # Why the first few were rejected.
    problems: tuple[str, ...]


class _TooSoon(Exception):
    """Rolls back a settlement that had better wait."""


@dataclass
class Backlog:
    """What one settling leaves for the next."""

    # No run that ends before this index has spans to be settled.
    settled_to: int = 0
    # The latest span of each trace that was found to need patience, so that it is not read again and again.
    unready: frozenset[int] = frozenset()


def receive_spans(connection: Connection, request: str | bytes) -> SpansReceived:
    try:
        found = list(request_spans(as_text(request, "request")))
    except Malformed as error:
        raise InputError(f"The request: {error}. Send an OTLP ExportTraceServiceRequest.") from None
    problems = [str(each) for each in found if isinstance(each, Malformed)]
    traces: dict[str, list[SpanReceived]] = {}
    for span in found:
        if isinstance(span, SpanReceived):
            traces.setdefault(span.trace, []).append(span)
    outcomes = connection.commit(partial(_receive, traces)) if traces else []
    accepted, rejected = 0, len(problems)
    for (trace, spans), written in zip(traces.items(), outcomes, strict=True):
        accepted += len(written.events)
        if written.erased:
            rejected += len(spans)
            problems.append(f"trace {trace} was erased")
    duplicate = len(found) - accepted - rejected
    return SpansReceived(accepted, duplicate, rejected, tuple(problems[:_PROBLEMS_NAMED]))


def settle_traces(connection: Connection, backlog: Backlog, quiet: float, patience: float) -> ImportReport:
    size, waiting = connection.read(partial(_waiting, backlog.settled_to))
    totals, floor, unready = Totals(), size, {index for _, index, _ in waiting} & backlog.unready
    failure: LedgerError | None = None
    for run, index, idle in waiting:
        last_call = idle >= patience
        try:
            if last_call or (idle >= quiet and index not in backlog.unready):
                if written := connection.commit(partial(_settle, run, index, last_call), alone=True):
                    totals.add(written)
                continue
        except _TooSoon:
            unready.add(index)
        except StorageError:
            raise
        except LedgerError as error:
            failure = failure or error
        floor = min(floor, index)
    backlog.settled_to, backlog.unready = floor, frozenset(unready)
    if failure:
        raise failure
    return totals.report()


def _receive(traces: dict[str, list[SpanReceived]], transaction: Transaction) -> list[Written]:
    appender, outcomes = Appender(transaction), []
    for spans in traces.values():
        run, written = receive(appender, spans, Imported(format="otlp", source="received from a tracer"))
        # The root ends last, so it is the one span whose arrival is worth reading the whole trace for.
        if run and written.events and any(span.parent is None for span in spans):
            trace = stored_trace(run, transaction.session)
            if trace.self_evident and not trace.missing:
                settle(appender, run, trace)
        outcomes.append(written)
    return outcomes


def _waiting(since: int, session: Session) -> tuple[int, list[tuple[str, int, float]]]:
    """The log's size; and each unsettled run, with its latest span and the seconds since that came."""

    def idle(index: int) -> float:
        came = datetime.fromisoformat(entry_of(listed_row(session, index)).time)
        return max((datetime.now(UTC) - came).total_seconds(), 0.0)

    return Views(session).position(), [(run, index, idle(index)) for run, index in unsettled(session, since)]


def _settle(run: str, latest: int, last_call: bool, transaction: Transaction) -> Written | None:
    """Nothing is done if another span has come meanwhile, or another process has settled the trace."""

    session = transaction.session()
    row = Views(session).run(run)
    if not (row and is_unsettled(session, row) and Views(session).latest(row, SpanReceived.TYPE) == latest):
        return None
    trace = stored_trace(row, transaction.session)
    sure = last_call or trace.self_evident
    if trace.missing and not sure:
        raise _TooSoon
    written = settle(Appender(transaction), row, trace)
    # A leaf that is missing leaves no mark on a trace. So a verdict that it might clear is not hurried.
    if not sure and any(each.verdict and each.verdict.body.adverse for each in written.events):
        raise _TooSoon
    return written
