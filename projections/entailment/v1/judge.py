"""The table of verdicts, applied to one claim."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from projections.entailment.v1 import solver
from projections.entailment.v1.budget import Budget, OutOfSteps, weight
from projections.entailment.v1.grammar import (
    Arithmetic,
    Claim,
    Comparison,
    FlagTest,
    LabelTest,
    Lineage,
    Malformed,
    Operand,
    Reference,
    Scope,
    parse_claim,
)
from projections.entailment.v1.intervals import Interval
from projections.entailment.v1.paths import Steps
from projections.entailment.v1.shortcut import settled_at_once
from projections.entailment.v1.world import Declared, Quantity, World
from projections.events.claims import Cause, ClaimVerdict, Ruling
from projections.events.conversation import ResultServed
from projections.exactjson import Json

# Over the cases of a claim, the first of these that any case has. It is entailed only if they all are.
_ACROSS_CASES = [*(verdict for verdict in ClaimVerdict if verdict != "entailed"), ClaimVerdict.ENTAILED]
_STEPS_PER_PATH = 4


class Found(NamedTuple):
    """What a reference names. Two references to one figure have the same `world` and `steps`."""

    world: World | None
    steps: Steps
    declared: Declared


class Formula(NamedTuple):
    left: solver.Term
    right: solver.Term
    box: list[Interval]


@cache
def _plain(verdict: ClaimVerdict, cause: Cause | None = None) -> Ruling:
    return Ruling(verdict=verdict, cause=cause)


class Judge:
    """Judges claims against one world. They share its budget of steps, and the other results it reads."""

    def __init__(
        self, world: World, results: Callable[[str], ResultServed | None], receipt: str | None = None
    ) -> None:
        """`results` finds the run's other results by receipt, and `receipt` is the world's own."""
        self.world = world
        self.budget = Budget()
        self._results = results
        self._worlds: dict[str | None, World | None] = {None: world, receipt: world}

    def rule(self, value: Json) -> Ruling:
        self.budget.begin_claim()
        if verdict := settled_at_once(value, self.world):
            return _plain(verdict)
        try:
            claim = parse_claim(value)
        except Malformed as error:
            return Ruling(verdict=ClaimVerdict.UNREADABLE, cause=error.cause, path=error.path)
        if isinstance(claim.statement, Lineage):
            return self._lineage(claim.statement, claim.scope)
        roots = self.world.roots(claim.scope)
        if roots is None:
            cause = Cause.NO_CASES if claim.scope is Scope.PER_CASE else Cause.NO_SEGMENT
            return _plain(ClaimVerdict.OUT_OF_SCOPE, cause)
        if claim.scope is Scope.PER_CASE:
            return self._all_cases(claim, roots)
        return self._one_case(claim, roots[0])

    def world_of(self, receipt: str | None) -> World | None:
        if receipt is not None and receipt not in self._worlds:
            served = self._results(receipt)
            self._worlds[receipt] = None if served is None else World.of(served)
        return self._worlds[receipt]

    def resolve(self, claim: Claim, root: Steps) -> dict[Reference, Found]:
        return {reference: self._find(reference, root) for reference in claim.references}

    def _find(self, reference: Reference, root: Steps) -> Found:
        world = self.world_of(reference.receipt)
        steps = root + reference.steps if reference.receipt is None else reference.steps
        return Found(world, steps, None if world is None else world.at(steps))

    def _all_cases(self, claim: Claim, roots: list[Steps]) -> Ruling:
        if not roots:
            named = {each: self._find(each, ()) for each in claim.references if each.receipt is not None}
            return _refusal(claim, named) or _plain(ClaimVerdict.VACUOUS, Cause.EMPTY_CASES)
        if not claim.references:
            return _plain(ClaimVerdict.VACUOUS)
        worst, worst_case = _plain(ClaimVerdict.ENTAILED), None
        for case, root in enumerate(roots):
            try:
                self.budget.spend(_STEPS_PER_PATH * len(claim.references))
            except OutOfSteps:
                unfinished = _plain(ClaimVerdict.NOT_ENTAILED, Cause.OUT_OF_STEPS)
                if _rank(unfinished) < _rank(worst):
                    worst, worst_case = unfinished, case
                break
            ruling = self._one_case(claim, root)
            if _rank(ruling) < _rank(worst):
                worst, worst_case = ruling, case
        return worst if worst_case is None else worst.model_copy(update={"case": worst_case})

    def _one_case(self, claim: Claim, root: Steps) -> Ruling:
        found = self.resolve(claim, root)
        if refusal := _refusal(claim, found):
            return refusal
        test = claim.statement
        if not found:
            return _plain(ClaimVerdict.VACUOUS)
        if isinstance(test, Comparison):
            return self._comparison(test, found)
        (only,) = found.values()
        if isinstance(test, LabelTest):
            holds = only.declared in test.allowed
        else:
            holds = isinstance(test, FlagTest) and only.declared is test.expected
        return _plain(ClaimVerdict.ENTAILED if holds else ClaimVerdict.REFUTED)

    def _comparison(self, test: Comparison, found: dict[Reference, Found]) -> Ruling:
        figure, number = (
            (test.right, test.left) if isinstance(test.right, Reference) else (test.left, test.right)
        )
        if isinstance(figure, Reference) and isinstance(number, Fraction):
            quantity = found[figure].declared
            assert isinstance(quantity, Quantity)
            sides = quantity.span, Interval(number, number)
            verdict = solver.compare(test.op, *(sides if figure is test.left else sides[::-1]))
            if verdict is ClaimVerdict.NOT_ENTAILED and test.op in ("==", "<=", ">=") and quantity.served:
                return Ruling(verdict=verdict, wrong_shape=quantity.served.value == number)
            return _plain(verdict)
        self.budget.begin_decision()
        try:
            return _plain(solver.decide(test.op, *formula_of(test, found, self.budget), self.budget))
        except OutOfSteps:
            return _plain(ClaimVerdict.NOT_ENTAILED, Cause.OUT_OF_STEPS)
        finally:
            self.budget.end_decision()

    def _lineage(self, link: Lineage, scope: object) -> Ruling:
        relation = self.world.relation(link.relation)
        if relation is None:
            return _plain(ClaimVerdict.OUT_OF_SCOPE, Cause.NO_RELATION)
        if scope is not Scope.MARGINAL:
            return _plain(ClaimVerdict.OUT_OF_SCOPE, Cause.SCOPED_LINEAGE)
        reached, seen = [link.start], {link.start}
        for node in reached:
            successors = relation.get(node, {})
            if link.end in successors:
                return _plain(ClaimVerdict.ENTAILED)
            if link.chain:
                try:
                    self.budget.spend(len(successors))
                except OutOfSteps:
                    return _plain(ClaimVerdict.NOT_ENTAILED, Cause.OUT_OF_STEPS)
                reached.extend(successor for successor in successors if successor not in seen)
                seen.update(successors)
        return _plain(ClaimVerdict.NOT_ENTAILED)


def formula_of(test: Comparison, found: dict[Reference, Found], budget: Budget) -> Formula:
    """Both sides, with one unknown for each figure that has more than one value. Raises OutOfSteps."""
    unknowns: dict[tuple[World | None, Steps], int] = {}
    box: list[Interval] = []

    def term(operand: Operand) -> solver.Term:
        if isinstance(operand, Arithmetic):
            budget.spend(1)
            return solver.Operation(operand.op, term(operand.left), term(operand.right))
        if not isinstance(operand, Reference):
            return operand
        world, steps, quantity = found[operand]
        assert isinstance(quantity, Quantity)
        budget.spend(weight(quantity.span.low))
        if (point := quantity.span.point) is not None:
            return point
        if (world, steps) not in unknowns:
            unknowns[world, steps] = len(box)
            box.append(quantity.span)
        return unknowns[world, steps]

    return Formula(term(test.left), term(test.right), box)


def _rank(ruling: Ruling) -> tuple[int, bool]:
    """Lower is worse. A claim has the wrong shape only if no case has a real shortfall."""
    return _ACROSS_CASES.index(ruling.verdict), ruling.wrong_shape


def _refusal(claim: Claim, found: dict[Reference, Found]) -> Ruling | None:
    """The first verdict that a path brings on the claim before any value is compared."""
    test = claim.statement
    wanted = Quantity if isinstance(test, Comparison) else bool if isinstance(test, FlagTest) else str
    refusals = []
    for reference, (world, _, declared) in found.items():
        cause = None
        if declared is None:
            verdict, cause = ClaimVerdict.UNDEFINED, Cause.NO_RECEIPT if world is None else None
        elif not isinstance(declared, wanted):
            verdict = ClaimVerdict.UNREADABLE
            cause = Cause.LABEL_MISUSED if str in (wanted, type(declared)) else Cause.FLAG_MISUSED
        elif isinstance(declared, Quantity) and declared.echo:
            verdict = ClaimVerdict.INVALIDATED
        elif isinstance(declared, Quantity) and not declared.composable and claim.references[reference]:
            verdict = ClaimVerdict.NOT_COMPOSABLE
        else:
            continue
        refusals.append(Ruling(verdict=verdict, cause=cause, path=reference.path, receipt=reference.receipt))
    return min(refusals, key=_rank) if refusals else None
