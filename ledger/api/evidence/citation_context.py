"""What goes with a cited block so that it can be understood: its table's headings, and the claim."""

import re
from collections.abc import Sequence

from ledger.errors import NotFoundError
from ledger.store.history import StoredHistory
from projections.events.base import VERDICT
from projections.events.evidence import AttestVerdict, Block, BlockKind, SourceCaptured, SourceQueried
from projections.events.lifecycle import StatementResolved, StatementSubmitted, StatusGiven

_TYPES = (VERDICT, SourceQueried.TYPE, StatementSubmitted.TYPE, StatementResolved.TYPE)
_LINE = re.compile("line ([0-9]+)")


def heading_row(blocks: Sequence[Block], number: int, extractor: str) -> int | None:
    """The first row of the block's table that is about as wide as it is. A narrower one is a title."""
    if blocks[number].kind is not BlockKind.TABLE_ROW:
        return None
    start = number
    while start and blocks[start - 1].kind is BlockKind.TABLE_ROW:
        start -= 1
    for row in range(start + 1, number + 1):
        # Markdown's line of dashes lies between a table's first two rows, and is no block.
        skipped = int(row == start + 1 and extractor.startswith("markdown/"))
        if not extractor.startswith("csv/") and _parted(blocks[row - 1].place, blocks[row].place, skipped):
            start = row
    # The corner cell of a row of headings is often left out.
    cuts = blocks[number].text.count("|")
    return next(
        (row for row in range(start, number) if blocks[row].text.count("|") >= max(cuts - 1, cuts > 0)), None
    )


def _parted(place: str, following: str, skipped: int) -> bool:
    if (line := _LINE.match(place)) and (later := _LINE.match(following)):
        return int(later[1]) - int(line[1]) > 1 + skipped
    tables = (re.sub(r"(/t(head|body|foot)[^/]*)?/tr[^/]*\Z", "", each) for each in (place, following))
    return len(set(tables)) > 1


def claim_on(
    history: StoredHistory, index: int, captured: SourceCaptured, block: int, wanted: str | bool
) -> tuple[int, ...]:
    """The events that give the latest claim which this block decided, or the latest that is `wanted`."""
    found = [] if wanted is False else _claims(history, index, captured, block)
    if isinstance(wanted, str) and not (found := [each for each in found if wanted in each[0]]):
        raise NotFoundError(f"No such claim was decided by block {block}. Run `source attest` with it first.")
    return found[-1][1] if found else ()


def _claims(
    history: StoredHistory, index: int, captured: SourceCaptured, block: int
) -> list[tuple[tuple[str, ...], tuple[int, ...]]]:
    """Each with the names that it goes by."""
    found: list[tuple[tuple[str, ...], tuple[int, ...]]] = []
    asked: dict[int, str] = {}
    submitted: dict[str, tuple[int, str]] = {}
    for event in history.events(_TYPES):
        body = event.body
        if isinstance(body, SourceQueried) and body.capture == index:
            asked[event.index] = body.claim
        elif isinstance(body, AttestVerdict) and body.of in asked and body.block == block:
            found.append(((asked[body.of],), (body.of, event.index)))
        elif isinstance(body, StatementSubmitted) and captured.url in (body.source_url, None):
            submitted[body.claim] = event.index, body.statement
        elif isinstance(body, StatementResolved) and body.corrected_statement:
            # The wording that was submitted is no longer the claim.
            withdrawn, _ = submitted.pop(body.claim, (None, ""))
            found = [each for each in found if each[1] != (withdrawn,)]
        elif isinstance(body, StatusGiven) and body.source == index and body.claim in submitted:
            excerpts = (body.support, *(each.excerpt for each in body.deviations))
            if any(each and each.block == block for each in excerpts):
                at, statement = submitted[body.claim]
                found.append(((body.claim, statement), (at,)))
    return found
