import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ledger import Ledger, replay, verify
from ledger.audit import log_replay
from ledger.audit.workers import Shared, Workers
from tests.tampering import sql


def process_id(shared, task):
    if task == "die" and os.getpid() != shared.leaves:
        os._exit(1)
    return 1 / 0 if task == "raise" else os.getpid()


@pytest.fixture(scope="module")
def spread(tmp_path_factory):
    """Five stretches, with a rotation in the third and verdicts throughout."""
    folder = tmp_path_factory.mktemp("spread")
    with Ledger.open(folder / "ledger", create=True) as log:
        for number in range(12):
            run = log.run(f"run {number % 5}")
            receipts = run.record_many([("count", {}, {"n": n}) for n in range(90)])
            run.check(receipts[3], [{"op": "<=", "left": "n", "right": number, "scope": "marginal"}])
            if number == 6:
                log.rotate_key()
        log.export(folder / "export")
    return folder


@pytest.mark.parametrize("kind", ["ledger", "export"])
def test_the_result_is_the_same_for_any_number_of_jobs(spread, eager_workers, monkeypatch, kind):
    monkeypatch.setattr(log_replay, "_BATCH", 1)
    alone, shared = (replay(spread / kind, spread / "ledger/log.vkey", jobs=jobs) for jobs in (1, 2))
    assert alone == shared and (alone.ok, alone.identical) == (True, 12)


def test_the_first_failure_is_the_same_for_any_number_of_jobs(spread, eager_workers):
    path = Path(shutil.copytree(spread / "ledger", "copy"))
    sql("UPDATE bodies SET body = flipped(body, 20) WHERE idx IN (1020, 1030)")(path)
    alone, shared = (verify(path, jobs=jobs) for jobs in (1, 3))
    assert alone == shared and alone.failure.index == 1020


def test_work_is_done_elsewhere_and_done_again_here_if_that_fails():
    with closing(Workers(Shared(None, os.getpid()), 2)) as workers:
        assert os.getpid() not in list(workers.map(process_id, range(4), seconds=60, ahead=2))
        with pytest.raises(ZeroDivisionError):
            list(workers.map(process_id, ["raise"], seconds=60, ahead=2))
        assert list(workers.map(process_id, ["die"] * 3, seconds=60, ahead=2)) == [os.getpid()] * 3


def test_a_small_log_starts_no_process(sample, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert replay(sample.path("ledger"), jobs=8).ok


def test_a_script_without_a_main_guard_runs_once_even_from_a_thread(spread):
    Path("script.py").write_text(
        "import sys, threading, ledger, ledger.audit.workers as workers\n"
        "workers.WORTHWHILE = 1e-9\n"
        "print('started')\n"
        "threading.Thread(target=lambda: print(ledger.verify(sys.argv[1], jobs=2).ok)).start()\n"
    )
    done = subprocess.run([sys.executable, "script.py", spread / "ledger"], capture_output=True, timeout=300)
    assert (done.stdout, done.stderr) == (b"started\nTrue\n", b"")
