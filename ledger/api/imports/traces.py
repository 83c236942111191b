"""Receiving spans and log records from a running agent."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ledger.api.connection import Connection
from ledger.api.content import as_text
from ledger.api.imports.report import ImportReport
from ledger.api.imports.settling import settle
from ledger.api.imports.totals import Totals
from ledger.errors import InputError, LedgerError, StorageError
from ledger.importers.item_events import Appender, Written
from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import Malformed
from ledger.importers.traces.otlp import LOG_RESOURCES, RESOURCES, SCOPES, logs_in, request_in, spans_in
from ledger.importers.traces.runs import receive
from ledger.importers.traces.settlement import Settlement, unsettled
from ledger.importers.traces.trace import Trace, traces_of
from ledger.rules.rules_file import rules_text
from ledger.store import arrivals
from ledger.store.tables import Session
from ledger.store.transaction import Transaction
from ledger.store.views import Views
from projections.events.traces import SpanReceived

_PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class SpansReceived:
    accepted: int
    duplicate: int
    rejected: int
    # Why the first few were rejected.
    problems: tuple[str, ...]
    # Log records that are no GenAI events. They are not stored.
    skipped: int = 0


@dataclass
class Backlog:
    """What one settling leaves for the next."""

    # No run that ends before this index has spans to be settled.
    settled_to: int = 0
    # The latest span of each trace that was found to need patience, so that it is not read again and again.
    unready: frozenset[int] = frozenset()


def receive_spans(connection: Connection, request: str | bytes, rules: object) -> SpansReceived:
    try:
        found = list(spans_in(request_in(as_text(request, "request"), (*RESOURCES, *SCOPES)), strict=True))
    except Malformed as error:
        raise InputError(f"The request: {error}. Send an OTLP ExportTraceServiceRequest.") from None
    return _received(connection, found, rules)


def receive_logs(connection: Connection, request: str | bytes, rules: object) -> SpansReceived:
    try:
        found = list(logs_in(request_in(as_text(request, "request"), LOG_RESOURCES), strict=True))
    except Malformed as error:
        raise InputError(f"The request: {error}. Send an OTLP ExportLogsServiceRequest.") from None
    return _received(connection, found, rules)


def settle_traces(connection: Connection, backlog: Backlog, quiet: float, patience: float) -> ImportReport:
    size, waiting = connection.read(partial(_waiting, backlog.settled_to))
    totals, floor, unready = Totals(), size, {index for _, index, _ in waiting} & backlog.unready
    failure: LedgerError | None = None
    for run, index, idle in waiting:
        try:
            if idle >= patience or (idle >= quiet and index not in backlog.unready):
                if written := settle(connection, run, None if idle >= patience else _is_ripe, index):
                    totals.add(written)
                    continue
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


def _received(
    connection: Connection, found: Sequence[SpanReceived | Omitted | Malformed], rules: object
) -> SpansReceived:
    declared = None if rules is None else rules_text(rules)
    problems = [str(each) for each in found if isinstance(each, Malformed)]
    traces = traces_of(each for each in found if isinstance(each, SpanReceived))
    outcomes, ended = connection.commit(partial(_receive, traces, declared)) if traces else ([], [])
    for run in ended:
        # The spans are durable. Whatever is wrong with them is for `settle_traces` to raise.
        with suppress(LedgerError):
            settle(connection, run, _is_evident)
    accepted, rejected, skipped = 0, len(problems), sum(isinstance(each, Omitted) for each in found)
    for trace, written in zip(traces, outcomes, strict=True):
        accepted += len(written.events)
        if written.erased:
            rejected += len(trace.stored)
            problems.append(f"trace {trace.id} was erased" + (", or its thread was" if trace.thread else ""))
    duplicate = len(found) - accepted - rejected - skipped
    return SpansReceived(accepted, duplicate, rejected, tuple(problems[:_PROBLEMS_NAMED]), skipped)


def _receive(
    traces: list[Trace], rules: str | None, transaction: Transaction
) -> tuple[list[Written], list[str]]:
    """What became of each trace, and the runs in which one has ended."""
    appender, outcomes, ended = Appender(transaction, rules), [], []
    for trace in traces:
        run, written = receive(appender, trace)
        outcomes.append(written)
        if run and written.events:
            arrivals.note(transaction.session(), run.id)
            # The root ends last, so it is the one span whose arrival is worth reading the whole trace for.
            if run.id not in ended and any(span.parent is None for span in trace.stored):
                ended.append(run.id)
    return outcomes, ended


def _waiting(since: int, session: Session) -> tuple[int, list[tuple[str, int, float]]]:
    """The log's size; and each unsettled run, with its latest span and the seconds since that came."""
    waiting = [(run, index, arrivals.idle(session, run, index)) for run, index in unsettled(session, since)]
    return Views(session).position(), waiting


def _is_evident(settlement: Settlement, rehearsed: Callable[[], Written]) -> bool:
    return settlement.self_evident and not settlement.missing


def _is_ripe(settlement: Settlement, rehearsed: Callable[[], Written]) -> bool:
    if settlement.self_evident:
        return True
    if settlement.missing or settlement.awaits_content:
        return False
    # A leaf that is missing leaves no mark on a trace. So a verdict that it might clear is not hurried.
    return not any(each.verdict and each.verdict.body.adverse for each in rehearsed().events)
