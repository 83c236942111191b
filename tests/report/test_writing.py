import json
from datetime import date, datetime
from hashlib import sha256
from pathlib import Path

import pytest

from ledger import InputError, LimitError, NotFoundError, write_report
from ledger.report import disclosure
from projections import merkle
from tests.report.pages import disclosure_of, make_dated
from tests.tampering import Forgery, signer_of, tampers


def html():
    return Path("report.html").read_text(encoding="utf-8")


def names():
    return [json.loads(run["events"][0][1])["name"] for run in disclosure_of(html())["runs"]]


@pytest.mark.parametrize(
    ("kind", "runs", "events"), [("ledger", 3, 295), ("export", 3, 295), ("bundle", 1, 6)]
)
def test_the_command_reports_on_a_ledger_an_export_and_a_bundle(cli, sample, kind, runs, events):
    outcome = cli("report", "report.html", sample.path(kind), "--key", sample.vkey, "--json")
    assert (outcome.code, outcome.json["runs"], outcome.json["events"]) == (0, runs, events)
    assert outcome.json["replay"]["verification"]["signer"]["answer"] == "yes"
    manifests = [run["manifest"] for run in disclosure_of(html())["runs"]]
    assert any(manifests) == (kind != "export")


def test_the_page_can_go_to_standard_output(cli, log):
    outcome = cli("report", "-")
    assert outcome.code == 0 and disclosure_of(outcome.out)["runs"] == []
    assert cli("report", "-", "--json").code == 2


def test_a_page_holds_nothing_of_other_runs_nor_the_lookup_key_nor_a_path(sample):
    write_report("report.html", sample.path("ledger"), runs="bundled")
    assert "How much was the fare?" in html()
    for private in ("A secret", sample.other, sample.erased, "lookup_key", "a dispute", str(sample.folder)):
        assert private not in html()


def test_a_difference_in_another_run_fails_the_report_without_quoting_it(log):
    log.run("shown").answer("Hello.")
    log.run("private").answer("It cost $48.50.")
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[-1].body = forgery.drafts[-1].body.replace(b"not-sure", b"consistent")
    forgery.write("forged", "export")
    assert not write_report("report.html", "forged", log.vkey, runs="shown").ok
    assert "1 not listed here" in html() and "48.50" not in html()


def test_witnesses_and_a_checkpoint_are_answered_for(cli, varied):
    Path("kept").write_text(cli("checkpoint", "--ledger", varied.ledger).out, encoding="utf-8")
    options = "--run", "offsets", "--since", "kept", "--witness", varied.witness
    assert cli("report", "report.html", varied.ledger, *options).code == 0
    assert "had seen this log" in html() and "is still there, unchanged" in html()


def test_what_fails_to_verify_gets_a_page_that_says_so_and_shows_none_of_it(cli, sample, log, tmp_path):
    (tamper,) = (each for each in tampers("bundle") if each.name == "change a body")
    for path, key in [(tamper.applied(sample, tmp_path), sample.vkey), (sample.path("export"), log.vkey)]:
        outcome = cli("report", "report.html", path, "--key", key)
        assert outcome.code == 1 and "FAILED" in outcome.out
        assert "The audit FAILED" in html() and "fare" not in html() and "<script" not in html()


def test_the_origin_is_text_too(cli):
    assert cli("init", "--origin", "<img/src=x>").code == cli("report", "report.html").code == 0
    assert "&lt;img/src=x&gt;" in html() and "<img" not in html()


def test_dates_choose_the_runs_with_an_event_on_those_days(cli, tmp_path):
    times = ["2031-03-01T23:59", "2031-03-02T00:00", "2031-03-04T12:00"]
    ledger = make_dated(tmp_path, times)
    for options, chosen in [
        (["--to", "2031-03-01"], times[:1]),
        (["--from", "2031-03-02"], times[1:]),
        (["--from", "2031-03-02", "--to", "2031-03-03"], times[1:2]),
        (["--from", "2031-03-02", "--run", times[0], "--run", times[2]], times[2:]),
    ]:
        assert cli("report", "report.html", ledger, *options).code == 0
        assert names() == chosen
    with pytest.raises(NotFoundError, match="within those dates"):
        write_report("none.html", ledger, from_date=date(2031, 3, 3), to_date=date(2031, 3, 3))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"runs": ["gone"]}, "give its id"),
        ({"from_date": "04/03/2031"}, "not a day"),
        ({"to_date": "2031-02-30"}, "not a day"),
        ({"to_date": datetime(2031, 3, 4)}, "not a day"),
        ({"from_date": "2031-03-04", "to_date": "2031-03-01"}, "Swap them"),
    ],
)
def test_a_bad_selection_is_refused_and_nothing_is_written(sample, options, says):
    with pytest.raises(InputError, match=says):
        write_report("report.html", sample.path("ledger"), **options)
    assert not Path("report.html").exists()


def test_a_report_never_replaces_evidence(cli, log, sample):
    log.run("a").message("user", "Hello")
    log.bundle("a", "bundle.json")
    kept = Path("bundle.json").read_bytes()
    for file in (
        "bundle.json",
        ".claimledger",
        ".claimledger/log.key",
        ".claimledger/new.html",
        "no/such.html",
    ):
        assert cli("report", file).code == 2
    assert Path("bundle.json").read_bytes() == kept and cli("verify").code == 0
    chosen = cli("report", "r.html", sample.path("proof"), "--key", sample.vkey, "--run", "bundled")
    assert (chosen.code, "holds no whole run" in chosen.err) == (2, True)


@pytest.mark.parametrize(("limit", "value"), [("MAX_EVENTS", 100), ("MAX_BYTES", 2000)])
def test_past_the_limit_it_says_how_to_narrow(sample, monkeypatch, limit, value):
    monkeypatch.setattr(disclosure, limit, value)
    with pytest.raises(LimitError, match="--run, --from and --to"):
        write_report("report.html", sample.path("ledger"))
    with pytest.raises(LimitError, match="claimledger bundle"):
        write_report("report.html", sample.path("ledger"), runs="other")
    assert write_report("report.html", sample.path("ledger"), runs="bundled").events == 6


def test_the_gaps_and_the_leaves_give_the_root_of_every_small_tree():
    def root(low, high, shown, leaves, gaps):
        if not any(low <= index < high for index in shown):
            return next(gaps)
        if high - low == 1:
            return leaves[low]
        middle = low + max(2**n for n in range(4) if 2**n < high - low)
        return merkle.node_hash(
            *(root(*ends, shown, leaves, gaps) for ends in ((low, middle), (middle, high)))
        )

    for size in range(1, 10):
        leaves = [sha256(bytes([n])).digest() for n in range(size)]
        nodes = merkle.nodes_of(leaves)
        paths = [merkle.prove_inclusion(nodes, index, size) for index in range(size)]
        for chosen in range(1, 2**size):
            shown = [index for index in range(size) if chosen >> index & 1]
            gaps = disclosure.gaps(shown, size, paths.__getitem__)
            assert root(0, size, shown, leaves, gaps) == merkle.root(nodes, size)
            assert next(gaps, None) is None
