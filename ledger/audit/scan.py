"""Checks one stretch of a log by itself. Stretches can be checked at once, and joined afterwards.

This loop sees every entry, so it works on the matched bytes and parses in full only what is unusual.
"""

import json
from array import array
from binascii import b2a_base64
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256

from ledger.audit.decisions import TYPES, Stored
from ledger.audit.run_index import BROKEN_RUN, Segment
from ledger.audit.source import Fault, Kind, Reader, Source, read
from ledger.audit.workers import Shared
from ledger.errors import DamageError
from ledger.log.entry import ENTRY, LOG_RUN, Entry, parse_entry
from ledger.log.keychain import check_signature, next_key
from ledger.log.note import FormatError, VerifierKey
from ledger.log.tiles import WIDTH
from projections.merkle import HASH_SIZE

BROKEN_CHAIN = "its prev line is not the hash of the entry before it"
BACKWARDS = "its time is earlier than that of the entry before it"
WRONG_BODY = "its body does not have the hash that the entry gives"
_DECISIONS = {each.encode() for each in TYPES}


@dataclass(frozen=True)
class Stretch:
    # A multiple of the tiles' width.
    start: int
    stop: int
    size: int
    origin: str
    # In force at `start`. Entry 0 names its own.
    key: VerifierKey | None
    quick: bool


@dataclass
class Scanned:
    """It covers the entries before the fault, if there is one."""

    fault: Fault | None = None
    # The prev and time lines of the first entry, and what they must be measured against in the next stretch.
    opening: tuple[bytes, bytes] | None = None
    closing: tuple[bytes, bytes] = (b"", b"")
    # The hash of each whole tile, and of the subtrees that the rest makes up.
    tile_hashes: list[bytes] = field(default_factory=list)
    peaks: list[bytes] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    # Key events, holds and erasures.
    own: list[bytes] = field(default_factory=list)
    decisions: list[Stored] = field(default_factory=list)
    body_bytes: int = 0


def scan(shared: Shared, stretch: Stretch) -> Scanned:
    scanned = _scanned(shared, stretch, blaming=False)
    return _scanned(shared, replace(stretch, quick=False), blaming=True) if scanned.fault else scanned


def _scanned(shared: Shared, stretch: Stretch, blaming: bool) -> Scanned:
    """Signatures are checked fastest one after another, at the end.

    When `blaming`, each is checked in its turn: that tells which of two entries that disagree was altered.
    """
    scanned, leaves = Scanned(), list[bytes]()

    def work(reader: Reader) -> None:
        nonlocal scanned
        scanned = Scanned()
        leaves.clear()
        _check(shared.source, reader, stretch, blaming, scanned, leaves)

    try:
        read(shared.source, work)
    except Fault as fault:
        scanned.fault = fault
    except DamageError as error:
        scanned.fault = Fault(stretch.start + len(leaves), f"it cannot be read: {str(error).rstrip('.')}")
    if shared.leaves and not scanned.fault:
        with open(shared.leaves, "r+b") as file:
            file.seek(stretch.start * HASH_SIZE)
            file.write(b"".join(leaves))
    return scanned


