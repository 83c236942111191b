"""Checks that a file of events agrees with itself: each is in the log that its checkpoint signs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import TypeVar

from ledger.audit.checkpoints import Signed, blaming
from ledger.audit.documents import Parts, Proved
from ledger.audit.scan import BACKWARDS, BROKEN_CHAIN, WRONG_BODY, check_own_body
from ledger.audit.source import Fault, Kind
from ledger.errors import DamageError
from ledger.log.checkpoint import Checkpoint
from ledger.log.entry import LOG_RUN, NO_HASH, Entry, parse_entry
from ledger.log.keychain import KeyChain, check_signature
from ledger.log.manifest import Manifest, parse_manifest
from ledger.log.note import FormatError, parse_base64
from ledger.log.tlog_proof import TlogProof
from ledger.store.bodies import sound_body
from projections import merkle
from projections.events.base import Body

B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class Excerpt:
    """Events that are in a log, without the rest of it."""

    signed: Signed
    chain: KeyChain
    witnessed: list[Signed]
    parts: Parts
    entries: list[Entry]
    # The index of the `run.erased` that accounts for a proof's missing body.
    erased: int | None
    # Whether something signed says that each run ends here.
    ended: bool = False


def check_excerpt(parts: Parts, quick: bool = False) -> Excerpt:
    """Raises DamageError, which is a Fault if an entry is to blame."""
    with blaming("The checkpoint"):
        signed = Signed.parse(parts.checkpoint)
    chain = KeyChain()
    for number, proved in enumerate(parts.keys):
        with _included(proved, signed, f"keys[{number}]") as entry:
            if not entry.key:
                raise FormatError("it is listed as a key event, and is not one")
            chain.add(proved.entry)
    if not chain.keys or not parts.events:
        raise DamageError(f"The file has no {'events' if chain.keys else 'key events'}.")
    with blaming("The checkpoint"):
        signed.check(chain)

    entries: list[Entry] = []
    last, is_proof = NO_HASH, parts.kind is Kind.PROOF
    for number, proved in enumerate(parts.events):
        with _included(proved, signed, "The event" if is_proof else f"events[{number}]") as entry:
            _check_event(proved, entry, chain, quick)
            if not is_proof:
                _check_sequel(proved, entry, entries[-1] if entries else None, last, parts.kind)
        entries.append(entry)
        last = merkle.leaf_hash(proved.entry)

    erased = _erasure(parts, entries[0], signed, chain) if is_proof else None
    if parts.manifest is not None:
        _check_manifest(
            parts.manifest, Manifest(signed.checkpoint, entries[0].run, len(entries), last), chain
        )
    witnessed = _witnessed(parts, signed.checkpoint, chain)
    return Excerpt(signed, chain, witnessed, parts, entries, erased, parts.manifest is not None)


@contextmanager
def _included(proved: Proved, signed: Signed, place: str) -> Iterator[Entry]:
    """Gives the entry if its proof holds, and blames it for any FormatError that follows."""
    with blaming(f"{place}: its proof"):
        proof = TlogProof.parse(proved.proof)
    try:
        entry, leaf = parse_entry(proved.entry), merkle.leaf_hash(proved.entry)
        if entry.position != proof.index:
            raise FormatError(f"entry {entry.position} stands in its place")
        if entry.origin != signed.checkpoint.origin:
            raise FormatError("its origin is not the checkpoint's")
        if proof.checkpoint != signed.data:
            raise FormatError("its proof is against another checkpoint than the file's")
        if not merkle.check_inclusion(proof.path, leaf, proof.index, signed.size, signed.checkpoint.root):
            raise FormatError("its proof does not lead from its bytes to the checkpoint's root")
        yield entry
    except FormatError as error:
        raise Fault(proof.index, str(error)) from None


def _check_event(proved: Proved, entry: Entry, chain: KeyChain, quick: bool) -> None:
    if entry.key and entry.position not in chain.indexes:
        raise FormatError("it is a key event that the file's own list of them lacks")
    if not quick:
        check_signature(proved.entry, chain.in_force(entry.position))
    if proved.body is not None:
        if sha256(proved.body).digest() != entry.body_hash:
            raise FormatError(WRONG_BODY)
        if b"\n" in proved.body or not proved.body:
            raise FormatError("its body is not one line")
        check_own_body(entry, proved.body)


def _check_sequel(proved: Proved, entry: Entry, before: Entry | None, leaf: bytes, kind: Kind) -> None:
    if proved.body is None:
        raise FormatError("its body is missing")
    if entry.run == LOG_RUN or (before and entry.run != before.run):
        raise FormatError(f"it is not of the {kind}'s run")
    if before and entry.position <= before.position:
        raise FormatError("it is repeated or out of order")
    if entry.run_prev != leaf and kind is Kind.BUNDLE:
        raise FormatError("the event of its run that comes before it is missing or out of order")
    if before and entry.time < before.time:
        raise FormatError(BACKWARDS)
    if before and entry.position == before.position + 1 and entry.prev != leaf:
        raise FormatError(BROKEN_CHAIN)


def _erasure(parts: Parts, event: Entry, signed: Signed, chain: KeyChain) -> int | None:
    if parts.erasure is None:
        if parts.events[0].body is None and event.position:
            raise Fault(event.position, "its body is missing, and no erasure covers it")
        return None
    with _included(parts.erasure, signed, "erasure") as entry:
        check_signature(parts.erasure.entry, chain.in_force(entry.position))
        ends_run = entry.type == "run.erased" and entry.target == event.run != LOG_RUN
        if not ends_run or entry.position < event.position:
            raise FormatError(f"it is not an erasure that covers entry {event.position}")
    return entry.position


def _check_manifest(data: bytes, found: Manifest, chain: KeyChain) -> None:
    with blaming("The manifest"):
        manifest, note = parse_manifest(data)
        if not note.signed_by(chain.keys[-1]):
            raise FormatError("it is not signed by the key in force")
        if (manifest.checkpoint, manifest.run) != (found.checkpoint, found.run):
            raise FormatError("it is for another checkpoint or another run")
        if manifest.count != found.count:
            raise FormatError(f"it says that the run has {manifest.count} events, and {found.count} are here")
        if manifest.last != found.last:
            raise FormatError("the run's last event is not the last one here")


def _witnessed(parts: Parts, latest: Checkpoint, chain: KeyChain) -> list[Signed]:
    witnessed: list[Signed] = []
    for number, (data, hashes) in enumerate(parts.witnessed):
        with blaming(f"witnessed[{number}]"):
            signed = Signed.parse(data)
            if witnessed and signed.size <= witnessed[-1].size:
                raise FormatError("it is repeated or out of order")
            signed.check(chain)
            proof = [parse_base64(each, merkle.HASH_SIZE) for each in hashes]
            if not merkle.check_consistency(
                proof, signed.size, signed.checkpoint.root, latest.size, latest.root
            ):
                raise FormatError("its proof does not show that the log extends it")
        witnessed.append(signed)
    return witnessed


def body_in(excerpt: Excerpt, number: int, model: type[B], problem: str) -> B:
    """The body of the excerpt's `number`-th event, which must be of this model. Raises DamageError."""
    entry, stored = excerpt.entries[number], excerpt.parts.events[number].body
    if entry.type != model.TYPE or stored is None or entry.run != excerpt.entries[0].run:
        raise Fault(entry.position, problem)
    if not isinstance(body := sound_body(entry.type, stored, f"Entry {entry.position}"), model):
        raise Fault(entry.position, problem)
    return body
