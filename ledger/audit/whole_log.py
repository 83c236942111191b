"""Checks that a ledger or an export agrees with itself: chain, runs, tree, bodies, keys and checkpoints."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from ledger.audit.certificates import CertifiedErasure, check_of_log
from ledger.audit.checkpoints import Signed, blaming
from ledger.audit.decisions import Stored
from ledger.audit.run_index import RunIndex, Totals
from ledger.audit.scan import BACKWARDS, BROKEN_CHAIN, Scanned, Stretch, scan
from ledger.audit.source import Fault, Reader, Source, Top, read
from ledger.audit.workers import Workers
from ledger.errors import DamageError
from ledger.log.checkpoint import Checkpoint
from ledger.log.entry import NO_HASH, parse_entry
from ledger.log.keychain import KeyChain
from ledger.log.note import FormatError
from ledger.log.tiles import HEIGHT, WIDTH
from ledger.progress import Progress
from projections import merkle

# Fixed, so that the first failure does not depend on how many workers there are.
STRETCH = 8 * WIDTH
_SECONDS_PER_ENTRY = {False: 70e-6, True: 12e-6}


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
    workers: Workers,
    index: RunIndex,
    quick: bool,
    progress: Progress,
    erased_since: Sequence[CertifiedErasure] = (),
) -> WholeLog:
    """Fills the index on the way. Raises DamageError, which is a Fault if an entry is to blame."""
    source = workers.shared.source
    with blaming("The checkpoint"):
        signed = Signed.parse(top.checkpoint)
    for each in erased_since:
        index.note_erasure(each.excerpt.entries[0])
    joined = _Joined(source, signed.checkpoint, index)
    faults = [joined.scan_all(workers, quick, progress)]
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


class _Joined:
    """The stretches that have been checked so far, end to end."""

    def __init__(self, source: Source, checkpoint: Checkpoint, index: RunIndex) -> None:
        self._source, self._checkpoint, self._index = source, checkpoint, index
        self.chain = KeyChain()
        self.body_bytes = 0
        self.decisions: list[Stored] = []
        self._position = 0
        self._leaf, self._time = b64encode(NO_HASH), b""
        # The tree whose leaves are whole tiles.
        self._tiles = merkle.Frontier()
        self._tile_peaks: dict[int, bytes] = {}
        self._peaks: list[bytes] = []

    def scan_all(self, workers: Workers, quick: bool, progress: Progress) -> Fault | None:
        size = self._checkpoint.size
        try:
            while self._position < size:
                # Stretches are handed out on the guess that the key stays, and again if it does not.
                key, seconds = self.chain.latest, (size - self._position) * _SECONDS_PER_ENTRY[quick]
                with closing(workers.map(scan, self._stretches(quick), seconds, ahead=3)) as results:
                    for scanned in results:
                        self._join(scanned)
                        progress(self._position, size)
                        if self.chain.latest != key:
                            break
        except Fault as fault:
            return fault
        return None

    def root(self) -> bytes:
        return merkle.Frontier(0, [*self._tile_peaks.values(), *self._peaks]).root()

    def _stretches(self, quick: bool) -> Iterator[Stretch]:
        size, key = self._checkpoint.size, self.chain.latest
        for start in range(self._position, size if key else 1, STRETCH):
            yield Stretch(start, min(self._after(start), size), size, self._checkpoint.origin, key, quick)

    def _after(self, start: int) -> int:
        # The first stretch is short, since no other can begin until it has named the key.
        return start + STRETCH if start else WIDTH

    def _join(self, scanned: Scanned) -> None:
        if scanned.opening and scanned.opening[0] != self._leaf:
            raise Fault(self._position, BROKEN_CHAIN)
        if scanned.opening and scanned.opening[1] < self._time:
            raise Fault(self._position, BACKWARDS)
        self._index.add(scanned.segments)
        faults = [scanned.fault]
        for step in (self._take_own, self._take_hashes):
            try:
                step(scanned)
            except Fault as fault:
                faults.append(fault)
        if any(faults):
            raise min(filter(None, faults), key=lambda fault: fault.index)
        self._leaf, self._time = scanned.closing
        self._peaks = scanned.peaks
        self.body_bytes += scanned.body_bytes
        self.decisions += scanned.decisions
        self._position = min(self._after(self._position), self._checkpoint.size)

    def _take_own(self, scanned: Scanned) -> None:
        for note in scanned.own:
            entry = parse_entry(note)
            if entry.key:
                self.chain.add(note)
            else:
                self._index.obey(entry)

    def _take_hashes(self, scanned: Scanned) -> None:
        derived = []
        for tile_hash in scanned.tile_hashes:
            for above, node in enumerate(self._tiles.append(tile_hash)):
                derived.append((HEIGHT + above, (self._tiles.size >> above) - 1, node))
                self._tile_peaks.pop(above - 1, None)
                self._tile_peaks[above] = node
        if derived:
            read(self._source, partial(self._compare_stored, derived))

    def _compare_stored(self, derived: list[tuple[int, int, bytes]], reader: Reader) -> None:
        size = self._checkpoint.size
        for level, n, node in derived:
            last = ((n + 1) << level) - 1
            try:
                stored = reader.node(level, n, size)
            except DamageError as error:
                raise Fault(last, str(error).rstrip(".")) from None
            if stored != node:
                place = reader.place(level, n, size)
                raise Fault(last, f"the hash in {place} of the entries from {n << level} up to it is wrong")


def _note_later_erasures(source: Source, index: RunIndex, after: int, size: int) -> None:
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
