"""Runs, events and verdicts as they are recorded. Listing trusts the database: `verify` is what checks it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from ledger.api.connection import Connection
from ledger.api.content import as_text
from ledger.errors import DamageError, NotFoundError
from ledger.explain import reasons
from ledger.explain.decisions import Attribution, attribution
from ledger.log.decision_note import named_key
from ledger.log.entry import LOG_RUN
from ledger.store.history import EventRecord as EventRecord
from ledger.store.history import StoredHistory, entry_of, labels_of, listed_row, record_of, was_erased
from ledger.store.owed_scrub import OwedScrub
from ledger.store.tables import Row, Session, Tables
from ledger.store.views import RunRow, Views
from projections.events.base import VERDICT, Body, Event, Verdict
from projections.events.conversation import ResultServed, receipt_index
from projections.events.reviews import ReviewOutcome, ReviewRecorded
from projections.events.runs import RunOpened
from projections.events.standing import AnswerServed, AnswerVerdict

_PAGE = 200


@dataclass(frozen=True)
class RunSummary:
    id: str
    # None once the run is erased.
    name: str | None
    opened: str
    updated: str
    events: int
    results: int
    answers: int
    # How many verdicts have each outcome, and how many of them a person should look at.
    outcomes: dict[str, int]
    adverse: int
    imported: bool
    erased: bool
    held: bool
    # How many of the answers are those of sub-agents.
    sub_agent_answers: int = 0
    # It is erased, but the erasure was cut off, and the database's files may still hold its bytes.
    scrub_owed: bool = False
    labels: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Review:
    index: int
    time: str
    # The index of the verdict.
    verdict: int
    outcome: ReviewOutcome
    by: str
    note: str
    attribution: Attribution
    # The key that it was signed with. A listing does not check it: `verify --reviewer` does.
    vkey: str | None


def review_of(event: Event[Body]) -> Review:
    body = event.body
    assert isinstance(body, ReviewRecorded)
    key = named_key(body.signed or "")
    return Review(
        event.index, event.time, body.verdict, body.outcome, body.by, body.note, attribution(body), key
    )


@dataclass(frozen=True)
class VerdictRecord:
    index: int
    run: str
    run_name: str
    time: str
    rules: str
    kind: str
    outcome: str
    adverse: bool
    asserted: bool
    detail: str
    verdict: Verdict
    # For a verdict on a sub-agent's answer, its scope.
    scope: str | None = None
    # What people have made of it, the latest last.
    reviews: tuple[Review, ...] = ()


def find_run(session: Session, reference: str) -> RunRow:
    """By name, or else by id."""
    views = Views(session)
    run = views.run_named(reference) or reference
    row = views.run(run) if re.fullmatch("[0-9a-f]{32}", run) and run != LOG_RUN else None
    if row is None:
        raise NotFoundError(f"There is no run {reference!r}. `claimledger runs` lists them.")
    return row


def opening(session: Session, run: RunRow) -> RunOpened | None:
    """None if the run was erased."""
    body = None if run.erased is not None else read_event(session, run.first).body
    return body if isinstance(body, RunOpened) else None


def read_event(session: Session, index: int) -> EventRecord:
    row = Tables(session).row(index)
    if row is None:
        raise NotFoundError(
            f"There is no event {index}. The log has {Tables(session).size()}, counted from 0."
        )
    return _record(session, row)


def read_receipt(session: Session, receipt: str) -> EventRecord:
    index = receipt_index(receipt)
    row = None if index is None else Tables(session).row(index)
    record = _record(session, row) if row else None
    if record is None or record.receipt != receipt:
        raise NotFoundError(
            f"This ledger has no receipt {receipt[:80]!r}. `claimledger show RUN` lists a run's."
        )
    return record


def summary(session: Session, run: RunRow) -> RunSummary:
    views = Views(session)
    counts, opened = views.counts(run), opening(session, run)
    outcomes: Counter[str] = Counter()
    adverse = scoped = 0
    for index in views.indexes(run, [VERDICT]) if opened else ():
        if isinstance(verdict := read_event(session, index).body, Verdict):
            outcomes[verdict.outcome] += 1
            adverse += verdict.adverse
            scoped += _scope(session, verdict) is not None
    return RunSummary(
        id=run.id,
        name=opened.name if opened else None,
        opened=entry_of(listed_row(session, run.first)).time,
        updated=entry_of(listed_row(session, run.last)).time,
        events=sum(counts.values()),
        results=counts.get(ResultServed.TYPE, 0),
        answers=counts.get(AnswerServed.TYPE, 0),
        outcomes=dict(sorted(outcomes.items())),
        adverse=adverse,
        imported=bool(opened and opened.imported),
        erased=run.erased is not None,
        held=run.held is not None,
        sub_agent_answers=scoped,
        scrub_owed=run.erased is not None and OwedScrub.read(session).covers(run),
        labels=labels_of(session, run),
    )


def size(connection: Connection) -> int:
    with connection.store().reading() as session:
        return Tables(session).size()


def checkpoint(connection: Connection) -> str:
    with connection.store().reading() as session:
        note = Tables(session).checkpoint()
    if note is None:
        raise DamageError("The ledger has no checkpoint. Run verify.")
    return note.decode(errors="replace")


def run_row(connection: Connection, run: str) -> RunRow:
    reference = as_text(run, "run's name")
    return connection.read(lambda session: find_run(session, reference))


def summary_of(connection: Connection, run: RunRow) -> RunSummary:
    return connection.read(lambda session: summary(session, run))


def event(connection: Connection, reference: int | str) -> EventRecord:
    """By its index, or by a receipt's id."""
    if isinstance(reference, int):
        return connection.read(lambda session: read_event(session, reference))
    return connection.read(lambda session: read_receipt(session, reference))


