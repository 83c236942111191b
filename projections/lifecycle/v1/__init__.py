"""The rule set lifecycle/1.

`moves` has the moves that a claim may make, and `assessment` the status that findings lead to. `rules` is
what the fold calls.
"""

from projections.events.lifecycle import StatementAssessed, StatusGiven
from projections.lifecycle.v1.imported import Fields, fields_of, imported_claim, text_at
from projections.lifecycle.v1.moves import Claim, Claims, address
from projections.lifecycle.v1.parts import Parts
from projections.lifecycle.v1.replies import reply_object
from projections.lifecycle.v1.rules import Lifecycle
from projections.lifecycle.v1.sources import Source

__all__ = [
    "Claims",
    "Fields",
    "Lifecycle",
    "Parts",
    "Source",
    "address",
    "fields_of",
    "imported_claim",
    "judge",
    "reply_object",
    "text_at",
]


def judge(undecided: StatusGiven, claim: Claim, source: Source, asked: StatementAssessed) -> StatusGiven:
    # Its patterns are slow to compile, and submitting needs none of them.
    from projections.lifecycle.v1 import assessment

    return assessment.judge(undecided, claim, source, asked)
