from pathlib import Path

import pytest

import ledger
from ledger import InputError, Ledger, Where
from tests.support.bank import answer_in, names

JULY = {"from_date": "2021-07-01", "to_date": "2021-07-31"}


def test_runs_and_verdicts_are_chosen_by_every_label_given(log):
    assert names(log.runs(where={"subject": "c-17"})) == ["july-1", "august"]
    assert names(log.runs(where={"subject": "c-17", "model": "large"})) == ["august"]
    assert names(log.runs(where={"subject": "c-1"})) == []
    assert names(log.verdicts(adverse=True, where={"model": "small"})) == ["july-2"]
    assert not log.gate(where={"model": "small"}).passed and log.gate(where={"subject": "c-19"}).passed
    log.rebuild()
    assert names(log.runs(where={"subject": "c-18"})) == ["july-2"]


def test_dates_choose_by_when_it_happened_or_was_recorded(log):
    today = log.summary("today").opened[:10]
    assert names(log.runs(where=Where(**JULY))) == ["july-1", "july-2"]
    assert names(log.runs(where=Where(**JULY, dates="recorded"))) == []
    assert names(log.runs(where=Where(from_date=today, dates="happened"))) == ["today"]
    assert len(list(log.runs(where=Where(from_date=today)))) == 4
    assert ledger.write_report("july.html", log.path, **JULY).runs == 2
    assert ledger.write_report("one.html", log.path, **JULY, where={"subject": "c-17"}).runs == 1


@pytest.mark.parametrize("labels", [{"subject": None}, {"subject": ""}, {"subject": []}, "subject=c-17"])
def test_a_label_with_no_value_never_stands_for_every_run(labels):
    with pytest.raises(InputError, match="Give a value"):
        Where(labels)


def test_a_redacted_subject_is_found_by_its_real_value_with_the_key():
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        for name in "abc":
            log.run(name, labels={"subject": "zoe@example.com" if name == "b" else "mia@example.com"})
    with Ledger.open("log") as log:
        assert "@" not in log.summary("a").labels["subject"][0]
        assert names(log.runs(where={"subject": "mia@example.com"})) == ["a", "c"]
        Path("log/redaction.key").unlink()
        with pytest.raises(InputError, match=r"needs redaction\.key"):
            log.erase_where({"subject": "mia@example.com"}, dry_run=True)


def test_all_that_only_reads_works_on_an_export(log, cli):
    log.review(answer_in(log, "august").index, "confirmed", by="Desk")
    log.export("out")
    for command in (
        ["runs", "--where", "subject=c-17"],
        ["verdicts", "--unreviewed", "--adverse"],
        ["search", "jose"],
        ["stats", "--by", "model"],
        ["sample", "--size", 2, "--seed", "s"],
        ["show", "august"],
        ["label", "august"],
    ):
        there, here = cli(*command, "--ledger", "out"), cli(*command)
        assert (there.code, there.out) == (0, here.out) and len(here.out) > 40
    for command in (["message", "user", "Hello."], ["label", "august", "a=b"]):
        refused = cli(*command, "--ledger", "out")
        assert refused.code == 2 and "is an export" in refused.err


def test_rates_are_compared_by_month_and_by_label(log):
    log.review(answer_in(log, "july-2").index, "confirmed", by="Desk")
    log.review(answer_in(log, "july-2").index, "false-alarm", by="Desk")
    july, august, _ = log.stats("month")
    assert (july.name, july.runs, july.flagged.count, july.flagged.of) == ("2021-07", 2, 1, 2)
    assert july.review_counts == {"confirmed": 0, "false-alarm": 1, "missed-error": 0}
    assert str(august.flagged) == "100.0% (20.7% to 100.0%)"
    assert [(each.name, each.answers) for each in log.stats("model")] == [("large", 2), ("small", 2)]
    assert [each.name for each in log.stats("environment")] == [None]


@pytest.mark.parametrize("missing", [(), set(), [], "", None, [""], [None]], ids=repr)
def test_a_missing_value_never_widens_a_choice(missing):
    with pytest.raises(InputError, match="Give a value"):
        Where({"subject": missing, "environment": "live"})


def test_an_empty_date_erases_nothing(cli, log):
    log.run("live", labels={"environment": "live"})
    done = cli("erase", "--where", "environment=live", "--to", "", "--reason", "Due.", "--yes")
    assert done.code == 2 and not log.summary("live").erased
    log.hold("live", "A dispute.")
    done = cli("erase", "--where", "environment=live", "--reason", "Due.", "--yes", "--json")
    assert (done.json["dry_run"], done.json["erased"]) == (False, [])


def test_a_label_that_no_run_has_points_to_search(cli, log):
    assert "`search`" in cli("runs", "--where", "subject=nobody").err
    assert cli("runs", "--where", "subject=c-17").err == ""


def test_a_report_and_judging_again_choose_by_a_redacted_label_or_warn(caplog):
    mia = {"subject": "mia@example.com"}
    with Ledger.open("log", create=True) as log:
        log.run("plain", labels=mia)
    with Ledger.open("log", redact=["emails"]) as log:
        log.run("hers", labels=mia)
        log.run("other", labels={"subject": "zoe@example.com"})
        log.export("out")
    assert ledger.rejudge("log", where=mia).runs == ledger.write_report("r.html", "log", where=mia).runs == 2
    assert not caplog.records
    assert ledger.rejudge("out", "log/log.vkey", where=mia).runs == 1
    assert "redacted in some runs (2)" in caplog.text
