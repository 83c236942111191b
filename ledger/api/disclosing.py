"""Handing the log, a run or one event to an outsider. None of it changes the ledger."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ledger.api import records
from ledger.api.ledger_base import LedgerBase
from ledger.api.receipts import Receipt
from ledger.api.run import Run
from ledger.errors import ConflictError, DamageError, InputError, NotFoundError, StorageError
from ledger.files import StrPath, write_atomically
from ledger.log.note import NoteSigner, VerifierKey
from ledger.progress import Progress, halves
from ledger.store.head import key_entries, key_in_force
from ledger.store.history import entry_of, listed_row
from ledger.store.tables import Session, Tables
from ledger.store.views import Views

if TYPE_CHECKING:
    from ledger.audit.audited_paths import Audit
    from ledger.audit.export import Exported
    from ledger.audit.proofs import Prover


@dataclass(frozen=True)
class Bundled:
    path: str
    # The run's id.
    run: str
    events: int
    # False if the private key was not at hand, so that nothing vouches for the run's end.
    manifest: bool
    vkey: str


class Disclosing(LedgerBase):
    def export(self, path: StrPath, *, progress: Progress | None = None) -> "Exported":
        """Write the whole log, with its bodies, as static files. A ledger that is damaged is refused.

        Exporting again to the same folder adds what is new and removes what was erased.
        """
        from ledger.audit.audited_paths import audited
        from ledger.audit.contents import LogContents
        from ledger.audit.export import write_export
        from ledger.audit.trust import Trust
        from ledger.audit.verification import Terms

        self._connection.store()
        verifying, writing = halves(progress)

        def write(audit: "Audit") -> "Exported":
            if not isinstance(audit.contents, LogContents):
                assert audit.verification.failure
                raise DamageError(f"Nothing was exported. {audit.verification.failure.message}")
            return write_export(audit.contents, path, writing)

        return audited(self.path, Terms(Trust(), quick=True), write, progress=verifying)

    def bundle(self, run: Run | str, path: StrPath) -> Bundled:
        """Write one run, with its proofs and nothing of any other run, to a file ("-" is standard output)."""
        from ledger.audit.documents import MAX_DOCUMENT, document_bytes
        from ledger.audit.proofs import too_large

        document, run_id, key = self._bundle(run)
        data = document_bytes(document)
        if len(data) > MAX_DOCUMENT:
            raise too_large()
        self._write_disclosure(path, data)
        return Bundled(os.fspath(path), run_id, len(document["events"]), "manifest" in document, str(key))

    def prove(self, event: int | Receipt | str) -> dict[str, Any]:
        """The proof of one event, by its index or a receipt, ready for `json.dump`."""
        index = event if isinstance(event, int) else self.event(event).index

        def work(session: Session) -> dict[str, Any]:
            size = Tables(session).size()
            if not 0 <= index < size:
                raise NotFoundError(f"There is no event {index}. The log has {size}, counted from 0.")
            run = Views(session).run(entry_of(listed_row(session, index)).run)
            return _prover(session).proof(index, run.erased if run else None)

        return self._connection.read(work)

    def _bundle(self, run: Run | str) -> tuple[dict[str, Any], str, VerifierKey]:
        run_id = self._run_row(run).id

        def work(session: Session) -> tuple[dict[str, Any], str, VerifierKey]:
            row, key = records.find_run(session, run_id), key_in_force(session)
            if row.erased is not None:
                raise ConflictError(f"Run {row.id} was erased. `prove {row.erased}` proves that.")
            indexes = Views(session).indexes(row)
            if indexes[-1:] != [row.last]:
                raise DamageError("The read models do not match the log. Run verify, then rebuild.")
            return _prover(session).bundle(indexes, self._signer(key)), row.id, key

        return self._connection.read(work)

    def _signer(self, key: VerifierKey) -> NoteSigner | None:
        try:
            return self._connection.keyring.signer_for(key)
        except (InputError, StorageError):
            return None

    def _write_disclosure(self, path: StrPath, data: bytes) -> None:
        if path == "-":
            sys.stdout.write(data.decode())
            return
        file = Path(path)
        if file.is_dir() or not file.parent.is_dir():
            raise InputError(f"{file} cannot be written. Name a file in a folder that exists.")
        if file.exists() and file.parent.samefile(self.path):
            raise InputError(f"{file} is one of the ledger's own files. Name another.")
        if file.exists() and not file.is_file():
            file.write_bytes(data)
        else:
            write_atomically(file, data)


def _prover(session: Session) -> "Prover":
    from ledger.audit.checkpoints import Signed, blaming
    from ledger.audit.ledger_source import LedgerReader
    from ledger.audit.proofs import Prover

    tables = Tables(session)
    with blaming("A stored checkpoint"):
        signed = Signed.parse(tables.checkpoint() or b"")
        witnessed = [Signed.parse(note) for _, note in tables.witnessed()]
    return Prover(LedgerReader(tables), signed, [entry.position for entry in key_entries(session)], witnessed)
