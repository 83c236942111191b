"""Checks captures and citations, and answers searches and attestations."""

from projections.events.base import Body, Event, Verdict
from projections.events.evidence import (
    MAX_CLAIM,
    MAX_MATCHES,
    AttestVerdict,
    FindVerdict,
    SourceBlocks,
    SourceCaptured,
    SourceCited,
    SourceQueried,
    SourceSearched,
)
from projections.evidence.v1.captures import BlockTree, RecordedCapture, read_capture
from projections.evidence.v1.parts import Parts
from projections.evidence.v1.terms import claim_terms
from projections.ruleset import Refused, RunContext


class Evidence:
    reads: frozenset[str] = frozenset()

    def __init__(self, context: RunContext, parts: Parts) -> None:
        self._context = context
        self._parts = parts
        # Claims tend to come in a row against one source, so its index is kept.
        self._latest: RecordedCapture | None = None

    def step(self, event: Event[Body]) -> Verdict | None:
        body = event.body
        if isinstance(body, SourceCaptured):
            self._check_capture(event.index, body)
        elif isinstance(body, SourceCited):
            if not 0 <= body.block < len(self._capture(body.capture).blocks):
                raise Refused("the capture has no such block")
        elif isinstance(body, SourceSearched | SourceQueried):
            if len(body.claim) > MAX_CLAIM:
                raise Refused(f"the claim is over the limit of {MAX_CLAIM:,} characters")
            if isinstance(body, SourceSearched):
                return self._find(event.index, body)
            return self._attest(event.index, body)
        return None

    def _check_capture(self, index: int, captured: SourceCaptured) -> None:
        before = self._context.earlier(index - 1)
        if before is None or not isinstance(content := before.body, SourceBlocks):
            raise Refused("source.captured must come straight after its source.blocks")
        if captured.count != len(content.blocks) or captured.root != BlockTree(content).root().hex():
            raise Refused("the count or root of source.captured disagrees with its source.blocks")
        if any("\n" in block.place for block in content.blocks):
            raise Refused("a block's place has a line break, which would make its leaf ambiguous")
        if captured.complete != (captured.failure is None and not captured.losses):
            raise Refused("a capture is complete exactly when it has no failure and no loss")
        if captured.failure is not None and content.blocks:
            raise Refused("a failed capture has no blocks")

    def _find(self, index: int, asked: SourceSearched) -> FindVerdict:
        if not 1 <= asked.limit <= MAX_MATCHES:
            raise Refused(f"a search gives from 1 to {MAX_MATCHES} matches")
        capture, wanted = self._capture(asked.capture), claim_terms(asked.claim)
        matches = tuple(capture.search.rank(wanted, asked.limit))
        proven = None if matches else capture.captured.complete and bool(wanted)
        return FindVerdict(
            rules=self._parts.version,
            kind="find",
            of=index,
            terms=len(wanted),
            matches=matches,
            proven=proven,
        )

    def _attest(self, index: int, asked: SourceQueried) -> AttestVerdict:
        status, basis, block = self._parts.attest(self._capture(asked.capture), asked.claim)
        return AttestVerdict(
            rules=self._parts.version, kind="attest", of=index, status=status, basis=basis, block=block
        )

    def _capture(self, index: int) -> RecordedCapture:
        if self._latest is None or self._latest.index != index:
            capture = read_capture(self._context.earlier, index)
            if capture is None:
                raise Refused("the event named is not an earlier capture of this run")
            self._latest = capture
        return self._latest
