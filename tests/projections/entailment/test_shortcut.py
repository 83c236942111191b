from itertools import product

from projections.entailment import judge
from projections.entailment.declaration import parse_declaration
from projections.entailment.grammar import COMPARISONS
from projections.entailment.shortcut import settled_at_once
from projections.entailment.world import World
from projections.exactjson import Number

FIGURES = ["0", "-0.0", "1", "1.0", "-1.5", "1e1", "15E-1"]
NUMBERS = [*FIGURES, "0.95", "1.05", "1.1", "2", "-1.55", "-1.4", "5", "15", "2e1"]


def test_the_shortcut_gives_what_the_general_path_gives(monkeypatch):
    monkeypatch.setattr(judge, "settled_at_once", lambda claim, world: None)
    for figure, precision in product(FIGURES, [{}, {"a": "exact"}, {"a": "unit"}]):
        world = World({"a": Number(figure)}, parse_declaration({"precision": precision}))
        for op, number in product(COMPARISONS, NUMBERS):
            claim = {"op": op, "left": "a", "right": Number(number), "scope": "marginal"}
            general = judge.Judge(world, {}.get).rule(claim).verdict
            assert (settled_at_once(claim, world) or "not_entailed") == general, (figure, precision, claim)