def run_rows(connection: Connection, after: int = 0) -> Iterator[RunRow]:
    """In the order opened. No transaction is left open between pages, so a slow caller blocks nothing."""
    while page := connection.read(lambda session, after=after: Views(session).runs(after, _PAGE)):  # type: ignore[misc]
        yield from page
        after = page[-1].first


def events(connection: Connection, run: RunRow, types: list[str] | None = None) -> Iterator[EventRecord]:
    def page(indexes: list[int]) -> list[EventRecord]:
        return connection.read(lambda session: [_record(session, listed_row(session, i)) for i in indexes])

    indexes = connection.read(lambda session: Views(session).indexes(run, types))
    for start in range(0, len(indexes), 16):
        yield from page(indexes[start : start + 16])


def verdicts(
    connection: Connection, runs: Iterable[RunRow], wanted: Callable[[Verdict], bool]
) -> Iterator[VerdictRecord]:
    for row in runs:
        if opened := connection.read(partial(opening, run=row)):
            reviews = connection.read(partial(reviews_in, run=row))
            for each in events(connection, row, [VERDICT]):
                if isinstance(each.body, Verdict) and wanted(each.body):
                    record = connection.read(
                        partial(verdict_record, event=each, run_name=opened.name, verdict=each.body)
                    )
                    yield replace(record, reviews=reviews.get(each.index, ()))


def reviews_in(session: Session, run: RunRow) -> dict[int, tuple[Review, ...]]:
    """By the index of the verdict."""
    reviews: dict[int, tuple[Review, ...]] = {}
    for review in map(review_of, StoredHistory(run, lambda: session).events([ReviewRecorded.TYPE])):
        reviews[review.verdict] = (*reviews.get(review.verdict, ()), review)
    return reviews


def verdict_record(session: Session, event: EventRecord, run_name: str, verdict: Verdict) -> VerdictRecord:
    return VerdictRecord(
        event.index,
        event.run,
        run_name,
        event.time,
        verdict.rules,
        verdict.kind,
        verdict.outcome,
        verdict.adverse,
        verdict.asserted,
        reasons.detail(verdict),
        verdict,
        _scope(session, verdict),
    )


def _scope(session: Session, verdict: Verdict) -> str | None:
    answer = read_event(session, verdict.of).body if isinstance(verdict, AnswerVerdict) else None
    return answer.scope if isinstance(answer, AnswerServed) else None


def _record(session: Session, row: Row) -> EventRecord:
    entry = entry_of(row)
    return record_of(row, entry, was_erased(session, row, entry))
