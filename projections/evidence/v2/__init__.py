"""The rule set evidence/2. It captures and searches as version 1 does, and attests with more care.

Words that line up with a claim support it only if the source stands behind them. `remainder` reads what the
claim leaves out of their sentence, and `surroundings` the sentences, headings and corrections around it.
"""

from projections.evidence.v1 import Evidence, Parts, RecordedCapture
from projections.evidence.v1.parts import Attested

__all__ = ["Evidence", "Parts", "attest", "split_sentences"]


def attest(capture: RecordedCapture, claim: str) -> Attested:
    # Its patterns are slow to compile, and capturing and searching need none of them.
    from projections.evidence.v2.attestation import examine

    return examine(capture, claim).attested


def split_sentences(text: str) -> list[str]:
    from projections.evidence.v2.prose import split

    return split(text)
