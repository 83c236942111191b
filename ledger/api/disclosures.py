"""Handing a run, an answer or one event to an outsider. None of it changes the ledger."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ledger.api import records
from ledger.api.connection import Connection
from ledger.audit.certificates import ERASED_SINCE
from ledger.audit.checkpoints import Signed, blaming
from ledger.audit.documents import MAX_DOCUMENT, document_bytes
from ledger.audit.ledger_source import LedgerReader
from ledger.audit.proofs import Prover, too_large
from ledger.errors import ConflictError, DamageError, InputError, NotFoundError
from ledger.files import StrPath, write_output
from ledger.log.note import VerifierKey
from ledger.store.head import key_entries, key_in_force
from ledger.store.history import entry_of, listed_row
from ledger.store.tables import Session, Tables
from ledger.store.views import Views
from projections.events.conversation import ResultServed
from projections.events.standing import AnswerServed, AnswerVerdict


@dataclass(frozen=True)
class Bundled:
    path: str
    # The run's id.
    run: str
    events: int
    # False if the private key was not at hand, so that nothing vouches for the run's end.
    manifest: bool
    vkey: str


def write_bundle(connection: Connection, run: str, path: StrPath) -> Bundled:
    document, key = bundle(connection, run)
    data = document_bytes(document)
    if len(data) > MAX_DOCUMENT:
        raise too_large()
    write_disclosure(connection, path, data)
    return Bundled(os.fspath(path), run, len(document["events"]), "manifest" in document, str(key))


def prove(connection: Connection, index: int) -> dict[str, Any]:
    def work(session: Session) -> dict[str, Any]:
        size = Tables(session).size()
        if not 0 <= index < size:
            raise NotFoundError(f"There is no event {index}. The log has {size}, counted from 0.")
        run = Views(session).run(entry_of(listed_row(session, index)).run)
        if run and run.erased is not None and run.erased >= size:
            raise ConflictError(
                f"Run {run.id} was erased after this copy of the log ends. {ERASED_SINCE} proves that."
            )
        return prover(session).proof(index, run.erased if run else None)

    return connection.read_kept(work)


def extract(connection: Connection, index: int, path: StrPath | None) -> dict[str, Any]:
    from ledger.audit.extract import cited_by

    event = records.event(connection, index)
    if event.erased:
        raise ConflictError(f"Run {event.run} was erased.")
    answer = event.body.of if isinstance(event.body, AnswerVerdict) else index
    if not isinstance(served := records.event(connection, answer).body, AnswerServed):
        raise InputError(f"Event {index} is a {event.type}. Give the index of an answer, from `verdicts`.")
    verdict = records.event(connection, answer + 1).body
    if not isinstance(verdict, AnswerVerdict):
        raise DamageError(f"Answer {answer} has no verdict. Run replay.")
    cited = (records.event(connection, each) for each in cited_by(served, verdict))
    results = [each.index for each in cited if (each.run, each.type) == (event.run, ResultServed.TYPE)]
    document = connection.read_kept(lambda session: prover(session).extract([*results, answer, answer + 1]))
    if path is not None:
        write_disclosure(connection, path, document_bytes(document))
    return document


def bundle(connection: Connection, run: str) -> tuple[dict[str, Any], VerifierKey]:
    def work(session: Session) -> tuple[dict[str, Any], VerifierKey]:
        row, key = records.find_run(session, run), key_in_force(session)
        if row.erased is not None:
            raise ConflictError(f"Run {row.id} was erased. `prove {row.erased}` proves that.")
        indexes = Views(session).indexes(row)
        if indexes[-1:] != [row.last]:
            raise DamageError("The read models do not match the log. Run verify, then rebuild.")
        return prover(session).bundle(indexes, connection.keyring.signer_at_hand(key)), key

    return connection.read_kept(work)


def check_destination(connection: Connection, path: StrPath) -> None:
    file, own = Path(path), connection.directory.path
    if path != "-" and (os.path.isdir(file) or not os.path.isdir(file.parent)):
        raise InputError(f"{file} cannot be written. Name a file in a folder that exists.")
    if path != "-" and os.path.exists(file) and own.is_dir() and own.samefile(file.parent):
        raise ConflictError(f"{file} is one of the ledger's own files. Name another.")


def write_disclosure(connection: Connection, path: StrPath, data: bytes) -> None:
    check_destination(connection, path)
    if path == "-":
        sys.stdout.write(data.decode())
    else:
        write_output(Path(path), data)


def prover(session: Session) -> Prover:
    tables = Tables(session)
    with blaming("A stored checkpoint"):
        signed = Signed.parse(tables.checkpoint() or b"")
        witnessed = [Signed.parse(note) for _, note in tables.witnessed()]
    return Prover(LedgerReader(tables), signed, [entry.position for entry in key_entries(session)], witnessed)
