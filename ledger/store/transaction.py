"""Appending, under the write lock: fold, sign, insert. An input and its verdict cannot be parted here."""

import os
from collections.abc import Collection, Iterable
from hashlib import sha256
from typing import TYPE_CHECKING

from ledger.errors import ConflictError
from ledger.log.entry import LOG_RUN, Entry
from ledger.log.note import NoteSigner
from ledger.store import arrivals, queue_view, search_view, writer_level
from ledger.store.bodies import body_from
from ledger.store.head import Head
from ledger.store.rehearsal import Draft, Following, Recorded, judged
from ledger.store.tables import NewRow, Session, Tables
from ledger.store.views import RunRow, Tagger, ViewChanges, Views
from ledger.store.warm_runs import WarmRun, WarmRuns, live_row
from projections import versions
from projections.events.base import VERDICT, Body, Event, Input
from projections.events.encoding import encode, salted
from projections.events.log import KeyRotated, RunErased
from projections.events.runs import Imported, RunOpened, VersionsRaised
from projections.fold import Fold
from projections.merkle import leaf_hash

if TYPE_CHECKING:
    from ledger.redaction.redactor import Redactor

_BUFFERED_BYTES = 4 << 20


class Transaction:
    """One commit in the making. Whoever begins it must `release` it."""

    def __init__(
        self,
        session: Session,
        head: Head,
        warm: WarmRuns | None = None,
        redactor: "Redactor | None" = None,
    ) -> None:
        self.head, self._session, self._redactor = head, session, redactor
        self._warm = warm or WarmRuns()
        self._changes = ViewChanges(session)
        self._runs: dict[str, WarmRun] = {}
        # The runs whose folds hold something that is not yet committed, or may be half way through an event.
        self._touched: set[str] = set()
        # Those whose folds are of no more use, whatever becomes of the commit.
        self._ended: set[str] = set()
        self._following: dict[str, Following] = {}
        self._openings: dict[object, Draft] = {}
        # The events of the runs that it has erased.
        self._unindexed: list[int] = []
        self._last: Input | None = None
        self._rows: list[NewRow] = []
        self._buffered = 0
        self._start = head.frontier.size
        self._retiring: NoteSigner | None = None

    @property
    def size(self) -> int:
        """The index that the next event will have."""
        return self.head.frontier.size

    def session(self) -> Session:
        """For reading. It shows what this transaction has appended so far."""
        if self._rows:
            self._session.insert(self._rows)
            self._changes.flush()
            self._rows, self._buffered = [], 0
        return self._session

    def tag(self, purpose: str, value: str | bytes) -> str:
        """The keyed hash under which `value` is filed."""
        return self._tag()(purpose, value)

    def require_level(self, level: int) -> None:
        """From this commit on, shut out the releases below a writer level. Appending does so as needed."""
        if level > self.head.level:
            writer_level.require(self._session, level)
            self.head.level = level

    def run_named(self, name: str) -> str | None:
        """The id of the run with this name, erased or not."""
        return Views(self.session()).run_named(name, self._tag())

    def follow(self, drafts: Iterable[Draft]) -> None:
        """Take verdicts from these, for as long as what is appended is what was rehearsed."""
        for draft in drafts:
            if draft.opened:
                self._openings[draft.opened.imported or draft.opened.name] = draft
            else:
                self._following[draft.run] = Following(draft, draft.after)

    def open_run(self, name: str, imported: Imported | None = None) -> str:
        """Start a run, under a name that no other has."""
        if self.run_named(name):
            raise ConflictError(f"There is already a run named {name!r}.")
        draft = self._openings.pop(imported or name, None)
        row = RunRow(draft.run if draft else os.urandom(16).hex(), self.size)
        self._runs[row.id] = warm = WarmRun(row, self.session)
        warm.in_use.acquire()
        warm.as_of = self.head.epoch
        self._touched.add(row.id)
        self.append(row.id, RunOpened(name=name, versions=versions.latest(), imported=imported))
        if draft:
            self._following[row.id] = Following(draft, row.first)
        return row.id

    def fold(self, run: str) -> Fold:
        """The run's state, caught up with all other writers."""
        return self._open(run).fold

    def append(self, run: str, body: Input, *, redacted: bool = False) -> Recorded:
        """Append an input and its verdict. What the rules refuse is a ConflictError.

        With `redacted`, the caller has passed it through the ledger's redactor.
        """
        warm, following = self._open(run), self._following.get(run)
        rehearsed = following and following.next(warm.row, self.size, body)
        body, verdict = rehearsed or (body if redacted else self.redacted(run, body), None)
        stored = salted(encode(body), os.urandom(16))
        event: Event[Body] = Event(self.size, self.head.time, body)
        touched = run in self._touched
        self._touched.add(run)
        if rehearsed:
            warm.fold.pass_over(event)
        else:
            if warm.fold.judges(body):
                # Fold from the bytes that are stored, which are all that replay will have.
                event = Event(event.index, event.time, body_from(body.TYPE, stored))
                warm.history.folded += len(stored)
            try:
                verdict = judged(warm.fold, event)
            except ConflictError:
                # A refusal changes no state.
                if not touched:
                    self._touched.remove(run)
                raise
        self._last = body
        if self.head.level < writer_level.LEVEL:
            self.require_level(writer_level.needed_by(body))
        self._changes.file(run, event.index, event.body, self._tag())
        self._sign(warm.row, body.TYPE, stored)
        if verdict is None:
            return Recorded(run, event, None)
        self._sign(warm.row, VERDICT, salted(encode(verdict), os.urandom(16)))
        return Recorded(run, event, Event(event.index + 1, event.time, verdict))

    def raise_versions(self, run: str, names: Collection[str] = versions.RULE_SETS) -> tuple[str, ...]:
        """Move a run to the latest versions of these rule sets, where it is behind, and give those."""
        if newer := versions.newer_than(self.fold(run).versions, names):
            self.append(run, VersionsRaised(versions=newer))
        return newer

    def append_own(self, body: Input) -> int:
        """Append to the log's own run, and give the event's index."""
        index, body = self.size, self.redacted(LOG_RUN, body)
        own = Views(self.session()).run(LOG_RUN) or RunRow(LOG_RUN, index)
        self.require_level(writer_level.needed_by(body))
        if index:
            self._changes.file(LOG_RUN, index, body, self._tag())
        key, target = getattr(body, "key", None), getattr(body, "target", None)
        self._sign(own, body.TYPE, salted(encode(body), os.urandom(16)), key, target)
        self.head.epoch = object()
        return index

    def rotate(self, successor: NoteSigner) -> int:
        """The old key signs this event and, beside the new one, the checkpoint that ends with it."""
        index = self.append_own(KeyRotated(key=str(successor.key)))
        self._retiring, self.head.signer = self.head.signer, successor
        return index

    def erase(self, run: RunRow, by: str, reason: str) -> int:
        """End a run and delete its bodies. What the database keeps of deleted rows is for `Store.scrub`."""
        lookups = tuple(Views(self.session()).lasting_tags(run))
        index = self.append_own(RunErased(target=run.id, by=by, reason=reason, lookups=lookups))
        statement = "DELETE FROM bodies WHERE idx IN (SELECT idx FROM run_events WHERE run = ?)"
        self.session().query(statement, (run.first,))
        self._unindexed += Views(self._session).indexes(run)
        queue_view.purge(self._session, run.first)
        arrivals.forget(self._session, run.id)
        self._warm.drop(run.id)
        self._ended.add(run.id)
        return index

    def finish(self) -> bool:
        """Store the checkpoint. False if nothing was appended."""
        if self.size == self._start:
            return False
        session = self.session()
        if self._unindexed:
            search_view.purge(session, self._unindexed)
        text = self.head.checkpoint().text()
        signers = (self._retiring, self.head.signer) if self._retiring else (self.head.signer,)
        self.head.note = text + b"\n" + b"".join([signer.line(text) for signer in signers])
        Tables(session).store_checkpoint(self.head.note)
        Views(session).track(self.size)
        return True

    def release(self, *, committed: bool) -> None:
        """Hand back the folds. Those that have seen what was not committed are let go."""
        for run, warm in self._runs.items():
            if run in self._ended or (run in self._touched and not committed):
                self._warm.drop(run)
            else:
                self._warm.keep(warm)
            warm.sessions = _no_session
            warm.in_use.release()

    def redacted(self, run: str, body: Input) -> Input:
        """The body as the ledger would store it next."""
        return self._redactor.redacted(run, body, self._last) if self._redactor else body

    def _sign(
        self, run: RunRow, event_type: str, body: bytes, key: str | None = None, target: str | None = None
    ) -> None:
        head, index = self.head, self.size
        origin, body_hash = head.signer.key.name, sha256(body).digest()
        entry = Entry(
            origin, index, head.leaf, run.id, run.head, head.time, event_type, body_hash, key, target
        )
        note = head.signer.sign(entry.text())
        head.leaf = leaf_hash(note)
        self._rows.append(NewRow(index, event_type, note, body, b"".join(head.frontier.append(head.leaf))))
        self._changes.add(run, index, event_type, head.leaf)
        self._buffered += len(body) + len(note)
        if self._buffered > _BUFFERED_BYTES:
            self.session()

    def _tag(self) -> Tagger:
        self.head.tagger = self.head.tagger or Tagger(Tables(self.session()))
        return self.head.tagger

    def _open(self, run: str) -> WarmRun:
        warm, row = self._runs.get(run), None
        if warm is None:
            warm = self._warm.get(run)
            # A fold that is working ahead is not waited for. A new one is enough for what needs no verdict.
            if warm is None or not warm.in_use.acquire(blocking=False):
                warm = WarmRun(row := live_row(self.session(), run), self.session)
                warm.in_use.acquire()
            self._runs[run], warm.sessions = warm, self.session
        if warm.as_of is not self.head.epoch:
            try:
                warm.catch_up(row or live_row(self.session(), run))
            except BaseException:
                self._ended.add(run)
                raise
            warm.as_of = self.head.epoch
        return warm


def _no_session() -> Session:
    raise AssertionError("A fold was used outside a transaction.")
