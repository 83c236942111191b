"""Each file and database operation of a task fails in turn. Nothing acknowledged may be lost."""

import builtins
import errno
import fcntl
import io
import os
import shutil
import sqlite3
from functools import partial
from itertools import count
from pathlib import Path

import psycopg
import pytest

import ledger
from ledger import Ledger, LedgerError
from ledger.store.postgres_session import PostgresSession

_OS = [
    "open",
    "write",
    "pwrite",
    "pread",
    "fsync",
    "ftruncate",
    "replace",
    "rename",
    "link",
    "unlink",
    "mkdir",
    "rmdir",
    "chmod",
]
# A commit raises only the first. Other tasks may leave a failure of the file system as it is.
ANY = (LedgerError, OSError)


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.heavy)])
def database(request):
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


class Faults:
    """Counts the operations, and fails the one whose number is `at`."""

    def __init__(self, patch):
        self.at, self.seen, self.failed = None, 0, None
        disk, faults = partial(OSError, errno.EIO, "Input/output error"), self

        def database():
            error = sqlite3.OperationalError("disk I/O error")
            error.sqlite_errorcode, error.sqlite_errorname = sqlite3.SQLITE_IOERR, "SQLITE_IOERR"
            return error

        class Connection(sqlite3.Connection):
            execute = faults.wrapped(sqlite3.Connection.execute, database)
            executemany = faults.wrapped(sqlite3.Connection.executemany, database)
            commit = faults.wrapped(sqlite3.Connection.commit, database, also_after=True)

        lost = partial(psycopg.OperationalError, "server closed the connection unexpectedly")
        for owner, names, error in [
            (os, _OS, disk),
            (io, ["open"], disk),
            (builtins, ["open"], disk),
            (PostgresSession, ["query", "stream", "execute_many"], lost),
        ]:
            for name in names:
                patch.setattr(owner, name, self.wrapped(getattr(owner, name), error))
        patch.setattr(PostgresSession, "commit", self.wrapped(PostgresSession.commit, lost, also_after=True))
        lock, real = self.wrapped(fcntl.flock, disk), fcntl.flock
        patch.setattr(fcntl, "flock", lambda file, how: (real if how == fcntl.LOCK_UN else lock)(file, how))
        patch.setattr(
            sqlite3, "connect", self.wrapped(partial(sqlite3.connect, factory=Connection), database)
        )

    def wrapped(self, real, error, also_after=False):
        def step():
            self.seen += 1
            if self.seen == self.at:
                self.failed = f"{getattr(real, '__name__', 'connect')}, operation {self.at}"
                raise error()

        def operation(*arguments, **options):
            step()
            result = real(*arguments, **options)
            if also_after:
                step()
            return result

        return operation

    def in_turn(self, task, before, errors=LedgerError):
        """Gives, for each operation that was made to fail, whether the task said that it had succeeded."""
        before()
        task()
        for at in range(1, 1000):
            before()
            self.at, self.seen, self.failed = at, 0, None
            try:
                task()
                succeeded = True
            except errors:
                succeeded = False
            finally:
                self.at = None
            if not self.failed:
                assert succeeded and at > 10
                return
            print("Failed:", self.failed)
            yield succeeded
        raise AssertionError("The task makes ever more operations.")


@pytest.fixture
def faults(monkeypatch):
    return Faults(monkeypatch)


@pytest.fixture
def path(log):
    log.run("kept").record("price", {}, {"total": 4711})
    log.run("kept").answer("The total is 4711.")
    log.close()
    return log.path


@pytest.fixture
def new_database(database, request):
    return request.getfixturevalue("postgres_server").new_database if database else lambda: None


def opened(path, work):
    with Ledger.open(path) as log:
        return work(log)


def assert_sound(path, key=None):
    with Ledger.open(path) as log:
        assert log.summary("kept").results == 1
        log.run("probe").message("user", "It can be written to.")
    assert ledger.replay(path, key, jobs=1).ok


def test_commit(path, faults):
    names = []

    def begin():
        names.append(f"run-{len(names)}")
        opened(path, lambda log: log.run(names[-1]).record("price", {}, {"total": 4711}))

    for succeeded in faults.in_turn(
        partial(opened, path, lambda log: log.run(names[-1]).answer("4711.")), begin
    ):
        held = opened(path, lambda log: [each.outcome for each in log.verdicts(names[-1])])
        assert held == ["consistent"] or not (succeeded or held)
        assert_sound(path)


def test_commit_of_a_writer_that_stays_open(path, faults):
    with Ledger.open(path) as log:
        runs = []

        def begin():
            runs.append(log.run(f"run-{len(runs)}"))
            runs[-1].answer("Hello.")

        def commit():
            runs[-1].message("user", "I paid $86.25.")
            runs[-1].answer("You paid $86.25, and $19.75 in tax.")

        for _ in faults.in_turn(commit, begin):
            runs[-1].answer("You paid $86.25, and $19.75 in tax.")
    assert_sound(path)


def test_export(path, faults):
    key = opened(path, lambda log: log.vkey)
    opened(path, lambda log: (log.export("earlier"), log.run("more").message("user", "More.")))

    def begin():
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("earlier", "out")

    for succeeded in faults.in_turn(partial(opened, path, lambda log: log.export("out")), begin, ANY):
        found = ledger.verify("out", key, jobs=1)
        assert found.ok and (not succeeded or found.size == opened(path, lambda log: log.size))


def test_erase(path, faults):
    numbers, names = count(), []

    def record():
        names.append(f"secret-{next(numbers)}")
        opened(path, lambda log: log.run(names[-1]).message("user", f"PASSPORT {names[-1]}"))

    erase = partial(opened, path, lambda log: log.erase(names[-1], "Asked.", by="desk"))
    for succeeded in faults.in_turn(erase, record, ANY):
        if not succeeded:
            erase()
        assert not any(b"PASSPORT" in file.read_bytes() for file in Path(path).iterdir())
        assert opened(path, lambda log: log.summary(names[-1]).erased)
    assert_sound(path)


def test_rotate(faults, new_database):
    keys = []

    def begin():
        shutil.rmtree("rotated", ignore_errors=True)
        with Ledger.open("rotated", create=True, database=new_database()) as log:
            log.run("kept").record("price", {}, {"total": 4711})
            keys.append(log.vkey)

    for succeeded in faults.in_turn(partial(opened, "rotated", Ledger.rotate_key), begin, ANY):
        assert not succeeded or opened("rotated", lambda log: log.vkey) != keys[-1]
        assert_sound("rotated", keys[-1])
        opened("rotated", Ledger.rotate_key)
        assert ledger.verify("rotated", jobs=1).ok


def test_load(path, faults, new_database):
    key, checkpoint = opened(path, lambda log: (log.export("out"), log.vkey, log.checkpoint())[1:])
    into = [None]

    def clear():
        shutil.rmtree("loaded", ignore_errors=True)
        into[0] = new_database()

    def load():
        Ledger.load("out", "loaded", key=key, database=into[0]).close()

    for succeeded in faults.in_turn(load, clear, ANY):
        if not succeeded and not Path("loaded/ledger.toml").exists():
            load()
        assert opened("loaded", Ledger.checkpoint) == checkpoint
        assert ledger.verify("loaded", key, jobs=1).ok
