"""Citations and datasets that an outsider can check."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ledger.api import disclosures, records
from ledger.api.connection import Connection
from ledger.api.content import as_text
from ledger.api.disclosures import Bundled
from ledger.api.evidence import captures
from ledger.api.evidence.citation_context import claim_on, heading_row
from ledger.api.evidence.results import Capture
from ledger.api.journal import Journal
from ledger.audit.citation import citation_member
from ledger.audit.documents import document_bytes
from ledger.errors import InputError, NotFoundError
from ledger.explain.source_notes import shortfall
from ledger.files import StrPath
from ledger.progress import Progress
from ledger.sources.ahead import ahead
from ledger.sources.capture_bodies import CaptureBodies, capture_file, capture_url
from ledger.sources.limits import CaptureLimits
from projections.events.evidence import SourceCaptured, SourceCited, capture_id

_AT_ONCE = 8


@dataclass(frozen=True)
class DatasetRow:
    # Counted from 1.
    row: int
    source: str
    ok: bool
    # None for a file that could not be read. A failed fetch is recorded, and has an id.
    capture: str | None
    blocks: int
    complete: bool
    problem: str | None


@dataclass(frozen=True)
class Dataset:
    # Whether every row was captured.
    ok: bool
    rows: tuple[DatasetRow, ...]
    bundle: Bundled


def source(connection: Connection, capture: Capture | str) -> Capture:
    return captures.earlier(journal_of_source(connection, capture), str(capture))[0]


def journal_of_source(connection: Connection, capture: Capture | str) -> Journal:
    wanted, index = captures.reference_of(capture)
    event = records.event(connection, index) if index < records.size(connection) else None
    if event is None or event.type != SourceCaptured.TYPE or capture_id(event.run, index) != wanted:
        raise NotFoundError(f"This ledger has no capture {wanted}. `source capture` prints the id.")
    return Journal.existing(connection, records.run_row(connection, event.run))


def cite(
    connection: Connection,
    capture: Capture | str,
    block: int,
    path: StrPath | None,
    claim: str | bool = True,
    headings: bool = True,
) -> dict[str, Any]:
    journal = journal_of_source(connection, capture)
    handle, recorded = captures.earlier(journal, capture)
    if type(block) is not int or not 0 <= block < handle.count:
        raise NotFoundError(
            f"Capture {handle.id} has no block {block!r}. It has {handle.count:,}, counted from 0."
        )
    member, captured = citation_member(recorded, block), records.event(connection, handle.index).body
    assert isinstance(captured, SourceCaptured)
    if headings and (above := heading_row(recorded.blocks, block, captured.extractor or "")) is not None:
        member["headings"] = citation_member(recorded, above)
    held = journal.read(lambda history: claim_on(history, handle.index, captured, block, claim))
    citation = connection.read_kept(
        lambda session: disclosures.prover(session).citation(handle.index, held, member)
    )
    if path is not None:
        disclosures.check_destination(connection, path)
    if not connection.read_only:
        journal.commit(SourceCited(capture=handle.index, block=block))
    if path is not None:
        disclosures.write_disclosure(connection, path, document_bytes(citation))
    return citation


def dataset(
    connection: Connection,
    name: str,
    sources: Iterable[StrPath],
    path: StrPath,
    limits: CaptureLimits | None,
    progress: Progress | None,
) -> Dataset:
    if isinstance(sources, str | os.PathLike) or not (listed := list(sources)):
        raise InputError("A dataset needs a list of sources. Give at least one.")
    listed = [s if isinstance(s, os.PathLike) else as_text(s, "source").strip() for s in listed]
    journal = Journal.named(connection, name)
    disclosures.check_destination(connection, path)

    def fetch(source: StrPath) -> CaptureBodies | InputError:
        try:
            return capture_url(source, limits) if isinstance(source, str) else capture_file(source, limits)
        except InputError as error:
            return error

    def record(row: int, source: StrPath, fetched: CaptureBodies | InputError) -> DatasetRow:
        if isinstance(fetched, InputError):
            return DatasetRow(row, os.fspath(source), False, None, 0, False, str(fetched))
        got = captures.record(journal, fetched)
        shown, problem = got.url or os.fspath(source), shortfall(got.failure, got.error, got.losses)
        return DatasetRow(
            row,
            shown,
            not got.failure,
            got.id,
            got.count,
            got.complete,
            problem,
        )

    rows: list[DatasetRow] = []
    with closing(ahead(fetch, listed, _AT_ONCE)) as results:
        for source, fetched in results:
            rows.append(record(len(rows) + 1, source, fetched))
            if progress:
                progress(len(rows), len(listed))
    if not any(row.capture for row in rows):
        raise InputError(f"No source could be read. {rows[0].problem}")
    return Dataset(
        all(row.ok for row in rows), tuple(rows), disclosures.write_bundle(connection, journal.id, path)
    )
