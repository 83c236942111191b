"""The claim grammar: from JSON to typed claims, or to the reason why it is not one."""

from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from projections import exactjson
from projections.entailment.v1.paths import Steps, parse_path
from projections.entailment.v1.precision import canonical
from projections.events.claims import Cause
from projections.exactjson import Json, Number

MAX_CLAIMS = 10_000
MAX_NESTING = 64

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
ARITHMETIC = ("+", "-", "*", "/")


class OverLimit(ValueError):
    """A submission has too many claims, or one that is nested too deep."""


class Malformed(ValueError):
    """A claim is not in the grammar."""

    def __init__(self, cause: Cause, path: str | None = None) -> None:
        super().__init__(cause, path)
        self.cause, self.path = cause, path


class Scope(Enum):
    MARGINAL = "marginal"
    PER_CASE = "per_case"


class Segment(NamedTuple):
    name: str


class Reference(NamedTuple):
    # As it was written.
    path: str
    steps: Steps
    # With a receipt, the path starts at the root of that result, whatever the claim's scope.
    receipt: str | None = None


class Arithmetic(NamedTuple):
    op: str
    left: "Operand"
    right: "Operand"


Operand: TypeAlias = Fraction | Reference | Arithmetic
# One end of a relation's pair: text, or a number in its canonical spelling.
Node: TypeAlias = str | Number


@dataclass(slots=True)
class Comparison:
    op: str
    left: Operand
    right: Operand


@dataclass(slots=True)
class FlagTest:
    # It is a bool when the claim compares two constants.
    flag: Reference | bool
    expected: bool


@dataclass(slots=True)
class LabelTest:
    label: Reference
    allowed: frozenset[str]


@dataclass(slots=True)
class Lineage:
    relation: str
    start: Node
    end: Node
    # Whether a chain of pairs will do.
    chain: bool


Test: TypeAlias = Comparison | FlagTest | LabelTest


@dataclass(slots=True)
class Claim:
    statement: Test | Lineage
    scope: Scope | Segment
    # Every path that it names, in written order, each with whether it stands inside arithmetic.
    references: dict[Reference, bool]


def submitted_claims(text: str) -> list[Json]:
    """The claims of a submission, still unread. Raises NotJson, OverLimit, or ValueError if it has none."""
    value = exactjson.loads(text)
    if isinstance(value, dict):
        value = value["claims"] if "claims" in value and "op" not in value and "rel" not in value else [value]
    if not isinstance(value, list):
        raise ValueError('this is not a list of claims, one claim, or {"claims": [...]}')
    if not value:
        raise ValueError("the list is empty")
    if len(value) > MAX_CLAIMS:
        raise OverLimit(f"there are {len(value):,}, over the limit of {MAX_CLAIMS:,} claims in a submission")
    if text.count("{") + text.count("[") > MAX_NESTING:
        for number, claim in enumerate(value, 1):
            if nested_too_deep(claim):
                raise OverLimit(f"claim {number} is nested over the limit of {MAX_NESTING} deep")
    return value


def nested_too_deep(claim: Json) -> bool:
    """Objects and lists both count, and the claim itself is the first level."""
    level = [claim]
    for _ in range(MAX_NESTING):
        level = [
            member
            for node in level
            if isinstance(node, dict | list)
            for member in (node.values() if isinstance(node, dict) else node)
            if isinstance(member, dict | list)
        ]
        if not level:
            return False
    return True


def parse_claim(value: Json) -> Claim:
    """Raises Malformed."""
    if not isinstance(value, dict) or ("op" not in value and "rel" not in value):
        raise Malformed(Cause.NOT_A_CLAIM)
    known = ("op", "left", "right") if "op" in value else ("rel", "edge", "reaches")
    for key in value:
        # A key that was passed over, such as "not" or "tolerance", could change what its writer meant.
        if key not in known and key not in ("scope", "sentence"):
            raise Malformed(Cause.UNKNOWN_KEY, key)
    if not isinstance(value.get("sentence"), str | None):
        raise Malformed(Cause.BAD_SENTENCE)
    references: dict[Reference, bool] = {}
    statement = _test(value, references) if "op" in value else _lineage(value)
    return Claim(statement, _scope(value.get("scope")), references)


def node_of(value: Json) -> Node | None:
    return canonical(value) if isinstance(value, Number) else value if isinstance(value, str) else None


def _scope(value: Json) -> Scope | Segment:
    if value == "marginal":
        return Scope.MARGINAL
    if value == "per_case":
        return Scope.PER_CASE
    if isinstance(value, dict) and len(value) == 1 and isinstance(name := value.get("per_segment"), str):
        return Segment(name)
    raise Malformed(Cause.BAD_SCOPE)


def _test(claim: dict[str, Json], references: dict[Reference, bool]) -> Test:
    op, left, right = claim["op"], claim.get("left"), claim.get("right")
    if op == "in":
        label = _operand(left, references, 2) if isinstance(left, str | dict) else None
        allowed = [each for each in right if isinstance(each, str)] if isinstance(right, list) else []
        if not isinstance(label, Reference) or allowed != right:
            raise Malformed(Cause.BAD_LABELS)
        return LabelTest(label, frozenset(allowed))
    if not isinstance(op, str) or op not in COMPARISONS:
        raise Malformed(Cause.BAD_COMPARISON)
    if isinstance(left, bool):
        left, right = right, left
    if isinstance(right, bool):
        flag = left if isinstance(left, bool) else _operand(left, references, 2)
        if op not in ("==", "!=") or not isinstance(flag, Reference | bool):
            raise Malformed(Cause.FLAG_MISUSED)
        return FlagTest(flag, right == (op == "=="))
    return Comparison(op, _operand(left, references, 2), _operand(right, references, 2))


def _operand(value: Json, references: dict[Reference, bool], depth: int) -> Operand:
    """`depth` is the level of nesting at which it stands: 2 for one side of the comparison."""
    if isinstance(value, Number):
        return value.value
    path: Json = value
    receipt = None
    if isinstance(value, dict):
        if depth > MAX_NESTING:
            raise Malformed(Cause.TOO_DEEP)
        if len(value) == 3 and isinstance(op := value.get("op"), str) and op in ARITHMETIC:
            left = _operand(value.get("left"), references, depth + 1)
            return Arithmetic(op, left, _operand(value.get("right"), references, depth + 1))
        if len(value) == 2 and isinstance(named := value.get("receipt"), str):
            path, receipt = value.get("path"), named
    if not isinstance(path, str):
        raise Malformed(Cause.FLAG_MISUSED if isinstance(value, bool) else Cause.BAD_OPERAND)
    steps = parse_path(path)
    if steps is None:
        raise Malformed(Cause.BAD_PATH, path)
    # Nothing lies deeper than MAX_DEPTH, so further steps change no verdict and would only cost time.
    reference = Reference(path, steps[: exactjson.MAX_DEPTH + 1], receipt)
    references[reference] = depth > 2 or references.get(reference, False)
    return reference


def _lineage(claim: dict[str, Json]) -> Lineage:
    name, pair = claim["rel"], claim.get("edge", claim.get("reaches"))
    chain = "reaches" in claim
    if isinstance(name, str) and isinstance(pair, list) and len(pair) == 2 and chain != ("edge" in claim):
        start, end = node_of(pair[0]), node_of(pair[1])
        if start is not None and end is not None:
            return Lineage(name, start, end, chain)
    raise Malformed(Cause.BAD_LINEAGE)
