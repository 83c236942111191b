import subprocess
import sys
from pathlib import Path

import pytest

import ledger
from ledger import Ledger
from ledger.store import creation
from ledger.store.directory import Directory

ROOT = Path(__file__).parents[2]

# A folder that fills up at 600 KB: a real file system where we may mount one, else a limit on file size.
FILL = """
import os, resource, subprocess, sys
import ledger
from ledger.cli.main import main

real = sys.argv[1:] and subprocess.run("mount -t tmpfs -o size=600k none disk".split()).returncode == 0
if not real:
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, -1))
log = ledger.Ledger.open("disk/ledger", create=True)
run, acknowledged = log.run("r"), []
try:
    while len(acknowledged) < 1000:
        acknowledged.append(run.record("tool", {}, "x" * 20_000))
except ledger.StorageError:
    pass
assert 0 < len(acknowledged) < 1000
assert main(["message", "user", "y" * 100_000, "--ledger", "disk/ledger"]) == 3
if real:
    subprocess.run(["mount", "-o", "remount,size=50m", "disk"], check=True)
else:
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
acknowledged.append(run.record("tool", {}, "room again"))
assert [event.receipt for event in log.events("r")][1:] == [receipt.id for receipt in acknowledged]
assert ledger.replay("disk/ledger").ok
"""


def test_a_full_disk_fails_the_call_and_loses_nothing_acknowledged(tmp_path):
    (tmp_path / "disk").mkdir()
    private = subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode == 0
    command = [sys.executable, "-c", FILL]
    done = subprocess.run(
        ["unshare", "-rm", *command, "mount"] if private else command, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr


def test_killed_writers_lose_and_double_nothing(database):
    command = [
        sys.executable,
        "-m",
        "scripts.crashing",
        "--kills",
        "10",
        *(["--database", database] * bool(database)),
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "none lost or doubled" in done.stdout


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (creation, "_open_log"),
        (creation.Transaction, "finish"),
        (Directory, "write_vkey"),
        (Directory, "complete"),
    ],
)
def test_a_creation_that_crashed_is_finished_by_the_next(tmp_path, database, monkeypatch, owner, step):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(owner, step, lambda *_: 1 / 0)
        Ledger.open(tmp_path / "new", create=True, database=database)
    with Ledger.open(tmp_path / "new", create=True, database=database) as log:
        assert log.run("r").message("user", "hello") == 2
    assert ledger.verify(tmp_path / "new").ok
