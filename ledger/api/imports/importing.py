"""Importing transcripts and traces."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from ledger.api.imports.report import BrokenRecord, ImportReport
from ledger.api.imports.tracing import Tracing
from ledger.errors import InputError
from ledger.files import StrPath
from ledger.progress import Progress

if TYPE_CHECKING:
    from ledger.importers.file_contents import Conversation, Spans
    from ledger.importers.item_events import Written
    from ledger.store.transaction import Transaction

# About how many items share a commit: enough to make its flush cheap, too few to hold up other writers.
_BATCH = 200


class Importing(Tracing):
    def import_files(
        self,
        *files: StrPath,
        rules: object = None,
        keep_going: bool = False,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Record the conversations in transcripts, request logs and trace exports, and judge each answer.

        Only what the ledger lacks is added, so an interrupted import is finished by running it again.
        `rules`, as `Run.declare` takes them, are applied to each conversation after the fact. All is
        read before anything is written: a broken record is an InputError or, with `keep_going`, is reported
        and passed over. `progress` is given (done, total), and no total while the files are being read.
        """
        from ledger.api.imports.totals import Totals
        from ledger.importers.file_contents import Reader
        from ledger.importers.spool import spooling
        from ledger.rules.rules_file import rules_text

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
                for written in self._connection.commit(partial(_record, batch, declared)):
                    totals.add(written)
                totals.formats.update(each.origin.format for each in batch)
                tell(done, spool.groups)
        broken = reader.broken
        if broken and not totals.formats:
            raise InputError(f"Nothing could be imported. {broken[0].place}: {broken[0].problem}.")
        totals.skipped += reader.skipped
        return totals.report(tuple(BrokenRecord(b.place.file, b.place.line, b.problem) for b in broken))


def _batches(
    gathered: Iterable["Conversation | Spans | None"],
) -> Iterator[tuple[int, list["Conversation | Spans"]]]:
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


def _record(
    batch: list["Conversation | Spans"], rules: str | None, transaction: "Transaction"
) -> list["Written"]:
    from ledger.importers.conversation_runs import record_conversation
    from ledger.importers.file_contents import Spans
    from ledger.importers.item_events import Appender
    from ledger.importers.trace_runs import record_trace

    appender = Appender(transaction, rules)
    return [
        record_trace(appender, each) if isinstance(each, Spans) else record_conversation(appender, each)
        for each in batch
    ]
