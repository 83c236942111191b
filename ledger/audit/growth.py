"""Checks only what a published log has added since a checkpoint that was kept."""

from base64 import b64encode
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from ledger.audit.certificates import check_of_log, erased_since
from ledger.audit.checkpoints import Signed, blaming
from ledger.audit.export_source import ExportSource
from ledger.audit.run_index import RunIndex
from ledger.audit.stretches import Joined, scanning_with
from ledger.audit.workers import Shared, Workers
from ledger.errors import DamageError
from ledger.log.keychain import KeyChain
from ledger.log.note import FormatError
from ledger.log.tiles import WIDTH
from ledger.progress import Progress
from projections import merkle


@dataclass(frozen=True)
class Kept:
    """A checkpoint that has been checked, with the keys up to it."""

    signed: Signed
    chain: KeyChain


@dataclass(frozen=True)
class Evidence:
    """Two checkpoints that the log's key signed, of which the one offered does not extend the one kept."""

    kept: str
    offered: str
    # If the one offered is the larger: its root at the kept size, and the RFC 6962 proof of that.
    root: str | None = None
    consistency: tuple[str, ...] = ()


class Parted(DamageError):
    def __init__(self, message: str, evidence: Evidence) -> None:
        super().__init__(message)
        self.evidence = evidence


def check_growth(source: ExportSource, note: bytes, kept: Kept | None, progress: Progress) -> Kept:
    """`note` is the checkpoint that is offered now. Raises DamageError, which is Parted if that is why."""
    with blaming("The checkpoint"):
        offered = Signed.parse(note)
    if kept:
        _check_extends(source, offered, kept)
        if offered.size == kept.signed.size:
            with blaming("The checkpoint"):
                offered.check(kept.chain)
            return kept
    # At least one old entry is read again, so that the first new one is seen to follow from it.
    start = (kept.signed.size - 1) // WIDTH * WIDTH if kept else 0
    later = erased_since(source.files)
    with closing(RunIndex()) as index, closing(Workers(Shared(source, None), None)) as workers:
        for each in later:
            index.note_erasure(each.excerpt.entries[0])
        joined = Joined(source, offered.checkpoint, index)
        joined.resume(start, kept.chain.entries if kept else (), source)
        if fault := joined.scan_all(scanning_with(workers), False, progress) or (
            index.first_broken_link(midway=start > 0)[0]
            or index.first_after_erasure()
            or (source.has_bodies and index.first_missing_body())
        ):
            raise fault
    with blaming("The checkpoint"):
        offered.check(joined.chain)
        if joined.root() != offered.checkpoint.root:
            raise FormatError("its root is not that of the entries")
    check_of_log(later, joined.chain)
    return Kept(offered, joined.chain)


def _check_extends(source: ExportSource, offered: Signed, kept: Kept) -> None:
    old, new = kept.signed.checkpoint, offered.checkpoint
    root, proof = new.root, list[bytes]()
    if new.origin != old.origin:
        raise DamageError(f"The checkpoint is of another log, {new.origin[:255]}.")
    if new.size > old.size:
        nodes = partial(source.node, size=new.size)
        root, proof = merkle.root(nodes, old.size), merkle.prove_consistency(nodes, old.size, new.size)
        if not merkle.check_consistency(proof, old.size, root, new.size, new.root):
            raise DamageError("The tiles are not those of the checkpoint.")
    if new.size >= old.size and root == old.root:
        return
    # Anyone can serve a checkpoint. Only one that the log signed is evidence against it.
    with blaming("The checkpoint does not extend the one kept"):
        if not any(map(offered.note.signed_by, kept.chain.keys)):
            raise FormatError("it is signed by no key that the log is known to have had")
    evidence = Evidence(kept.signed.data.decode(), offered.data.decode())
    if new.size < old.size:
        shrunk = f"The log has shrunk from {old.size:,} entries to {new.size:,}"
        raise Parted(f"{shrunk}: it was cut back, or an old copy is being served.", evidence)
    if proof:
        evidence = replace(evidence, root=_spelt(root), consistency=tuple(map(_spelt, proof)))
    raise Parted(f"The log has forked: its first {old.size:,} entries are not those seen before.", evidence)


def _spelt(node: bytes) -> str:
    return b64encode(node).decode()
