"""Checks that a ledger or an export agrees with itself: chain, runs, tree, bodies, keys and checkpoints."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ledger.audit.certificates import CertifiedErasure, check_of_log
from ledger.audit.checkpoints import Signed, blaming
from ledger.audit.decisions import Stored
from ledger.audit.run_index import Runs, Totals
from ledger.audit.source import Fault, Reader, Source, Top, read
from ledger.audit.stretches import Joined, Scanner
from ledger.errors import DamageError
from ledger.log.checkpoint import Checkpoint
from ledger.log.entry import parse_entry
from ledger.log.keychain import KeyChain
from ledger.log.note import FormatError
from ledger.log.tiles import WIDTH
from ledger.progress import Progress
from projections import merkle


@dataclass(frozen=True)
class WholeLog:
    """A log that agrees with itself."""

    signed: Signed
    chain: KeyChain
    witnessed: list[Signed]
    has_bodies: bool
    totals: Totals
    body_bytes: int
    scrub_owed: bool
    decisions: list[Stored]
    erased_since: Sequence[CertifiedErasure]


def check_log(
    top: Top,
    source: Source,
    scanner: Scanner,
    index: Runs,
    quick: bool,
    progress: Progress,
    erased_since: Sequence[CertifiedErasure] = (),
) -> WholeLog:
    """Fills the index on the way. Raises DamageError, which is a Fault if an entry is to blame."""
    with blaming("The checkpoint"):
        signed = Signed.parse(top.checkpoint)
    for each in erased_since:
        index.note_erasure(each.excerpt.entries[0])
    joined = Joined(source, signed.checkpoint, index)
    faults = [joined.scan_all(scanner, quick, progress)]
    broken, runs = index.first_broken_link()
    faults += [broken, index.first_after_erasure()]
    if top.has_bodies:
        if faults[0] and index.first_missing_body():
            _note_later_erasures(source, index, faults[0].index, signed.size)
        faults.append(index.first_missing_body())
    if any(faults):
        raise min(filter(None, faults), key=lambda fault: fault.index)

    with blaming("The checkpoint"):
        signed.check(joined.chain)
        if joined.root() != signed.checkpoint.root:
            raise FormatError("its root is not that of the entries")
    check_of_log(erased_since, joined.chain)
    totals = index.totals(runs - 1)
    if top.counts:
        _check_counts(top.counts, signed.size, totals.bodies)
    witnessed = read(source, partial(_witnessed, top, signed.checkpoint, joined.chain))
    return WholeLog(
        signed,
        joined.chain,
        witnessed,
        top.has_bodies,
        totals,
        joined.body_bytes,
        top.scrub_owed,
        joined.decisions,
        erased_since,
    )


def root_at(reader: Reader, size: int, checkpoint: Checkpoint) -> bytes:
    """The root that a verified log had at an earlier size. The stored tree gives it, and must prove it."""
    nodes = partial(reader.node, size=checkpoint.size)
    root, proof = merkle.root(nodes, size), merkle.prove_consistency(nodes, size, checkpoint.size)
    if not merkle.check_consistency(proof, size, root, checkpoint.size, checkpoint.root):
        raise DamageError("The stored tree changed during the audit.")
    return root


def _note_later_erasures(source: Source, index: Runs, after: int, size: int) -> None:
    """The audit has failed already. This only keeps a lawful erasure from taking the blame."""

    def work(reader: Reader) -> None:
        for row in reader.rows(after - after % WIDTH, size, size):
            if b"\ntype run.erased\n" in row.entry:
                with suppress(FormatError):
                    index.note_erasure(parse_entry(row.entry))

    with suppress(DamageError):
        read(source, work)


def _check_counts(counts: tuple[int, int, int], size: int, bodies: int) -> None:
    if counts[0] != size:
        raise Fault(size, f"the database has {counts[0]:,} entries, and its checkpoint covers {size:,}")
    for what, stored, expected in (("bodies", counts[1], bodies), ("rows of hashes", counts[2], size)):
        if stored != expected:
            raise DamageError(
                f"The database has {stored:,} {what}, and its entries account for {expected:,}."
            )


def _witnessed(top: Top, checkpoint: Checkpoint, chain: KeyChain, reader: Reader) -> list[Signed]:
    witnessed = []
    for size, data in top.witnessed:
        with blaming(f"The witnessed checkpoint of size {str(size)[:20]}"):
            signed = Signed.parse(data)
            if signed.size != size:
                raise FormatError(f"its own size line says {signed.size}")
            if size > checkpoint.size:
                raise FormatError(f"the log has been cut back to {checkpoint.size:,} entries since")
            signed.check(chain)
            if root_at(reader, size, checkpoint) != signed.checkpoint.root:
                raise FormatError("the log does not extend it")
        witnessed.append(signed)
    return witnessed
