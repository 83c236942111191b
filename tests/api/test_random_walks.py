"""A verdict must not depend on what its writer happened to have in memory."""

import json
import random
from contextlib import nullcontext, suppress

import pytest

from ledger import ConflictError, Ledger, replay
from tests.support.rule_versions import FIRST, new_runs_pin

THINGS = ["Lamp", "Desk", "Chair", "Shelf"]
SENTENCES = [
    "The {thing} costs ${price}.",
    "The {thing} is ${gap} more than the {other}.",
    "Together they are ${total}, or ${price} each.",
    "Order {order} has been cancelled.",
    "The {thing} is in stock, and the {other} is not.",
    "I have refunded ${price} on {order}.",
    "There are {count} items. As I said, it is ${total}.",
    "| Item | Price |\n|---|---|\n| {thing} | {price} |",
    "Try `sleep {count}0`, or order {order}.",
]


def result(draw):
    rows = [
        {"item": thing, "price": draw.randrange(20, 60), "in_stock": draw.random() < 0.5}
        for thing in draw.sample(THINGS, 3)
    ]
    order = {"order": f"ZX{draw.randrange(4700, 4704)}", "status": draw.choice(["pending", "cancelled"])}
    table = "\n".join(["item,price", *(f"{row['item']},{row['price']}" for row in rows)])
    # One is too long to be read in full, and is searched.
    return draw.choice([rows, rows, order, table, "filler " * 10_000 + json.dumps(rows)])


def sentence(draw):
    thing, other = draw.sample(THINGS, 2)
    numbers = {"price": (20, 60), "gap": (1, 40), "total": (40, 120), "count": (2, 5)}
    values = {name: draw.randrange(*ends) for name, ends in numbers.items()}
    return draw.choice(SENTENCES).format(
        thing=thing, other=other, order=f"ZX{draw.randrange(4700, 4705)}", **values
    )


def step(run, draw):
    agent = draw.choice([run, run, run.scope("helper")])
    draw.choice(
        [
            *[lambda: agent.record(draw.choice(["list_items", "cancel_order"]), {}, result(draw))] * 3,
            *[lambda: agent.answer(" ".join(sentence(draw) for _ in range(2)))] * 4,
            lambda: agent.message(draw.choice(["user", "assistant"]), sentence(draw)),
            lambda: agent.call("refund", {"order": f"ZX{draw.randrange(4700, 4705)}"}),
            lambda: agent.record("echo", {"text": (said := sentence(draw))}, said),
            lambda: agent.record("refund", {}, "It failed.", failed=True),
            lambda: run.record("helper", {}, sentence(draw), from_scope="helper"),
            lambda: run.declare({"posture": draw.choice(["assist", "guard"])}),
            lambda: run.quote(run.record("list_items", {}, result(draw)), sentence(draw)),
            lambda: draw.random() < 0.3 and run.raise_versions(),
        ]
    )()


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.heavy) for n in range(3, 20))]
)
def test_warm_and_cold_writers_in_any_order_sign_what_replay_gives(log, seed):
    draw = random.Random(seed)
    with new_runs_pin(FIRST):
        log.run("begun under 1.0").message("user", "Hello")
    with Ledger.open(log.path) as second:
        for _ in range(120):
            warm = draw.choice([log, log, second, None])
            # A run of 1.0 refuses what its rules do not know, such as a sub-agent.
            with nullcontext(warm) if warm else Ledger.open(log.path) as writer, suppress(ConflictError):
                step(writer.run(draw.choice(["new", "new", "begun under 1.0"])), draw)
    replayed = replay(log.path)
    assert replayed.ok and replayed.identical == replayed.verdicts > 30
