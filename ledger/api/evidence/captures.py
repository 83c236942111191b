"""Capturing sources, and looking for claims in them."""

from typing import TYPE_CHECKING

from ledger.api.content import as_name, as_text
from ledger.api.run_base import RunBase
from ledger.errors import InputError, LimitError, NotFoundError
from ledger.files import StrPath

if TYPE_CHECKING:
    from ledger.api.evidence.results import Attestation, Capture, Search
    from ledger.sources.capture_bodies import CaptureBodies
    from ledger.sources.limits import CaptureLimits
    from ledger.store.history import StoredHistory
    from projections.evidence.v1 import RecordedCapture


class Sourcing(RunBase):
    def capture(
        self,
        url: str | None = None,
        *,
        path: StrPath | None = None,
        text: str | bytes | None = None,
        media_type: str | None = None,
        name: str | None = None,
        limits: "CaptureLimits | None" = None,
    ) -> "Capture":
        """Split a page, a file or text into blocks, and record them under a Merkle root.

        A fetch that fails is recorded too, so look at `.failure`. `media_type` says how to read a file or
        text, and `name` what to call it in citations. If the run has captured this URL or name before,
        `.cited` says what became of the blocks that were cited.
        """
        from ledger.sources import capture_bodies

        if [url, path, text].count(None) != 2:
            raise InputError("Give one of url, path and text.")
        label = None if name is None else as_name(name, "source's name")
        kind = None if media_type is None else as_name(media_type, "media type")
        if kind and not kind.isascii():
            raise InputError(f"{kind[:80]!a} is not a media type. Give one such as text/html.")
        if url is not None:
            if label or kind:
                raise InputError("A URL has its own name and media type. Give those only for a file or text.")
            return self._captured(capture_bodies.capture_url(_fetchable(url), limits))
        if path is not None:
            return self._captured(capture_bodies.capture_file(path, limits, kind, label))
        content = as_text(text, "text")
        source = bytes(text) if isinstance(text, bytes | bytearray | memoryview) else content
        return self._captured(capture_bodies.capture_text(source, limits, kind, label))

    def find(
        self, source: "Capture | str", claim: str, *, top: int = 3, limits: "CaptureLimits | None" = None
    ) -> "Search":
        """The `top` blocks (1 to 10) nearest to a claim. It shows where to look, and takes no side.

        `source` is a capture of this run, its id, or a URL to capture now.
        """
        from ledger.api.evidence.reading import match_of
        from ledger.api.evidence.results import Search
        from ledger.api.evidence.wording import find_note
        from projections.events.evidence import MAX_MATCHES, FindVerdict, SourceSearched

        words = checked_claim(claim)
        if type(top) is not int or not 1 <= top <= MAX_MATCHES:
            raise InputError(f"The number of matches is {top!r}. Give one from 1 to {MAX_MATCHES}.")
        capture, recorded = self._source(source, limits)
        judged = self._commit(SourceSearched(capture=capture.index, claim=words, limit=top))[0].verdict
        verdict = judged.body if judged else None
        assert isinstance(verdict, FindVerdict)
        matches = tuple(
            match_of(capture, recorded, each.block, each.score / 1e6, round(each.terms / verdict.terms, 4))
            for each in verdict.matches
        )
        return Search(capture, bool(matches), verdict.proven, matches, find_note(verdict))

    def attest(
        self, source: "Capture | str", claim: str, *, limits: "CaptureLimits | None" = None
    ) -> "Attestation":
        """Whether a source states a claim in nearly the same words. A cautious heuristic.

        `source` is a capture of this run, its id, or a URL to capture now.
        """
        from ledger.api.evidence.reading import match_of
        from ledger.api.evidence.results import Attestation
        from ledger.api.evidence.wording import attest_note
        from projections.events.evidence import AttestVerdict, SourceQueried

        words = checked_claim(claim)
        capture, recorded = self._source(source, limits)
        judged = self._commit(SourceQueried(capture=capture.index, claim=words))[0].verdict
        verdict = judged.body if judged else None
        assert isinstance(verdict, AttestVerdict)
        match = None if verdict.block is None else match_of(capture, recorded, verdict.block, None, None)
        return Attestation(capture, verdict.status, verdict.basis, match, attest_note(verdict.basis))

    def _captured(self, bodies: "CaptureBodies") -> "Capture":
        from projections.events.evidence import capture_id

        # It is read back, since an idempotent retry is answered with the first attempt's events.
        second = self._commit(*bodies)[1]
        return self._earlier_capture(capture_id(second.run, second.event.index))[0]

    def _source(
        self, source: "Capture | str", limits: "CaptureLimits | None"
    ) -> tuple["Capture", "RecordedCapture"]:
        is_url = isinstance(source, str) and "://" in source
        return self._earlier_capture(self.capture(str(source), limits=limits) if is_url else source)

    def _earlier_capture(self, reference: "Capture | str") -> tuple["Capture", "RecordedCapture"]:
        from ledger.api.evidence.reading import capture_of, reference_of
        from ledger.api.evidence.results import Capture
        from projections.events.evidence import capture_id
        from projections.evidence.v1 import read_capture

        wanted, index = reference_of(reference)

        def read(history: "StoredHistory") -> tuple["Capture", "RecordedCapture"]:
            recorded = read_capture(history.event, index)
            if recorded is None or capture_id(self.id, index) != wanted:
                raise NotFoundError(
                    f"The run {self.name!r} has no capture {wanted}. Use the run that captured it."
                )
            if isinstance(reference, Capture) and reference.root == recorded.captured.root:
                return reference, recorded
            return capture_of(history, self.id, recorded), recorded

        return self._read(read)


def _fetchable(url: str) -> str:
    from ledger.sources.addresses import url_problem, without_credentials

    address = as_text(url, "URL").strip()
    if problem := url_problem(address):
        raise InputError(f"{without_credentials(address)[:200]!r} cannot be fetched: {problem}.")
    return address


def checked_claim(claim: str) -> str:
    from projections.events.evidence import MAX_CLAIM

    words = as_text(claim, "claim")
    if len(words) > MAX_CLAIM:
        raise LimitError(f"The claim is over the limit of {MAX_CLAIM:,} characters. Split it.")
    return words
