"""What a checked copy says of each claim, and of the report as a whole."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ledger.api.lifecycle.scores import leaning, model_hint
from ledger.explain.claim_records import SourcedClaim
from ledger.sources.addresses import url_problem
from ledger.sources.reports.notes import Note, Row
from projections.events.lifecycle import ClaimStatus, ResolutionAction
from projections.events.reports import Lack, Placed, Unchecked

# Writes the citation file for a capture's block, and gives its row.
Cite = Callable[[str, int], Row]

LACKS = {
    Lack.NO_CITATION: "a figure with no citation",
    Lack.NO_ADDRESS: "a citation with no web address",
    Lack.NO_SENTENCE: "a link that no sentence cites",
}
_TONES = {"verified": "good", "resolved": "settled", "unverified": "open", "source_unavailable": "open"}
EDIT_NEEDED = "edit needed"


def standing(claim: SourcedClaim, placed: Placed) -> str:
    """The status of the report's own sentence. A claim's may be that of a correction which it lacks."""
    discarded = claim.resolution and claim.resolution.action == ResolutionAction.DISCARDED
    changed = (claim.statement, claim.source_url) != (placed.statement, placed.source_url)
    return EDIT_NEEDED if discarded or changed else claim.status


def claim_note(number: int, claim: SourcedClaim, placed: Placed, cite: Cite) -> Note:
    status = standing(claim, placed)
    words = status.replace("_", " ")
    title = f"Claim {number}, line {placed.line}: {words}"
    if status == ClaimStatus.RESOLVED and claim.resolution:
        title += f", {claim.resolution.action.replace('_', ' ')}"
    title += " (on a model's word)" if claim.asserted and status == ClaimStatus.VERIFIED else ""
    rows = (*_words(claim, placed), *_evidence(claim, cite), *_resolutions(claim), Row("Id", claim.id))
    return Note(f"{number} {words}", title, _TONES.get(status, "bad"), rows)


def unchecked_note(unchecked: Unchecked) -> Note:
    title = f"Line {unchecked.line}, not checked: {LACKS[unchecked.lack]}"
    return Note("not checked", title, "open", (Row("Text", unchecked.text),))


def summary_note(
    title: str, statuses: Sequence[str], unchecked: Sequence[Unchecked], removed: Sequence[SourcedClaim]
) -> Note:
    """`statuses` has the standing of each claim, in the order of their numbers."""
    rows = []
    for status in (EDIT_NEEDED, *ClaimStatus):
        if numbers := [str(number) for number, each in enumerate(statuses, 1) if each == status]:
            which = f"claim{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
            rows.append(
                Row(status.replace("_", " ").capitalize(), f"{len(numbers)} of {len(statuses)}: {which}")
            )
    for lack in Counter(each.lack for each in unchecked):
        lines = dict.fromkeys(str(each.line) for each in unchecked if each.lack is lack)
        rows.append(Row("Not checked", f"{LACKS[lack]}, on line{'s' * (len(lines) > 1)} {', '.join(lines)}"))
    for claim in removed:
        assert claim.place
        rows.append(Row("Removed", f"{claim.place.statement} (last {claim.status.replace('_', ' ')})"))
    rows.append(
        Row("Meaning", "A status says how a sentence stands against its source, not that it is true.")
    )
    tones = {_TONES.get(status, "bad") for status in statuses} | ({"open"} if unchecked else set())
    return Note(
        "", title, next((t for t in ("bad", "open", "settled", "good") if t in tones), "open"), tuple(rows)
    )


def _words(claim: SourcedClaim, placed: Placed) -> Iterator[Row]:
    yield Row("Claim", placed.statement)
    if claim.statement != placed.statement:
        yield Row("Change it to", claim.statement)
    url = claim.source_url
    shown = f"{claim.source_title} ({url})" if claim.source_title else url
    yield Row(
        "Source" if url == placed.source_url else "Cite instead", shown, None if url_problem(url) else url
    )
    if claim.resolution and claim.resolution.action == ResolutionAction.DISCARDED:
        yield Row("To do", "It was discarded. Take it out of the report.")
    elif standing(claim, placed) == EDIT_NEEDED and not claim.resolution:
        yield Row("Once changed", claim.status.replace("_", " "))


def _evidence(claim: SourcedClaim, cite: Cite) -> Iterator[Row]:
    reworded = claim.resolution and (
        claim.resolution.corrected_statement or claim.resolution.alternative_source_url
    )
    for each in claim.deviations:
        finding = f"{each.type.replace('_', ' ')} ({each.severity}): {each.explanation}"
        yield Row("Earlier finding" if reworded else "Finding", finding)
        yield Row("Excerpt", each.source_excerpt, None, each.excerpt_before, each.excerpt_after)
    if claim.source_excerpt and not claim.deviations:
        yield Row("Excerpt", claim.source_excerpt, None, claim.excerpt_before, claim.excerpt_after)
    pointed = leaning(claim.scored.scores)[1] if claim.scored else None
    shown = {
        n: each for n, each in enumerate(claim.passages, 1) if n == 1 or (pointed and pointed.passage == each)
    }
    for number, passage in shown.items():
        yield Row(f"Passage {number}", passage.text, None, passage.before, passage.after)
    if claim.verification_notes or not claim.capture:
        notes = claim.verification_notes or "It has not been checked against its source yet."
        yield Row("Earlier notes" if reworded else "Notes", notes)
    if reworded:
        yield Row("Notes", "It has not been checked against its source since it was resolved.")
    if hint := model_hint(claim):
        yield Row("Local model", hint)
    blocks = [
        claim.block,
        *(each.block for each in claim.deviations),
        *(each.block for each in shown.values()),
    ]
    for block in dict.fromkeys(blocks):
        if claim.capture and block is not None:
            yield cite(claim.capture, block)


def _resolutions(claim: SourcedClaim) -> Iterator[Row]:
    """From its history, since verifying a claim again clears its resolution."""
    moves = [move for move in claim.history if move.event == "resolved"]
    for move in moves:
        action, by, why = (str(move.data.get(key, "")) for key in ("action", "resolved_by", "rationale"))
        label = "Resolution" if claim.resolution and move is moves[-1] else "Earlier resolution"
        yield Row(label, f"{action.replace('_', ' ')}, by {by} on {(move.timestamp or '')[:10]}: {why}")
