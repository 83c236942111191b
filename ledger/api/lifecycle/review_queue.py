"""The unverified claims of a run, in the order in which a person should read them."""

from collections.abc import Sequence

from ledger.api.evidence import captures
from ledger.api.lifecycle.batches import checked_field
from ledger.api.lifecycle.claim_set import ClaimSet, word_of
from ledger.api.lifecycle.scores import Leaning, leaning, score_claims
from ledger.errors import ConflictError, InputError
from ledger.explain.claim_records import SourcedClaim
from ledger.explain.claim_sentences import failure
from ledger.progress import Progress
from ledger.sources.capture_bodies import capture_url
from ledger.sources.limits import CaptureLimits
from ledger.sources.local_model import LocalModel
from projections.events.lifecycle import (
    ClaimStatus,
    DeviationType,
    Excerpt,
    Offered,
    PersonsView,
    Severity,
    StatementAssessed,
)
from projections.evidence.v1 import RecordedCapture
from projections.lifecycle.v2 import passages_about


class ReviewQueue:
    """`claims` has those that were assessed and left unverified, as they stood when the queue was made."""

    def __init__(
        self, recorded: ClaimSet, claims: Sequence[SourcedClaim], limits: CaptureLimits | None
    ) -> None:
        self._recorded, self._limits = recorded, limits
        waiting = [claim for claim in claims if claim.status is ClaimStatus.UNVERIFIED]
        self.claims: list[SourcedClaim] = sorted((claim for claim in waiting if claim.capture), key=_rank)
        # These have no source to read until they are verified.
        self.unassessed: list[SourcedClaim] = [claim for claim in waiting if not claim.capture]

    def score(self, model: LocalModel, *, progress: Progress | None = None) -> None:
        """Record the model's scores for the passages, and order `claims` by them. No status changes."""
        score_claims(self._recorded, [claim for claim in self.claims if claim.passages], model, progress)
        self.claims = sorted((self._recorded.claims[claim.id] for claim in self.claims), key=_rank)

    def leaning(self, claim: SourcedClaim) -> Leaning | None:
        """Which way a local model's scores point. None if it has none."""
        return leaning(claim.scored.scores)[0] if claim.scored else None

    def search(self, claim: SourcedClaim, words: str = "") -> tuple[Excerpt, ...]:
        """The passages of the claim's capture that have the most of these words. With none, its opening."""
        return passages_about(self._capture(claim), checked_field(words, "words"))

    def support(self, claim: SourcedClaim, passage: Excerpt, *, by: str) -> SourcedClaim:
        """Record that the passage supports the claim, and give the claim as it then stands."""
        return self._decide(
            claim, PersonsView(by=checked_field(by, "by", "Name the person."), support=passage.text)
        )

    def flag(
        self,
        claim: SourcedClaim,
        passage: Excerpt,
        type: DeviationType | str,
        severity: Severity | str,
        explanation: str,
        *,
        by: str,
    ) -> SourcedClaim:
        """Record that the claim deviates from the passage, and give the claim as it then stands."""
        finding = Offered(
            type=word_of(DeviationType, type, "a type of deviation"),
            severity=word_of(Severity, severity, "a severity"),
            excerpt=passage.text,
            explanation=checked_field(explanation, "explanation", "Say what is wrong with the claim."),
        )
        return self._decide(
            claim, PersonsView(by=checked_field(by, "by", "Name the person."), findings=(finding,))
        )

    def _decide(self, claim: SourcedClaim, person: PersonsView) -> SourcedClaim:
        """The rules ask for a new capture, and refuse a claim that has changed since it was read."""
        read = self._capture(claim)
        decision = StatementAssessed(claim=claim.id, person=person, seen=claim.index)
        if url := read.captured.url:
            blocks, captured = capture_url(url, self._limits)
            if captured.failure:
                raise InputError(f"The source cannot be fetched now ({failure(captured)}). Decide it later.")
            self._recorded.commit([blocks, captured.model_copy(update={"url": url}), decision])
        else:
            # A supplied copy stands for a source that cannot be fetched, so it is recorded again.
            again = (body.model_copy(update={"once": None}) for body in (read.content, read.captured))
            copy = self._recorded.commit(again)[-1]
            self._recorded.commit([decision.model_copy(update={"copy_at": copy.index})], [copy])
        return self._recorded.claims[claim.id]

    def _capture(self, claim: SourcedClaim) -> RecordedCapture:
        if claim.capture is None:
            raise ConflictError(f"{claim.id} has no capture of its source to read. Verify it first.")
        return captures.earlier(self._recorded.run, claim.capture)[1]


def _rank(claim: SourcedClaim) -> tuple[int, int, int]:
    """Likely contradictions, then the least supported. A source's reservation outweighs a model."""
    scores = claim.scored.scores if claim.scored else ()
    found = leaning(scores)[0]
    if claim.reservation and found is not Leaning.CONTRADICTED:
        return 1, 0, 0
    return list(Leaning).index(found), 1, max((score.entailment for score in scores), default=0)
