"""The files of a tiled log (c2sp.org/tlog-tiles): their names, and the bytes of an entry bundle."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from projections.merkle import HASH_SIZE, nodes_of, root

HEIGHT = 8
WIDTH = 1 << HEIGHT

CHECKPOINT = "checkpoint"
TILES = "tile"
ENTRIES = "tile/entries"
BODIES = "bodies"
WITNESSED = "witnessed"
# The names in that folder, one a line, for readers who cannot list it.
WITNESSED_LIST = "witnessed.txt"


class Tile(NamedTuple):
    """The n-th file of a folder, which holds `width` hashes, entries or bodies."""

    folder: str
    n: int
    width: int = WIDTH

    @classmethod
    def within(cls, folder: str, n: int, count: int) -> "Tile":
        """As wide as it is when the whole folder holds `count` items."""
        return cls(folder, n, min(WIDTH, count - n * WIDTH))

    @property
    def partials(self) -> str:
        """The folder of its narrower forms."""
        return f"{self.folder}/{_grouped(self.n)}.p"

    @property
    def path(self) -> str:
        return self.partials[:-2] if self.width == WIDTH else f"{self.partials}/{self.width}"


def hash_folder(level: int) -> str:
    """Where the hashes of tree level `HEIGHT * level` are."""
    return f"{TILES}/{level}"


def tiles_of(folder: str, count: int) -> Iterator[Tile]:
    return (Tile.within(folder, n, count) for n in range(-(-count // WIDTH)))


def subtree_hash(hashes: bytes) -> bytes:
    """The root over a row of hashes, as a tile holds them."""
    row = [hashes[at : at + HASH_SIZE] for at in range(0, len(hashes), HASH_SIZE)]
    return root(nodes_of(row), len(row))


def pack_entries(entries: Iterable[bytes]) -> bytes:
    return b"".join([len(entry).to_bytes(2, "big") + entry for entry in entries])


def unpack_entries(data: bytes) -> Iterator[bytes]:
    """Stops before an entry that is cut short. The caller knows how many belong, and checks."""
    at, size = 0, len(data)
    while at + 2 <= size and (end := at + 2 + (data[at] << 8 | data[at + 1])) <= size:
        yield data[at + 2 : end]
        at = end


def _grouped(n: int) -> str:
    """5 is 005, and 1000 is x001/000."""
    path = f"{n % 1000:03}"
    while n := n // 1000:
        path = f"x{n % 1000:03}/{path}"
    return path
