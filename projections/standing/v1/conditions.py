"""Claims in rules: a policy's condition on a call's arguments, and an own rule on an answer.

They are in the claim grammar, with two allowances. The scope may be left out, and since no receipt exists
when rules are written, `{"tool": name, "path": path}` names a figure of that tool's latest result.
"""

import re
from collections.abc import Callable

from projections.entailment.v1.grammar import Lineage, Malformed, Scope, nested_too_deep, parse_claim
from projections.entailment.v1.paths import Steps, parse_path
from projections.events.conversation import receipt_id
from projections.exactjson import Json, walk
from projections.standing.v1.place import Place

_NUMBER = re.compile(r"-?[0-9]{1,40}(?:\.[0-9]{1,40})?")


def path_at(place: Place, text: str) -> Steps:
    steps = parse_path(text)
    if steps is None:
        raise place.wrong("is not the path of one value. Write it as in orders[0].total.")
    return steps


def condition_at(place: Place) -> Json:
    if not isinstance(place.value, dict) or nested_too_deep(place.value):
        raise place.wrong('must be a claim, as in {"op": "<=", "left": "amount", "right": 500}.')
    condition: Json = {"scope": "marginal", **place.value}
    for _, node in walk({side: place.value.get(side) for side in ("left", "right")}):
        if isinstance(node, str) and _NUMBER.fullmatch(node) and place.value.get("op") != "in":
            # It would be read as a path, and the condition could never be settled.
            raise place.wrong(f'has "{node}" in quotes. Write a number without them, or an index as [0].')
    try:
        claim = parse_claim(_with_receipts(condition, lambda tool: ""))
    except Malformed as error:
        at = f" at {error.path[:80]!r}" if error.path else ""
        raise place.wrong(f"is not in the claim grammar ({error.cause}{at}).") from None
    if claim.scope is not Scope.MARGINAL or isinstance(claim.statement, Lineage) or not claim.references:
        raise place.wrong("must be a marginal comparison that names at least one path.")
    return condition


def resolved(condition: Json, run: str, latest: dict[str, int]) -> Json:
    """The claim that a condition makes now, given the index of each tool's latest result."""
    return _with_receipts(condition, lambda tool: receipt_id(run, latest[tool]) if tool in latest else "")


def _with_receipts(node: Json, receipt_of: Callable[[str], str]) -> Json:
    if not isinstance(node, dict):
        return node
    if len(node) == 2 and isinstance(tool := node.get("tool"), str):
        return {"receipt": receipt_of(tool), "path": node.get("path")}
    return {key: _with_receipts(member, receipt_of) for key, member in node.items()}
