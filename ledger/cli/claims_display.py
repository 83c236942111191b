"""Sourced claims as a person reads them."""

import shutil
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from ledger.cli.output import counted, one_line, print_csv, print_table, say
from ledger.explain.decisions import ATTRIBUTED

if TYPE_CHECKING:
    from ledger.explain.claim_records import Deviation, SourcedClaim

_STYLES = {"deviated": "bad", "verified": "good", "resolved": "good"}
_COLUMNS = ("id", "status", "statement", "source_url", "source_title", "submitted_by", "source_excerpt")


def status_of(claim: "SourcedClaim") -> str:
    mark = " (imported)" if claim.imported else " (asserted)" if claim.asserted else ""
    return f"{claim.status}{mark}{' (removed from its report)' * claim.removed}"


def print_claims(claims: Sequence["SourcedClaim"]) -> None:
    print_table(
        ("ID", "STATUS", "FINDING", "BY", "STATEMENT"),
        (
            (
                claim.id,
                status_of(claim),
                _finding(claim),
                one_line(claim.submitted_by, 20),
                one_line(claim.statement, 70),
            )
            for claim in claims
        ),
    )


def print_claims_csv(claims: Sequence["SourcedClaim"]) -> None:
    print_csv(
        (*_COLUMNS, "deviations", "verification_notes", "resolution", "resolved_by", "imported", "asserted"),
        (
            (
                *(str(getattr(claim, name) or "") for name in _COLUMNS),
                "\n".join(f"{_label(each)}: {each.explanation}" for each in claim.deviations),
                claim.verification_notes or "",
                f"{claim.resolution.action}: {claim.resolution.rationale}" if claim.resolution else "",
                claim.resolution.resolved_by if claim.resolution else "",
                claim.imported,
                claim.asserted,
            )
            for claim in claims
        ),
    )


def tally(claims: Sequence["SourcedClaim"]) -> str:
    counts = Counter(claim.status for claim in claims)
    return f"{counted(len(claims), 'claim')}: {', '.join(f'{n:,} {status}' for status, n in counts.items())}."


def print_outcome(claim: "SourcedClaim") -> None:
    """What a verification came to, and why."""
    _heading(claim)
    _field("Claim", claim.statement)
    _field("Place", f"{claim.place.report}, line {claim.place.line}" if claim.place else None)
    for deviation in claim.deviations:
        _field("Finding", f"{_label(deviation)}: {deviation.explanation}")
        _excerpt("Excerpt", deviation.excerpt_before, deviation.source_excerpt, deviation.excerpt_after)
    if not claim.deviations:
        _excerpt("Excerpt", claim.excerpt_before, claim.source_excerpt, claim.excerpt_after)
    _field("Notes", claim.verification_notes)
    for number, passage in enumerate(claim.passages, 1):
        _excerpt(f"Passage {number}", passage.before, passage.text, passage.after)


def print_claim(claim: "SourcedClaim") -> None:
    print_outcome(claim)
    _source(claim)
    _field("Capture", claim.capture if claim.block is None else f"{claim.capture}, block {claim.block}")
    _field("Submitter", claim.submitted_by)
    for rejected in claim.rejected:
        words = rejected.finding.excerpt if rejected.finding else rejected.support
        _field("Rejected", words and f"{rejected.assessor}, {rejected.fault}: {words}")
    if resolution := claim.resolution:
        _field(
            "Resolved",
            f"{resolution.action}, by {resolution.resolved_by}"
            f" ({ATTRIBUTED[resolution.attribution]}): {resolution.rationale}",
        )
        if resolution.original_statement != claim.statement:
            _field("Was", resolution.original_statement)
    for number, move in enumerate(claim.history):
        outcome = move.data.get("status") or move.data.get("action")
        step = f"{move.timestamp or 'no time'}  {move.event}" + (
            f": {outcome}" if isinstance(outcome, str) else ""
        )
        _field("" if number else "History", f"{step} (event {move.index})")


def print_side_by_side(claim: "SourcedClaim") -> None:
    """The claim beside each excerpt that is held against it."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    width = (min(max(shutil.get_terminal_size().columns, 40), 140) - 5) // 2
    console = Console(width=width)
    _heading(claim)
    _source(claim)
    for deviation in claim.deviations or [None]:
        excerpt = deviation.source_excerpt if deviation else claim.source_excerpt or ""
        left, right = (
            [line.plain.rstrip() for line in Text(one_line(text)).wrap(console, width, overflow="fold")]
            for text in (claim.statement, excerpt)
        )
        say()
        say(f"  {'CLAIM':<{width}} | SOURCE", "bold")
        for ours, theirs in zip_longest(left, right, fillvalue=""):
            say(f"  {ours}{' ' * (width - cell_len(ours))} | {theirs}")
        if deviation:
            say()
            _field("Before", deviation.excerpt_before)
            _field("After", deviation.excerpt_after)
            say(f"  {one_line(f'{_label(deviation)}: {deviation.explanation}')}", "note")
    say()


def _heading(claim: "SourcedClaim") -> None:
    say(f"{one_line(claim.id)}  {status_of(claim)}", _STYLES.get(claim.status, "note"))


def _source(claim: "SourcedClaim") -> None:
    _field("Source", f"{claim.source_title} <{claim.source_url}>" if claim.source_title else claim.source_url)


def _excerpt(name: str, before: str, text: str | None, after: str) -> None:
    _field(name, text)
    _field("  before", before)
    _field("  after", after)


def _field(name: str, text: str | None) -> None:
    if text:
        say(f"  {name:<10}{one_line(text)}")


def _label(deviation: "Deviation") -> str:
    return f"{deviation.type} ({deviation.severity})"


def _finding(claim: "SourcedClaim") -> str:
    if claim.resolution:
        return claim.resolution.action
    more = f" +{len(claim.deviations) - 1}" if len(claim.deviations) > 1 else ""
    return _label(claim.deviations[0]) + more if claim.deviations else "-"
