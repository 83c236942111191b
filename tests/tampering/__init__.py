"""Ways to tamper with a database, an export, a bundle and a proof. Every verifier must catch each of them.

sample = make_sample(folder)                    # once
for tamper in tampers("export", "bundle"):
    path = tamper.applied(sample, scratch)      # a tampered copy
    ...                                         # must fail, given sample.vkey and, if `tamper.since`,
                                                # the checkpoint in sample.since
"""

from tests.tampering.edits import flipped, sql
from tests.tampering.forgery import Forgery, signer_of
from tests.tampering.sample import AT, ERASURE, ROTATION, Sample, make_sample
from tests.tampering.with_key import by_operator
from tests.tampering.without_key import on_bundle, on_database, on_export, on_proof

__all__ = [
    "AT",
    "ERASURE",
    "ROTATION",
    "Forgery",
    "Sample",
    "flipped",
    "make_sample",
    "signer_of",
    "sql",
    "tampers",
]


def tampers(*kinds):
    every = [*on_database(), *on_export(), *on_bundle(), *on_proof(), *by_operator()]
    return [tamper for tamper in every if not kinds or tamper.kind in kinds]
