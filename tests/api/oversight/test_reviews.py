from hashlib import sha256
from pathlib import Path

import pytest

import ledger
from ledger import ConflictError, InputError, Ledger, Reviewer
from ledger.audit.results import Decisions
from ledger.explain.rates import rate_of
from ledger.log.checkpoint import parse_checkpoint
from projections.events.reviews import ReviewRecorded
from tests.support.bank import ASKING, answer_in, deviated, names


@pytest.fixture
def ana():
    return Reviewer.open("Night Shift", "night.key", create=True)


def test_a_review_leaves_the_verdict_and_takes_it_off_the_unreviewed(log):
    flagged, digest = answer_in(log, "july-2"), ledger.replay(log.path).digest
    made = log.review(flagged.verdict.of, "false-alarm", by="Desk", note="It is the yearly fee.")
    assert (made.verdict, made.attribution) == (flagged.index, "named")
    assert answer_in(log, "july-2").reviews == (made,)
    assert names(log.verdicts(adverse=True, unreviewed=True)) == ["august"]
    assert ledger.replay(log.path).digest == digest


@pytest.mark.parametrize(
    ("index", "outcome", "problem"),
    [
        (0, "confirmed", "is no verdict"),
        (None, "wrong", "not the outcome"),
        (None, "false-alarm", "no alarm"),
    ],
)
def test_a_review_that_makes_no_sense_is_refused(log, index, outcome, problem):
    with pytest.raises(InputError, match=problem):
        log.review(answer_in(log, "today").index if index is None else index, outcome, by="Desk")


def test_only_a_key_that_the_auditor_names_establishes_who_decided(log, ana):
    run, impostor = log.run("refund"), Reviewer.open("Night Shift", "other.key", create=True)
    run.declare(ASKING)
    assert run.approve(run.call("refund", {"amount": 5}), by=ana, note="Fine.").action == "run"
    run.decline(run.call("refund", {"amount": 6}), by=impostor)
    assert (
        log.claims.resolve(deviated(log), "discarded", by=ana, rationale="Wrong.").resolution.attribution
        == "signed"
    )
    assert log.review(answer_in(log, "august").index, "confirmed", by=ana).vkey == ana.vkey
    log.review(answer_in(log, "july-2").index, "confirmed", by="Night Shift")
    assert ledger.verify(log.path).decisions == Decisions(signed=4, named=1)
    assert ledger.replay(log.path, reviewers=[ana.vkey]).verification.decisions == Decisions(3, 1, 0, 1)
    assert "1 with only a name" in ledger.verify(log.path, reviewers=[ana.vkey], strict=True).failure.message
    log.bundle("august", "august.json")
    assert ledger.verify("august.json", log.vkey, reviewers=ana.vkey, strict=True).decisions == Decisions(1)


@pytest.mark.parametrize(
    "change", [{"outcome": "false-alarm"}, {"note": "!"}, {"by": "Boss"}, {}, "elsewhere"]
)
def test_a_signed_note_that_the_operator_reuses_fails_the_audit(log, ana, change):
    run = log.run("july-2")
    again = run.answer("The fee is $55.20.").index + 1
    genuine = log.event(log.review(answer_in(log, "july-2").index, "confirmed", by=ana).index).body
    forged = ReviewRecorded(**dict(genuine) | ({"verdict": again} if change == "elsewhere" else change))
    index = run._journal.append(forged)
    log.bundle("july-2", "run.json")
    for path in (log.path, "run.json"):
        failure = ledger.verify(path, log.vkey).failure
        assert failure.index == index and "reviewer's note does not hold" in failure.message


def test_words_that_would_be_redacted_are_not_signed(ana):
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        verdict = log.run("r").answer("The fee is $93.10.").index
        with pytest.raises(ConflictError, match="would redact"):
            log.review(verdict, "confirmed", by=ana, note="Ask mia@example.com")
        log.review(verdict, "confirmed", by=Reviewer("desk@example.com", ana.signer))
        assert ledger.verify("log", reviewers=[ana.vkey], strict=True).ok


def test_the_commands_sign_and_say_so(log, cli):
    vkey = cli("reviewer-key", "mine.key", "--by", "Night Shift").out.strip()
    assert Path("mine.key").stat().st_mode & 0o077 == 0
    index = answer_in(log, "august").index
    assert (
        "signed with a key"
        in cli("review", index, "confirmed", "--by", "Night Shift", "--sign", "mine.key").out
    )
    assert "confirmed, by Night Shift (signed with a key)" in cli("verdicts").out
    assert "[signed with a key]" in cli("show", "august").out
    assert "Signed by your reviewers: 1 decision" in cli("verify", "--reviewer", vkey).out


def test_a_sample_is_the_one_that_the_manual_describes_and_has_a_rate_once_reviewed(log):
    drawn, root = log.sample(3, "quarter three"), parse_checkpoint(log.checkpoint().encode())[0].root
    answers = [each.verdict.of for each in log.verdicts() if each.kind == "answer"]
    opening = root + sha256(b"quarter three").digest()
    expected = sorted(answers, key=lambda index: sha256(opening + index.to_bytes(8)).digest())[:3]
    assert [each.index for each in drawn.answers] == expected and drawn.population == 4
    for each in drawn.answers:
        assert log.sample(3, "quarter three", at=drawn.at).wrong_answers is None
        log.review(each.index, "confirmed" if each.adverse else "missed-error", by="Desk")
    log.run("later").answer("Hello.")
    done = log.sample(3, "quarter three", at=drawn.at)
    assert [each.index for each in done.answers] == expected
    assert (done.wrong_answers.count, done.wrong_verdicts.count) == (
        3,
        sum(not a.adverse for a in done.answers),
    )
    ledger.write_report("pack.html", log.path, sample=3, seed="quarter three", at=drawn.at)
    assert "3 of 3, or 100.0% (43.9% to 100.0%)" in Path("pack.html").read_text()
    log.erase(done.answers[0].run, "Asked.")
    after = log.sample(3, "quarter three", at=drawn.at)
    assert ([each.index for each in after.answers], after.erased, after.wrong_answers.of) == (expected, 1, 2)


def test_the_interval_is_wilsons():
    for count, of, ends in ((81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))):
        rate = rate_of(count, of)
        assert (rate.low, rate.high) == pytest.approx(ends, abs=5e-5)
