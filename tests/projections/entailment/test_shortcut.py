from collections import Counter
from itertools import product
from random import Random

import pytest

from projections.entailment.v1 import judge
from projections.entailment.v1.declaration import parse_declaration
from projections.entailment.v1.grammar import COMPARISONS
from projections.entailment.v1.shortcut import settled_at_once
from projections.entailment.v1.world import World
from projections.exactjson import Number, loads

FIGURES = ["0", "-0.0", "1", "1.0", "-1.5", "10", "-0.05"]
NUMBERS = [*FIGURES, "0.95", "1.05", "1.1", "2", "-1.55", "-1.4", "5", "15"]


@pytest.fixture
def general(monkeypatch):
    monkeypatch.setattr(judge, "settled_at_once", lambda claim, world: None)
    return lambda claim, world: judge.Judge(world, {}.get).rule(claim).verdict


def test_the_shortcut_gives_what_the_general_path_gives(general):
    for figure, precision in product(FIGURES, [{}, {"a": "exact"}, {"a": "unit"}]):
        world = World({"a": Number(figure)}, parse_declaration({"precision": precision}))
        for op, number in product(COMPARISONS, NUMBERS):
            claim = {"op": op, "left": "a", "right": Number(number), "scope": "marginal"}
            assert (settled_at_once(claim, world) or "not_entailed") == general(claim, world), (figure, claim)


def test_whatever_it_says_of_a_formula_the_general_path_says_too(general):
    random = Random(1)
    world = World(
        loads('{"a": 1.5, "b": -0.2, "n": 3, "zero": 0.0, "wide": 1, "rank": 2, "echo": 7, "flag": true}'),
        parse_declaration({"precision": {"wide": "unit"}, "not_composable": ["rank"]}),
        '{"page": 7}',
    )
    leaves = [*world.document, *["a", "b", "n"] * 5, "missing", None, *map(Number, NUMBERS)]

    def formula(depth):
        if not depth or random.random() < 0.3:
            return random.choice(leaves)
        return {"op": random.choice("+-*/+-*/%"), "left": formula(depth - 1), "right": formula(depth - 1)}

    seen = Counter()
    for _ in range(4000):
        op = random.choice([*COMPARISONS, "in"])
        claim = {"op": op, "left": formula(3), "right": formula(1), "scope": "marginal"}
        verdict = settled_at_once(claim, world)
        seen[verdict] += 1
        assert verdict is None or verdict == general(claim, world), claim
    assert min(seen["entailed"], seen["refuted"]) > 300
