from pathlib import Path

import pytest

from ledger import InputError, Ledger


def below(limit, left="sd"):
    return {"op": "<", "left": left, "right": limit, "scope": "marginal"}


def test_a_check_is_true_only_if_it_passed(log):
    run = log.run("noise")
    receipt = run.record("noise", {}, '{"sd": 11.42}')
    assert [bool(run.check(receipt, below(limit))) for limit in (12, 11)] == [True, False]
    quotes = [run.quote(receipt, words) for words in ("It is 11.42.", "It is 14.8.", "It is loud.")]
    assert list(map(bool, quotes)) == [True, False, False]
    source = run.capture(text="The toll is 5 euros.")
    assert [bool(run.attest(source, f"The toll is {toll} euros")) for toll in (5, 7)] == [True, False]


def test_a_receipt_stands_for_its_id_inside_a_claim(log):
    run = log.run("noise")
    first, second = run.record("noise", {}, '{"sd": 11.42}'), run.record("limit", {}, '{"sd": 40}')
    assert run.check(second, below(12, {"receipt": first, "path": "sd"})).entailed


def test_recording_under_a_runs_id_goes_on_with_that_run(cli, log):
    run = log.run("ticket")
    run.message("user", "Hello")
    log.run(run.id).message("user", "Again")
    assert cli("message", "user", "Once more", "--run", run.id, "--json").json["run"] == "ticket"
    log.run("ab" * 16).message("user", "A name may look like an id")
    assert [(each.name, each.events) for each in log.runs()] == [("ticket", 4), ("ab" * 16, 2)]


def test_verdicts_are_filtered_and_a_misspelt_outcome_is_refused(cli, log):
    run = log.run("noise")
    run.check(run.record("noise", {}, '{"sd": 11.42}'), below(11))
    run.answer("It is 11.42.")
    assert [each.outcome for each in log.verdicts(adverse=True)] == ["refuted"]
    assert [each.kind for each in log.verdicts(run, outcome="consistent")] == ["answer"]
    with pytest.raises(InputError, match="Try not-sure"):
        log.verdicts(outcome=["refuted", "not_sure"])
    assert cli("verdicts", "--outcome", "not_sure").code == 2


def test_a_tilde_is_the_home_folder_though_no_shell_has_read_it(cli, monkeypatch):
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    Ledger.open("~/one", create=True).close()
    cli("message", "user", "Hello", "--ledger", "~/two")
    assert sorted(each.name for each in Path("home").iterdir()) == ["one", "two"]
    assert not Path("~").exists()


def test_a_first_attempt_to_open_a_ledger_is_told_how(tmp_path):
    with pytest.raises(InputError, match="create=True"):
        Ledger.open(tmp_path / "missing")
    with pytest.raises(InputError, match=r"Ledger\.open"):
        Ledger("audit")
