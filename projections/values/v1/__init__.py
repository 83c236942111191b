"""The rule set values/1.

`scanner` finds the values of a text, `record` indexes them and looks an answer's up, and `arithmetic` derives
the rest. `rules` is what the fold calls.
"""

from projections.values.v1.record import ValueRecord
from projections.values.v1.rules import Quotes

__all__ = ["Quotes", "ValueRecord"]
