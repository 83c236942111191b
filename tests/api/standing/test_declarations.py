import random

import pytest

from ledger import Ledger
from ledger.api.run import journal_of
from ledger.api.standing.declarations import rules_in_force
from projections.events.standing import CORRECTION

RULES = [
    {"posture": "guard"},
    {"posture": "guard", "mode": "enforce"},
    {"answer": {"schema": {"type": "string"}}},
]


def test_the_rules_are_read_while_another_writer_has_the_lock(log):
    run = log.run("chat")
    run.declare(RULES[2])
    with Ledger.open(log.path) as other, other._connection.store().writing():
        assert rules_in_force(journal_of(run)).schema is not None


@pytest.mark.parametrize("act", [lambda run: run.answer("Done."), lambda run: run.call("pay")])
def test_an_answer_or_a_call_under_rules_takes_the_write_lock_once(log, monkeypatch, act):
    run, store, locks = log.run("chat"), log._connection.store(), []
    run.declare(RULES[2])
    writing = store.writing
    monkeypatch.setattr(store, "writing", lambda: locks.append(1) or writing())
    act(run)
    assert len(locks) == 1


@pytest.mark.parametrize("seed", range(8))
def test_the_rules_that_are_read_are_those_that_the_fold_holds(log, seed):
    chance, run = random.Random(seed), log.run("chat")
    moves = [
        lambda: run.declare(chance.choice(RULES)),
        lambda: run.declare(chance.choice(RULES)),
        lambda: run.message(chance.choice(["user", "system", "assistant"]), "Go on."),
        lambda: run.message("user", f"{CORRECTION} Mend it."),
        lambda: run.answer("It is $41.70.", raises=False),
    ]
    for _ in range(40):
        chance.choice(moves)()
        held = journal_of(run).state(lambda fold: fold.rule_set("standing").state.book)
        assert rules_in_force(journal_of(run)) == held