def _check(
    source: Source, reader: Reader, stretch: Stretch, blaming: bool, out: Scanned, leaves: list[bytes]
) -> None:
    match, origin, key, quick = ENTRY.fullmatch, stretch.origin.encode(), stretch.key, stretch.quick
    # A database keeps with each leaf the subtrees that it completes. A tile keeps the leaf alone.
    subtrees_stored = source.kind == Kind.LEDGER
    index, last_leaf, last_time, day, body_bytes = stretch.start, b"", b"", b"?", 0
    plain_types: set[bytes] = set()
    heads: dict[bytes, bytes] = {}
    runs: dict[bytes, tuple[bytes, list[int]]] = {}
    bodiless: dict[bytes, list[int]] = {}
    unchecked: list[tuple[bytes, VerifierKey]] = []
    peaks = out.peaks
    try:
        for position, note, body, stored in reader.rows(stretch.start, stretch.stop, stretch.size):
            if position != index:
                raise Fault(index, "it is missing")
            found = match(note)
            if found is None:
                parse_entry(note)
                raise Fault(index, "it is malformed")
            named, number, prev, run, run_prev, time, kind, body_hash, new_key, target, _ = found.groups()
            if int(number) != index:
                raise Fault(index, f"entry {int(number)} stands in its place")
            if named != origin:
                raise Fault(index, "its origin is not the checkpoint's")

            if kind not in plain_types or new_key or target or not time.startswith(day):
                entry, day = parse_entry(note), time[:10]
                if not (new_key or target):
                    plain_types.add(kind)
                key = _unusual(note, entry, body, key, quick)
            elif not quick:
                assert key
                if blaming:
                    check_signature(note, key)
                else:
                    unchecked.append((note, key))

            if prev != last_leaf and last_leaf:
                raise Fault(index, BROKEN_CHAIN)
            if time < last_time:
                raise Fault(index, BACKWARDS)
            head = heads.get(run)
            if head != run_prev and head:
                raise Fault(index, BROKEN_RUN)
            if body is not None:
                if b2a_base64(sha256(body).digest(), newline=False) != body_hash:
                    raise Fault(index, WRONG_BODY)
                if 10 in body or not body:
                    raise Fault(index, "its body is not one line")
                body_bytes += len(body)
                if kind in _DECISIONS:
                    out.decisions.append((index, kind.decode(), body))

            hashes = node = leaf = sha256(b"\x00" + note).digest()
            carry = index % WIDTH
            while carry & 1:
                node = sha256(b"\x01" + peaks.pop() + node).digest()
                hashes += node
                carry >>= 1
            if stored != (hashes if subtrees_stored else leaf) and not _begins(stored, hashes, index):
                place = reader.place(0, index, stretch.size)
                raise Fault(index, f"the hashes kept for it in {place} are not those of its bytes")
            (out.tile_hashes if index % WIDTH == WIDTH - 1 else peaks).append(node)

            if not last_leaf:
                out.opening = prev, time
            if head is None:
                runs[run] = run_prev, [index]
            else:
                runs[run][1].append(index)
            if body is None:
                bodiless.setdefault(run, []).append(index)
            if new_key or target:
                out.own.append(note)
            heads[run] = last_leaf = b2a_base64(leaf, newline=False)
            last_time = time
            leaves.append(leaf)
            index += 1
        if index != stretch.stop:
            raise Fault(index, "it is missing")
        for note, signer in unchecked:
            check_signature(note, signer)
    except FormatError as error:
        raise Fault(index, str(error)) from None
    finally:
        out.closing, out.body_bytes = (last_leaf, last_time), body_bytes
        for run, (run_prev, indexes) in runs.items():
            gaps = bodiless.get(run, ())
            gap, kept = gaps[0] if gaps else -1, len(indexes) - len(gaps)
            links, packed = (run_prev.decode(), heads[run].decode()), bytearray(array("q", indexes))
            out.segments.append((run.decode(), indexes[0], *links, packed, gap, kept))


def _unusual(
    note: bytes, entry: Entry, body: bytes | None, key: VerifierKey | None, quick: bool
) -> VerifierKey:
    """Checks the signature of an entry that was parsed in full, and gives the key for the next."""
    if entry.key or key is None:
        key = next_key(note, entry, key)
    elif entry.target or not quick:
        check_signature(note, key)
    if entry.target == LOG_RUN:
        raise FormatError("its target is the log's own run")
    if body is not None:
        check_own_body(entry, body)
    return key


def check_own_body(entry: Entry, body: bytes) -> None:
    """An entry's last line repeats a member of its body. Verifiers read the one and writers the other."""
    name, value = ("key", entry.key) if entry.key else ("target", entry.target)
    if value is None:
        return
    if sha256(body).digest() != entry.body_hash:
        raise FormatError(WRONG_BODY)
    with suppress(ValueError, RecursionError, AttributeError):
        if json.loads(body.decode()).get(name) == value:
            return
    raise FormatError(f"its body does not give the {name} that the entry gives")


def _begins(stored: bytes | None, hashes: bytes, index: int) -> bool:
    """A database's row at the end of a tile goes on with hashes above the tile, which are checked later."""
    levels = ((index + 1) & -(index + 1)).bit_length()
    return stored is not None and len(stored) == levels * HASH_SIZE and stored.startswith(hashes)
