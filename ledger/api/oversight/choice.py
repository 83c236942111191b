"""The runs of a ledger that a `Where` chooses."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from ledger.api import records
from ledger.api.connection import Connection
from ledger.explain.periods import TOLD, Dates, Where, happened
from ledger.store.history import StoredHistory, entry_of, labelling_of, labels_of, listed_row
from ledger.store.redacted_labels import hidden_in, runs_with
from ledger.store.tables import Session, Tables
from ledger.store.views import RunRow, Tagger, Views, label_tag
from projections.events.reviews import ReviewRecorded
from projections.events.runs import RunLabelled, labels_among

# They come after the fact, and do not make a run younger.
_REMARKS = {ReviewRecorded.TYPE, RunLabelled.TYPE}


class Period(NamedTuple):
    happened: tuple[str, str]
    recorded: tuple[str, str]


def chosen(connection: Connection, where: Where, *, surely: bool = False, after: int = 0) -> Iterator[RunRow]:
    """In the order opened. With `surely`, a label that cannot be compared is an error and not a warning."""
    if where.labels:
        labelled = connection.read(partial(_labelled, connection, where, surely))
        rows: Iterator[RunRow] = (row for row in labelled if row.first > after)
    else:
        rows = records.run_rows(connection, after)
    if not (where.from_date or where.to_date):
        return rows
    return (row for row in rows if connection.read(partial(_is_within, where, row)))


def fits(connection: Connection, where: Where, row: RunRow, session: Session) -> bool:
    """The same choice, for runs that are met one by one."""
    labelling = labelling_of(session, row) if where.labels else []
    labels = labels_among(labelling)
    for key, value in where.pairs:
        if value not in labels.get(key, ()) and not runs_with(
            connection.directory.path, key, value, {row.id: hidden_in(labelling, key)}
        ):
            return False
    return _is_within(where, row, session)


def period_of(session: Session, row: RunRow) -> Period:
    views, history = Views(session), StoredHistory(row, lambda: session)
    last = max(views.latest(row, kind) or 0 for kind in views.counts(row).keys() - _REMARKS)
    recorded = entry_of(listed_row(session, row.first)).time, entry_of(listed_row(session, last)).time
    told = history.events(TOLD) if row.erased is None else ()
    return Period(happened(labels_of(session, row), told) or recorded, recorded)


def age_of(session: Session, row: RunRow) -> timedelta:
    """The time since it ended. The label `happened` of a live run says only when it began."""
    period, opened = period_of(session, row), records.opening(session, row)
    end = period.happened[1] if opened and opened.imported else period.recorded[1]
    return datetime.now(UTC) - datetime.fromisoformat(end)


def lacking(connection: Connection, where: Where) -> int:
    """How many runs have no value at all for one of the labels, and so could never be chosen."""

    def lacks(row: RunRow, session: Session) -> bool:
        return row.erased is None and not labels_of(session, row).keys() >= where.labels.keys()

    return (
        sum(connection.read(partial(lacks, row)) for row in records.run_rows(connection))
        if where.labels
        else 0
    )


def _is_within(where: Where, row: RunRow, session: Session) -> bool:
    if not (where.from_date or where.to_date):
        return True
    period = period_of(session, row)
    spans = period if where.dates == Dates.EITHER else [getattr(period, where.dates)]
    return any(where.covers(*span) for span in spans)


def _labelled(connection: Connection, where: Where, surely: bool, session: Session) -> list[RunRow]:
    views, tag, each_label = Views(session), Tagger(Tables(session)), []
    for key, value in where.pairs:
        plain = {found.run for found in views.find(label_tag(tag, key, value))}
        hidden = {found.run for found in views.find(label_tag(tag, key, None))} - plain
        held = {row.id: hidden_in(labelling_of(session, row), key) for row in map(views.run, hidden) if row}
        each_label.append(plain | runs_with(connection.directory.path, key, value, held, surely=surely))
    rows = filter(None, map(views.run, set.intersection(*each_label)))
    return sorted(rows, key=lambda row: row.first)
