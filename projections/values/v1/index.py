"""Keys with the place where each was last seen. Every operation costs about the same at any size."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable

from projections.events.quotes import Place

_BLOCK = 512
_SPAN_BITS = 32
_SPAN_MASK = (1 << _SPAN_BITS) - 1


def packed(event: int, start: int, end: int) -> int:
    """A place as one integer, which takes a tenth of the memory of a Place."""
    return (event << _SPAN_BITS | start) << _SPAN_BITS | end


def unpacked(place: int) -> Place:
    return Place(
        event=place >> 2 * _SPAN_BITS, start=place >> _SPAN_BITS & _SPAN_MASK, end=place & _SPAN_MASK
    )


class Index:
    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        # The keys in order, in blocks so that an insertion moves few, with the lowest that each may hold.
        self._blocks: list[list[str]] = [[]]
        self._lowest = [""]

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> int:
        return self._places[key]

    def add(self, key: str, place: int) -> None:
        if key not in self._places:
            at = self._block_of(key)
            block = self._blocks[at]
            insort(block, key)
            if len(block) == 2 * _BLOCK:
                self._blocks[at : at + 1] = block[:_BLOCK], block[_BLOCK:]
                self._lowest.insert(at + 1, block[_BLOCK])
        self._places[key] = place

    def first_of(self, keys: Iterable[str]) -> int | None:
        """The place of the first of these keys that is held."""
        for key in keys:
            if key in self._places:
                return self._places[key]
        return None

    def between(self, low: str, high: str) -> str | None:
        """The least key from `low` to `high`, both included."""
        at = self._block_of(low)
        for block in self._blocks[at : at + 2]:
            if (position := bisect_left(block, low)) < len(block):
                return block[position] if block[position] <= high else None
        return None

    def _block_of(self, key: str) -> int:
        return bisect_right(self._lowest, key) - 1
