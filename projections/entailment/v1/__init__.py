"""The rule set entailment/1.

`grammar` reads a claim, `world` says what a result declares, `judge` applies the table of verdicts, and
`solver` decides the comparison. `rules` is what the fold calls.
"""

from projections.entailment.v1.budget import OutOfSteps
from projections.entailment.v1.declaration import Precision, parse_declaration
from projections.entailment.v1.grammar import (
    MAX_CLAIMS,
    MAX_NESTING,
    Claim,
    Comparison,
    FlagTest,
    LabelTest,
    Lineage,
    Malformed,
    OverLimit,
    Reference,
    Scope,
    Segment,
    parse_claim,
    submitted_claims,
)
from projections.entailment.v1.intervals import Interval, hull
from projections.entailment.v1.judge import Judge, formula_of
from projections.entailment.v1.paths import Steps, descend, members, parse_path, spell
from projections.entailment.v1.rules import Entailment, judge_document, judge_for
from projections.entailment.v1.solver import extent
from projections.entailment.v1.world import Quantity, World

__all__ = [
    "MAX_CLAIMS",
    "MAX_NESTING",
    "Claim",
    "Comparison",
    "Entailment",
    "FlagTest",
    "Interval",
    "Judge",
    "LabelTest",
    "Lineage",
    "Malformed",
    "OutOfSteps",
    "OverLimit",
    "Precision",
    "Quantity",
    "Reference",
    "Scope",
    "Segment",
    "Steps",
    "World",
    "descend",
    "extent",
    "formula_of",
    "hull",
    "judge_document",
    "judge_for",
    "members",
    "parse_claim",
    "parse_declaration",
    "parse_path",
    "spell",
    "submitted_claims",
]
