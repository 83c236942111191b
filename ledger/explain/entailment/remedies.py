"""What to do about a claim that was not entailed. Remedies are made for display, and never recorded."""

from dataclasses import dataclass
from itertools import islice

from ledger.explain.entailment.decimals import Bounds, plain
from ledger.explain.entailment.nearest_paths import nearest_paths
from ledger.explain.entailment.notation import operand_text, spell
from ledger.explain.entailment.suggestions import passing_claims
from projections.entailment.v1 import (
    MAX_NESTING,
    Claim,
    Comparison,
    Judge,
    Lineage,
    Reference,
    Steps,
    descend,
    parse_claim,
    parse_path,
)
from projections.events.claims import Cause, ClaimVerdict, Ruling
from projections.exactjson import Json, NotJson, Number, Unreadable, loads

_EXAMPLE = '{"op": "<=", "left": "total", "right": 100, "scope": "marginal"}'

_BY_CAUSE = {
    Cause.NOT_A_CLAIM: f'A claim is an object with "op" or "rel", such as {_EXAMPLE}.',
    Cause.TOO_DEEP: f"It is nested over {MAX_NESTING} deep. Split it, or group its terms evenly.",
    Cause.UNKNOWN_KEY: "A claim has no such key. A comparison has op, left, right, scope and sentence;"
    " a lineage claim has rel, edge or reaches, scope and sentence.",
    Cause.BAD_SCOPE: 'Give "scope": "marginal", "per_case" or {"per_segment": NAME}.',
    Cause.BAD_SENTENCE: 'Give "sentence" as text, or leave it out.',
    Cause.BAD_COMPARISON: 'Give "op" as one of < <= > >= == != in. Arithmetic goes in an operand.',
    Cause.BAD_OPERAND: 'Give "left" and "right" once each, as a path, a finite number,'
    ' {"op", "left", "right"} with one of + - * /, or {"receipt", "path"}. null is not an operand.',
    Cause.BAD_PATH: 'This is not the path of one value. Write a[0].b, a.0.b or a["x.y"], or $ for the root.'
    ' In place of *, use the scope "per_case".',
    Cause.BAD_LABELS: '"in" takes a path on the left and a list of texts on the right.',
    Cause.BAD_LINEAGE: 'Give "rel" as a name, and one of "edge" and "reaches" as a pair such as ["a", "b"].',
    Cause.FLAG_MISUSED: "A flag can only be tested with == or != against true or false, and those cannot be"
    " compared with a number or used in arithmetic.",
    Cause.LABEL_MISUSED: 'Test a label, and nothing else, with "in" and a list of texts.',
    Cause.NO_SEGMENT: 'The result has no such segment. Use the scope "marginal" with full paths.',
    Cause.NO_CASES: 'The result declares no cases that it holds. Use the scope "marginal", with a claim for'
    " each element.",
    Cause.NO_RELATION: "The result has no such relation. Only the tool can declare one.",
    Cause.SCOPED_LINEAGE: 'A relation belongs to the whole result. Use the scope "marginal".',
    Cause.NO_RECEIPT: "The run has no earlier result with the receipt that this path was given. Use a receipt"
    " of the same run.",
    Cause.EMPTY_CASES: "The result has no cases, so a claim about each of them says nothing.",
    Cause.OUT_OF_STEPS: "It could not be decided within the budget of steps. Simplify it, or submit fewer"
    " claims at once.",
}
_BY_VERDICT = {
    ClaimVerdict.UNREADABLE: f"It is not in the grammar. A claim looks like {_EXAMPLE}.",
    ClaimVerdict.OUT_OF_SCOPE: "The result does not support its scope or its relation.",
    ClaimVerdict.INVALIDATED: "It has the value of a number in the call's arguments, so it may only repeat"
    " the input. Use a figure that the tool found for itself.",
    ClaimVerdict.NOT_COMPOSABLE: "The tool says that this figure cannot be used in arithmetic. Compare it"
    " on its own.",
    ClaimVerdict.VACUOUS: "It names nothing in the result. Put a path in place of a constant.",
    ClaimVerdict.INDETERMINATE: "A divisor is, or may be, zero. State the claim without that division.",
}


@dataclass(frozen=True)
class Remedy:
    text: str
    # For `undefined`: the nearest paths that are declared.
    paths: tuple[str, ...] = ()
    # Claims that are entailed, ready to submit against the same receipt.
    claims: tuple[dict[str, object], ...] = ()

    def __str__(self) -> str:
        return self.text


