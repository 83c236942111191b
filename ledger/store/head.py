"""The end of the log, as a writer needs to know it before it signs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ledger.errors import DamageError
from ledger.log.checkpoint import Checkpoint, parse_checkpoint
from ledger.log.entry import KEY_TYPES, LOG_RUN, NO_HASH, Entry
from ledger.log.note import NoteSigner, VerifierKey
from ledger.store import writer_level
from ledger.store.history import entry_of, listed_row
from ledger.store.keys import Keyring
from ledger.store.seen import SEEN
from ledger.store.tables import Session, Tables
from ledger.store.views import Tagger, Views
from projections import merkle
from projections.events.log import KeyRotated


@dataclass
class Head:
    signer: NoteSigner
    frontier: merkle.Frontier
    leaf: bytes = NO_HASH
    time: str = ""
    # The stored checkpoint. While it is unchanged, no other writer has been here.
    note: bytes | None = None
    # It is replaced whenever a run's row may have changed without its fold.
    epoch: object = field(default_factory=object)
    # The database has at least this writer level.
    level: int = writer_level.FIRST
    tagger: Tagger | None = None

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.signer.key.name, self.frontier.size, self.frontier.root())


def key_entries(session: Session) -> list[Entry]:
    """The entries that name each key the log has had, in order."""
    views = Views(session)
    own = views.run(LOG_RUN)
    return [entry_of(listed_row(session, index)) for index in (views.indexes(own, KEY_TYPES) if own else [0])]


def key_in_force(session: Session) -> VerifierKey:
    views = Views(session)
    own = views.run(LOG_RUN)
    index = (own and views.latest(own, KeyRotated.TYPE)) or 0
    return VerifierKey.parse(entry_of(listed_row(session, index)).key or "")


def load_head(
    session: Session, keyring: Keyring, known: NoteSigner | None, seen: Iterable[Checkpoint]
) -> Head:
    """Refuses a database that its own checkpoint, or one seen earlier, shows to have been changed."""
    tables = Tables(session)
    stored = tables.checkpoint() or b""
    checkpoint, note = parse_checkpoint(stored)
    key = key_in_force(session)
    if not note.signed_by(key) or checkpoint.size != tables.size():
        raise _refusal("its checkpoint does not match its entries")
    frontier = merkle.Frontier.of(tables.node, checkpoint.size)
    last = listed_row(session, checkpoint.size - 1)
    leaf = merkle.leaf_hash(last.entry)
    if frontier.root() != checkpoint.root or leaf != tables.node(0, last.position):
        raise _refusal("its checkpoint does not match its tree")
    for earlier in seen:
        if earlier.size > checkpoint.size or merkle.root(tables.node, earlier.size) != earlier.root:
            raise DamageError(
                f"The database has {checkpoint.size} entries and does not extend the checkpoint of"
                f" {earlier.size} that this ledger has seen ({SEEN}). It looks restored from a backup, and"
                ' signing now would fork the log. See "Restoring" in docs/reference/operations.md.'
            )
    signer = known if known and known.key == key else keyring.signer_for(key)
    return Head(signer, frontier, leaf, entry_of(last).time, stored)


def _refusal(problem: str) -> DamageError:
    return DamageError(f"Nothing more is signed onto this ledger, because {problem}. Run verify.")
