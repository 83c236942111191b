"""Appending, under the write lock: fold, sign, insert. An input and its verdict cannot be parted here."""

import os
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING

from ledger.errors import ConflictError, LedgerError, NotFoundError
from ledger.log.entry import LOG_RUN, Entry, now
from ledger.log.note import NoteSigner
from ledger.store import writer_level
from ledger.store.bodies import body_from
from ledger.store.head import Head
from ledger.store.history import StoredHistory
from ledger.store.tables import NewRow, Session, Tables
from ledger.store.views import RunRow, Tagger, ViewChanges, Views
from projections import versions
from projections.events.base import VERDICT, Body, Event, Input, Verdict
from projections.events.catalogue import NewerRelease
from projections.events.encoding import encode, salted
from projections.events.log import KeyRotated, RunErased
from projections.events.runs import Imported, RunOpened, VersionsRaised
from projections.fold import Fold
from projections.merkle import leaf_hash
from projections.ruleset import Refused

if TYPE_CHECKING:
    from ledger.redaction.redactor import Redactor

_FOLDS_KEPT = 256
_BUFFERED_BYTES = 4 << 20


@dataclass(frozen=True, slots=True)
class Recorded:
    """An input as it was committed, and the verdict that it called for."""

    run: str
    event: Event[Body]
    verdict: Event[Verdict] | None


@dataclass(slots=True)
class _OpenRun:
    row: RunRow
    fold: Fold
    # Whether `row` is known to be as the database has it.
    current: bool = True


class Transaction:
    """One commit in the making. It is used again for the next, so that the folds of busy runs are kept.

    After any failure it is thrown away, since those folds may have seen events that were never committed.
    """

    def __init__(self, head: Head, redactor: "Redactor | None" = None) -> None:
        self.head, self._redactor = head, redactor
        self._runs: OrderedDict[str, _OpenRun] = OrderedDict()
        self._tagger: Tagger | None = None

    def begin(self, session: Session, head: Head) -> None:
        if head is not self.head:
            self.head = head
            self._forget_rows()
        self._session = session
        self._changes = ViewChanges(session)
        self._rows: list[NewRow] = []
        self._buffered = 0
        self._start = head.frontier.size
        self._retiring: NoteSigner | None = None
        head.time = max(head.time, now())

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
        writer_level.require(self._session, level)

    def run_named(self, name: str) -> str | None:
        """The id of the run with this name, erased or not."""
        tag = self.tag("run", name)
        found = Views(self.session()).find(tag)
        return found[0].run if found else None

    def open_run(self, name: str, imported: Imported | None = None) -> str:
        """Start a run, under a name that no other has."""
        if self.run_named(name):
            raise ConflictError(f"There is already a run named {name!r}.")
        run = os.urandom(16).hex()
        self._keep(RunRow(run, self.size))
        self.append(run, RunOpened(name=name, versions=versions.latest(), imported=imported))
        return run

    def fold(self, run: str) -> Fold:
        """The run's state, caught up with all other writers."""
        return self._open(run).fold

    def append(self, run: str, body: Input) -> Recorded:
        """Append an input and its verdict. What the rules refuse is a ConflictError."""
        opened, body = self._open(run), self._redacted(run, body)
        stored = salted(encode(body), os.urandom(16))
        # Fold from the bytes that are stored, which are all that replay will have.
        judged = opened.fold.judges(body)
        event = Event(self.size, self.head.time, body_from(body.TYPE, stored) if judged else body)
        try:
            verdict = opened.fold.step(event)
        except Refused as error:
            raise ConflictError(str(error)) from None
        except NewerRelease as error:
            raise LedgerError(f"This run cannot be written to: {error}.") from None
        self.require_level(writer_level.needed_by(body))
        self._changes.file(run, event.index, event.body, self._tag())
        self._sign(opened.row, body.TYPE, stored)
        if verdict is None:
            return Recorded(run, event, None)
        self._sign(opened.row, VERDICT, salted(encode(verdict), os.urandom(16)))
        return Recorded(run, event, Event(event.index + 1, event.time, verdict))

    def raise_versions(self, run: str, names: Collection[str] = versions.RULE_SETS) -> tuple[str, ...]:
        """Move a run to the latest versions of these rule sets, where it is behind, and give those."""
        pinned = {f"{name}/{version}" for name, version in self.fold(run).versions.items()}
        newer = tuple(
            each for each in versions.latest() if each not in pinned and each.split("/")[0] in names
        )
        if newer:
            self.append(run, VersionsRaised(versions=newer))
        return newer

    def append_own(self, body: Input) -> int:
        """Append to the log's own run, and give the event's index."""
        index, body = self.size, self._redacted(LOG_RUN, body)
        own = Views(self.session()).run(LOG_RUN) or RunRow(LOG_RUN, index)
        self.require_level(writer_level.needed_by(body))
        if index:
            self._changes.file(LOG_RUN, index, body, self._tag())
        key, target = getattr(body, "key", None), getattr(body, "target", None)
        self._sign(own, body.TYPE, salted(encode(body), os.urandom(16)), key, target)
        self._forget_rows()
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
        self._runs.pop(run.id, None)
        return index

    def finish(self) -> bool:
        """Store the checkpoint. False if nothing was appended."""
        if self.size == self._start:
            return False
        session = self.session()
        text = self.head.checkpoint().text()
        signers = (self._retiring, self.head.signer) if self._retiring else (self.head.signer,)
        self.head.note = text + b"\n" + b"".join([signer.line(text) for signer in signers])
        Tables(session).store_checkpoint(self.head.note)
        Views(session).track(self.size)
        return True

    def _redacted(self, run: str, body: Input) -> Input:
        return self._redactor.redacted(run, body) if self._redactor else body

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
        self._tagger = self._tagger or Tagger(Tables(self.session()))
        return self._tagger

    def _open(self, run: str) -> _OpenRun:
        opened = self._runs.get(run)
        if opened is None or not opened.current:
            row = Views(self.session()).run(run)
            if row is None or run == LOG_RUN:
                raise NotFoundError(f"There is no run with the id {run}.")
            if row.erased is not None:
                self._runs.pop(run, None)
                raise ConflictError(f"Run {run} was erased, which ended it. Record under another name.")
            opened = opened or self._keep(row)
            opened.row, opened.current = row, True
            try:
                opened.fold.catch_up(row.last)
            except (Refused, NewerRelease) as error:
                self._runs.pop(run, None)
                raise LedgerError(f"Run {run} cannot be written to: {error}.") from None
        self._runs.move_to_end(run)
        return opened

    def _keep(self, row: RunRow) -> _OpenRun:
        self._runs[row.id] = opened = _OpenRun(row, Fold(row.id, StoredHistory(row, self.session)))
        if len(self._runs) > _FOLDS_KEPT:
            self._runs.popitem(last=False)
        return opened

    def _forget_rows(self) -> None:
        for opened in self._runs.values():
            opened.current = False
