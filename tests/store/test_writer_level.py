"""Release 1.0 is the real one, in a process and, on PostgreSQL, a folder of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ledger
from ledger import ConflictError, Ledger, LedgerError
from ledger.store import writer_level
from ledger.store.directory import Directory
from ledger.store.views import VIEW_TABLES
from projections import versions
from projections.events.conversation import MessageRecorded
from projections.events.runs import Label, RunLabelled
from tests.support import first_release

LABELLED = RunLabelled(labels=(Label(key="model", value="m-1"),))
UPGRADE = "A newer release has written to this ledger. Upgrade claimledger"

# Keeps the ledger open, and evaluates each line that it is sent.
SERVE = """
import sys, ledger
log = ledger.Ledger.open(sys.argv[1], create=True, database=sys.argv[2] or None)
for line in sys.stdin:
    try:
        print("ok", eval(line), flush=True)
    except ledger.LedgerError as error:
        print("refused", error, flush=True)
"""
WRITES = [
    "log.run('old').message('user', 'more')",
    "log.run('another').record('tool', {}, '1')",
    "log.hold('old', 'a dispute')",
    "log.erase('old', 'a request')",
    "log.rotate_key()",
    "log.rebuild()",
]


@pytest.fixture
def old(database):
    """Asks a process of release 1.0, which has made the ledger `old` and still has it open."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", SERVE, "old", database or ""],
        env=os.environ | {"PYTHONPATH": str(first_release.folder())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def ask(expression):
            print(expression, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        assert ask("log.run('old').message('user', 'Hello.')") == "ok 2"
        assert ask("log.run('labelled').message('user', 'Hello.')") == "ok 4"
        yield ask


@pytest.fixture
def new(old, database):
    """The same log, opened by this release."""
    if database:
        Path("new").mkdir()
        shutil.copy("old/log.key", "new")
    with Ledger.open("new" if database else "old", create=True, database=database) as log:
        yield log


def commit(log, work):
    return log._connection.commit(work)


def append(log, body, run="labelled"):
    return commit(log, lambda transaction: transaction.append(transaction.run_named(run), body))


def level(log):
    with Directory(log.path).store(read_only=True).reading() as session:
        return writer_level.level_of(session)


def test_a_new_kind_shuts_out_a_first_release_that_has_the_ledger_open(old, new):
    append(new, LABELLED)
    note = new.checkpoint()
    assert [write for write in WRITES if UPGRADE not in old(write)] == []
    assert new.checkpoint() == note
    assert new.event(2).body.text == "Hello."
    assert old("ledger.verify('old').ok, log.event(2).body.text") == "ok (True, 'Hello.')"
    assert old("log.export('export')").startswith("ok")

    new.run("old").message("user", "This release goes on.")
    new.rotate_key()
    new.erase("old", "a request")
    assert new.rebuild() == new.size
    assert ledger.replay(new.path).ok
    assert level(new) == 2


def test_a_command_of_the_first_release_says_to_upgrade(new):
    append(new, LABELLED)
    done = first_release.cli("message", "user", "more", "--run", "old", "--ledger", "old")
    assert done.returncode != 0
    assert UPGRADE in done.stderr


def test_a_run_that_pins_a_later_version_marks(old, new, monkeypatch):
    monkeypatch.setitem(versions.RULE_SETS["entailment"], 99, versions.RULE_SETS["entailment"][1])
    monkeypatch.setattr(versions, "latest", lambda: ("entailment/99",))
    new.run("later").message("user", "Hello.")
    assert UPGRADE in old(WRITES[0])


def test_reading_and_the_old_kinds_of_write_leave_the_first_release_writing(old, new):
    new.run("old").answer("Hello.")
    new.erase("labelled", "a request")
    new.rebuild()
    new.export("export")
    assert ledger.verify(new.path).ok and ledger.replay(new.path).ok and len(list(new.runs())) == 2
    assert len(list(new.follow(timeout=0))) == new.size
    assert level(new) == 1
    assert old(WRITES[0]).startswith("ok")
    assert old("log.rebuild()") == f"ok {new.size}"


def test_a_write_that_fails_leaves_no_mark(old, new):
    def work(transaction):
        transaction.append(transaction.run_named("labelled"), LABELLED)
        raise ConflictError("half way")

    with pytest.raises(ConflictError):
        commit(new, work)
    assert old(WRITES[0]).startswith("ok")
    append(new, LABELLED)
    assert UPGRADE in old(WRITES[0])


def test_a_setting_can_mark_without_an_event(old, new):
    for _ in range(2):
        commit(new, lambda transaction: transaction.require_level(2))
    assert UPGRADE in old(WRITES[0])
    assert new.size == 5


def test_the_mark_outlasts_the_read_models(old, new):
    append(new, LABELLED)
    with Directory(new.path).store().writing() as session:
        for table in (*VIEW_TABLES, "tracking"):
            session.query(f"DROP TABLE {table}")
    new.rebuild()
    assert [write for write in WRITES if UPGRADE not in old(write)] == []


def test_a_later_mark_shuts_out_this_release_in_turn(log):
    log.run("r").message("user", "Hello.")
    with Directory(log.path).store().writing() as session:
        writer_level.require(session, writer_level.LEVEL + 1)
    writes = (
        lambda: append(log, MessageRecorded(role="user", text="more"), "r"),
        lambda: log.erase("r", "a request"),
        log.rotate_key,
        log.rebuild,
    )
    for write in writes:
        with pytest.raises(LedgerError, match=f"{UPGRADE}.* writer level {writer_level.LEVEL + 1}"):
            write()
    assert [event.index for event in log.events("r")] == [1, 2]
    assert ledger.replay(log.path).ok


@pytest.mark.parametrize("labelled", [False, True])
def test_loading_marks_if_the_export_has_a_new_kind(database, cli, labelled):
    first_release.cli("message", "user", "Hello.", "--run", "labelled", "--ledger", "source", check=True)
    with Ledger.open("source") as source:
        if labelled:
            append(source, LABELLED)
        source.export("export")
    where = ["--ledger", "loaded", *(["--database", database] * bool(database))]
    assert cli("load", "export", "--key", "source/log.vkey", *where).code == 0
    shutil.copy("source/log.key", "loaded")
    done = first_release.cli("message", "user", "more", "--run", "another", "--ledger", "loaded")
    assert (done.returncode != 0, UPGRADE in done.stderr) == (labelled, labelled)
    assert cli("message", "user", "more", "--ledger", "loaded").code == 0


def test_a_stored_type_that_this_release_lacks_needs_a_later_one():
    assert writer_level.with_stored(1, "future.thing", b"{}") == writer_level.LEVEL + 1


def test_the_tables_are_those_of_the_first_release(database, request):
    def layout(path):
        statements = ["SELECT name, sql FROM sqlite_master"]
        if database:
            statements = [
                "SELECT table_name::text, column_name::text, ordinal_position::int, data_type::text,"
                " is_nullable::text, column_default::text FROM information_schema.columns"
                " WHERE table_schema = current_schema()",
                "SELECT replace(indexdef, schemaname, '') FROM pg_indexes"
                " WHERE schemaname = current_schema()",
                "SELECT relname::text, reloptions::text FROM pg_class"
                " WHERE relnamespace = current_schema()::regnamespace",
            ]
        with Directory(path).store(read_only=True).reading() as session:
            return {row for statement in statements for row in session.query(statement)}

    first_release.cli("init", "--ledger", "old", *(["--database", database] * bool(database)), check=True)
    other = database and request.getfixturevalue("postgres_server").new_database()
    Ledger.open("new", create=True, database=other).close()
    assert len(layout("old")) >= 10
    assert layout("new") == layout("old")
