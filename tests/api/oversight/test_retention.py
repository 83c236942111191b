import json
import zipfile
from pathlib import Path

import pytest

import ledger
from ledger import ConflictError, DamageError, InputError, Ledger, NotFoundError
from tests.support import first_release
from tests.support.bank import ASKING, CHATS, names
from tests.support.transcripts import export, fare_chat, model_span, root, save, says, user


def whole(log):
    return [run.name for run in log.runs() if not run.erased]


def test_erasing_by_label_respects_holds_and_has_a_dry_run(log):
    log.hold("august", "Dispute.")
    ids, size = {run.name: run.id for run in log.runs()}, log.size
    plan = log.erase_where({"subject": "c-17"}, dry_run=True)
    assert (plan.erased, plan.held, plan.certificate, log.size) == (
        (ids["july-1"],),
        (ids["august"],),
        None,
        size,
    )
    assert log.erase_where({"subject": "c-17"}, reason="Request 418").erased == plan.erased
    assert whole(log) == ["july-2", "august", "today"]
    with pytest.raises(InputError, match="every run"):
        log.erase_where({}, reason="All.")


def test_age_goes_by_when_it_happened_and_a_declared_period_is_kept(log):
    assert len(log.erase_where(older_than=365, dry_run=True).erased) == 3
    with (log.path / "ledger.toml").open("a") as settings:
        settings.write("retain_days = 30\n")
    purge = log.erase_where({"model": "large"}, reason="Expired.")
    assert purge.retained == (log.summary("today").id,) and whole(log) == ["july-1", "july-2", "today"]
    with pytest.raises(ConflictError, match="keeps runs for 30"):
        log.erase("today", "Asked.")


def test_a_certificate_verifies_and_an_altered_one_does_not(log, cli):
    done = cli("erase", "--older-than", 365, "--reason", "Expired", "--yes", "--certificate", "c.json")
    assert done.code == 0 and "3 erased, 0 held" in done.out
    found = ledger.verify("c.json", log.vkey)
    assert (found.ok, found.kind, found.erased) == (True, "certificate", 3)
    with Ledger.open("other", create=True) as other:
        assert not ledger.verify("c.json", other.vkey).ok
    text = Path("c.json").read_text()
    for forged in (
        text.replace("Expired", "Expires"),
        json.dumps(json.loads(text) | {"proofs": [log.prove(2)]}),
    ):
        Path("forged.json").write_text(forged)
        assert not ledger.verify("forged.json", log.vkey).ok


def test_an_old_export_is_loaded_without_what_was_erased_since(log):
    log.export("old")
    Path("c.json").write_text(json.dumps(log.erase_where({"subject": "c-18"}, reason="Asked.").certificate))
    with Ledger.load("old", "loaded", key=log.vkey, erasures=["c.json"]) as loaded:
        loaded.rebuild()
        assert whole(loaded) == ["july-1", "august", "today"] and names(loaded.search("jose")) == []
        loaded.export("again")
    Ledger.load("again", "twice", key=log.vkey).close()
    for folder in ("loaded", "again", "twice"):
        replayed = ledger.replay(folder, log.vkey)
        assert (replayed.ok, replayed.erased) == (True, 1)
        assert not any(b"93.10" in file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())
    Path("loaded/erased-since.json").unlink()
    assert "no erasure covers it" in ledger.verify("loaded").failure.message


def test_another_logs_certificate_covers_no_missing_body(log):
    log.export("old")
    with Ledger.open("other", create=True, origin=log.origin) as other:
        other.run("r").record_many([("t", {}, "x")] * log.size)
        Path("c.json").write_text(json.dumps(other.certificate([other.erase("r", "Asked.")])))
    with pytest.raises(DamageError, match="not signed by this log"):
        Ledger.load("old", "loaded", key=log.vkey, erasures=["c.json"])
    Path("c.json").rename("old/erased-since.json")
    assert not ledger.verify("old", log.vkey).ok


def test_holds_and_erasures_reach_a_twin_and_name_a_longer_copy(log):
    log.import_files(save(CHATS[1]), rules=ASKING)
    longer = CHATS[1] | {"messages": [*CHATS[1]["messages"], user("Thanks."), says("Goodbye.")]}
    log.import_files(save(longer), rules={"posture": "guard"})
    *_, twin, grown = log.runs()
    assert log.twins("july-2") == ledger.Twins((twin.id,), (grown.id,))
    assert set(log.twins(grown.id).overlapping) == {twin.id, log.summary("july-2").id}
    assert log.twins("july-1") == ledger.Twins()
    log.hold("july-2", "Dispute.")
    assert log.summary(twin.id).held
    log.release(twin.id)
    erased = log.erase("july-2", "Asked.")
    assert (erased.twins, erased.overlapping) == ((twin.id,), (grown.id,))
    assert whole(log) == ["july-1", "august", "today", grown.name]


