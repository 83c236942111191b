"""The rule set standing/2: version 1 with sub-agents, second opinions, and the findings of values/2.

`rules` is what the fold calls, `checks` its table, and `verdict` says what happens to an answer.
"""

from projections.standing.v2.checks import CHECKS
from projections.standing.v2.conditions import Conditions
from projections.standing.v2.rules import Standing

__all__ = ["CHECKS", "Conditions", "Standing"]
