"""Claims and paths as text: `(a - b) / b > 0.1 for each case`, and `rows[0].total`."""

import json
import re
from collections.abc import Iterable

from projections.entailment.v1 import Malformed, Scope, Segment, parse_claim
from projections.exactjson import Json, dumps

_BARE_KEY = re.compile(r'[^.\[\]"\x00-\x20]+')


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


def spell(steps: Iterable[str | int]) -> str:
    """A path that `parse_path` reads back as these steps."""
    parts = []
    for step in steps:
        if isinstance(step, int):
            parts.append(f"[{step}]")
        elif _BARE_KEY.fullmatch(step) and step not in ("*", "$"):
            parts.append("." + step)
        else:
            parts.append(f"[{json.dumps(step, ensure_ascii=False)}]")
    return "".join(parts).removeprefix(".") or "$"
