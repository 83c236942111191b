"""RFC 6962 hashes and proofs, for the log and for a source's blocks.

A tree is read through a `Nodes` function: `nodes(level, n)` is the hash of the n-th complete subtree of
2**level leaves. Proofs list hashes from the leaf upwards.
"""

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256

HASH_SIZE = 32
EMPTY_ROOT = sha256(b"").digest()

Nodes = Callable[[int, int], bytes]


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """The right edge of a growing tree: all that is needed to append a leaf and to give the root."""

    def __init__(self, size: int = 0, peaks: Iterable[bytes] = ()) -> None:
        self.size = size
        self._peaks = list(peaks)

    @classmethod
    def of(cls, nodes: Nodes, size: int) -> "Frontier":
        return cls(size, _peaks(nodes, 0, size))

    def append(self, leaf: bytes) -> list[bytes]:
        """Add a leaf hash. Returns it and the hash of each subtree that it completes, by level."""
        completed = [leaf]
        carry = self.size
        while carry & 1:
            leaf = node_hash(self._peaks.pop(), leaf)
            completed.append(leaf)
            carry >>= 1
        self._peaks.append(leaf)
        self.size += 1
        return completed

    def root(self) -> bytes:
        return _join(self._peaks)


def nodes_of(leaves: Sequence[bytes]) -> Nodes:
    """The tree over these leaf hashes, held in memory."""
    levels = [list(leaves)]
    while len(below := levels[-1]) > 1:
        levels.append([node_hash(below[i], below[i + 1]) for i in range(0, len(below) - 1, 2)])
    return lambda level, n: levels[level][n]


def root(nodes: Nodes, size: int) -> bytes:
    return _subtree(nodes, 0, size)


def prove_inclusion(nodes: Nodes, index: int, size: int) -> list[bytes]:
    """PATH of RFC 6962, section 2.1.1."""
    if not 0 <= index < size:
        raise ValueError(f"a tree of {size} leaves has no leaf {index}")
    proof = []
    low, high = 0, size
    while high - low > 1:
        middle = low + _split(high - low)
        if index < middle:
            proof.append(_subtree(nodes, middle, high))
            high = middle
        else:
            proof.append(_subtree(nodes, low, middle))
            low = middle
    return proof[::-1]


def check_inclusion(proof: Sequence[bytes], leaf: bytes, index: int, size: int, root: bytes) -> bool:
    """RFC 9162, section 2.1.3.2."""
    if not 0 <= index < size or not _well_formed([leaf, *proof]):
        return False
    last = size - 1
    for sibling in proof:
        if last == 0:
            return False
        if index & 1 or index == last:
            leaf = node_hash(sibling, leaf)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            leaf = node_hash(leaf, sibling)
        index, last = index >> 1, last >> 1
    return last == 0 and leaf == root


def prove_consistency(nodes: Nodes, old_size: int, size: int) -> list[bytes]:
    """PROOF of RFC 6962, section 2.1.2."""
    if not 0 < old_size <= size:
        raise ValueError(f"a tree of {size} leaves has no earlier tree of {old_size}")
    proof = []
    low, high = 0, size
    while high != old_size:
        middle = low + _split(high - low)
        if old_size <= middle:
            proof.append(_subtree(nodes, middle, high))
            high = middle
        else:
            proof.append(_subtree(nodes, low, middle))
            low = middle
    if low:
        proof.append(_subtree(nodes, low, high))
    return proof[::-1]


def check_consistency(proof: Sequence[bytes], old_size: int, old_root: bytes, size: int, root: bytes) -> bool:
    """RFC 9162, section 2.1.4.2. Every tree extends the empty one, so that is never a thing to prove."""
    if not 0 < old_size <= size:
        return False
    if old_size == size:
        return not proof and old_root == root
    if not proof or not _well_formed([old_root, *proof]):
        return False
    path = [old_root, *proof] if old_size & (old_size - 1) == 0 else proof
    index, last = old_size - 1, size - 1
    while index & 1:
        index, last = index >> 1, last >> 1
    old = new = path[0]
    for sibling in path[1:]:
        if last == 0:
            return False
        if index & 1 or index == last:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            new = node_hash(new, sibling)
        index, last = index >> 1, last >> 1
    return last == 0 and old == old_root and new == root


def _well_formed(hashes: Iterable[bytes]) -> bool:
    # Bytes could otherwise be moved from one half of a node's input to the other.
    return all(len(each) == HASH_SIZE for each in hashes)


def _split(count: int) -> int:
    """The largest power of two below count."""
    return 1 << ((count - 1).bit_length() - 1)


def _peaks(nodes: Nodes, low: int, high: int) -> list[bytes]:
    peaks = []
    while low < high:
        level = (high - low).bit_length() - 1
        peaks.append(nodes(level, low >> level))
        low += 1 << level
    return peaks


def _join(peaks: Sequence[bytes]) -> bytes:
    if not peaks:
        return EMPTY_ROOT
    joined = peaks[-1]
    for peak in peaks[-2::-1]:
        joined = node_hash(peak, joined)
    return joined


def _subtree(nodes: Nodes, low: int, high: int) -> bytes:
    return _join(_peaks(nodes, low, high))
