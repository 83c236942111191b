import random
import sqlite3
import subprocess
import threading

import pytest

import ledger
from ledger import ConflictError, InputError, Ledger, StorageError

SECRET = "passport-X9941207"


def files_holding(folder, text):
    # Another process does the reading: closing a database file here would drop this one's locks on it.
    return subprocess.run(["grep", "-rlF", text, folder], capture_output=True, text=True).stdout.split()


def fill(log):
    """Interleaved rows of many sizes, so that pages are shared, split and rebalanced."""
    chance = random.Random(1)
    for n in range(150):
        name = chance.choice([f"about {SECRET}", "kept", "first to go"])
        text = (SECRET if SECRET in name else "harmless") + " "
        log.run(name).record("lookup", {"n": n}, text * chance.choice([1, 9, 60, 900]))
    log.run(f"about {SECRET}").answer(f"Your number is {SECRET}.")
    log.run("kept").answer("Nothing to add.")


def test_erasing_leaves_no_byte_of_the_run_in_the_directory(log, cli):
    fill(log)
    log.erase("first to go", "moves rows about")
    assert files_holding(log.path, SECRET)

    outcome = cli(
        "erase", f"about {SECRET}", "--reason", "a request", "--by", "privacy desk", "--yes", "--json"
    )

    assert "permanent" in outcome.err
    assert files_holding(log.path, SECRET) == []
    assert files_holding(log.path, "harmless")
    order = log.event(outcome.json["index"]).body
    assert (order.by, order.reason) == ("privacy desk", "a request")
    replayed = ledger.replay(log.path)
    assert (replayed.ok, replayed.complete, replayed.verdicts, replayed.erased) == (True, False, 1, 2)
    assert cli("replay", "--strict").code == 1


def open_reader(log):
    reader = sqlite3.connect(log.path / "ledger.db", isolation_level=None, check_same_thread=False)
    reader.execute("BEGIN")
    reader.execute("SELECT COUNT(*) FROM bodies").fetchall()
    return reader


def test_an_open_reader_keeps_erasure_from_reporting_success(log):
    log.run("r").message("user", SECRET)
    reader = open_reader(log)
    with pytest.raises(StorageError, match="not gone yet"):
        log.erase("r", "a request", wait=0.1)
    assert files_holding(log.path, SECRET)
    size = log.size
    reader.close()
    log.erase("r", "a request")
    assert (files_holding(log.path, SECRET), log.size) == ([], size)


def test_erasure_waits_for_a_reader_to_finish(log):
    log.run("r").message("user", SECRET)
    threading.Timer(0.3, open_reader(log).close).start()
    log.erase("r", "a request")
    assert files_holding(log.path, SECRET) == []


def test_a_hold_blocks_erasure_until_it_is_released(database, cli):
    with Ledger.open(".claimledger", create=True, database=database) as log:
        run = log.run("r")
        receipt = run.record("lookup", {}, SECRET)
        assert cli("release", "r").code == 2
        assert [cli("hold", "r", "--reason", "a dispute").code for _ in range(2)] == [0, 2]
        assert "under the hold" in cli("erase", "r", "--reason", "a request", "--yes").err
        assert log.event(receipt).body.result == SECRET
        assert cli("release", "r").code == 0
        assert cli("erase", "r", "--reason", "a request", "--yes", "--json").json["physical"] is (
            not database
        )
        assert log.event(receipt).body is None
        for attempt in (lambda: run.message("user", "more"), lambda: log.hold("r", "too late")):
            with pytest.raises(ConflictError, match="erased"):
                attempt()
    assert cli("verify").code == 0


def test_erasing_needs_consent_and_a_reason(log, cli):
    log.run("r").message("user", SECRET)
    assert "--yes" in cli("erase", "r", "--reason", "a request").err
    with pytest.raises(InputError, match="reason is empty"):
        log.erase("r", " ")
    assert not log.summary("r").erased


def test_exporting_again_removes_what_was_erased(log, cli):
    fill(log)
    cli("export", "out")
    assert files_holding("out", SECRET)
    log.erase(f"about {SECRET}", "a request")
    cli("export", "out")
    assert files_holding("out", SECRET) == []
    assert ledger.replay("out", key=log.vkey).ok
