"""The rule set standing/1.

`rules` is what the fold calls, `parts` what it is given, and `table` its checks. `rulebook` and `marks` read
what is declared.
"""

from projections.standing.v1.answer_case import json_within
from projections.standing.v1.call_checks import arguments_of
from projections.standing.v1.marks import NO_MARKS, Marks, parse_marks, read_marks
from projections.standing.v1.parts import Parts
from projections.standing.v1.place import Place
from projections.standing.v1.rulebook import NO_RULES, Rulebook, Schema, Tool, ToolClass, parse_rules
from projections.standing.v1.rules import Standing
from projections.standing.v1.sameness import plain, shown
from projections.standing.v1.sources import parse_sources
from projections.standing.v1.table import CHECKS, Check

__all__ = [
    "CHECKS",
    "NO_MARKS",
    "NO_RULES",
    "Check",
    "Marks",
    "Parts",
    "Place",
    "Rulebook",
    "Schema",
    "Standing",
    "Tool",
    "ToolClass",
    "arguments_of",
    "json_within",
    "parse_marks",
    "parse_rules",
    "parse_sources",
    "plain",
    "read_marks",
    "shown",
]
