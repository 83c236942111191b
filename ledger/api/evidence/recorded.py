"""Captures as they are recorded in a run, and what became of the blocks cited from earlier ones."""

from base64 import b64encode
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from ledger.api.content import as_text
from ledger.api.evidence.results import BlockChange, BlockProof, BlockState, Capture, Match
from ledger.errors import NotFoundError
from ledger.store.history import StoredHistory
from projections.events.evidence import (
    AttestVerdict,
    SourceCaptured,
    SourceCited,
    SourceQueried,
    Support,
    capture_id,
    capture_index,
)
from projections.evidence.v1 import RecordedCapture, claim_terms, read_capture

# A block that keeps this share of a cited block's terms is taken to be its new wording.
_ALIKE = Fraction(1, 2)


def reference_of(capture: Capture | str) -> tuple[str, int]:
    """A capture's id, checked for its form only, and the index that it names."""
    text = capture.id if isinstance(capture, Capture) else as_text(capture, "capture's id").strip()
    index = capture_index(text)
    if index is None:
        raise NotFoundError(f"{text[:80]!r} is not a capture's id. They look like s12-3fa9.")
    return text, index


def capture_of(history: StoredHistory, run: str, recorded: RecordedCapture) -> Capture:
    return Capture(
        id=capture_id(run, recorded.index),
        index=recorded.index,
        time=recorded.time,
        **recorded.captured.model_dump(exclude={"once"}, warnings=False),
        cited=tuple(_changes(history, run, recorded)),
        _blocks=recorded.blocks,
    )


def match_of(
    capture: Capture, recorded: RecordedCapture, number: int, score: float | None, share: float | None
) -> Match:
    block, tree = recorded.blocks[number], recorded.tree
    salt, *path = (b64encode(each).decode() for each in (tree.salt(number), *tree.path(number)))
    proof = BlockProof(salt, tuple(path), capture.count, capture.root)
    return Match(capture.id, number, block.kind, block.place, block.text, score, share, proof)


def _changes(history: StoredHistory, run: str, new: RecordedCapture) -> Iterator[BlockChange]:
    if not (source := _identity(new.captured)):
        return

    @lru_cache(1)
    def same_source(index: int) -> RecordedCapture | None:
        event = history.event(index)
        same = event and isinstance(event.body, SourceCaptured) and _identity(event.body) == source
        return read_capture(history.event, index) if same else None

    seen = set()
    for index, number in sorted(set(_cited(history, new.index))):
        if (old := same_source(index)) and (text := old.blocks[number].text) not in seen:
            seen.add(text)
            state, nearest = _fate(text, old, new)
            new_text = None if nearest is None else new.blocks[nearest].text
            yield BlockChange(capture_id(run, index), number, text, state, nearest, new_text)


def _identity(captured: SourceCaptured) -> str | None:
    return captured.url.partition("#")[0] if captured.url else captured.name


def _cited(history: StoredHistory, before: int) -> Iterator[tuple[int, int]]:
    """Each capture and block that went into a citation, or that supported a claim."""
    for event in history.events([SourceCited.TYPE, SourceQueried.TYPE], before=before):
        if isinstance(event.body, SourceCited):
            yield event.body.capture, event.body.block
        elif isinstance(event.body, SourceQueried) and (judged := history.event(event.index + 1)):
            verdict = judged.body
            if isinstance(verdict, AttestVerdict) and verdict.status is Support.SUPPORTED:
                yield event.body.capture, verdict.block or 0


def _fate(text: str, old: RecordedCapture, new: RecordedCapture) -> tuple[BlockState, int | None]:
    words = text.split()
    for number, block in enumerate(new.blocks):
        if block.text.startswith(words[0] if words else "") and block.text.split() == words:
            return BlockState.UNCHANGED, number
    if not new.captured.complete:
        return BlockState.UNKNOWN, None
    # A neighbour that was there before is not this block reworded, however alike the two are.
    earlier = {block.text for block in old.blocks}
    for alike in new.search.rank(claim_terms(text), len(new.blocks), _ALIKE):
        if new.blocks[alike.block].text not in earlier:
            return BlockState.CHANGED, alike.block
    return BlockState.REMOVED, None
