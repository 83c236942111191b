"""What a claim's figures do support: the interval of each side, and claims that would pass.

A candidate is only a guess until the judge has found it entailed.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import islice

from ledger.explain.entailment.decimals import Bounds, bounds_of
from projections import exactjson
from projections.entailment.v1 import (
    Budget,
    Claim,
    Comparison,
    FlagTest,
    Interval,
    Judge,
    LabelTest,
    Lineage,
    Operation,
    OutOfSteps,
    Quantity,
    Term,
    formula_of,
    least,
    parse_claim,
)
from projections.events.claims import ClaimVerdict
from projections.exactjson import Json, Number

_MOST = 4
_MOST_LABELS = 50
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def sides(judge: Judge, claim: Claim) -> tuple[Bounds, Bounds] | None:
    """The interval of each side of a comparison, over all its cases. None if a path is not a quantity."""
    test = claim.statement
    if not isinstance(test, Comparison):
        return None
    spans: list[tuple[Interval, Interval]] = []
    budget = judge.budget
    budget.begin_claim()
    try:
        for root in judge.world.roots(claim.scope) or ():
            budget.begin_decision()
            found = judge.resolve(claim, root)
            if not all(isinstance(each.declared, Quantity) for each in found.values()):
                return None
            left, right, box = formula_of(test, found, budget)
            spans.append((_extent(left, box, budget), _extent(right, box, budget)))
    except OutOfSteps:
        return None
    finally:
        budget.end_decision()
    if not spans:
        return None
    lefts, rights = zip(*spans, strict=True)
    return bounds_of(reduce(_hull, lefts)), bounds_of(reduce(_hull, rights))


def _extent(term: Term, box: list[Interval], budget: Budget) -> Interval:
    """An interval that holds every value of the term. Raises OutOfSteps."""
    low = least(term, box, budget, by_parts=True)[1].low
    negated = least(Operation("-", Fraction(0), term), box, budget, by_parts=True)[1].low
    return Interval(low, None if negated is None else -negated)


def _hull(a: Interval, b: Interval) -> Interval:
    return Interval(
        None if a.low is None or b.low is None else min(a.low, b.low),
        None if a.high is None or b.high is None else max(a.high, b.high),
    )


def passing_claims(judge: Judge, written: Json) -> list[Json]:
    """Entailed claims about what this claim names. It must be in the grammar."""
    assert isinstance(written, dict)
    claim = parse_claim(written)
    test = claim.statement
    if isinstance(test, Lineage):
        candidates = _links(judge, written, test)
    elif isinstance(test, Comparison):
        candidates = _comparisons(judge, written)
    else:
        candidates = _flag_or_label(judge, written, claim, test)
    # The sentence is left out, since it was written for another formula.
    scoped = ({**candidate, "scope": written["scope"]} for candidate in candidates)
    distinct = {exactjson.dumps(candidate): candidate for candidate in scoped}.values()
    return list(
        islice((each for each in distinct if judge.rule(each).verdict is ClaimVerdict.ENTAILED), _MOST)
    )


def _comparisons(judge: Judge, written: dict[str, Json]) -> Iterator[dict[str, Json]]:
    op, left, right = str(written["op"]), written["left"], written["right"]
    if op in ("<", ">"):
        yield {"op": op + "=", "left": left, "right": right}
    yield {"op": _OPPOSITE[op], "left": left, "right": right}
    for side in (left, right):
        if isinstance(side, Number):
            continue
        alone = parse_claim({"op": "==", "left": side, "right": Number("0"), "scope": written["scope"]})
        if spans := sides(judge, alone):
            low, high = spans[0].at_least, spans[0].at_most
            for comparison, wall in [("==", low)] if low == high else [(">=", low), ("<=", high)]:
                if wall is not None:
                    yield {"op": comparison, "left": side, "right": exactjson.number(str(wall))}


def _flag_or_label(
    judge: Judge, written: dict[str, Json], claim: Claim, test: FlagTest | LabelTest
) -> Iterator[dict[str, Json]]:
    if isinstance(test, FlagTest):
        yield {"op": _OPPOSITE[str(written["op"])], "left": written["left"], "right": written["right"]}
        return
    labels: dict[str, None] = {}
    for root in judge.world.roots(claim.scope) or ():
        try:
            judge.budget.spend(1)
        except OutOfSteps:
            return
        if isinstance(label := judge.resolve(claim, root)[test.label].declared, str):
            labels[label] = None
    if len(labels) <= _MOST_LABELS:
        yield {"op": "in", "left": written["left"], "right": list(labels)}


def _links(judge: Judge, written: dict[str, Json], link: Lineage) -> Iterator[dict[str, Json]]:
    kind = "reaches" if link.chain else "edge"
    pair = written[kind]
    assert isinstance(pair, list)
    yield {"rel": link.relation, "reaches": pair}
    yield {"rel": link.relation, kind: pair[::-1]}
    for end in islice((judge.world.relation(link.relation) or {}).get(link.start, ()), _MOST):
        yield {"rel": link.relation, "edge": [pair[0], end]}
