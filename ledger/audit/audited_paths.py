"""Opens any PATH (a ledger, an export, a bundle or a proof) and verifies it."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ledger.audit.audited_files import audit_file, require_key
from ledger.audit.certificates import erased_since
from ledger.audit.contents import Contents, LogContents
from ledger.audit.export_files import files_at, is_remote
from ledger.audit.export_source import ExportSource
from ledger.audit.ledger_source import LedgerSource, check_seen
from ledger.audit.results import Verification
from ledger.audit.run_index import RunIndex
from ledger.audit.source import Fault, Reader, Source, read
from ledger.audit.stretches import scanning_with
from ledger.audit.verification import Terms, damaged, of_log
from ledger.audit.whole_log import WholeLog, check_log, root_at
from ledger.audit.workers import Shared, Workers
from ledger.errors import DamageError, InputError, NotFoundError, StorageError
from ledger.files import StrPath, name_of
from ledger.log.entry import parse_entry
from ledger.log.note import FormatError
from ledger.log.tiles import CHECKPOINT, ENTRIES
from ledger.progress import Progress
from ledger.store.directory import Directory
from ledger.store.sqlite_snapshot import ChangedWhileReading

if TYPE_CHECKING:
    from ledger.audit.cluster.spread import Spread

T = TypeVar("T")

_ATTEMPTS = 10


@dataclass(frozen=True)
class Audit:
    verification: Verification
    # None unless the verification is ok.
    contents: Contents | None = None
    workers: Workers | None = None
    # Where the runs are, if the log was spread over a cluster. `contents` then lists none.
    spread: "Spread | None" = None

    def verified(self) -> Contents:
        """The contents, or DamageError with the failure."""
        if self.contents is None:
            assert self.verification.failure
            raise DamageError(self.verification.failure.message)
        return self.contents


def audited(
    path: StrPath,
    terms: Terms,
    use: Callable[[Audit], T],
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    reread: bool = True,
    cluster: str | None = None,
) -> T:
    """Verify PATH and call `use`, within which the contents can be read. Without `reread` they cannot.

    A log is audited at the size that it had at the start. An erasure can take bodies from under that, so
    when a check fails or `use` raises DamageError, and the log has moved on, all is done again. If `use`
    keeps raising, so does this.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs is {jobs}. Give 1 or more.")
    if not (os.path.isdir(path) or is_remote(path)) or path == "-":
        if cluster is not None and os.path.lexists(path):
            raise InputError("--cluster is for a ledger or an export. Check one file without it.")
        return use(Audit(*audit_file(path, terms)))
    last_failure, reread = None, reread and cluster is None
    for _ in range(_ATTEMPTS):
        with _scratch_space(), ExitStack() as stack:
            cache = (
                stack.enter_context(tempfile.TemporaryDirectory(prefix="claimledger-"))
                if reread and is_remote(path)
                else None
            )
            source = stack.enter_context(closing(source_at(path, terms, cache)))
            before = _checkpoint(source)
            try:
                shared = Shared(source, stack.enter_context(_scratch_file()) if reread else None)
                workers = stack.enter_context(closing(Workers(shared, jobs)))
                spread = None if cluster is None else stack.enter_context(_spread(cluster, source))
                index = stack.enter_context(closing(RunIndex()))
                audit = _audit_log(
                    path, terms, workers, index, spread, progress or (lambda done, total: None)
                )
                failure = audit.verification.failure
                if audit.verification.intact.answer == "yes" or failure == last_failure:
                    return use(audit)
                if _checkpoint(source) == before:
                    return use(audit)
                last_failure = failure
            except ChangedWhileReading:
                continue
            except DamageError:
                if _checkpoint(source) == before:
                    raise
    raise ChangedWhileReading(
        f"{name_of(path)} kept changing under the audit. Try again when no run is being erased, or on a copy."
    )


def source_at(path: StrPath, terms: Terms, cache: str | None = None) -> Source:
    if not is_remote(path) and Directory(path).exists():
        return LedgerSource(path)
    files = files_at(path, cache)
    if not any(map(files.exists, (CHECKPOINT, ENTRIES))):
        raise NotFoundError(
            f"{name_of(path)} is not a ledger or an export: it has no ledger.toml and no checkpoint."
        )
    require_key(path, terms)
    return ExportSource(files)


def _checkpoint(source: Source) -> bytes | None:
    with suppress(DamageError):
        return read(source, lambda reader: reader.checkpoint())
    return None


@contextmanager
def _scratch_space() -> Iterator[None]:
    # The audited database's own failures have been translated by now.
    try:
        yield
    except sqlite3.Error as error:
        raise StorageError(
            f"The audit's temporary index: {error}. Set TMPDIR to a folder with room."
        ) from None


@contextmanager
def _scratch_file() -> Iterator[str]:
    with tempfile.NamedTemporaryFile(prefix="claimledger-") as file:
        yield file.name


def _spread(cluster: str, source: Source) -> AbstractContextManager["Spread"]:
    from ledger.audit.cluster.spread import spread_over

    return spread_over(cluster, source)


def _audit_log(
    path: StrPath,
    terms: Terms,
    workers: Workers,
    index: RunIndex,
    spread: "Spread | None",
    progress: Progress,
) -> Audit:
    source, scanner = workers.shared.source, spread.scan if spread else scanning_with(workers)
    top = None
    try:
        # A rotation writes this file after it commits, so it is read first.
        named = source.named_key() if isinstance(source, LedgerSource) and not terms.trust.key else None
        seen = source.seen() if isinstance(source, LedgerSource) else None
        top = read(source, lambda reader: reader.top())
        log = check_log(
            top, source, scanner, spread or index, terms.quick, progress, erased_since(files_at(path))
        )

        def earlier_root(size: int) -> bytes:
            return read(source, lambda reader: root_at(reader, size, log.signed.checkpoint))

        if seen:
            check_seen(seen, log.signed.checkpoint, earlier_root)
        verification = of_log(
            source.kind,
            log,
            terms,
            named,
            earlier_root,
            partial(_time_of, source, log),
            partial(_leaf_of, source, log),
        )
    except DamageError as error:
        return Audit(damaged(source.kind, top and top.checkpoint, error, terms))
    return Audit(
        verification, LogContents(log, workers.shared, index) if verification.ok else None, workers, spread
    )


def _time_of(source: Source, log: WholeLog, index: int) -> str:
    def work(reader: Reader) -> str:
        for row in reader.rows_at([index], log.signed.size):
            with suppress(FormatError):
                return parse_entry(row.entry).time
        raise Fault(index, "it changed during the audit")

    return read(source, work)


def _leaf_of(source: Source, log: WholeLog, index: int) -> bytes:
    return read(source, lambda reader: reader.node(0, index, log.signed.size))