def remedy_for(
    judge: Judge, written: Json, ruling: Ruling, spans: tuple[Bounds, Bounds] | None, effort: int
) -> Remedy:
    """For a claim that is not entailed. `spans` are its sides' intervals; `effort` bounds the path search."""
    subject = "" if ruling.path is None else f'"{_short(ruling.path)}": '
    if ruling.cause is not None:
        return Remedy(subject + _BY_CAUSE[ruling.cause] + _alternatives(judge, ruling.cause))
    if ruling.verdict in _BY_VERDICT:
        return Remedy(subject + _BY_VERDICT[ruling.verdict])
    claim = parse_claim(written)
    if ruling.verdict is ClaimVerdict.UNDEFINED:
        return _undefined(judge, claim, ruling, effort)
    assert isinstance(written, dict)
    if ruling.wrong_shape:
        text = (
            "The figure itself is supported, and an answer that quotes it should stand. Only the claim has"
            " the wrong shape: a rounded figure stands for an interval, so it cannot be held to its written"
            " value. To repeat a figure, use quote."
        )
    elif ruling.verdict is ClaimVerdict.REFUTED:
        text = "The result contradicts it."
    elif isinstance(claim.statement, Lineage):
        text = "The result does not list this link, which does not rule it out."
    else:
        text = "The figures do not settle it."
    for side, span in zip(("left", "right"), spans or (), strict=False):
        if not isinstance(written[side], Number):
            text += f" {_short(operand_text(written[side]))} is {span}."
    if ruling.case is not None and not ruling.wrong_shape:
        text += f" See the case {_short(spell(_root(judge, claim, ruling)))}."
    claims = tuple(plain(each) for each in passing_claims(judge, written))
    return Remedy(text, claims=claims)


def _alternatives(judge: Judge, cause: Cause) -> str:
    declaration = judge.world.declaration
    if cause is Cause.NO_SEGMENT and declaration.segments:
        return f" Segments declared: {', '.join(map(_short, islice(declaration.segments, 10)))}."
    if cause is Cause.NO_RELATION and declaration.relations:
        return f" Relations declared: {', '.join(map(_short, islice(declaration.relations, 10)))}."
    return ""


def _undefined(judge: Judge, claim: Claim, ruling: Ruling, effort: int) -> Remedy:
    path = ruling.path or "$"
    reference = Reference(path, parse_path(path) or (), ruling.receipt)
    world = judge.world_of(reference.receipt)
    if world is None or world.document is None:
        return Remedy("The result declares nothing: the call failed, or gave null. Call the tool again.")
    root = _root(judge, claim, ruling) if reference.receipt is None else ()
    node = descend(world.document, root + reference.steps)
    if isinstance(world.document, str):
        problem = f"the result is text and not JSON figures{_slip(world.document)}."
        problem += " To check a sentence against text, use quote"
    elif isinstance(node, str) and isinstance(claim.statement, Comparison):
        problem = "it is text, even if it looks like a number. To check a sentence against text, use quote"
    elif isinstance(node, str):
        problem = 'it is text that the tool has not listed under "labels"'
    elif isinstance(node, dict) and "lower_end" in node and "upper_end" in node:
        problem = "its walls are in the wrong order, or are not numbers"
    elif isinstance(node, dict | list):
        problem = "it holds other values. Name one of them"
    elif isinstance(node, Unreadable):
        problem = "it is NaN, infinite, too long, nested too deep or under a repeated key"
    elif path.lstrip("-").replace(".", "", 1).isdigit():
        problem = "text is read as a path. Write a number without quotes"
    else:
        problem = "it is missing or null"
    inside = f" inside {_short(spell(root))}" if root else ""
    paths = nearest_paths(world, root, reference.steps, effort)
    nearest = f" Nearest paths: {', '.join(map(_short, paths))}." if paths else ""
    return Remedy(f'"{_short(path)}" names nothing declared{inside}: {problem}.{nearest}', tuple(paths))


def _slip(text: str) -> str:
    """Where a result that was meant to be JSON goes wrong."""
    if text.lstrip().startswith(("{", "[", "```", "//")):
        try:
            loads(text, strict=False)
        except NotJson as error:
            return f" ({error})"
    return ""


def _root(judge: Judge, claim: Claim, ruling: Ruling) -> Steps:
    """The case or segment in which the verdict arose."""
    roots, case = judge.world.roots(claim.scope) or [], ruling.case or 0
    return roots[case] if 0 <= case < len(roots) else ()


def _short(text: str) -> str:
    return text if len(text) <= 120 else text[:119] + "…"
