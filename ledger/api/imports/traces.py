"""Receiving spans and log records from a running agent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from ledger.api.connection import Connection
from ledger.api.content import as_text
from ledger.api.imports.report import ImportReport
from ledger.api.imports.totals import Totals
from ledger.errors import InputError, LedgerError, StorageError
from ledger.importers.item_events import Appender, Written
from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import Malformed
from ledger.importers.traces.otlp import LOG_RESOURCES, RESOURCES, SCOPES, logs_in, request_in, spans_in
from ledger.importers.traces.runs import receive
from ledger.importers.traces.settlement import Settlement, is_unsettled, unsettled
from ledger.importers.traces.trace import Trace, traces_of
from ledger.rules.rules_file import rules_text
from ledger.store.history import StoredHistory, entry_of, listed_row
from ledger.store.tables import Session
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow, Views
from projections.events.standing import RulesDeclared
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


class _TooSoon(Exception):
    """Rolls back a settlement that had better wait."""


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


def _received(
    connection: Connection, found: Sequence[SpanReceived | Omitted | Malformed], rules: object
) -> SpansReceived:
    declared = None if rules is None else rules_text(rules)
    problems = [str(each) for each in found if isinstance(each, Malformed)]
    traces = traces_of(each for each in found if isinstance(each, SpanReceived))
    outcomes = connection.commit(partial(_receive, traces, declared)) if traces else []
    accepted, rejected, skipped = 0, len(problems), sum(isinstance(each, Omitted) for each in found)
    for trace, written in zip(traces, outcomes, strict=True):
        accepted += len(written.events)
        if written.erased:
            rejected += len(trace.stored)
            problems.append(f"trace {trace.id} was erased" + (", or its thread was" if trace.thread else ""))
    duplicate = len(found) - accepted - rejected - skipped
    return SpansReceived(accepted, duplicate, rejected, tuple(problems[:_PROBLEMS_NAMED]), skipped)


def _receive(traces: list[Trace], rules: str | None, transaction: Transaction) -> list[Written]:
    appender, outcomes, ended = Appender(transaction, rules), [], {}
    for trace in traces:
        run, written = receive(appender, trace)
        outcomes.append(written)
        # The root ends last, so it is the one span whose arrival is worth reading the whole trace for.
        if run and written.events and any(span.parent is None for span in trace.stored):
            ended[run.id] = run
    for run in ended.values():
        settlement = Settlement(_under_its_rules(transaction, run), run)
        if settlement.self_evident and not settlement.missing:
            settlement.record()
    return outcomes


def _under_its_rules(transaction: Transaction, run: RunRow) -> Appender:
    """A run is settled under the rules that it was opened with, whoever settles it."""
    events = StoredHistory(run, transaction.session).events([RulesDeclared.TYPE])
    declared = (event.body.rules for event in events if isinstance(event.body, RulesDeclared))
    return Appender(transaction, next(declared, None))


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
    settlement = Settlement(_under_its_rules(transaction, row), row)
    sure = last_call or settlement.self_evident
    if (settlement.missing or settlement.awaits_content) and not sure:
        raise _TooSoon
    written = settlement.record()
    # A leaf that is missing leaves no mark on a trace. So a verdict that it might clear is not hurried.
    if not sure and any(each.verdict and each.verdict.body.adverse for each in written.events):
        raise _TooSoon
    return written
