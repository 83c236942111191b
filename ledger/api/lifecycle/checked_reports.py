"""Writing a report back with what is known of each claim, and a citation file for each excerpt."""

import os
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

from ledger.api import disclosures, records
from ledger.api.evidence import citations
from ledger.api.lifecycle.claim_set import ClaimSet, word_of
from ledger.api.lifecycle.report_notes import claim_note, standing, summary_note, unchecked_note
from ledger.api.lifecycle.reports import editions
from ledger.errors import ConflictError, InputError, MissingExtraError, NotFoundError
from ledger.files import StrPath
from ledger.sources.reports.files import COPY_MARK, format_of
from ledger.sources.reports.notes import Note, Row
from projections.events.base import Event
from projections.events.reports import ReportFormat, ReportSubmitted, Unchecked


@dataclass(frozen=True)
class CheckedReport:
    path: str
    name: str
    edition: int
    # How many claims have each status. "edit needed" counts those whose resolution the report lacks.
    statuses: dict[str, int]
    unchecked: tuple[Unchecked, ...]
    # The paths of the citation files.
    citations: tuple[str, ...]


def write_checked(
    recorded: ClaimSet, path: StrPath, name: str | None, form: str | None, overwrite: bool
) -> CheckedReport:
    chosen = format_of(path) if form is None else word_of(ReportFormat, form, "a report's format")
    file, connection = Path(path), recorded.run.connection
    if chosen is None:
        raise InputError(f"{file} does not end in .md or .html. Give such a name, or the format.")
    found = _editions_of(recorded, name)
    report = found[-1].body
    _check_destination(file, overwrite)
    folder, written = file.with_name(f"{file.stem}-citations"), list[str]()

    @cache
    def cite(claim: str, capture: str, block: int) -> Row:
        folder.mkdir(exist_ok=True)
        citation = folder / f"{numbers[claim]}-{capture}-{block}.json"
        try:
            citations.cite(connection, capture, block, citation, claim)
        except NotFoundError:
            # The claim was corrected, or checked against a copy. Any other claim would mislead.
            citations.cite(connection, capture, block, citation, False)
        written.append(os.fspath(citation))
        relative = f"{folder.name}/{citation.name}"
        return Row("Citation file", relative, quote(os.fsencode(relative)))

    placed = {each.claim: each for each in report.claims}
    numbers = {claim: number for number, claim in enumerate(placed, 1)}
    statuses = [standing(recorded.claims[claim], each) for claim, each in placed.items()]
    removed = [c for c in recorded.claims.values() if c.removed and c.place and c.place.report == report.name]
    title = f"{report.name}, edition {len(found)}, as checked at event {records.size(connection) - 1}"
    notes: dict[tuple[int, str], list[Note]] = {}
    for each in dict.fromkeys(report.claims):
        note = claim_note(numbers[each.claim], recorded.claims[each.claim], each, partial(cite, each.claim))
        notes.setdefault((each.line, each.statement), []).append(note)
    for lacking in dict.fromkeys(report.unchecked):
        notes.setdefault((lacking.line, lacking.text), []).append(unchecked_note(lacking))
    text = _copy(report, chosen, summary_note(title, statuses, report.unchecked, removed), notes)
    disclosures.write_disclosure(connection, file, text.encode("utf-8", "replace"))
    counts = {str(status): count for status, count in Counter(statuses).items()}
    return CheckedReport(os.fspath(path), report.name, len(found), counts, report.unchecked, tuple(written))


def _editions_of(recorded: ClaimSet, name: str | None) -> list[Event[ReportSubmitted]]:
    every = editions(recorded)
    names = list(dict.fromkeys(each.body.name for each in every))
    if not names:
        raise NotFoundError(f"The run {recorded.run.name!r} has no report. Submit one, or name another run.")
    if name is None and len(names) > 1:
        raise InputError(f"This run has several reports. Name one of: {', '.join(map(repr, names))}.")
    wanted = names[0] if name is None else name if name in names else os.path.basename(name)
    if wanted not in names:
        raise NotFoundError(f"This run has no report {name!r}. It has: {', '.join(map(repr, names))}.")
    return [each for each in every if each.body.name == wanted]


def _check_destination(file: Path, overwrite: bool) -> None:
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file} cannot be written. Name a file in a folder that exists.")
    if file.is_file() and not overwrite and COPY_MARK.encode() not in file.read_bytes():
        raise ConflictError(f"{file} exists, and is no earlier checked copy. Name another, or overwrite it.")


def _copy(
    report: ReportSubmitted, form: ReportFormat, summary: Note, notes: dict[tuple[int, str], list[Note]]
) -> str:
    try:
        from ledger.sources.reports import copies
        from ledger.sources.reports.document import parse
        from ledger.sources.reports.sentences import sentences_of
    except ModuleNotFoundError:
        raise MissingExtraError("sources") from None
    document = parse(report.text, report.format, report.name)
    noted = [(s, found) for s in sentences_of(document) if (found := notes.pop((s.line, s.text), None))]
    # A later release may divide the text otherwise. A note whose sentence is not found goes at the top.
    top = [summary, *(note for left in notes.values() for note in left)]
    if form is ReportFormat.HTML:
        return copies.html_copy(document, report.name, top, noted)
    return copies.markdown_copy(document, top, noted)
