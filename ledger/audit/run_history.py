"""What a fold may look back on during replay."""

from array import array
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Collection, Iterator

from ledger.audit.contents import Rows, VerifiedRow, body_of
from ledger.store.bodies import body_from
from projections.events.base import VERDICT, Body, Event

_CACHED_BYTES = 16 << 20
# Roughly what a decoded event takes beyond its text.
_EVENT_BYTES = 1000


class RunHistory:
    """A run's inputs so far. The latest are kept, and the rest are read and checked again when asked for."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._by_type: dict[str, array[int]] = {}
        self._kept: OrderedDict[int, tuple[Event[Body], int]] = OrderedDict()
        self._bytes = 0

    def take(self, row: VerifiedRow) -> Event[Body]:
        self.note(row)
        return self._decoded(row)

    def note(self, row: VerifiedRow) -> None:
        if row.type in self._by_type:
            self._by_type[row.type].append(row.position)
        elif row.type != VERDICT:
            self._by_type[row.type] = array("q", [row.position])

    def event(self, index: int) -> Event[Body] | None:
        if kept := self._kept.get(index):
            self._kept.move_to_end(index)
            return kept[0]
        for indexes in self._by_type.values():
            if (at := bisect_left(indexes, index)) < len(indexes) and indexes[at] == index:
                (row,) = self._rows.at([index])
                return self._decoded(row)
        return None

    def events(self, types: Collection[str], after: int, before: int) -> Iterator[Event[Body]]:
        wanted = array("q")
        for event_type, indexes in self._by_type.items():
            if indexes[-1] > after and event_type in types:
                wanted += indexes[bisect_right(indexes, after) : bisect_left(indexes, before)]
        return filter(None, map(self.event, sorted(wanted)))

    def _decoded(self, row: VerifiedRow) -> Event[Body]:
        body = body_of(row)
        event = Event(row.position, row.time, body_from(row.type, body))
        self._kept[row.position] = event, len(body) + _EVENT_BYTES
        self._bytes += len(body) + _EVENT_BYTES
        while self._bytes > _CACHED_BYTES and len(self._kept) > 4:
            self._bytes -= self._kept.popitem(last=False)[1][1]
        return event
