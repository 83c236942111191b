"""Finding runs by what was said in them or shown to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.content import as_text
from ledger.api.oversight import choice, indexes
from ledger.explain.periods import Where
from ledger.store import search_view
from ledger.store.redacted_labels import redactor_of
from ledger.store.tables import Session
from ledger.store.views import Views
from ledger.store.words import phrases_of, surroundings, texts_of


@dataclass(frozen=True)
class SearchHit:
    run: str
    run_name: str
    # The index of the run's first event.
    first_index: int
    # The indexes of the events that hold any of the words, and the words' surroundings in the first.
    events: tuple[int, ...]
    excerpt: str


def matches(connection: Connection, text: str) -> dict[int, list[int]]:
    """See `search_view.find`."""
    phrases = phrases_of(as_text(text, "search"))
    return indexes.ask(connection, search_view, lambda session: search_view.find(session, phrases))


def search(connection: Connection, text: str, where: Where, after: int = 0) -> Iterator[SearchHit]:
    return hits(connection, text, matches(connection, text), where, after)


def hits(
    connection: Connection, text: str, found: dict[int, list[int]], where: Where, after: int = 0
) -> Iterator[SearchHit]:
    """`found` is what `matches` gave for this text."""
    phrases = phrases_of(text)

    def hit(first: int, session: Session) -> SearchHit | None:
        row = Views(session).run_from(first)
        if not ((opened := records.opening(session, row)) and choice.fits(connection, where, row, session)):
            return None
        said = "\n".join(texts_of(records.read_event(session, found[first][0]).body))
        return SearchHit(row.id, opened.name, first, tuple(found[first]), surroundings(said, phrases))

    return filter(None, (connection.read(partial(hit, first)) for first in found if first > after))


def redacted_in(connection: Connection, value: str) -> list[str]:
    """The runs that have a token for this value. Each run has its own, so each is asked for."""
    if (redactor := redactor_of(connection.directory.path)) is None:
        return []
    runs = [row.id for row in records.run_rows(connection) if row.erased is None]

    def find(session: Session) -> list[str]:
        words = ((run, word) for run in runs for word in redactor.tokens(run).words_for(value))
        return list(dict.fromkeys(run for run, word in words if search_view.find(session, [word])))

    return indexes.ask(connection, search_view, find)
