"""The rule set lifecycle/2.

`moves` keeps what people have found, `builtin` reads a claim by evidence/2, and `assessment` weighs them with
any model's opinion. The rest is version 1's.
"""

from functools import partial

from projections.events.lifecycle import StatementAssessed, StatusGiven
from projections.lifecycle.v1 import Lifecycle, Parts, Source
from projections.lifecycle.v1.moves import Claim
from projections.lifecycle.v2.moves import Claims
from projections.lifecycle.v2.sources import read_source
from projections.ruleset import RunContext

__all__ = ["Lifecycle", "parts", "read_source"]


def parts(version: str, context: RunContext) -> Parts:
    claims = Claims()
    return Parts(version, claims, read_source, partial(_judge, claims, context))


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
