"""Submitting a report: its cited sentences become claims, and a later edition keeps the unchanged."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TYPE_CHECKING
from uuid import uuid4

from ledger.api.lifecycle.batches import MAX_BATCH, checked_field, read_batch
from ledger.api.lifecycle.claim_set import ClaimSet, word_of
from ledger.errors import ConflictError, InputError, LimitError, MissingExtraError
from ledger.explain.claim_records import SourcedClaim
from ledger.files import StrPath, name_of
from ledger.sources.reports.files import format_of, read_report
from projections.events.base import Event
from projections.events.lifecycle import StatementSubmitted
from projections.events.reports import Placed, ReportFormat, ReportSubmitted, Unchecked

if TYPE_CHECKING:
    from ledger.sources.reports.sentences import Sentence

# A new sentence with this share of a removed one's words, in order, is taken to be its new wording.
_ALIKE = 0.6

# A statement and its source's address.
Key = tuple[str, str]


@dataclass(frozen=True)
class RemovedClaim:
    """It keeps its status and history in the log, and is no longer verified, reviewed or listed."""

    claim: SourcedClaim
    # The id of a new claim that looks like its rewording, or that gives its words another source.
    replaced_by: str | None


@dataclass(frozen=True)
class SubmittedReport:
    name: str
    # Counted from 1. Submitting the same text again makes no new edition.
    edition: int
    # In the order of the report.
    claims: tuple[SourcedClaim, ...]
    # The ids of those that were not there before.
    added: tuple[str, ...]
    removed: tuple[RemovedClaim, ...]
    unchecked: tuple[Unchecked, ...]


def is_report(path: StrPath) -> bool:
    """By its suffix. A batch that was saved from a chat as `claims.md` is still a batch."""
    if format_of(path) is None:
        return False
    try:
        read_batch(path)
    except InputError:
        return True
    return False


def editions(recorded: ClaimSet) -> list[Event[ReportSubmitted]]:
    """Read the claims, and give every edition of every report, the oldest first."""
    events = recorded.read()
    return [Event(e.index, e.time, e.body) for e in events if isinstance(e.body, ReportSubmitted)]


def submit_report(
    recorded: ClaimSet, path: StrPath, name: str | None, form: str | None, by: str, agent: bool
) -> SubmittedReport:
    chosen = format_of(path) if form is None else word_of(ReportFormat, form, "a report's format")
    if chosen is None:
        raise InputError(f"{name_of(path)} does not end in .md or .html. Give its format: markdown or html.")
    title = checked_field(
        os.path.basename(name_of(path)) if name is None else name, "name", "Name the report."
    )
    text = recorded.run.as_recorded(read_report(path, chosen))
    sentences = _sentences(text, chosen, name_of(path))
    # Reading a ledger that is to be made would make it, and the report may yet be refused.
    exists = recorded.run.connection.directory.exists()
    earlier = [each.body for each in editions(recorded) if each.body.name == title] if exists else []
    if not sentences and not earlier:
        raise InputError(f"{name_of(path)} has no sentence with a link, a footnote or a figure.")
    known = [claim for claim in recorded.claims.values() if claim.place and claim.place.report == title]
    ids = _kept(known, [(each.text, source.url) for each in sentences for source in each.sources])
    new, placed = list[StatementSubmitted](), list[Placed]()
    for sentence in sentences:
        for url, source_title in sentence.sources:
            if (key := (sentence.text, url)) not in ids:
                ids[key] = f"claim-{uuid4()}"
                words = {"statement": sentence.text, "source_url": url, "source_title": source_title}
                new.append(StatementSubmitted(claim=ids[key], submitted_by=by, agent=agent, **words))
            placed.append(Placed(claim=ids[key], line=sentence.line, statement=sentence.text, source_url=url))
    staying = set(ids.values())
    gone = [claim for claim in known if not claim.removed and claim.id not in staying]
    successors = _successors(gone, new)
    if name is None and gone and not successors and len(new) == len(ids):
        raise ConflictError(
            f"{name_of(path)} shares no claim with the report {title!r} that this run has."
            f" Give it a name of its own, or the name {title!r} to replace that one."
        )
    unchecked = tuple(Unchecked(line=s.line, text=s.text, lack=s.lack) for s in sentences if s.lack)
    edition = ReportSubmitted(
        name=title, format=chosen, text=text, submitted_by=by, claims=tuple(placed), unchecked=unchecked
    )
    if not earlier or (earlier[-1].text, earlier[-1].claims) != (text, edition.claims):
        # A retry under an idempotency key is given the first attempt's ids.
        edition = next(
            e.body for e in recorded.commit([*new, edition]) if isinstance(e.body, ReportSubmitted)
        )
        earlier.append(edition)
    claims = tuple({each.claim: recorded.claims[each.claim] for each in edition.claims}.values())
    before = {claim.id for claim in known}
    return SubmittedReport(
        title,
        len(earlier),
        claims,
        tuple(claim.id for claim in claims if claim.id not in before),
        tuple(RemovedClaim(recorded.claims[claim.id], successors.get(claim.id)) for claim in gone),
        unchecked,
    )


def _sentences(text: str, form: ReportFormat, name: str) -> list["Sentence"]:
    try:
        from ledger.sources.reports.document import parse
        from ledger.sources.reports.sentences import sentences_of
    except ModuleNotFoundError:
        raise MissingExtraError("sources") from None
    found = sentences_of(parse(text, form, name))
    if sum(len(sentence.sources) for sentence in found) > MAX_BATCH:
        raise LimitError(f"{name} is over the limit of {MAX_BATCH:,} claims in a submission. Split it.")
    return found


def _kept(known: Sequence[SourcedClaim], wanted: Iterable[Key]) -> dict[Key, str]:
    """A claim is kept if the report has it as a resolution left it, or else still as it was."""
    present, ids = set(wanted), dict[Key, str]()
    for claim in sorted(known, key=lambda claim: claim.removed):
        assert claim.place
        for key in ((claim.statement, claim.source_url), (claim.place.statement, claim.place.source_url)):
            if key in present and key not in ids:
                ids[key] = claim.id
                break
    return ids


def _successors(gone: Sequence[SourcedClaim], new: Sequence[StatementSubmitted]) -> dict[str, str]:
    near: dict[str, list[StatementSubmitted]] = {}
    for each in new:
        near.setdefault(each.source_url, []).append(each)
        near.setdefault(each.statement, []).append(each)
    found = {}
    for claim in gone:
        words = SequenceMatcher(b=claim.statement.casefold().split(), autojunk=False)
        best = _ALIKE
        for each in (*near.get(claim.statement, ()), *near.get(claim.source_url, ())):
            words.set_seq1(each.statement.casefold().split())
            if words.quick_ratio() >= best and (share := words.ratio()) >= best:
                best, found[claim.id] = share, each.claim
    return found
