"""What a person made of a verdict. The verdict stays."""

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.content import as_name, as_text
from ledger.api.journal import Journal
from ledger.api.records import Review, review_of
from ledger.api.reviewer import Reviewer, attributed, name_of
from ledger.errors import ConflictError, InputError
from ledger.store.history import EventRecord
from ledger.store.tables import Session, Tables
from projections.events.base import Verdict
from projections.events.reviews import ReviewOutcome, ReviewRecorded


def review(connection: Connection, index: int, outcome: str, by: str | Reviewer, note: str) -> Review:
    if outcome not in tuple(ReviewOutcome):
        raise InputError(
            f"{str(outcome)[:80]!r} is not the outcome of a review. Use {', '.join(ReviewOutcome)}."
        )
    event, verdict = connection.read(lambda session: verdict_at(session, index))
    if outcome == ReviewOutcome.FALSE_ALARM and not verdict.adverse:
        raise InputError(
            f"Verdict {event.index} is {verdict.outcome}, which is no alarm. Use confirmed or missed-error."
        )
    journal = Journal.existing(connection, records.run_row(connection, event.run))
    person, remark = as_name(name_of(by), "person's name"), as_text(note, "note")
    body = ReviewRecorded(verdict=event.index, by=person, outcome=ReviewOutcome(outcome), note=remark)
    return review_of(journal.commit(attributed(journal, by, body))[0].event)


def verdict_at(session: Session, index: int) -> tuple[EventRecord, Verdict]:
    """The verdict at an index, or on the event at that index."""
    if type(index) is not int:
        raise InputError("Give the index of a verdict, as `verdicts` lists it.")
    event = records.read_event(session, index)
    if event.erased:
        raise ConflictError(f"The run of event {index} was erased.")
    if not isinstance(event.body, Verdict) and index + 1 < Tables(session).size():
        event = records.read_event(session, index + 1)
    if not isinstance(event.body, Verdict):
        raise InputError(f"Event {index} is no verdict, and has none. `claimledger verdicts` lists them.")
    return event, event.body
