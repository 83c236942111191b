"""Folds runs again from their verified inputs, and compares each verdict with the recorded one."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain, islice

from ledger.audit.contents import Rows, VerifiedRow, body_of
from ledger.audit.results import Difference, Mismatch
from ledger.audit.run_index import IndexedRun
from ledger.errors import LedgerError
from projections.events.base import VERDICT, Body, Event, Verdict
from projections.events.catalogue import NewerRelease
from projections.events.encoding import BadBody, decode, encode, unsalted
from projections.fold import Fold
from projections.ruleset import Refused

DIFFERENCES_KEPT = 100
_SHOWN = 4000
_CACHED_BYTES = 16 << 20
# Roughly what a decoded event takes beyond its text.
_EVENT_BYTES = 1000


@dataclass
class Tally:
    verdicts: int = 0
    identical: int = 0
    asserted: int = 0
    rules: Counter[str] = field(default_factory=Counter)
    different: int = 0
    differences: list[Difference] = field(default_factory=list)
    # For each recomputed verdict: its index as a big-endian uint64, and the hash of its encoding.
    hashes: bytearray = field(default_factory=bytearray)

    def differ(self, *differences: Difference, count: int = 1) -> None:
        self.different += count
        self.differences += differences
        if len(self.differences) > DIFFERENCES_KEPT:
            self.differences.sort(key=lambda difference: difference.index)
            del self.differences[DIFFERENCES_KEPT:]


def replay_runs(rows: Rows, runs: Sequence[IndexedRun]) -> Tally:
    tally = Tally()
    for group in _in_sequence(runs):
        indexes = group[0].indexes if len(group) == 1 else list(chain(*[run.indexes for run in group]))
        events = rows.at(indexes)
        for run in group:
            _replay(run.id, islice(events, len(run.indexes)), _History(rows), tally)
    return tally


def _in_sequence(runs: Iterable[IndexedRun]) -> list[list[IndexedRun]]:
    """Runs that do not interleave can be read in one pass."""
    groups: list[list[IndexedRun]] = []
    for run in runs:
        if groups and groups[-1][-1].indexes[-1] < run.indexes[0]:
            groups[-1].append(run)
        else:
            groups.append([run])
    return groups


def _replay(run: str, events: Iterator[VerifiedRow], history: "_History", tally: Tally) -> None:
    fold = Fold(run, history)
    due: Verdict | None = None
    cause = -1
    for row in events:
        if row.type == VERDICT:
            _compare(row, due, tally)
            due = None
            continue
        if due:
            _omitted(run, cause, due, tally)
        try:
            event = history.take(row)
            due, cause = fold.step(event), row.position
        except (LedgerError, OSError, MemoryError):
            raise
        except Exception as error:
            # The run's state is unknown from here on, so its later verdicts are counted and not recomputed.
            tally.differ(unfoldable(row, error))
            tally.verdicts += sum(later.type == VERDICT for later in events)
            return
    if due:
        _omitted(run, cause, due, tally)


def unfoldable(row: VerifiedRow, error: Exception) -> Difference:
    if isinstance(error, NewerRelease):
        kind, problem = Mismatch.UNKNOWN, str(error)
    elif isinstance(error, BadBody):
        kind, problem = Mismatch.REFUSED, f"its body is not that of a {row.type}: {error}"
    elif isinstance(error, Refused):
        kind, problem = Mismatch.REFUSED, f"the rules refuse this {row.type}: {error}"
    else:
        kind, problem = Mismatch.REFUSED, f"the rules cannot fold this {row.type}: {error!r}"
    return Difference(row.position, row.run, kind, f"Entry {row.position}: {problem[:500].rstrip('.')}.")


def _compare(row: VerifiedRow, due: Verdict | None, tally: Tally) -> None:
    stored, index = body_of(row), row.position
    recorded = unsalted(stored)
    tally.verdicts += 1
    if due is None:
        message = f"Entry {index}: this verdict was added. No input calls for it."
        tally.differ(Difference(index, row.run, Mismatch.ADDED, message, _shown(recorded)))
        return
    recomputed = encode(due)
    tally.rules[due.rules] += 1
    tally.hashes += index.to_bytes(8, "big") + sha256(recomputed).digest()
    if recorded != recomputed or len(recorded) == len(stored):
        problem = "has no salt" if recorded == recomputed else "is not the one that the rules give"
        message, at = (
            f"Entry {index}: the recorded verdict {problem}.",
            _first_difference(recorded, recomputed),
        )
        shown = _shown(recorded, at), _shown(recomputed, at)
        tally.differ(Difference(index, row.run, Mismatch.CHANGED, message, *shown))
    elif due.asserted:
        tally.asserted += 1
    else:
        tally.identical += 1


def _omitted(run: str, cause: int, due: Verdict, tally: Tally) -> None:
    message = f"Entry {cause}: it calls for a verdict, which was omitted."
    tally.differ(Difference(cause, run, Mismatch.OMITTED, message, None, _shown(encode(due))))


def _first_difference(one: bytes, other: bytes) -> int:
    return bisect_left(
        range(min(len(one), len(other))), True, key=lambda at: one[: at + 1] != other[: at + 1]
    )


def _shown(encoding: bytes, at: int = 0) -> str:
    start = max(0, at - _SHOWN // 2)
    text = encoding[start : start + _SHOWN].decode(errors="backslashreplace")
    return "…" * (start > 0) + text + "…" * (start + _SHOWN < len(encoding))


class _History:
    """A run's inputs so far. The latest are kept, and the rest are read and checked again when asked for."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._by_type: dict[str, array[int]] = {}
        self._kept: OrderedDict[int, tuple[Event[Body], int]] = OrderedDict()
        self._bytes = 0

    def take(self, row: VerifiedRow) -> Event[Body]:
        event = self._decoded(row)
        if row.type not in self._by_type:
            self._by_type[row.type] = array("q")
        self._by_type[row.type].append(row.position)
        return event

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
        event = Event(row.position, row.time, decode(row.type, body))
        self._kept[row.position] = event, len(body) + _EVENT_BYTES
        self._bytes += len(body) + _EVENT_BYTES
        while self._bytes > _CACHED_BYTES and len(self._kept) > 4:
            self._bytes -= self._kept.popitem(last=False)[1][1]
        return event
