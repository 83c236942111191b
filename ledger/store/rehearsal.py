"""Works out the verdicts of a whole commit before the write lock is taken.

The events get provisional indexes, far above any real one. The commit then makes the same appends, and takes
each verdict with its indexes moved. Rules compare indexes and never compute with them, so that is the verdict
that replay finds. If the run has moved or an append differs, the commit judges from there on by itself.
"""

import os
import secrets
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ledger.errors import ConflictError, LedgerError
from ledger.store.bodies import body_from
from ledger.store.history import StoredHistory
from ledger.store.tables import Session, Tables
from ledger.store.views import RunRow, Tagger, Views
from ledger.store.warm_runs import live_row
from projections import versions
from projections.events.base import Body, Event, Input, Model, Verdict
from projections.events.catalogue import NewerRelease
from projections.events.encoding import encode, salted
from projections.events.runs import Imported, RunOpened, VersionsRaised
from projections.fold import Fold, History, same_input
from projections.history import ListHistory
from projections.ruleset import Refused

if TYPE_CHECKING:
    from ledger.redaction.redactor import Redactor

T = TypeVar("T")

_MOST_EVENTS = 10**7


@dataclass(frozen=True, slots=True)
class Recorded:
    """An input as it was committed, and the verdict that it called for."""

    run: str
    event: Event[Body]
    verdict: Event[Verdict] | None


class Recording(Protocol):
    """A `Transaction`, or a `Rehearsal` of one."""

    @property
    def size(self) -> int: ...

    def session(self) -> Session: ...

    def tag(self, purpose: str, value: str | bytes) -> str: ...

    def run_named(self, name: str) -> str | None: ...

    def open_run(self, name: str, imported: Imported | None = None) -> str: ...

    def fold(self, run: str) -> Fold: ...

    def redacted(self, run: str, body: Input) -> Input: ...

    def append(self, run: str, body: Input) -> Recorded: ...

    def raise_versions(self, run: str, names: Collection[str] = ...) -> tuple[str, ...]: ...


def judged(fold: Fold, event: Event[Body]) -> Verdict | None:
    """What the rules refuse is a ConflictError."""
    try:
        return fold.step(event)
    except Refused as error:
        raise ConflictError(str(error)) from None
    except NewerRelease as error:
        raise LedgerError(f"This run cannot be written to: {error}.") from None


@dataclass(frozen=True, slots=True)
class _Step:
    index: int
    given: Input
    # As it is stored, after any redaction.
    body: Input
    verdict: Verdict | None


@dataclass
class Draft:
    """What a rehearsal appended to one run."""

    run: str
    # The index of the event that it goes on from. For a new run that is its opening, which `opened` is.
    after: int
    opened: RunOpened | None = None
    steps: deque[_Step] = field(default_factory=deque)


class Following:
    """One commit's progress through a draft."""

    def __init__(self, draft: Draft, after: int) -> None:
        self._steps, self._after = deque(draft.steps), after
        self._real: dict[int, int] = {}

    def next(self, row: RunRow, index: int, given: Input) -> tuple[Input, Verdict | None] | None:
        """The body to store and its verdict, if this append is the one that was rehearsed."""
        if not self._steps or row.last != self._after:
            return None
        step = self._steps.popleft()
        self._real[step.index] = index
        if not same_input(self._moved(step.given), given):
            self._steps.clear()
            return None
        self._after = index + (step.verdict is not None)
        verdict = self._moved(step.verdict)
        # Only numbers are moved. No rule puts an index into a text, but a signature must not rest on that.
        if verdict and b"%d" % (step.index // _MOST_EVENTS) in encode(verdict):
            self._steps.clear()
            return None
        if step.body is step.given:
            return given, verdict
        return self._moved(step.body).model_copy(update={"once": given.once}), verdict

    def _moved(self, value: T) -> T:
        moved: Any = value
        if type(moved) is int:
            moved = self._real.get(moved, moved)
        elif isinstance(value, tuple):
            moved = tuple(map(self._moved, value))
        elif isinstance(value, Model):
            fields = value.__dict__.items()
            changed = {name: self._moved(each) for name, each in fields if isinstance(each, _HOLDERS)}
            moved = value.model_copy(update=changed)
        result: T = moved
        return result


_HOLDERS = (int, tuple, Model)


class _Extended:
    """A run's stored events, and then the rehearsed ones."""

    def __init__(self, stored: History) -> None:
        self._stored, self.added = stored, ListHistory()

    def event(self, index: int) -> Event[Body] | None:
        return self.added.event(index) or self._stored.event(index)

    def events(self, types: Collection[str], after: int, before: int) -> Iterator[Event[Body]]:
        return chain(self._stored.events(types, after, before), self.added.events(types, after, before))


class Rehearsal:
    """It writes nothing, and its session does not show what it has appended."""

    def __init__(self, session: Session, redactor: "Redactor | None") -> None:
        self._session, self._redactor = session, redactor
        self._tagger = Tagger(Tables(session))
        self.size = Views(session).position()
        self.drafts: dict[str, Draft] = {}
        self._folds: dict[str, tuple[Fold, ListHistory]] = {}
        # At random, so that no input can name one by chance or by design.
        self._next = (10**10 + secrets.randbelow(9 * 10**10 - 1)) * _MOST_EVENTS

    def session(self) -> Session:
        return self._session

    def tag(self, purpose: str, value: str | bytes) -> str:
        return self._tagger(purpose, value)

    def run_named(self, name: str) -> str | None:
        return Views(self._session).run_named(name, self._tagger)

    def open_run(self, name: str, imported: Imported | None = None) -> str:
        run, history = os.urandom(16).hex(), _Extended(ListHistory())
        opened = RunOpened(name=name, versions=versions.latest(), imported=imported)
        self._folds[run] = Fold(run, history), history.added
        self.drafts[run] = draft = Draft(run, self._next, opened)
        self.append(run, opened)
        draft.steps.clear()
        return run

    def fold(self, run: str) -> Fold:
        if run not in self._folds:
            row = live_row(self._session, run)
            history = _Extended(StoredHistory(row, self.session))
            self._folds[run], self.drafts[run] = (Fold(run, history), history.added), Draft(run, row.last)
            self._folds[run][0].catch_up(row.last)
        return self._folds[run][0]

    def redacted(self, run: str, body: Input) -> Input:
        steps = self.drafts[run].steps if run in self.drafts else []
        return (
            self._redactor.redacted(run, body, steps[-1].body if steps else None) if self._redactor else body
        )

    def append(self, run: str, body: Input) -> Recorded:
        fold, steps, given = self.fold(run), self.drafts[run].steps, body
        body = self.redacted(run, body)
        event = Event(self._next, "", body_from(body.TYPE, salted(encode(body), bytes(16))))
        verdict = judged(fold, event)
        self._folds[run][1].append(event)
        steps.append(_Step(event.index, given, body, verdict))
        self._next += 1 + (verdict is not None)
        return Recorded(run, event, Event(event.index + 1, "", verdict) if verdict else None)

    def raise_versions(self, run: str, names: Collection[str] = versions.RULE_SETS) -> tuple[str, ...]:
        if newer := versions.newer_than(self.fold(run).versions, names):
            self.append(run, VersionsRaised(versions=newer))
        return newer
