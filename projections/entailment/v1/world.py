"""The world of a result: what each of its paths declares. Only the paths that are asked for are resolved."""

from functools import cached_property
from typing import NamedTuple, TypeAlias

from projections import exactjson
from projections.entailment.v1.declaration import NOTHING_DECLARED, Declaration, Precision, parse_declaration
from projections.entailment.v1.echoes import numbers_in
from projections.entailment.v1.grammar import Node, Scope, Segment, node_of
from projections.entailment.v1.intervals import Interval
from projections.entailment.v1.paths import Pattern, Steps, descend, expand, members
from projections.entailment.v1.precision import admitted, canonical
from projections.events.conversation import ResultServed
from projections.exactjson import Json, Number


class Quantity(NamedTuple):
    """A figure or a region."""

    span: Interval
    # None for a region.
    served: Number | None
    precision: Precision
    echo: bool
    composable: bool


# A bool is a flag, and a str is a label.
Declared: TypeAlias = Quantity | bool | str | None
# By its first node, each pair's second. The inner dict is a set that keeps its order.
Relation: TypeAlias = dict[Node, dict[Node, None]]


class World:
    def __init__(
        self,
        document: Json,
        declaration: Declaration = NOTHING_DECLARED,
        arguments: str = "",
        *,
        as_stated: bool = False,
    ) -> None:
        """With `as_stated`, every number is exact and every text is a label."""
        self.document = document
        self.declaration = declaration
        self._given = numbers_in(arguments)
        self._as_stated = as_stated
        self._relations: dict[Pattern, Relation | None] = {}

    @classmethod
    def of(cls, served: ResultServed) -> "World":
        if served.failed:
            return cls(None)
        declaration = NOTHING_DECLARED
        if served.declare is not None:
            try:
                declaration = parse_declaration(exactjson.loads(served.declare))
            except ValueError:
                # It may have meant to widen a figure, so the defaults cannot be trusted either.
                return cls(None)
        return cls(exactjson.read(served.result, strict=False), declaration, served.arguments)

    def at(self, steps: Steps) -> Declared:
        return self.declared(steps, descend(self.document, steps))

    def declared(self, steps: Steps, node: Json) -> Declared:
        """What the value at this path declares."""
        if isinstance(node, Number):
            precision = self.precision(steps, node)
            return Quantity(
                admitted(node, precision), node, precision, self.is_echo(node), self.composable(steps)
            )
        if isinstance(node, dict):
            return self._region(steps, node)
        if isinstance(node, str):
            return node if self._as_stated or self.declaration.labels.get(steps) else None
        return node if isinstance(node, bool) else None

    def precision(self, steps: Steps, figure: Number) -> Precision:
        return self.declaration.precision.get(steps) or (
            Precision.EXACT if self._as_stated or figure.is_integer else Precision.ROUNDED
        )

    def is_echo(self, number: Number | None) -> bool:
        return number is not None and bool(self._given) and canonical(number) in self._given

    def roots(self, scope: Scope | Segment) -> list[Steps] | None:
        """The places from which a claim's paths are read. None if the world does not support the scope."""
        if isinstance(scope, Segment):
            steps = self.declaration.segments.get(scope.name)
            return None if steps is None or descend(self.document, steps) is None else [steps]
        return [()] if scope is Scope.MARGINAL else self._cases

    def relation(self, name: str) -> Relation | None:
        pattern = self.declaration.relations.get(name)
        if pattern is None:
            return None
        if pattern not in self._relations:
            self._relations[pattern] = self._pairs(pattern)
        return self._relations[pattern]

    @cached_property
    def _cases(self) -> list[Steps] | None:
        if self.declaration.cases is None:
            return None
        found = expand(self.document, self.declaration.cases)
        # If one list of cases is missing or unreadable, nothing can be said of them all.
        if not all(isinstance(node, list | dict) for _, node in found):
            return None
        return [(*steps, key) for steps, node in found for key, _ in members(node)]

    def _pairs(self, pattern: Pattern) -> Relation | None:
        found = expand(self.document, pattern)
        lists = [node for _, node in found if isinstance(node, list)]
        if found and not lists:
            return None
        relation: Relation = {}
        for pairs in lists:
            for pair in pairs:
                if isinstance(pair, list) and len(pair) == 2:
                    start, end = node_of(pair[0]), node_of(pair[1])
                    if start is not None and end is not None:
                        relation.setdefault(start, {})[end] = None
        return relation

    def _region(self, steps: Steps, node: dict[str, Json]) -> Quantity | None:
        lower, upper = node.get("lower_end", False), node.get("upper_end", False)
        if not isinstance(lower, Number | None) or not isinstance(upper, Number | None):
            return None
        if lower is not None and upper is not None and lower.value > upper.value:
            return None
        span = Interval(None if lower is None else lower.value, None if upper is None else upper.value)
        echo = self.is_echo(lower) or self.is_echo(upper)
        return Quantity(span, None, Precision.EXACT, echo, self.composable(steps))

    def composable(self, steps: Steps) -> bool:
        return not self.declaration.not_composable.get(steps)
