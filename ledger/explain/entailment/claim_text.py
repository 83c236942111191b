"""A claim on one line, as a formula: `(a - b) / b > 0.1 for each case`."""

from projections.entailment.v1 import Malformed, Scope, Segment, parse_claim
from projections.exactjson import Json, dumps


def claim_text(claim: Json) -> str:
    """What is not in the grammar is given as JSON."""
    try:
        scope = parse_claim(claim).scope
    except Malformed:
        return dumps(claim)
    assert isinstance(claim, dict)
    if "rel" in claim:
        kind = "edge" if "edge" in claim else "reaches"
        text = f"{claim['rel']} {kind} {dumps(claim[kind])}"
    else:
        text = f"{operand_text(claim['left'])} {claim['op']} {operand_text(claim['right'])}"
    if isinstance(scope, Segment):
        return f"{text} in the segment {scope.name}"
    return f"{text} for each case" if scope is Scope.PER_CASE else text


def operand_text(operand: Json, *, inner: bool = False) -> str:
    if not isinstance(operand, dict):
        return operand if isinstance(operand, str) else dumps(operand)
    if "receipt" in operand:
        return f"{operand['receipt']}:{operand['path']}"
    left, right = (operand_text(operand[side], inner=True) for side in ("left", "right"))
    return f"({left} {operand['op']} {right})" if inner else f"{left} {operand['op']} {right}"
