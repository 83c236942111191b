"""Follows "Adding a rule version" and "Adding a check" of docs/architecture.md, with two toy versions."""

import pytest

from ledger import replay
from projections import versions
from projections.entailment import v1 as entailment
from projections.events.quotes import ValueStatus
from projections.events.runs import VersionsRaised
from projections.events.standing import AnswerServed, CheckName, Code
from projections.ruleset import Refused
from projections.standing import v1 as standing
from projections.standing.v1.outcome import NOT_APPLICABLE, failed
from projections.values import v1 as values
from tests.support.memory_run import MemoryRun
from tests.support.rule_versions import FIRST, new_runs_pin

VALUES, STANDING = (f"{name}/{max(versions.RULE_SETS[name]) + 1}" for name in ("values", "standing"))
ROUNDED = "I promise that it is about $413."


class ExactRecord(values.ValueRecord):
    """One stage is replaced: a value may no longer be rounded."""

    def check_answer(self, index, text):
        strict = {"status": ValueStatus.UNSUPPORTED, "source": None}
        findings = super().check_answer(index, text)
        return tuple(
            each.model_copy(update=strict) if each.status == "rounded" else each for each in findings
        )


def no_promises(case):
    return failed(case.found(Code.RULE_FAILED, "no promises")) if "promise" in case.prose else NOT_APPLICABLE


# A test cannot add to `CheckName` and `Code`, so the new check is filed under words that exist.
CHECKS = (*standing.CHECKS, standing.Check(CheckName.OWN_RULE, on_answer=no_promises, reads_answer=True))


def next_values(context):
    return values.Quotes(context, VALUES, ExactRecord)


def next_standing(context):
    return standing.Standing(
        context, standing.Parts(STANDING, CHECKS, standing.parse_rules, ExactRecord(), entailment)
    )


@pytest.fixture
def old(log):
    """A run from before the new versions."""
    with new_runs_pin(FIRST):
        log.run("old").message("user", "What is the fare?")
    return log.run("old")


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for rules, version in {
        VALUES: versions.Version(next_values),
        STANDING: versions.Version(next_standing, uses=(VALUES,)),
    }.items():
        name, number = rules.split("/")
        monkeypatch.setitem(versions.RULE_SETS[name], int(number), version)


def judged(log, run):
    """What the run's rules make of a rounded figure and of a promise, and which rules those are."""
    receipt = run.record("fare", {}, '{"fare": 412.60}')
    run.quote(receipt, ROUNDED)
    run.answer(ROUNDED)
    quote, answer = (each.body for each in list(log.events(run))[-3::2])
    return quote.rules, quote.outcome, answer.rules, [reason.code for reason in answer.reasons]


AS_BEFORE = ("values/1", "supported", "standing/1", [])
AS_NOW = (VALUES, "unsupported", STANDING, ["value-unsupported", "rule-failed"])


def test_new_runs_pin_the_new_version_old_ones_keep_theirs_until_raised_and_all_replay(log, old):
    assert judged(log, log.run("new")) == AS_NOW
    assert judged(log, old) == AS_BEFORE
    assert {VALUES, STANDING} <= set(old.raise_versions())
    assert judged(log, old) == AS_NOW
    result = replay(log.path, key=log.vkey, jobs=1)
    assert (result.ok, result.identical) == (True, 6)
    assert result.rules == {"values/1": 1, "standing/1": 1, VALUES: 2, STANDING: 2}
    assert result.superseded == {"values/1": 1, "standing/1": 1}


def test_a_raised_run_has_all_its_earlier_evidence():
    run = MemoryRun()
    run.result('{"fare": 412.60}')
    run.add(VersionsRaised(versions=(VALUES, STANDING)))
    verdict = run.add(AnswerServed(text="It is $412.60."))
    assert (verdict.rules, verdict.values[0].status) == (STANDING, "quoted")


@pytest.mark.parametrize("alone", [VALUES, STANDING])
def test_versions_that_go_together_cannot_be_raised_apart(alone):
    with pytest.raises(Refused, match="goes with"):
        MemoryRun().add(VersionsRaised(versions=(alone,)))


def test_a_release_without_the_version_asks_for_a_newer_one(log, monkeypatch):
    judged(log, log.run("new"))
    monkeypatch.delitem(versions.RULE_SETS["standing"], int(STANDING.split("/")[1]))
    assert "a newer one is needed" in replay(log.path, key=log.vkey, jobs=1).failure.message
