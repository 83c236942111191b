"""Redaction beside labels, erasure, access requests and keys."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import ledger
from ledger import ConflictError, InputError, Ledger
from tests.support.transcripts import calls, export, flagged, gives, model_span, root, save, says, user

MIA = {"subject": "mia@example.org"}
CHAT = {
    "user_id": MIA["subject"],
    "timestamp": "2021-07-03T09:00:00Z",
    "messages": [user("Hi"), says("Hello.")],
}


def names(runs):
    return [run.name for run in runs]


@pytest.mark.parametrize("change", ["rotate_key()", "set_passphrase('open sesame')"])
def test_the_key_can_be_changed_before_anything_was_redacted(change, request):
    Ledger.open("log", create=True).close()
    program = f"import ledger; ledger.Ledger.open('log', redact=['emails']).{change}"
    subprocess.run(
        [sys.executable, "-c", program], check=True, timeout=120, env={"PYTHONPATH": request.config.rootpath}
    )
    assert ledger.verify("log").ok


def test_no_second_key_is_made_and_another_is_noticed(caplog):
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        log.run("hers", labels=MIA)
    Path("log/redaction.key").unlink()
    with Ledger.open("log", redact=["emails"]) as log:
        assert names(log.runs()) == ["hers"]
        with pytest.raises(ConflictError, match=r"redaction\.key is missing"):
            log.run("new").message("user", "Hi")
        Path("log/redaction.key").write_text("k" * 64)
        log.run("new", labels=MIA)
        with pytest.raises(InputError, match=rf"another redaction\.key.*{log.summary('hers').id}"):
            log.erase_where(MIA, reason="Asked.")
        assert names(log.runs(where=MIA)) == ["new"] and "another redaction.key" in caplog.text
        log.erase("hers", "Asked.")
        assert len(log.erase_where(MIA, reason="Asked.").erased) == 1


@pytest.mark.parametrize("pattern", [r"\d{4}-\d{2}-\d{2}", r"\b\d{4}\b"])
def test_a_pattern_for_dates_leaves_the_time_of_a_conversation(pattern):
    with Ledger.open("log", create=True, redact=[{"pattern": pattern}]) as log:
        log.import_files(save(CHAT | {"messages": [user("Born 1984-02-11."), says("Noted.")]}))
        assert len(list(log.runs(where=ledger.Where({}, "2021-07-01", "2021-07-31")))) == 1
        assert [each.name for each in log.stats("month")] == ["2021-07"]
        assert not list(log.search('"1984 02 11"'))
        assert len(log.erase_where(older_than=365, reason="Expired.").erased) == 1


def test_a_pattern_for_digits_leaves_the_ties_between_runs():
    with Ledger.open("log", create=True, redact=[{"pattern": r"\d+"}]) as log:
        run = log.run("new", labels={"replaces": ["0" * 32, "call 5550123"]})
        tie, other = run.labels()["replaces"]
        assert tie == "0" * 32 and "5550123" not in other


@pytest.mark.parametrize(
    ("key", "record"),
    [
        ("user_id", CHAT),
        ("subject", CHAT),
        (
            "user.id",
            export(root(), model_span(2, [user("Hi")], [says("Hello.")], {"user.id": MIA["subject"]})),
        ),
    ],
)
def test_a_subject_that_is_taken_from_a_redacted_key_is_redacted(key, record):
    with Ledger.open("log", create=True, redact=[{"key": key}]) as log:
        log.import_files(save(record))
        assert len(list(log.runs(where=MIA))) == 1
        log.export("out")
    assert not any(b"mia@" in file.read_bytes() for file in Path("out").rglob("*") if file.is_file())


def test_a_conversation_that_grows_is_not_labelled_twice():
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        log.import_files(save(CHAT))
        assert log.import_files(save(CHAT | {"messages": [*CHAT["messages"], user("Bye")]})).extended == 1
        assert len(next(log.runs()).labels["subject"]) == 1


def test_gathering_names_the_runs_that_mention_a_redacted_subject():
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        log.run("hers", labels=MIA)
        log.run("about her").message("user", "Write to Mia@example.org.")
        log.run("about another").message("user", "Write to zoe@example.org.")
        about = log.summary("about her").id
        assert ledger.gather(log, MIA["subject"], "mia.zip").mentions == (about,)
    with zipfile.ZipFile("mia.zip") as zipped:
        assert zipped.read("left-out.txt").decode().splitlines()[1:] == [about]


@pytest.mark.parametrize("value", ["CUST-12345678", "Bob <bob@example.org>"])
def test_a_label_that_is_only_partly_secret_is_found_by_its_whole_value(value):
    with Ledger.open("log", create=True, redact=["emails", {"pattern": r"\b\d{8}\b"}]) as log:
        log.run("theirs", labels={"subject": value})
        log.run("other", labels={"subject": "CUST-87654321"})
        assert names(log.runs(where={"subject": value})) == ["theirs"]


def test_a_redacted_number_in_a_spans_messages_leaves_them_readable():
    given = [
        user("Balance?"),
        calls("get", '{"user_id": 4711}'),
        gives('{"balance": 77.25, "user_id": 4711}'),
    ]
    file = save(export(root(), model_span(2, given, [says("It is $99.10.")])))
    with Ledger.open("log", create=True, redact=[{"key": "user_id"}]) as log:
        assert flagged(log.import_files(file)) == ["$99.10"]
        assert not list(log.search("4711"))


def test_a_pattern_for_dates_leaves_the_period_that_a_result_marks():
    period = {"from": "2030-03-01", "to": "2030-03-20", "grain": "day"}
    marks = {"period": period, "absent": ["refunds"], "provenance": "file of 1984-02-11"}
    with Ledger.open("log", create=True, redact=[{"pattern": r"\d{4}-\d{2}-\d{2}"}]) as log:
        log.run("r").record("orders", {}, [{"total": 5}], marks=marks)
        assert "declared-absent" in [each.code for each in log.run("r").answer("One order.").reasons]
        assert not list(log.search("1984"))


def test_claims_keep_their_ids_and_a_redacted_address_is_not_fetched():
    with Ledger.open("log", create=True, redact=[{"pattern": r"\d+"}]) as log:
        claim = log.claims.submit("The ferry is safe.", "https://example.invalid/news/2024/a.html")
        assert "redacted" not in claim.id
        (checked,) = log.claims.verify(claim)
        assert "address was redacted" in checked.verification_notes


def test_a_folder_of_claims_is_known_again_under_redaction():
    with Ledger.open("first", create=True) as log:
        log.claims.submit("Write to mia@example.org.", "https://example.invalid/a")
        log.claims.export_folder("claims")
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        log.claims.import_folder("claims")
        size = log.size
        assert (log.claims.import_folder("claims").updated, log.size) == (0, size)
