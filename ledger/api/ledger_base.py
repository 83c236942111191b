"""What every part of `Ledger` builds on: its runs, and what is recorded in them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ledger.api import records as listing
from ledger.api.connection import Connection
from ledger.api.content import as_name, as_text
from ledger.api.receipts import Receipt, id_of
from ledger.api.records import EventRecord, RunSummary, VerdictRecord
from ledger.api.run import Run
from ledger.errors import ConflictError, DamageError, InputError
from ledger.log.entry import LOG_RUN
from ledger.store.head import key_in_force
from ledger.store.tables import Session, Tables
from ledger.store.views import RunRow, Views


class LedgerBase:
    def __init__(self, connection: Connection) -> None:
        if not isinstance(connection, Connection):
            raise InputError("Open a ledger with Ledger.open(path), and add create=True to make one.")
        self._connection = connection

    @property
    def path(self) -> Path:
        return self._connection.directory.path

    @property
    def vkey(self) -> str:
        """The public key in force, which is all that a verifier needs."""
        return str(self._connection.read(key_in_force))

    @property
    def origin(self) -> str:
        return self._connection.read(key_in_force).name

    @property
    def size(self) -> int:
        """How many events the log has."""
        with self._connection.store().reading() as session:
            return Tables(session).size()

    def checkpoint(self) -> str:
        """The latest signed checkpoint. Kept elsewhere, it shows later whether the log was cut back."""
        with self._connection.store().reading() as session:
            note = Tables(session).checkpoint()
        if note is None:
            raise DamageError("The ledger has no checkpoint. Run verify.")
        return note.decode(errors="replace")

    def run(self, name: str, *, create: bool = True) -> Run:
        """Open the run of this name, or go on with it. A new one is recorded with its first event.

        A run that exists may be given by its id. With `create=False` it must exist.
        """
        if create and not self._is_run_id(name := as_name(name, "run's name")):
            return Run(self._connection, name)
        return self._existing(self._run_row(name))

    def run_of(self, receipt: Receipt | str) -> Run:
        """The run in which a result was served."""
        return self._existing(self._run_row(self.event(receipt).run))

    def runs(self) -> Iterator[RunSummary]:
        """Every run, in the order opened."""
        return map(self._summary, listing.run_rows(self._connection))

    def summary(self, run: Run | str) -> RunSummary:
        return self._summary(self._run_row(run))

    def event(self, reference: int | Receipt | str) -> EventRecord:
        """One event, by its index or by a receipt."""
        if isinstance(reference, int):
            return self._connection.read(lambda session: listing.read_event(session, reference))
        receipt = id_of(reference)
        return self._connection.read(lambda session: listing.read_receipt(session, receipt))

    def events(self, run: Run | str) -> Iterator[EventRecord]:
        return listing.events(self._connection, self._run_row(run))

    def verdicts(
        self,
        run: Run | str | None = None,
        *,
        outcome: Iterable[str] | str | None = None,
        adverse: bool = False,
    ) -> Iterator[VerdictRecord]:
        """The recorded verdicts of one run or of all, run by run.

        `outcome` keeps those with that word or those words, and `adverse` those that a person should look at.
        """
        from ledger.api.outcomes import verdict_filter

        wanted = verdict_filter(outcome, adverse)
        rows = listing.run_rows(self._connection) if run is None else [self._run_row(run)]
        records = (record for row in rows for record in listing.verdicts(self._connection, row))
        return (record for record in records if wanted(record.verdict))

    def _is_run_id(self, name: str) -> bool:
        if (
            name == LOG_RUN
            or not re.fullmatch("[0-9a-f]{32}", name)
            or not self._connection.directory.exists()
        ):
            return False
        return self._connection.read(lambda session: Views(session).run(name) is not None)

    def _run_row(self, run: Run | str) -> RunRow:
        reference = run.name if isinstance(run, Run) else as_text(run, "run's name")
        return self._connection.read(lambda session: listing.find_run(session, reference))

    def _summary(self, row: RunRow) -> RunSummary:
        return self._connection.read(lambda session: listing.summary(session, row))

    def _existing(self, row: RunRow) -> Run:
        def named(session: Session) -> Run:
            opened = listing.opening(session, row)
            if opened is None:
                raise ConflictError(f"Run {row.id} was erased.")
            return Run(self._connection, opened.name, row.id)

        return self._connection.read(named)
