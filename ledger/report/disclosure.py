"""The signed bytes that a page carries, with what is needed to check them and to make each run's bundle.

A bundle repeats a proof and the checkpoint for each event. A page holds one proof for them all: the hash of
each largest subtree that has none of its events, from left to right. With the events' own leaf hashes those
give the root, and every path to it.
"""

from base64 import b64encode
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ledger.audit.audited_paths import Audit
from ledger.audit.contents import Contents, ExcerptContents, LogContents, VerifiedRow
from ledger.audit.run_index import IndexedRun
from ledger.audit.source import Kind, Reader, read
from ledger.log.entry import LOG_RUN, TARGET_TYPES, parse_entry
from ledger.log.note import NoteSigner
from ledger.log.tlog_proof import TlogProof
from projections import merkle

# What a browser is asked to hold.
MAX_EVENTS = 50_000
MAX_BYTES = 64 << 20

# Entry and body.
_Pair = tuple[str, str | None]


@dataclass(frozen=True)
class DisclosedRun:
    events: list[_Pair]
    manifest: str | None = None
    # Its bundle's cosigned checkpoints, as places in `Disclosure.witnessed`.
    witnessed: tuple[int, ...] = ()


@dataclass(frozen=True)
class Part:
    """Says that the one run is not whole, since the page was made from a proof, a citation or an extract."""

    kind: Kind
    # The index of a proof's own event, and a citation's member.
    event: int
    citation: object


@dataclass(frozen=True)
class Disclosure:
    checkpoint: str
    has_bodies: bool
    # Key events go without their bodies, since that of entry 0 holds the lookup key.
    keys: list[str]
    # The holds, releases and erasures of the runs shown.
    orders: list[_Pair]
    runs: list[DisclosedRun]
    witnessed: list[object]
    hashes: list[str]
    part: Part | None = None


class Room:
    """Takes runs for as long as the page has room for them."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._events, self._bytes = MAX_EVENTS, MAX_BYTES
        self.runs: list[list[VerifiedRow]] = []

    def take(self, run: IndexedRun) -> bool:
        if len(run.indexes) > self._events:
            return False
        rows, size = [], 0
        for row in self._contents.rows(run):
            rows.append(row)
            size += len(row.body or b"")
            if size > self._bytes:
                return False
        self._events, self._bytes = self._events - len(rows), self._bytes - size
        self.runs.append(rows)
        return True


def disclose(audit: Audit, runs: Sequence[Sequence[VerifiedRow]], signer: NoteSigner | None) -> Disclosure:
    contents = audit.verified()
    if isinstance(contents, ExcerptContents) and not contents.excerpt.parts.kind.has_whole_runs:
        return _disclose_part(audit, contents)
    keys, orders = contents.key_events(), list(_orders(contents, {rows[0].run for rows in runs}))
    witnessed: dict[str, tuple[int, object]] = {}
    disclosed = []
    for rows in runs:
        bundle = {} if rows[0].body is None else contents.bundle(rows[0].run, signer)
        places = tuple(
            witnessed.setdefault(each["checkpoint"], (len(witnessed), each))[0]
            for each in bundle.get("witnessed", ())
        )
        disclosed.append(DisclosedRun(list(map(pair, rows)), bundle.get("manifest"), places))
    shown = sorted(
        [parse_entry(key).position for key in keys]
        + [row.position for rows in (orders, *runs) for row in rows]
    )
    return Disclosure(
        contents.signed.data.decode(),
        contents.has_bodies,
        [key.decode() for key in keys],
        list(map(pair, orders)),
        disclosed,
        [each for _, each in witnessed.values()],
        [b64encode(each).decode() for each in _hashes(audit, shown)],
    )


def _disclose_part(audit: Audit, contents: ExcerptContents) -> Disclosure:
    parts, (document,) = contents.excerpt.parts, contents.documents
    erasure = [parts.erasure] if parts.erasure else []
    shown = sorted(parse_entry(each.entry).position for each in (*parts.keys, *parts.events, *erasure))
    return Disclosure(
        contents.signed.data.decode(),
        contents.has_bodies,
        [key.decode() for key in contents.key_events()],
        [(each.entry.decode(), None) for each in erasure],
        [DisclosedRun(list(map(pair, contents.rows())), None, tuple(range(len(parts.witnessed))))],
        document["witnessed"],
        [b64encode(each).decode() for each in _hashes(audit, shown)],
        Part(parts.kind, contents.excerpt.entries[0].position, document.get("citation")),
    )


def pair(row: VerifiedRow) -> _Pair:
    # A body that is not UTF-8 fails replay. It then fails in the page too, since its hash will not match.
    return row.entry.decode(), None if row.body is None else row.body.decode(errors="replace")


def _orders(contents: Contents, runs: set[str]) -> Iterator[VerifiedRow]:
    if isinstance(contents, LogContents):
        for row in contents.rows(contents.index.run(LOG_RUN)):
            if row.type in TARGET_TYPES and parse_entry(row.entry).target in runs:
                yield row


def _hashes(audit: Audit, shown: Sequence[int]) -> list[bytes]:
    contents = audit.verified()
    size = contents.signed.size
    if isinstance(contents, ExcerptContents):
        parts = contents.excerpt.parts
        proofs = (TlogProof.parse(each.proof) for each in (*parts.keys, *parts.events, parts.erasure) if each)
        return list(gaps(shown, size, {proof.index: proof.path for proof in proofs}.__getitem__))

    def work(reader: Reader) -> list[bytes]:
        nodes = cache(lambda level, n: reader.node(level, n, size))
        return list(gaps(shown, size, lambda index: merkle.prove_inclusion(nodes, index, size)))

    assert audit.workers
    return read(audit.workers.shared.source, work)


def gaps(shown: Sequence[int], size: int, path_of: Callable[[int], Sequence[bytes]]) -> Iterator[bytes]:
    """`shown` rises, and is not empty. Each gap is on the inclusion path of the leaves beside it."""

    def within(low: int, high: int, first: int, stop: int, depth: int) -> Iterator[bytes]:
        if stop - first == high - low:
            return
        middle = low + (1 << (high - low - 1).bit_length() - 1)
        cut = bisect_left(shown, middle, first, stop)
        for half in ((low, middle, first, cut), (middle, high, cut, stop)):
            if half[2] == half[3]:
                yield path_of(shown[first])[-depth]
            else:
                yield from within(*half, depth + 1)

    return within(0, size, 0, len(shown), 1)
