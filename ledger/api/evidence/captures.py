"""Capturing sources, and looking for claims in them."""

from ledger.api.content import as_name, as_text
from ledger.api.evidence.recorded import capture_of, match_of, reference_of
from ledger.api.evidence.results import Attestation, Capture, Search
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
    SourceQueried,
    SourceSearched,
    capture_id,
)
from projections.evidence.v1 import RecordedCapture, read_capture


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
