"""The read models. They can be dropped and rebuilt from the log, and no audit reads them.

They hold no content: a run's name is found through a keyed hash, and read from its `run.opened`. So erasing
a run's bodies leaves no copy here.
"""

import hmac
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from ledger.errors import DamageError
from ledger.log.entry import NO_HASH, parse_entry
from ledger.progress import Progress
from ledger.store.bodies import body_from, sound_body
from ledger.store.sqlite_snapshot import ChangedWhileReading
from ledger.store.tables import Session, Store, Tables
from projections.events.base import Body, Input
from projections.events.encoding import bytes_of
from projections.events.log import HoldPlaced, HoldReleased, LogOpened, RunErased
from projections.events.runs import ImportMarked, RunLabelled, RunOpened
from projections.events.tokens import TOKEN
from projections.merkle import leaf_hash

T = TypeVar("T")

VIEWS = "views"
VIEW_TABLES = ("runs", "run_events", "lookups")
_PAGE = 500
_RUN_COLUMNS = "id, first_idx, last_idx, head, erased, held"


def view_schema(integer: str, blob: str, clustered: str = "") -> list[str]:
    return [
        f"CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY, first_idx {integer} NOT NULL,"
        f" last_idx {integer} NOT NULL, head {blob} NOT NULL, erased {integer}, held {integer}){clustered}",
        "CREATE UNIQUE INDEX IF NOT EXISTS runs_in_order ON runs (first_idx)",
        f"CREATE TABLE IF NOT EXISTS run_events (run {integer}, type TEXT, idx {integer},"
        f" PRIMARY KEY (run, type, idx)){clustered}",
        f"CREATE TABLE IF NOT EXISTS lookups (tag TEXT, idx {integer}, run TEXT NOT NULL, detail TEXT,"
        f" PRIMARY KEY (tag, idx)){clustered}",
    ]


@dataclass(slots=True)
class RunRow:
    id: str
    # The index of its first event, which also stands for the run in `run_events`.
    first: int
    last: int = -1
    # The leaf hash of its last entry.
    head: bytes = NO_HASH
    # The index of the `run.erased`, and of the `hold.placed` that is in force.
    erased: int | None = None
    held: int | None = None


@dataclass(frozen=True, slots=True)
class Found:
    run: str
    index: int
    detail: str | None


class Tagger:
    """Keyed hashes, by which a name or a conversation can be recognised without being kept."""

    def __init__(self, tables: Tables) -> None:
        row = tables.row(0)
        try:
            opened = body_from(LogOpened.TYPE, row.body if row else None)
            assert isinstance(opened, LogOpened)
            self._key = bytes.fromhex(opened.lookup_key)
        except ValueError:
            raise DamageError("The log's first event is missing or damaged. Run verify.") from None

    def __call__(self, purpose: str, value: str | bytes) -> str:
        data = value if isinstance(value, bytes) else bytes_of(value)
        return hmac.digest(self._key, purpose.encode() + b"\n" + data, "sha256")[:16].hex()


def label_tag(tag: Callable[[str, str], str], key: str, value: str | None) -> str:
    """A value that was redacted differs from run to run, so all of one key's are filed under None."""
    return tag("label", key if value is None else f"{key}={value}")


class Views:
    def __init__(self, session: Session) -> None:
        self._session = session

    def position(self, name: str = VIEWS) -> int:
        """How many entries these read models cover, or the tracked view of this name."""
        rows = self._session.query("SELECT notification_id FROM tracking WHERE application_name = ?", (name,))
        return rows[0][0] if rows else 0

    def track(self, size: int, name: str = VIEWS) -> None:
        self._session.query(
            "INSERT INTO tracking VALUES (?, ?)"
            " ON CONFLICT (application_name) DO UPDATE SET notification_id = excluded.notification_id",
            (name, size),
        )

    def run(self, run: str) -> RunRow | None:
        rows = self._session.query(f"SELECT {_RUN_COLUMNS} FROM runs WHERE id = ?", (run,))
        return RunRow(*rows[0]) if rows else None

    def run_named(self, name: str, tag: Tagger | None = None) -> str | None:
        """The id of the run with this name, erased or not."""
        found = self.find((tag or Tagger(Tables(self._session)))("run", name))
        return found[0].run if found else None

    def run_from(self, first: int) -> RunRow:
        return self.runs(first - 1, 1)[0]

    def runs(self, after: int, limit: int) -> list[RunRow]:
        """The runs first seen after this index, in order. The log's own run is first seen at 0."""
        statement = f"SELECT {_RUN_COLUMNS} FROM runs WHERE first_idx > ? ORDER BY first_idx LIMIT ?"
        return [RunRow(*row) for row in self._session.query(statement, (after, limit))]

    def find(self, tag: str, limit: int = 2**62) -> list[Found]:
        """The events filed under a keyed hash, in order."""
        statement = "SELECT run, idx, detail FROM lookups WHERE tag = ? ORDER BY idx LIMIT ?"
        return [Found(*row) for row in self._session.query(statement, (tag, limit))]

    def lasting_tags(self, run: RunRow) -> list[str]:
        """The keyed hashes of its name and import identities, but not of idempotency keys."""
        statement = "SELECT DISTINCT tag FROM lookups WHERE run = ? AND detail IS NULL"
        return sorted(tag for (tag,) in self._session.query(statement, (run.id,)))

    def counts(self, run: RunRow) -> dict[str, int]:
        """How many events of each type the run has."""
        statement = "SELECT type, COUNT(*) FROM run_events WHERE run = ? GROUP BY type ORDER BY type"
        return dict(self._session.query(statement, (run.first,)))

    def indexes(
        self, run: RunRow, types: Collection[str] | None = None, after: int = -1, before: int = 2**62
    ) -> list[int]:
        """The run's events of these types, or of all, strictly between two indexes."""
        among = "" if types is None else f" AND type IN ({', '.join('?' * len(types))})"
        statement = f"SELECT idx FROM run_events WHERE run = ?{among} AND idx > ? AND idx < ? ORDER BY idx"
        return [
            index for (index,) in self._session.query(statement, (run.first, *(types or ()), after, before))
        ]

    def latest(self, run: RunRow, event_type: str) -> int | None:
        statement = "SELECT MAX(idx) FROM run_events WHERE run = ? AND type = ?"
        index: int | None = self._session.query(statement, (run.first, event_type))[0][0]
        return index

    def clear(self) -> None:
        for table in VIEW_TABLES:
            self._session.query(f"DELETE FROM {table}")
        # The row is never deleted: that is how `writer_level` tells a rebuild by release 1.0.
        self.track(0)


