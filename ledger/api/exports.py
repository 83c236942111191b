"""The whole log as static files: writing them, and filling an empty store from them."""

import logging
from collections.abc import Iterable, Iterator

from ledger.api.connection import Connection
from ledger.audit import certificates
from ledger.audit.audited_paths import Audit, audited
from ledger.audit.checkpoints import Signed, blaming
from ledger.audit.contents import LogContents
from ledger.audit.export import Exported, write_export
from ledger.audit.export_files import files_at
from ledger.audit.export_source import ExportSource
from ledger.audit.trust import Trust, trust_from
from ledger.audit.verification import Terms
from ledger.errors import DamageError, InputError, StorageError
from ledger.files import StrPath, name_of
from ledger.log.entry import parse_entry
from ledger.progress import Progress, halves
from ledger.store.directory import Directory
from ledger.store.restore import Loaded, load_log


def export(connection: Connection, path: StrPath, progress: Progress | None) -> Exported:
    connection.store()
    verifying, writing = halves(progress)

    def write(audit: Audit) -> Exported:
        if not isinstance(audit.contents, LogContents):
            assert audit.verification.failure
            raise DamageError(f"Nothing was exported. {audit.verification.failure.message}")
        try:
            connection.await_standby()
        except StorageError as error:
            # A backup is needed most when the standby is down.
            logging.getLogger("claimledger").warning("%s Do not publish this export yet.", error)
        return write_export(audit.contents, path, writing)

    return audited(connection.directory.path, Terms(Trust(), quick=True), write, progress=verifying)


def named_key(export: StrPath) -> str:
    """The log's first key, on the export's own word."""
    source = ExportSource(files_at(export))
    with blaming("The export"):
        first = next(source.rows_at([0], Signed.parse(source.checkpoint()).size))
        return parse_entry(first.entry).key or ""


def load(
    export: StrPath,
    path: StrPath,
    key: StrPath | None,
    database: str | None,
    progress: Progress | None,
    erasures: Iterable[StrPath] = (),
) -> None:
    verifying, writing = halves(progress)
    certified = [each for file in erasures for each in certificates.read_certificate(file)]

    def events(contents: LogContents, erased: set[str]) -> Iterator[Loaded]:
        for row in contents.rows():
            if writing and row.position % 1024 == 0:
                writing(row.position, contents.signed.size)
            yield row.type, row.entry, None if row.run in erased else row.body

    def fill(audit: Audit) -> None:
        contents = audit.verified()
        if not isinstance(contents, LogContents) or not contents.has_bodies:
            raise InputError(f"{name_of(export)} is not a whole log with its bodies. Give a full export.")
        witnessed = {each.size: each.data for each in contents.witnessed}
        later = {
            each.order.target: each
            for each in (*contents.log.erased_since, *certified)
            if each.index >= contents.signed.size
        }
        certificates.check_of_log(later.values(), contents.log.chain)
        later = {run: each for run, each in later.items() if contents.index.run(run)}
        orders = [(each.index, each.order) for each in later.values()]
        files = {certificates.ERASED_SINCE: certificates.certificate_bytes(later.values())} if later else {}
        loaded = events(contents, set(later))
        load_log(Directory(path), database, loaded, contents.signed.data, witnessed, orders, files)

    audited(export, Terms(trust_from(key)), fill, progress=verifying)
