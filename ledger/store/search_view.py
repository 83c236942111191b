"""The full-text index. It is the only read model with content, so the erasing commit purges it."""

from collections.abc import Callable

from ledger.store.history import EventRecord
from ledger.store.tables import Session
from ledger.store.views import Views
from ledger.store.words import LONGEST_PHRASE, texts_of, words_of
from projections.events import catalogue
from projections.events.traces import SpanReceived

NAME = "search"
TABLES = ("search",)

# A row's id is its event's index, then the number of the part. PostgreSQL keeps only 256 places of a word.
_PARTS, _PART_WORDS = 1 << 18, 256 - LONGEST_PHRASE


def topics() -> list[str]:
    # What spans show is recorded after them.
    return sorted(set(catalogue.inputs()) - {SpanReceived.TYPE})


def schema(session: Session) -> list[str]:
    if _is_sqlite(session):
        return ["CREATE VIRTUAL TABLE search USING fts5(words, run UNINDEXED, tokenize = ascii)"]
    return [
        "CREATE TABLE search (rowid bigint PRIMARY KEY, words tsvector, run bigint)",
        "CREATE INDEX search_words ON search USING gin (words)",
    ]


def change(event: EventRecord) -> Callable[[Session, int], None]:
    words = words_of("\n".join(texts_of(event.body)))
    starts = range(0, len(words), _PART_WORDS)[:_PARTS]
    parts = [" ".join(words[at : at + _PART_WORDS + LONGEST_PHRASE]) for at in starts]

    def apply(session: Session, run: int) -> None:
        value = "?" if _is_sqlite(session) else "to_tsvector('simple', ?)"
        rows = [(event.index * _PARTS + number, part, run) for number, part in enumerate(parts)]
        session.execute_many(f"INSERT INTO search (rowid, words, run) VALUES (?, {value}, ?)", rows)

    return apply


def find(session: Session, phrases: list[str]) -> dict[int, list[int]]:
    """The runs that have every phrase, by their first index, each with the events that have any."""
    found: list[dict[int, set[int]]] = []
    for phrase in phrases:
        if _is_sqlite(session):
            rows = session.stream("SELECT run, rowid FROM search WHERE search MATCH ?", (f'"{phrase}"',))
        else:
            rows = session.stream(
                "SELECT run, rowid FROM search WHERE words @@ phraseto_tsquery('simple', ?)", (phrase,)
            )
        found.append({})
        for run, row in rows:
            found[-1].setdefault(run, set()).add(row // _PARTS)
    runs = sorted(set.intersection(*map(set, found)))
    return {run: sorted(set.union(*(each[run] for each in found))) for run in runs}


def purge(session: Session, indexes: list[int]) -> None:
    """Remove these events, if there is an index."""
    if not Views(session).position(NAME):
        return
    spans = [(index * _PARTS, (index + 1) * _PARTS) for index in indexes]
    session.execute_many("DELETE FROM search WHERE rowid >= ? AND rowid < ?", spans)
    if _is_sqlite(session):
        # Until its segments are merged, FTS5 keeps a deleted term, and VACUUM does not reach it.
        session.query("INSERT INTO search (search) VALUES ('optimize')")


def _is_sqlite(session: Session) -> bool:
    return session.blob == "BLOB"
