"""A local model's scores for the passages of unverified claims. They only order a person's reading."""

from collections.abc import Sequence
from enum import StrEnum

from ledger.api.lifecycle.claim_set import ClaimSet
from ledger.explain.claim_records import SourcedClaim
from ledger.progress import Progress
from ledger.sources.local_model import LocalModel
from projections.events.lifecycle import Excerpt, PassageScore, StatementScored

# In millionths.
_SURE = 900_000


class Leaning(StrEnum):
    """In the order in which they are read."""

    CONTRADICTED = "contradicted"
    UNCLEAR = "unclear"
    SUPPORTED = "supported"


def score_claims(
    recorded: ClaimSet, claims: Sequence[SourcedClaim], model: LocalModel, progress: Progress | None
) -> None:
    """Each claim's scores are committed as they come, and none is worked out twice."""
    for done, claim in enumerate(claims, 1):
        if not claim.scored or (claim.scored.model, claim.scored.revision) != (model.name, model.revision):
            scored = StatementScored(
                claim=claim.id,
                assessment=claim.index,
                model=model.name,
                revision=model.revision,
                scores=scores_of(claim.statement, claim.passages, model),
            )
            recorded.commit([scored])
        if progress:
            progress(done, len(claims))


def scores_of(statement: str, passages: Sequence[Excerpt], model: LocalModel) -> tuple[PassageScore, ...]:
    relations = model.relate([passage.text for passage in passages], statement)
    return tuple(
        PassageScore(passage=passage, **relation._asdict())
        for passage, relation in zip(passages, relations, strict=True)
    )


def leaning(scores: Sequence[PassageScore]) -> tuple[Leaning, PassageScore | None]:
    """With the passage that it rests on."""
    if not scores:
        return Leaning.UNCLEAR, None
    best = max(scores, key=lambda score: score.entailment)
    if best.entailment >= _SURE:
        return Leaning.SUPPORTED, best
    return (Leaning.CONTRADICTED, scores[0]) if scores[0].contradiction >= _SURE else (Leaning.UNCLEAR, None)


def model_hint(claim: SourcedClaim) -> str | None:
    if claim.scored is None:
        return None
    found, score = leaning(claim.scored.scores)
    if score is None:
        return f"{claim.scored.model} points neither way."
    verb, share = (
        ("support", score.entailment) if found is Leaning.SUPPORTED else ("contradict", score.contradiction)
    )
    number = claim.scored.scores.index(score) + 1
    return f"Passage {number} may {verb} the claim, says {claim.scored.model} ({share // 10_000}%)."
