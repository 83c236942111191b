"""The rule set lifecycle/1.

`rules` has the moves, and `assessment` the status that findings lead to.
"""

from projections.lifecycle.v1.imported import Fields, fields_of, imported_claim, text_at
from projections.lifecycle.v1.replies import reply_object
from projections.lifecycle.v1.rules import Lifecycle, address
from projections.lifecycle.v1.sources import Source

__all__ = [
    "Fields",
    "Lifecycle",
    "Source",
    "address",
    "fields_of",
    "imported_claim",
    "reply_object",
    "text_at",
]
