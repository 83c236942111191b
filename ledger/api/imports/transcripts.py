"""Importing transcripts and traces."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ledger.api.connection import Connection
from ledger.api.imports.report import BrokenRecord, ImportReport
from ledger.api.imports.settling import settle
from ledger.api.imports.totals import Totals
from ledger.errors import InputError
from ledger.files import StrPath, name_of
from ledger.importers.conversation_runs import Rereading, record_conversation
from ledger.importers.first_release.reader import FirstReader
from ledger.importers.first_release.runs import may_hold_any
from ledger.importers.gathering import Gathering, Traces, Transcript
from ledger.importers.item_events import Appender, Written
from ledger.importers.reader import Reader
from ledger.importers.spool import spooling
from ledger.importers.traces.runs import record_traces
from ledger.progress import Progress
from ledger.rules.rules_file import rules_text
from ledger.store.rehearsal import Recording

# About how many items share a commit: enough to make its flush cheap, too few to hold up other writers.
_BATCH = 200


def import_files(
    connection: Connection,
    files: Sequence[StrPath],
    rules: object,
    keep_going: bool,
    progress: Progress | None,
    system: str | None = None,
    afresh: bool = False,
) -> ImportReport:
    if not files or not all(isinstance(file, str | os.PathLike) for file in files):
        raise InputError("Give the path of each file to import, as an argument of its own.")
    if system is not None and not (isinstance(system, str) and system.strip()):
        raise InputError("The system prompt is empty, or is not text. Give the prompt that the model had.")
    declared = None if rules is None else rules_text(rules)
    tell = progress or (lambda done, total: None)
    totals, rereading = Totals(), Rereading(afresh)
    with spooling() as spool, spooling() as first_spool:
        earlier = connection.directory.exists() and connection.read(may_hold_any)
        gathering = Gathering(spool, FirstReader(first_spool) if earlier else None)
        reader = Reader(gathering, keep_going, lambda: tell(spool.groups, None))
        reader.read(*files)
        for done, batch in _batches(gathering):
            record = partial(_record, declared, system, rereading)
            told = [each for each in batch if isinstance(each, Transcript)]
            for written in connection.commit_rehearsed(partial(record, told), partial(record, batch)):
                totals.add(_settled(connection, written) if written.has_spans else written)
            totals.formats.update(each.origin.format for each in batch)
            tell(done, spool.groups)
    broken = reader.broken
    if broken and not totals.formats:
        raise InputError(f"Nothing could be imported. {broken[0].place}: {broken[0].problem}.")
    if not totals.formats:
        raise InputError(f"{name_of(files[0])}: there is no conversation here, only empty ones.")
    totals.skipped += gathering.skipped
    return totals.report(tuple(BrokenRecord(b.place.file, b.place.line, b.problem) for b in broken))


def _batches(groups: Iterable[list[Transcript | Traces]]) -> Iterator[tuple[int, list[Transcript | Traces]]]:
    """Each with how many groups have been taken so far."""
    batch: list[Transcript | Traces] = []
    size = done = 0
    for group in groups:
        done += 1
        batch += group
        size += sum(each.size for each in group)
        if size >= _BATCH:
            yield done, batch
            batch, size = [], 0
    if batch:
        yield done, batch


def _record(
    rules: str | None,
    system: str | None,
    rereading: Rereading,
    batch: Sequence[Transcript | Traces],
    transaction: Recording,
) -> list[Written]:
    appender = Appender(transaction, rules, system)
    outcomes: list[Written] = []
    for each in batch:
        if isinstance(each, Traces):
            outcomes += record_traces(appender, each, afresh=rereading.afresh)
        else:
            outcomes.append(record_conversation(appender, each, rereading))
    return outcomes


def _settled(connection: Connection, stored: Written) -> Written:
    """A file's traces are all there is. If this is cut off, importing it again settles them."""
    written = settle(connection, stored.run) if stored.run else None
    if written is None:
        return stored
    return replace(written, run=stored.run, opened=stored.opened, events=[*stored.events, *written.events])
