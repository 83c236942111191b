"""A log's keys: the one that entry 0 names, and each successor that a rotation names."""

from bisect import bisect_left

from ledger.log.entry import NO_HASH, Entry, entry_signed_by, parse_entry, valid_origin
from ledger.log.note import ED25519, FormatError, Note, VerifierKey


def next_key(note: bytes, entry: Entry, key: VerifierKey | None) -> VerifierKey:
    """The key that a key event names, once its signature is checked. `key` is in force, or None at first."""
    if (entry.type == "log.opened") != (entry.position == 0) or (key is None) != (entry.position == 0):
        raise FormatError("a log has one log.opened, which is entry 0")
    named = VerifierKey.parse(entry.key or "")
    if named.type != ED25519 or named.name != entry.origin or not valid_origin(entry.origin):
        raise FormatError("the key that it names is not a signing key for this origin")
    if key is None and (entry.prev, entry.run_prev) != (NO_HASH, NO_HASH):
        raise FormatError("it names a previous entry, and the first has none")
    check_signature(note, key or named)
    return named


def check_signature(note: bytes, key: VerifierKey) -> None:
    if not entry_signed_by(note, key):
        raise FormatError(f"its signature is not a good one by the key in force, {key.name}+{key.id.hex()}")


class KeyChain:
    def __init__(self) -> None:
        self.keys: list[VerifierKey] = []
        # The entry that names each key: its index, and its bytes.
        self.indexes: list[int] = []
        self.entries: list[bytes] = []
        self._by_id: dict[bytes, set[VerifierKey]] = {}

    @property
    def latest(self) -> VerifierKey | None:
        return self.keys[-1] if self.keys else None

    def add(self, note: bytes) -> None:
        """Take the next key event. Raises FormatError."""
        entry = parse_entry(note)
        if self.indexes and entry.position <= self.indexes[-1]:
            raise FormatError("the key events are out of order")
        key = next_key(note, entry, self.latest)
        self.keys.append(key)
        self.indexes.append(entry.position)
        self.entries.append(note)
        self._by_id.setdefault(key.id, set()).add(key)

    def in_force(self, size: int) -> VerifierKey:
        """The key of a log of this size, which signs the entry of this index. Entry 0 signs for itself."""
        return self.keys[max(0, bisect_left(self.indexes, size) - 1)]

    def check_checkpoint(self, note: Note, size: int) -> None:
        """The key in force must have signed it, and so must the old key if it ends at a rotation."""
        known = {key for signature in note.signatures for key in self._by_id.get(signature.key_id, ())}
        signers = {key for key in sorted(known, key=str) if note.signed_by(key)}
        for key in (self.in_force(size), self.in_force(size - 1)):
            if key not in signers:
                raise FormatError(f"it is not signed by the key in force, {key.name}+{key.id.hex()}")
