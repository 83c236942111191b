"""Filling an empty store from an export, to restore a backup or to move between databases."""

from collections.abc import Iterator

from ledger.audit.audited_paths import Audit, audited
from ledger.audit.contents import LogContents
from ledger.audit.trust import trust_from
from ledger.audit.verification import Terms
from ledger.errors import InputError
from ledger.files import StrPath, name_of
from ledger.progress import Progress, halves
from ledger.store.directory import Directory
from ledger.store.restore import Loaded, load_log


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
