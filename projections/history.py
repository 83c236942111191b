"""A run's history held in memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator

from projections.events.base import Body, Event


class ListHistory:
    def __init__(self) -> None:
        self._indexes: list[int] = []
        self._events: list[Event[Body]] = []

    def append(self, event: Event[Body]) -> None:
        self._indexes.append(event.index)
        self._events.append(event)

    def event(self, index: int) -> Event[Body] | None:
        at = bisect_left(self._indexes, index)
        return self._events[at] if self._indexes[at : at + 1] == [index] else None

    def events(self, types: Collection[str], after: int, before: int) -> Iterator[Event[Body]]:
        between = self._events[bisect_right(self._indexes, after) : bisect_left(self._indexes, before)]
        return (event for event in between if event.body.TYPE in types)