def test_a_trace_that_was_imported_twice_is_erased_twice(log):
    file = save(export(model_span(2, fare_chat()[:3], fare_chat()[3:]), root()))
    log.import_files(file)
    log.import_files(file, rules=ASKING)
    assert len(log.erase_many([list(log.runs())[-1].id], "Asked.")) == 2 and len(whole(log)) == 4


def test_gathering_holds_one_persons_runs_and_names_those_that_only_mention_them(log):
    log.run("today").message("user", "Pay customer c-17.")
    gathered = ledger.gather(log, "c-17", "c-17.zip")
    assert len(gathered.runs) == 2 and gathered.mentions == (log.summary("today").id,)
    with zipfile.ZipFile("c-17.zip") as zipped:
        zipped.extractall("c-17")
    assert all(ledger.replay(file, log.vkey).ok for file in Path("c-17/bundles").iterdir())
    text = "".join(file.read_text() for file in Path("c-17").rglob("*.*"))
    assert (
        "71.40" in Path("c-17/report.html").read_text() and "93.10" not in text and "Pay customer" not in text
    )
    with pytest.raises(NotFoundError, match="Runs whose text has it: 1"):
        ledger.gather(log, "José", "jose.zip")


def test_a_run_that_went_on_lately_is_not_old(log):
    late = user("Still there?") | {"timestamp": log.summary("today").opened}
    log.import_files(
        save(CHATS[0] | {"messages": [*CHATS[0]["messages"], late, says("Yes."), says("Hello?")]})
    )
    log.run("july-2").message("user", "Back today.")
    log.run("begun", labels={"happened": "2021-01-01"}).message("user", "Going on.")
    assert log.erase_where(older_than=365, dry_run=True).erased == (log.summary("august").id,)


@pytest.mark.parametrize("again", [{"afresh": True}, {"rules": ASKING}])
def test_a_run_of_the_first_release_may_be_anothers_so_it_is_named_and_left(again):
    file = save(*({"user_id": name, "messages": fare_chat()} for name in ("ann", "bob", "cy")))
    first_release.cli("import", file, check=True)
    with Ledger.open(".claimledger") as log:
        old = next(log.runs()).id
        log.import_files(file, **again)
        (bob,) = (run.id for run in log.runs(where={"subject": "bob"}))
        assert bob in log.twins(old).overlapping and ledger.gather(log, "bob", "bob.zip").mentions == (old,)
        purge = log.erase_where({"subject": "bob"}, reason="Asked.")
        assert (purge.erased, purge.overlapping, purge.unlabelled) == ((bob,), (old,), 1)
        assert [run.id for run in log.runs() if run.erased] == [bob]


def test_a_run_that_was_left_out_of_a_load_is_called_erased_and_never_comes_back(log):
    log.export("old")
    erased = log.erase_where({"subject": "c-18"}, reason="Asked.")
    Path("c.json").write_text(json.dumps(erased.certificate))
    with Ledger.load("old", "loaded", key=log.vkey, erasures=["c.json"]) as loaded:
        (gone,) = [run for run in loaded.runs() if run.erased]
        with pytest.raises(ConflictError, match="erased after this copy"):
            loaded.prove(next(iter(loaded.events(gone.id))).index)
    Ledger.load("old", "cut-off", key=log.vkey).close()
    Path("cut-off/ledger.toml").unlink()
    with pytest.raises(ConflictError, match="erased since"):
        Ledger.load("old", "cut-off", key=log.vkey, erasures=["c.json"])


def test_named_runs_have_a_dry_run_and_the_same_report(log, cli):
    log.hold("august", "Dispute.")
    ids, size = {run.name: run.id for run in log.runs()}, log.size
    plan = cli("erase", "july-1", "august", "--dry-run", "--json").json
    assert (plan["erased"], plan["held"], log.size) == ([ids["july-1"]], [ids["august"]], size)
    assert log.erase_where(runs=[], older_than=0, reason="None named.").erased == ()
    assert log.erase_where({"subject": "c-17"}, runs="july-2", dry_run=True).erased == ()
    done = cli("erase", "july-1", "july-2", "--reason", "Due.", "--yes", "--json").json
    assert done.keys() == plan.keys() and done["erased"] == [ids["july-1"], ids["july-2"]]
    assert whole(log) == ["august", "today"]


def test_a_certificate_is_never_written_over_or_left_out_in_silence(log, cli):
    options = ("--reason", "Asked", "--yes", "--certificate", "c.json")
    assert "no certificate" in cli("erase", "--where", "subject=nobody", *options).err
    assert cli("erase", "july-1", *options).code == 0
    first, again = Path("c.json").read_bytes(), cli("erase", "july-2", *options)
    assert (again.code, Path("c.json").read_bytes()) == (2, first) and "july-2" in whole(log)
