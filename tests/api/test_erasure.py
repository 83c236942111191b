import random
import shutil
import sqlite3
import subprocess
import sys
import threading

import pytest

import ledger
from ledger import ConflictError, InputError, Ledger, StorageError
from ledger.api import erasure
from ledger.store.sqlite_session import SQLiteSession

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


def test_erasing_many_runs_costs_one_rewrite_and_a_hold_on_one_stops_all(log, cli, monkeypatch):
    monkeypatch.setattr(erasure, "_RUNS_PER_COMMIT", 2)
    statements, query = [], SQLiteSession.query
    monkeypatch.setattr(
        SQLiteSession, "query", lambda self, *given: statements.append(given[0]) or query(self, *given)
    )
    names = [f"r{n}" for n in range(5)]
    for name in names:
        log.run(name).message("user", SECRET)
    log.hold("r3", "a dispute")
    assert "under the hold" in cli("erase", *names, "--reason", "too old", "--yes").err
    assert not any(run.erased for run in log.runs())
    log.release("r3")

    erased = cli("erase", *names, "--reason", "too old", "--yes", "--json").json

    assert erased["erased"] == [run.id for run in log.runs()]
    assert (statements.count("VACUUM"), files_holding(log.path, SECRET)) == (1, [])


KILLED = """
import os, sys
from ledger import Ledger
from ledger.store import owed_scrub, sqlite_scrub

step = sys.argv[1]
setattr(sqlite_scrub if hasattr(sqlite_scrub, step) else owed_scrub, step, lambda *_: os._exit(9))
Ledger.open(".claimledger").erase("r", "a request")
"""


@pytest.mark.parametrize("step", ["advance", "note_rewritten", "_empty_wal"])
def test_an_erasure_that_was_killed_is_shown_as_owed_until_the_next_writer_finishes_it(log, cli, step):
    log.run("r").message("user", SECRET)
    assert subprocess.run([sys.executable, "-c", KILLED, step]).returncode == 9

    assert files_holding(log.path, SECRET)
    assert "erased, scrub owed" in cli("runs").out
    assert "unfinished" in cli("show", "r").out
    assert ("a scrub is owed" in cli("verify").out, cli("verify", "--strict").code) == (True, 1)
    log.rebuild()
    assert log.summary("r").scrub_owed

    assert cli("message", "user", "anything").code == 0

    assert (files_holding(log.path, SECRET), log.summary("r").scrub_owed) == ([], False)
    assert cli("verify", "--strict").code == 0


def test_a_writer_that_cannot_finish_an_erasure_says_so_and_still_writes(log, caplog):
    log.run("r").message("user", SECRET)
    reader = open_reader(log)
    with pytest.raises(StorageError):
        log.erase("r", "a request", wait=0)
    with Ledger.open(log.path) as second:
        second.run("other").message("user", "hello")
        assert second.summary("r").scrub_owed
    assert "An erasure is unfinished" in caplog.text
    reader.close()


def test_nothing_is_erased_without_room_for_the_rewrite(log, cli, monkeypatch):
    log.run("r").message("user", SECRET)
    usage = shutil.disk_usage(".")._replace(free=500_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    refused = cli("erase", "r", "--reason", "a request", "--yes")
    assert (refused.code, log.summary("r").erased) == (3, False)
    assert "Nothing was erased" in refused.err
    assert "0.5 MB are free" in refused.err
