"""The rule set evidence/1.

`captures` commits to a source's blocks, `bm25` finds those nearest to a claim, and `attestation` reads them.
`rules` is what the fold calls.
"""

from projections.evidence.v1.captures import BlockTree, RecordedCapture, block_leaf, read_capture
from projections.evidence.v1.parts import Attested, Parts
from projections.evidence.v1.rules import Evidence
from projections.evidence.v1.terms import claim_terms

__all__ = [
    "BlockTree",
    "Evidence",
    "Parts",
    "RecordedCapture",
    "attest",
    "block_leaf",
    "claim_terms",
    "read_capture",
]


def attest(capture: RecordedCapture, claim: str) -> Attested:
    # Its patterns are slow to compile, and capturing and searching need none of them.
    from projections.evidence.v1 import attestation

    return attestation.attest(capture, claim)
