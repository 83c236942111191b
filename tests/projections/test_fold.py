import pytest

from projections import versions
from projections.events.base import Event, Verdict
from projections.events.catalogue import NewerRelease
from projections.events.conversation import MessageRecorded, receipt_id
from projections.events.runs import RunOpened, VersionsRaised
from projections.events.standing import AnswerServed
from projections.fold import Fold
from projections.history import ListHistory
from projections.ruleset import Refused
from tests.support.memory_run import MemoryRun


class Counting:
    """A later version of a rule set, whose verdict says how many messages it has folded."""

    reads = frozenset({MessageRecorded.TYPE})

    def __init__(self, context):
        self.count = 0

    def step(self, event):
        self.count += isinstance(event.body, MessageRecorded)
        return Verdict(rules="standing/9", kind=str(self.count), of=event.index)


@pytest.fixture
def old_run(monkeypatch):
    run = MemoryRun()
    monkeypatch.setitem(versions.RULE_SETS["standing"], 9, versions.Version(Counting))
    return run


def test_a_run_keeps_its_pinned_version_until_an_event_raises_it(old_run):
    old_run.add(MessageRecorded(role="user", text="hello"))
    assert old_run.add(AnswerServed(text="Hello.")).rules in old_run.fold.opened.versions
    old_run.add(VersionsRaised(versions=("standing/9",)))
    verdict = old_run.add(AnswerServed(text="Hello."))
    assert (verdict.rules, verdict.kind) == ("standing/9", "1")
    assert [versions.superseded(rules) for rules in ("standing/1", "standing/9")] == [True, False]


def test_nothing_lowers_a_version(old_run):
    old_run.add(VersionsRaised(versions=("standing/9",)))
    with pytest.raises(Refused, match="lower"):
        old_run.add(VersionsRaised(versions=("standing/1",)))


def test_raise_versions_pins_the_latest(log, monkeypatch):
    run = log.run("r")
    run.message("user", "hello")
    assert run.raise_versions() == ()
    monkeypatch.setitem(versions.RULE_SETS["standing"], 9, versions.Version(Counting))
    assert (run.raise_versions(), run.raise_versions()) == (("standing/9",), ())


@pytest.mark.parametrize("rules", ["standing/99", "unheard/1"])
def test_an_unknown_version_asks_for_a_newer_release(rules):
    with pytest.raises(NewerRelease, match="newer"):
        MemoryRun().add(VersionsRaised(versions=(rules,)))


def test_a_run_opens_first_and_only_once():
    with pytest.raises(Refused, match="must begin"):
        Fold("ab" * 16, ListHistory()).step(Event(1, "", MessageRecorded(role="user", text="hello")))
    with pytest.raises(Refused, match="already open"):
        MemoryRun().add(RunOpened(name="again", versions=()))


def test_a_rule_cannot_see_a_later_event_or_another_runs_receipt():
    run = MemoryRun()
    early = run.result("1")
    run.add(AnswerServed(text="Hello."))
    late = run.result("2")
    assert run.fold.result(early).body.result == "1"
    assert run.fold.result(late) is None
    assert run.fold.result(receipt_id("cd" * 16, run.fold.result(early).index)) is None


def test_a_fresh_fold_reaches_the_verdict_of_one_that_saw_every_event():
    run = MemoryRun()
    run.result('{"total": 4711}')
    run.add(AnswerServed(text="It is 4711, or 9999."))
    fresh = Fold(run.id, run.history)
    fresh.catch_up(run.index)
    answer = AnswerServed(text="I said 9999 and 4711.")
    assert fresh.step(Event(run.index + 2, "2026-01-01T00:00:00.000000Z", answer)) == run.add(answer)