def read_current(store: Store, work: Callable[[Session], T]) -> T:
    """Run `work` on a consistent view, whose read models are up to date. It may be run again."""

    def read() -> T:
        with store.reading() as session:
            if Views(session).position() != Tables(session).size():
                raise DamageError("The read models do not match the log. Run verify, then rebuild.")
            return work(session)

    for _ in range(2):
        with suppress(ChangedWhileReading):
            return read()
    return read()


class ViewChanges:
    """What new events do to the read models. Writing and rebuilding both go through here."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._runs: dict[str, RunRow] = {}
        self._events: list[tuple[int, str, int]] = []
        self._lookups: list[tuple[str, int, str, str | None]] = []
        self._orders: list[tuple[str, tuple[int | None, str]]] = []

    def add(self, run: RunRow, index: int, event_type: str, leaf: bytes) -> None:
        run.last, run.head = index, leaf
        self._runs[run.id] = run
        self._events.append((run.first, event_type, index))

    def file(self, run: str, index: int, body: Body, tag: Tagger) -> None:
        """File what a body can be looked up by, and carry out what it orders."""
        if isinstance(body, Input) and body.once:
            key, _, request = body.once.partition(":")
            self._lookups.append((key, index, run, request))
        if body.TYPE not in _FILED_TYPES:
            return
        if isinstance(body, RunOpened):
            self._lookups.append((tag("run", body.name), index, run, None))
        elif isinstance(body, RunLabelled):
            filed = (
                label_tag(tag, each.key, None if TOKEN.search(each.value) else each.value)
                for each in body.labels
            )
            self._lookups.extend((each, index, run, "label") for each in filed)
        elif isinstance(body, ImportMarked):
            self._lookups.extend((each, index, run, None) for each in body.lookups)
        elif isinstance(body, RunErased):
            self._orders.append(("DELETE FROM lookups WHERE idx < ? AND run = ?", (index, body.target)))
            self._orders.append(("UPDATE runs SET erased = ? WHERE id = ?", (index, body.target)))
            self._lookups.extend((each, index, body.target, None) for each in body.lookups)
        elif isinstance(body, HoldPlaced | HoldReleased):
            held = index if isinstance(body, HoldPlaced) else None
            self._orders.append(("UPDATE runs SET held = ? WHERE id = ?", (held, body.target)))

    def flush(self) -> None:
        session = self._session
        session.execute_many(
            "INSERT INTO runs (id, first_idx, last_idx, head) VALUES (?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET last_idx = excluded.last_idx, head = excluded.head",
            [(run.id, run.first, run.last, run.head) for run in self._runs.values()],
        )
        session.execute_many("INSERT INTO run_events VALUES (?, ?, ?)", self._events)
        if self._lookups:
            session.execute_many(
                "INSERT INTO lookups VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", self._lookups
            )
        for statement, parameters in self._orders:
            session.query(statement, parameters)
        self._runs, self._events, self._lookups, self._orders = {}, [], [], []


_FILED_TYPES = frozenset(
    model.TYPE for model in (RunOpened, RunLabelled, ImportMarked, RunErased, HoldPlaced, HoldReleased)
)


def obey_later(session: Session, orders: Iterable[tuple[int, RunErased]]) -> None:
    """Mark runs as erased by events that this copy of the log ends before."""
    changes, tag = ViewChanges(session), Tagger(Tables(session))
    for index, order in orders:
        changes.file(order.target, index, order, tag)
    changes.flush()


def project(session: Session, progress: Progress | None = None) -> None:
    """Bring the read models up to the end of the log."""
    tables, views, changes = Tables(session), Views(session), ViewChanges(session)
    size, position = tables.size(), views.position()
    if position > size:
        views.clear()
        position = 0
    tag = Tagger(tables) if position < size else None
    while tag and position < size:
        runs: dict[str, RunRow] = {}
        stop = min(position + _PAGE, size)
        for row in tables.rows(position, stop):
            entry = parse_entry(row.entry)
            if entry.run not in runs:
                runs[entry.run] = views.run(entry.run) or RunRow(entry.run, row.position)
            changes.add(runs[entry.run], row.position, entry.type, leaf_hash(row.entry))
            if row.body and (entry.type in _FILED_TYPES or b'"once":' in row.body):
                body = sound_body(entry.type, row.body, f"The body of entry {row.position} is damaged")
                changes.file(entry.run, row.position, body, tag)
        changes.flush()
        views.track(position := stop)
        if progress:
            progress(position, size)
