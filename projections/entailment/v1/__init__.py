"""The rule set entailment/1.

`grammar` reads a claim, `world` says what a result declares, `judge` applies the table of verdicts, and
`solver` decides the comparison. `rules` is what the fold calls.
"""

from projections.entailment.v1.budget import Budget, OutOfSteps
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
from projections.entailment.v1.intervals import Interval
from projections.entailment.v1.judge import Judge, formula_of
from projections.entailment.v1.paths import Steps, descend, members, parse_path
from projections.entailment.v1.rules import Entailment, judge_document, judge_for
from projections.entailment.v1.solver import Operation, Term, least
from projections.entailment.v1.world import Quantity, World

__all__ = [
    "MAX_CLAIMS",
    "MAX_NESTING",
    "Budget",
    "Claim",
    "Comparison",
    "Entailment",
    "FlagTest",
    "Interval",
    "Judge",
    "LabelTest",
    "Lineage",
    "Malformed",
    "Operation",
    "OutOfSteps",
    "OverLimit",
    "Precision",
    "Quantity",
    "Reference",
    "Scope",
    "Segment",
    "Steps",
    "Term",
    "World",
    "descend",
    "formula_of",
    "judge_document",
    "judge_for",
    "least",
    "members",
    "parse_claim",
    "parse_declaration",
    "parse_path",
    "submitted_claims",
]
