"""Importing transcripts and traces."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ledger.api.connection import Connection
from ledger.api.imports.report import BrokenRecord, ImportReport
from ledger.api.imports.totals import Totals
from ledger.errors import InputError
from ledger.files import StrPath
from ledger.importers.conversation_runs import record_conversation
from ledger.importers.file_contents import Conversation, Reader, Spans
from ledger.importers.item_events import Appender, Written
from ledger.importers.spool import spooling
from ledger.importers.trace_runs import record_trace
from ledger.progress import Progress
from ledger.rules.rules_file import rules_text
from ledger.store.transaction import Transaction

# About how many items share a commit: enough to make its flush cheap, too few to hold up other writers.
_BATCH = 200


def import_files(
    connection: Connection,
    files: Sequence[StrPath],
    rules: object,
    keep_going: bool,
    progress: Progress | None,
) -> ImportReport:
    if not files or not all(isinstance(file, str | os.PathLike) for file in files):
        raise InputError("Give the path of each file to import, as an argument of its own.")
    declared = None if rules is None else rules_text(rules)
    tell = progress or (lambda done, total: None)
    totals = Totals()
    with spooling() as spool:
        reader = Reader(spool, keep_going, lambda: tell(spool.groups, None))
        for file in files:
            reader.read(file)
        for done, batch in _batches(reader.gathered()):
            for written in connection.commit(partial(_record, batch, declared)):
                totals.add(written)
            totals.formats.update(each.origin.format for each in batch)
            tell(done, spool.groups)
    broken = reader.broken
    if broken and not totals.formats:
        raise InputError(f"Nothing could be imported. {broken[0].place}: {broken[0].problem}.")
    totals.skipped += reader.skipped
    return totals.report(tuple(BrokenRecord(b.place.file, b.place.line, b.problem) for b in broken))


def _batches(
    gathered: Iterable[Conversation | Spans | None],
) -> Iterator[tuple[int, list[Conversation | Spans]]]:
    """Each with how many have been taken so far."""
    batch: list[Conversation | Spans] = []
    size = done = 0
    for each in gathered:
        done += 1
        if each:
            batch.append(each)
            size += each.size
        if size >= _BATCH:
            yield done, batch
            batch, size = [], 0
    if batch:
        yield done, batch


def _record(batch: list[Conversation | Spans], rules: str | None, transaction: Transaction) -> list[Written]:
    appender = Appender(transaction, rules)
    return [
        record_trace(appender, each) if isinstance(each, Spans) else record_conversation(appender, each)
        for each in batch
    ]
