"""The rule set lifecycle/2.

`moves` keeps what people have found, `builtin` reads a claim by evidence/2, and `assessment` weighs them with
any model's opinion. The rest is version 1's.
"""

from functools import partial

from projections.events.lifecycle import Excerpt, StatementAssessed, StatusGiven
from projections.evidence.v1 import RecordedCapture
from projections.lifecycle.v1 import Lifecycle, Parts, Source
from projections.lifecycle.v1.moves import Claim
from projections.lifecycle.v2.moves import Claims
from projections.lifecycle.v2.sources import read_source
from projections.ruleset import RunContext

__all__ = ["Lifecycle", "parts", "passages_about", "read_source"]


def parts(version: str, context: RunContext) -> Parts:
    claims = Claims()
    return Parts(version, claims, read_source, partial(_judge, claims, context))


def passages_about(capture: RecordedCapture, words: str) -> tuple[Excerpt, ...]:
    """As an unverified claim's are chosen. With no words, the first sentences. No verdict uses it."""
    from projections.evidence.v2.outline import Outline
    from projections.lifecycle.v2.excerpts import MAX_PASSAGES, excerpt_of, passages, span_of

    outline, source = Outline(capture), read_source(capture)
    if words:
        return passages(outline, source, words, None)
    return tuple(excerpt_of(outline, span_of(outline, each)) for each in source.sentences[:MAX_PASSAGES])


def _judge(
    claims: Claims,
    context: RunContext,
    undecided: StatusGiven,
    claim: Claim,
    source: Source,
    asked: StatementAssessed,
) -> StatusGiven:
    # Its patterns are slow to compile, and submitting needs none of them.
    from projections.lifecycle.v2.assessment import judge

    return judge(
        undecided, claim.statement, source, asked.exchange, claims.views(asked.claim), context.earlier
    )
