"""The whole log as static files: writing them, and filling an empty store from them."""

from collections.abc import Iterator

from ledger.api.connection import Connection
from ledger.audit.audited_paths import Audit, audited
from ledger.audit.contents import LogContents
from ledger.audit.export import Exported, write_export
from ledger.audit.trust import Trust, trust_from
from ledger.audit.verification import Terms
from ledger.errors import DamageError, InputError
from ledger.files import StrPath, name_of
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
        return write_export(audit.contents, path, writing)

    return audited(connection.directory.path, Terms(Trust(), quick=True), write, progress=verifying)


def load(
    export: StrPath, path: StrPath, key: StrPath | None, database: str | None, progress: Progress | None
) -> None:
    verifying, writing = halves(progress)

    def events(contents: LogContents) -> Iterator[Loaded]:
        for row in contents.rows():
            if writing and row.position % 1024 == 0:
                writing(row.position, contents.signed.size)
            yield row.type, row.entry, row.body

    def fill(audit: Audit) -> None:
        contents = audit.verified()
        if not isinstance(contents, LogContents) or not contents.has_bodies:
            raise InputError(f"{name_of(export)} is not a whole log with its bodies. Give a full export.")
        witnessed = {each.size: each.data for each in contents.witnessed}
        load_log(Directory(path), database, events(contents), contents.signed.data, witnessed)

    audited(export, Terms(trust_from(key)), fill, progress=verifying)
