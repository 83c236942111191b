"""Capturing sources, looking for claims in them, and what became of the blocks cited from earlier ones."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from ledger.api.content import as_name, as_text
from ledger.api.evidence.results import (
    Attestation,
    BlockChange,
    BlockProof,
    BlockState,
    Capture,
    Match,
    Search,
)
from ledger.api.journal import Journal
from ledger.errors import InputError, LimitError, NotFoundError
from ledger.explain.source_notes import attest_note, find_note
from ledger.files import StrPath
from ledger.sources import capture_bodies
from ledger.sources.addresses import url_problem, without_credentials
from ledger.sources.capture_bodies import CaptureBodies
from ledger.sources.limits import CaptureLimits
from ledger.store.history import StoredHistory
from projections.events.evidence import (
    MAX_CLAIM,
    MAX_MATCHES,
    AttestVerdict,
    FindVerdict,
    SourceCaptured,
    SourceCited,
    SourceQueried,
    SourceSearched,
    Support,
    capture_id,
    capture_index,
)
from projections.evidence.v1 import RecordedCapture, claim_terms, read_capture

# A block that keeps this share of a cited block's terms is taken to be its new wording.
_ALIKE = Fraction(1, 2)


def bodies_of(
    url: str | None,
    path: StrPath | None,
    text: str | bytes | None,
    media_type: str | None,
    name: str | None,
    limits: CaptureLimits | None,
) -> CaptureBodies:
    if [url, path, text].count(None) != 2:
        raise InputError("Give one of url, path and text.")
    label = None if name is None else as_name(name, "source's name")
    kind = None if media_type is None else as_name(media_type, "media type")
    if kind and not kind.isascii():
        raise InputError(f"{kind[:80]!a} is not a media type. Give one such as text/html.")
    if url is not None:
        if label or kind:
            raise InputError("A URL has its own name and media type. Give those only for a file or text.")
        return capture_bodies.capture_url(_fetchable(url), limits)
    if path is not None:
        return capture_bodies.capture_file(path, limits, kind, label)
    content = as_text(text, "text")
    source = bytes(text) if isinstance(text, bytes | bytearray | memoryview) else content
    return capture_bodies.capture_text(source, limits, kind, label)


def find(
    journal: Journal, source: Capture | str, claim: str, top: int, limits: CaptureLimits | None
) -> Search:
    words = checked_claim(claim)
    if type(top) is not int or not 1 <= top <= MAX_MATCHES:
        raise InputError(f"The number of matches is {top!r}. Give one from 1 to {MAX_MATCHES}.")
    capture, recorded = _source(journal, source, limits)
    verdict = journal.verdict_on(SourceSearched(capture=capture.index, claim=words, limit=top), FindVerdict)
    matches = tuple(
        match_of(capture, recorded, each.block, each.score / 1e6, round(each.terms / verdict.terms, 4))
        for each in verdict.matches
    )
    return Search(capture, bool(matches), verdict.proven, matches, find_note(verdict))


def attest(journal: Journal, source: Capture | str, claim: str, limits: CaptureLimits | None) -> Attestation:
    words = checked_claim(claim)
    capture, recorded = _source(journal, source, limits)
    verdict = journal.verdict_on(SourceQueried(capture=capture.index, claim=words), AttestVerdict)
    match = None if verdict.block is None else match_of(capture, recorded, verdict.block, None, None)
    return Attestation(capture, verdict.status, verdict.basis, match, attest_note(verdict.basis))


def record(journal: Journal, bodies: CaptureBodies) -> Capture:
    # It is read back, since an idempotent retry is answered with the first attempt's events.
    second = journal.commit(*bodies)[1]
    return earlier(journal, capture_id(second.run, second.event.index))[0]


def _source(
    journal: Journal, source: Capture | str, limits: CaptureLimits | None
) -> tuple[Capture, RecordedCapture]:
    is_url = isinstance(source, str) and "://" in source
    return earlier(
        journal,
        record(journal, capture_bodies.capture_url(_fetchable(str(source)), limits)) if is_url else source,
    )


def earlier(journal: Journal, reference: Capture | str) -> tuple[Capture, RecordedCapture]:
    wanted, index = reference_of(reference)

    def read(history: StoredHistory) -> tuple[Capture, RecordedCapture]:
        recorded = read_capture(history.event, index)
        if recorded is None or capture_id(journal.id, index) != wanted:
            raise NotFoundError(
                f"The run {journal.name!r} has no capture {wanted}. Use the run that captured it."
            )
        if isinstance(reference, Capture) and reference.root == recorded.captured.root:
            return reference, recorded
        return capture_of(history, journal.id, recorded), recorded

    return journal.read(read)


def _fetchable(url: str) -> str:
    address = as_text(url, "URL").strip()
    if problem := url_problem(address):
        raise InputError(f"{without_credentials(address)[:200]!r} cannot be fetched: {problem}.")
    return address


def checked_claim(claim: str) -> str:
    words = as_text(claim, "claim")
    if len(words) > MAX_CLAIM:
        raise LimitError(f"The claim is over the limit of {MAX_CLAIM:,} characters. Split it.")
    return words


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
        **recorded.captured.model_dump(exclude={"once", "redacted"}, warnings=False),
        cited=tuple(_changes(history, run, recorded)),
        _blocks=recorded.blocks,
    )


def match_of(
    capture: Capture, recorded: RecordedCapture, number: int, score: float | None, share: float | None
) -> Match:
    block, tree = recorded.blocks[number], recorded.tree
    proof = BlockProof.of(tree.salt(number), tree.path(number), capture.count, capture.root)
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
