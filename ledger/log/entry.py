"""An entry: the signed note that is one leaf of the log. It holds nothing from a run's content."""

import re
from binascii import a2b_base64, b2a_base64
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ledger.log.note import FormatError, Note, VerifierKey, valid_name

NO_HASH = bytes(32)
LOG_RUN = "0" * 32
MAX_ORIGIN = 255
# How far two sound clocks may differ.
CLOCK_MARGIN = timedelta(minutes=5)

KEY_TYPES = frozenset({"log.opened", "key.rotated"})
TARGET_TYPES = frozenset({"run.erased", "hold.placed", "hold.released"})

# The last character of padded base64 has unused bits, which must be zero.
_HASH = rb"([A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=)"
_LINES = (
    ("first", rb"claimledger/event/v1\n"),
    ("origin", rb"origin ([^\x00-\x20+]{1,%d})\n" % MAX_ORIGIN),
    ("index", rb"index (0|[1-9][0-9]{0,17})\n"),
    ("prev", rb"prev " + _HASH + rb"\n"),
    ("run", rb"run ([0-9a-f]{32})\n"),
    ("run-prev", rb"run-prev " + _HASH + rb"\n"),
    ("time", rb"time ([0-9]{4}-[0-9]{2}-[0-9]{2}T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]\.[0-9]{6}Z)\n"),
    ("type", rb"type ([a-z][a-z0-9_-]{0,63}\.[a-z][a-z0-9_-]{0,63})\n"),
    ("body", rb"body " + _HASH + rb"\n"),
)
ENTRY = re.compile(
    b"".join(pattern for _, pattern in _LINES)
    + rb"(?:key ([^\x00-\x20]{1,400})\n|target ([0-9a-f]{32})\n)?"
    + rb"\n\xe2\x80\x94 \1 ([A-Za-z0-9+/]{90}[AEIMQUYcgkosw048]=)\n"
)
# `b2a_base64` ends each hash with its line feed.
_TEXT = b"claimledger/event/v1\norigin %b\nindex %d\nprev %brun %b\nrun-prev %btime %b\ntype %b\nbody %b%b"


class Entry(NamedTuple):
    origin: str
    position: int  # The `index` line. A tuple already has a method of that name.
    prev: bytes
    run: str
    run_prev: bytes
    time: str
    type: str
    body_hash: bytes
    key: str | None = None
    target: str | None = None

    def text(self) -> bytes:
        """What is signed."""
        last = f"key {self.key}\n" if self.key else f"target {self.target}\n" if self.target else ""
        return _TEXT % (
            self.origin.encode(),
            self.position,
            b2a_base64(self.prev),
            self.run.encode(),
            b2a_base64(self.run_prev),
            self.time.encode(),
            self.type.encode(),
            b2a_base64(self.body_hash),
            last.encode(),
        )


def parse_entry(note: bytes) -> Entry:
    """Checks the form of the whole note, but not its signature. Raises FormatError."""
    match = ENTRY.fullmatch(note)
    if not match:
        raise FormatError(_fault(note))
    origin, index, prev, run, run_prev, time, event_type, body, key, target, _ = match.groups()
    try:
        entry = Entry(
            origin.decode(),
            int(index),
            a2b_base64(prev),
            run.decode(),
            a2b_base64(run_prev),
            time.decode(),
            event_type.decode(),
            a2b_base64(body),
            key and key.decode(),  # type: ignore[arg-type]
            target and target.decode(),  # type: ignore[arg-type]
        )
        datetime.fromisoformat(entry.time)
    except ValueError:
        raise FormatError("its origin, key or time line is malformed") from None
    if (key is not None) != (entry.type in KEY_TYPES) or (target is not None) != (entry.type in TARGET_TYPES):
        raise FormatError(f"its last line does not fit the type {entry.type}")
    if (key or target) and entry.run != LOG_RUN:
        raise FormatError(f"{entry.type} belongs to the log's own run")
    return entry


def entry_signed_by(note: bytes, key: VerifierKey) -> bool:
    """Whether a note that `parse_entry` accepts has this key's good signature."""
    end = note.rindex(b"\n\n")
    signed = a2b_base64(note[-93:-1])
    return (
        signed[:4] == key.id
        and note[end + 6 : -94] == key.name.encode()
        and key.verifies(note[: end + 1], signed[4:])
    )


def valid_origin(origin: str) -> bool:
    """The first line is what tells an entry, a manifest and a checkpoint apart."""
    return valid_name(origin) and len(origin.encode()) <= MAX_ORIGIN and not origin.startswith("claimledger/")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")[:-6] + "Z"


def _fault(note: bytes) -> str:
    position = 0
    for name, pattern in _LINES:
        match = re.compile(pattern).match(note, position)
        if not match:
            return f"its {name} line is missing or malformed"
        position = match.end()
    if len(Note.parse(note).signatures) != 1:
        return "it has more than one signature"
    return "its last line or its signature line is malformed"
