"""The whole world of a result, listed for display. A verdict never needs this."""

from dataclasses import dataclass, field
from decimal import Decimal

from ledger.explain.entailment.decimals import Bounds, bounds_of
from ledger.explain.entailment.notation import spell
from projections.entailment.v1 import Precision, Quantity, Scope, Segment, World
from projections.exactjson import Json, walk


@dataclass(frozen=True)
class Figure:
    """A number as it was served, and the values that it may stand for."""

    value: Decimal
    precision: Precision
    at_least: Decimal | None
    at_most: Decimal | None


@dataclass(frozen=True)
class Declared:
    """What a claim may name, by path."""

    figures: dict[str, Figure] = field(default_factory=dict)
    bounded: dict[str, Bounds] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    not_composable: list[str] = field(default_factory=list)
    # By name, the path of each.
    segments: dict[str, str] = field(default_factory=dict)
    relations: list[str] = field(default_factory=list)
    # How many there are, or None if `per_case` is not supported.
    cases: int | None = None


@dataclass(frozen=True)
class ResultWorld:
    declared: Declared
    # The paths of echoes.
    restates_your_input: list[str]
    # The paths of text, nulls and whatever could not be read.
    not_declared: list[str]


def list_world(world: World) -> ResultWorld:
    cases = world.roots(Scope.PER_CASE)
    segments = world.declaration.segments
    declared = Declared(
        segments={name: spell(steps) for name, steps in segments.items() if world.roots(Segment(name))},
        relations=[name for name in world.declaration.relations if world.relation(name) is not None],
        cases=None if cases is None else len(cases),
    )
    listed = ResultWorld(declared, [], [])
    for steps, node in walk(world.document):
        entry, path = world.declared(tuple(map(str, steps)), node), spell(steps)
        if isinstance(entry, Quantity) and entry.echo:
            listed.restates_your_input.append(path)
        elif isinstance(entry, Quantity):
            bounds = bounds_of(entry.span)
            if entry.served is None:
                declared.bounded[path] = bounds
            else:
                value = Decimal(entry.served.text)
                declared.figures[path] = Figure(value, entry.precision, bounds.at_least, bounds.at_most)
            if not entry.composable:
                declared.not_composable.append(path)
        elif isinstance(entry, bool):
            declared.flags[path] = entry
        elif isinstance(entry, str):
            declared.labels[path] = entry
        elif not isinstance(node, dict | list) or (isinstance(node, dict) and _has_walls(node)):
            listed.not_declared.append(path)
    return listed


def _has_walls(node: dict[str, Json]) -> bool:
    return "lower_end" in node and "upper_end" in node
