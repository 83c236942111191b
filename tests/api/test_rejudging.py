import pytest

import ledger
from ledger.api.rejudging import Shift
from tests.support import bank
from tests.support.rule_versions import FIRST, new_runs_pin
from tests.support.transcripts import save


@pytest.fixture
def old(log):
    """Version 1 passes a figure that is in the record, though it belongs to another order."""
    with new_runs_pin(FIRST):
        run = log.run("old", labels={"model": "small", "subject": "c-1"})
        run.message("user", "What did my orders cost?")
        run.record("orders", {}, [{"order": "AB1234", "total": 86.25}, {"order": "CD5678", "total": 19.75}])
        assert run.answer("The total of order AB1234 is $19.75.").standing == "consistent"
    return log


def test_it_lists_what_the_first_rules_missed_and_writes_nothing(old, cli):
    before = old.checkpoint()
    found = ledger.rejudge(old.path)
    (change,) = found.changes
    assert (change.run_name, change.before.outcome, change.after.outcome) == ("old", "consistent", "not-sure")
    assert change.after.values == ("$19.75",)
    assert (found.by_reason, found.by_label) == ({"value-contradicted": Shift(1)}, {"model=small": Shift(1)})
    assert cli("rejudge", "--json").json["flags"] == {"gained": 1, "lost": 0}
    gated = cli("rejudge", "--fail-on", "not-sure")
    assert (
        gated.code == 1
        and "not-sure: $19.75" in gated.out
        and cli("verdicts", "--fail-on", "not-sure").code == 0
    )
    assert old.checkpoint() == before


def test_an_export_and_a_bundle_give_the_same(old):
    old.export("out")
    old.bundle("old", "old.json")
    assert ledger.rejudge("out", old.vkey) == ledger.rejudge("old.json", old.vkey) == ledger.rejudge(old.path)


def test_todays_runs_do_not_change(log):
    bank.fill(log)
    run = log.run("refund")
    run.declare(bank.ASKING)
    run.approve(run.call("refund", {"amount": 5}), by="Desk")
    bank.deviated(log)
    log.erase("august", "Asked.")
    found = ledger.rejudge(log.path)
    assert (found.changes, found.lapsed_decisions, found.refused, found.erased) == ((), 0, (), 1)
    assert ledger.rejudge(log.path, where={"model": "small"}).runs == 2 < found.runs


def test_other_rules_give_what_an_import_under_them_would(log):
    rules = {"tools": {"fee": {"schema": {"type": "object", "required": ["account"]}}}}
    log.import_files(save(*bank.CHATS))
    changed = [
        each.after.outcome for each in ledger.rejudge(log.path, rules=rules).changes if each.kind == "call"
    ]
    with ledger.Ledger.open("other", create=True) as other:
        other.import_files(save(*bank.CHATS), rules=rules)
        assert changed == [each.outcome for each in other.verdicts() if each.kind == "call"] == ["reject"] * 3
        assert (
            ledger.rejudge(log.path, rules=rules).gate().answers[0].faults == other.gate().answers[0].faults
        )


def test_a_decision_that_no_longer_applies_is_counted_and_a_missing_callback_is_no_pass(log):
    run = log.run("r")
    run.declare(bank.ASKING)
    run.approve(run.call("refund", {"amount": 5}), by="Desk")
    run.answer('{"done": true}')
    rules = {"mode": "enforce", "answer": {"rules": {"tone": {"callback": True}}}}
    found = ledger.rejudge(log.path, rules=rules)
    assert found.lapsed_decisions == 1
    assert (found.changes[0].before.outcome, found.changes[0].after.outcome) == ("wait", "run")
    assert (found.changes[-1].kind, found.changes[-1].after.unreachable) == ("answer", ("own-rule",))
