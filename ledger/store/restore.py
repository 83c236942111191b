"""Puts a log that has been verified into an empty store, byte for byte and in one commit."""

from collections.abc import Iterable, Mapping, Sequence

from ledger.errors import ConflictError, DamageError
from ledger.files import write_atomically
from ledger.log.checkpoint import parse_checkpoint
from ledger.store import writer_level
from ledger.store.directory import Directory, Settings
from ledger.store.head import key_in_force
from ledger.store.seen import Seen
from ledger.store.tables import NewRow, Session, Tables
from ledger.store.views import Views, obey_later, project
from projections.events.log import RunErased
from projections.merkle import Frontier, leaf_hash

_BUFFERED_BYTES = 4 << 20

# An event's type, entry and body.
Loaded = tuple[str, bytes, bytes | None]


def load_log(
    directory: Directory,
    database: str | None,
    events: Iterable[Loaded],
    note: bytes,
    witnessed: Mapping[int, bytes],
    later: Sequence[tuple[int, RunErased]] = (),
    files: Mapping[str, bytes] = {},
) -> None:
    """The directory may be new, or be that same log's with its database gone.

    `later` are erasures that the log ends before, and `files` are to be put beside it.
    """
    checkpoint, _ = parse_checkpoint(note)
    settings = Settings(checkpoint.origin, database)
    if directory.exists():
        held = directory.settings()
        settings = Settings(checkpoint.origin, database or held.database)
        if held != settings:
            raise ConflictError(f"{directory.name} is already another ledger. Name a new folder.")
    with directory.creating(settings) as store:
        store.create()
        with store.writing() as session:
            # A load that was cut off after its commit lacks only its settings.
            if directory.exists() or Tables(session).checkpoint() != note:
                _fill(session, events, note, witnessed)
                obey_later(session, later)
            elif any((run := Views(session).run(order.target)) and run.erased is None for _, order in later):
                raise ConflictError(
                    "The database holds this log, with runs that were erased since. Load into an empty one."
                )
            key = key_in_force(session)
        for name, data in files.items():
            write_atomically(directory.path / name, data)
        Seen(directory.path).advance(checkpoint.size, note)
        directory.complete(key, database=settings.database)


def _fill(session: Session, events: Iterable[Loaded], note: bytes, witnessed: Mapping[int, bytes]) -> None:
    tables = Tables(session)
    if tables.size():
        raise ConflictError("The database already holds a log. Load into an empty one.")
    frontier, level = _insert(session, events)
    if frontier.root() != parse_checkpoint(note)[0].root:
        raise DamageError("The export changed while it was being loaded. Nothing was written.")
    tables.store_checkpoint(note)
    for size, cosigned in witnessed.items():
        tables.store_witnessed(size, cosigned)
    Views(session).clear()
    project(session)
    writer_level.require(session, level)


def _insert(session: Session, events: Iterable[Loaded]) -> tuple[Frontier, int]:
    """Gives the tree's frontier, and the writer level that the events need."""
    frontier, level, rows, buffered = Frontier(), writer_level.FIRST, [], 0
    for index, (event_type, entry, body) in enumerate(events):
        rows.append(NewRow(index, event_type, entry, body, b"".join(frontier.append(leaf_hash(entry)))))
        level = writer_level.with_stored(level, event_type, body)
        buffered += len(entry) + len(body or b"")
        if buffered > _BUFFERED_BYTES:
            session.insert(rows)
            rows, buffered = [], 0
    if rows:
        session.insert(rows)
    return frontier, level
