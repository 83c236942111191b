"""Folds runs again from their verified inputs, and compares each verdict with the recorded one."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain

from ledger.audit.contents import Rows, VerifiedRow, body_of
from ledger.audit.results import Difference, Mismatch
from ledger.audit.run_history import RunHistory
from ledger.audit.run_index import IndexedRun
from ledger.errors import LedgerError
from ledger.log.entry import KEY_TYPES, TARGET_TYPES
from ledger.store.bodies import body_from
from projections.events.base import VERDICT, Verdict
from projections.events.catalogue import NewerRelease
from projections.events.encoding import BadBody, encode, unsalted
from projections.events.runs import RunOpened
from projections.fold import Fold
from projections.ruleset import Refused

DIFFERENCES_KEPT = 100
_SHOWN = 4000
_HASHED = 8 + 32
_EVENTS_AHEAD = 8192
_BYTES_AHEAD = 16 << 20


@dataclass
class Tally:
    verdicts: int = 0
    identical: int = 0
    asserted: int = 0
    imported_runs: int = 0
    rules: Counter[str] = field(default_factory=Counter)
    different: int = 0
    differences: list[Difference] = field(default_factory=list)
    # For each recomputed verdict: its index as a big-endian uint64, and the hash of its encoding.
    hashes: bytearray = field(default_factory=bytearray)

    def add(self, other: "Tally") -> None:
        """All but the hashes, which belong in log order."""
        self.verdicts += other.verdicts
        self.identical += other.identical
        self.asserted += other.asserted
        self.imported_runs += other.imported_runs
        self.rules += other.rules
        self.differ(*other.differences, count=other.different)

    def differ(self, *differences: Difference, count: int = 1) -> None:
        self.different += count
        self.differences += differences
        if len(self.differences) > DIFFERENCES_KEPT:
            self.differences.sort(key=lambda difference: difference.index)
            del self.differences[DIFFERENCES_KEPT:]


def each_hashed(hashes: bytes | bytearray) -> Iterator[bytes]:
    """The items of `Tally.hashes`."""
    return (bytes(hashes[at : at + _HASHED]) for at in range(0, len(hashes), _HASHED))


def in_log_order(hashes: bytes | bytearray) -> bytes:
    return b"".join(sorted(each_hashed(hashes)))


def replay_runs(rows: Rows, runs: Sequence[IndexedRun]) -> Tally:
    tally, ahead = Tally(), _read_ahead(rows, runs)
    last = max(ahead, default=-1)
    for run in runs:
        history, cut = RunHistory(rows), bisect_right(run.indexes, last)
        events = chain(map(ahead.pop, run.indexes[:cut]), rows.at(run.indexes[cut:]))
        _replay(Fold(run.id, history), events, history, tally)
    return tally


def replay_part(rows: Rows, run: IndexedRun, start: int, stop: int) -> Tally:
    """Of the run's events from the `start`-th to before the `stop`-th, caught up as a new writer would be.

    The parts of a run add up to the whole only if none of them finds a difference.
    """
    tally, history = Tally(), RunHistory(rows)
    fold = Fold(run.id, history)

    def cut(at: int) -> int:
        """A verdict stays with its input."""
        edge = list(rows.at(run.indexes[at : at + 1])) if at else []
        return at + any(row.type == VERDICT for row in edge)

    start, stop = cut(start), cut(stop)
    for row in rows.at(run.indexes[:start]):
        history.note(row)
    try:
        fold.catch_up(run.indexes[start - 1] if start else -1)
    except (BadBody, NewerRelease, Refused):
        return Tally(different=1)
    _replay(fold, rows.at(run.indexes[start:stop]), history, tally)
    return tally


def replay_own_run(rows: Iterable[VerifiedRow]) -> Tally:
    """The log's own run has no verdicts, but nothing in it may go unread."""
    tally = Tally()
    for row in rows:
        try:
            body_from(row.type, body_of(row))
            if row.type not in KEY_TYPES | TARGET_TYPES:
                raise Refused("it does not belong in the log's own run")
        except (BadBody, NewerRelease, Refused) as error:
            tally.differ(unfoldable(row, error))
    return tally


def _read_ahead(rows: Rows, runs: Sequence[IndexedRun]) -> dict[int, VerifiedRow]:
    """The runs' earliest events, in one pass. Those of runs that interleave lie on the same pages."""
    earliest = sorted(chain.from_iterable(run.indexes[:_EVENTS_AHEAD] for run in runs))[:_EVENTS_AHEAD]
    ahead, room = {}, _BYTES_AHEAD
    for row in rows.at(earliest):
        ahead[row.position] = row
        if (room := room - len(row.body or b"")) < 0:
            break
    return ahead


def _replay(fold: Fold, events: Iterator[VerifiedRow], history: RunHistory, tally: Tally) -> None:
    due: Verdict | None = None
    cause = -1
    for row in events:
        if row.type == VERDICT:
            _compare(row, due, tally)
            due = None
            continue
        if due:
            _omitted(fold.run, cause, due, tally)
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
        if isinstance(event.body, RunOpened) and event.body.imported:
            tally.imported_runs += 1
    if due:
        _omitted(fold.run, cause, due, tally)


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
