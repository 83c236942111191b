"""Hands a log out in stretches to be checked, and joins the results end to end."""

from base64 import b64encode
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial

from ledger.audit.decisions import Stored
from ledger.audit.run_index import Runs
from ledger.audit.scan import BACKWARDS, BROKEN_CHAIN, Scanned, Stretch, scan
from ledger.audit.source import Fault, Reader, Source, read
from ledger.audit.workers import Workers
from ledger.errors import DamageError
from ledger.log.checkpoint import Checkpoint
from ledger.log.entry import NO_HASH, parse_entry
from ledger.log.keychain import KeyChain
from ledger.log.tiles import HEIGHT, WIDTH
from ledger.progress import Progress
from projections import merkle

# Fixed, so that the first failure does not depend on how many workers there are.
STRETCH = 8 * WIDTH
_SECONDS_PER_ENTRY = {False: 70e-6, True: 12e-6}

# Scans stretches, and gives the results in order. It is also given a guess at the seconds on one core.
Scanner = Callable[[Iterable[Stretch], float], Generator[Scanned, None, None]]


def scanning_with(workers: Workers) -> Scanner:
    return partial(workers.map, scan, ahead=3)


class Joined:
    """The stretches that have been checked so far, end to end."""

    def __init__(self, source: Source, checkpoint: Checkpoint, index: Runs) -> None:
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

    def resume(self, position: int, key_events: Iterable[bytes], reader: Reader) -> None:
        """Begin at the start of a tile. The stored tree stands for all before it, and `root` tests that."""
        size, tiles = self._checkpoint.size, position // WIDTH
        for note in key_events:
            if parse_entry(note).position < position:
                self.chain.add(note)
        for above in reversed(range(tiles.bit_length())):
            if tiles >> above & 1:
                self._tile_peaks[above] = reader.node(HEIGHT + above, (tiles >> above) - 1, size)
        self._position, self._tiles = position, merkle.Frontier(tiles, list(self._tile_peaks.values()))
        if position:
            self._leaf = b64encode(reader.node(0, position - 1, size))

    def scan_all(self, scanner: Scanner, quick: bool, progress: Progress) -> Fault | None:
        size = self._checkpoint.size
        try:
            while self._position < size:
                # Stretches are handed out on the guess that the key stays, and again if it does not.
                key, seconds = self.chain.latest, (size - self._position) * _SECONDS_PER_ENTRY[quick]
                with closing(scanner(self._stretches(quick), seconds)) as results:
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
