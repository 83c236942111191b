import os
import threading
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import ledger
from ledger import ConflictError, Ledger
from ledger.store.transaction import Transaction
from projections.events.conversation import MessageRecorded, ResultServed

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

CLAIM = [{"op": ">=", "left": "n", "right": 0, "scope": "marginal"}]


def forked(work):
    if process := os.fork():
        return process
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def exit_codes(processes):
    return [os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) for process in processes]


def tools(log):
    bodies = (event.body for run in log.runs() for event in log.events(run.id))
    return Counter(body.tool for body in bodies if isinstance(body, ResultServed))


def test_eight_processes_of_four_threads_lose_and_double_nothing(log):
    def thread(opened, name):
        for n in range(6):
            run = opened.run("shared" if n % 2 else name)
            receipt = run.record(f"{name}-{n}", {}, {"n": 100 + n})
            run.check(receipt, CLAIM)
        assert opened.run("shared").answer("It is 105.").standing == "consistent"

    def process(number):
        with Ledger.open(log.path) as opened, ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda t: thread(opened, f"p{number}t{t}"), range(4)))

    log.run("shared").check(log.run("shared").record("first", {}, {"n": 1}), CLAIM)
    log.run("shared").answer("Starting at 1.")
    writers = [forked(lambda number=number: process(number)) for number in range(8)]
    during, codes = [], []
    for writer in writers:
        during.append(ledger.replay(log.path))
        codes += exit_codes([writer])

    assert codes == [0] * 8
    assert [result for result in during if not result.ok] == []
    expected = {f"p{p}t{t}-{n}" for p in range(8) for t in range(4) for n in range(6)} | {"first"}
    assert tools(log) == Counter(expected)
    assert ledger.replay(log.path).identical == 2 + 32 * 7


def while_a_commit_is_held(log, calls):
    """Makes the calls queue behind one commit, so that they go together into the next."""
    inside, release = threading.Event(), threading.Event()
    with ThreadPoolExecutor(len(calls) + 1) as pool:
        pool.submit(log._connection.commit, lambda _: (inside.set(), release.wait(60)))
        assert inside.wait(60)
        futures = [pool.submit(call) for call in calls]
        for _ in range(6000):
            if len(log._connection._writer._queue) == len(calls) or release.wait(0.01):
                break
        release.set()
    return futures


def test_threads_that_commit_at_once_share_a_sync(log, monkeypatch):
    commits, finish = [], Transaction.finish
    monkeypatch.setattr(Transaction, "finish", lambda self: commits.append(finish(self)) or commits[-1])
    calls = [lambda n=n: log.run("r").record(f"t{n}", {}, "1") for n in range(12)]
    receipts = [future.result() for future in while_a_commit_is_held(log, calls)]
    assert commits == [False, True]
    assert [log.event(receipt).body.tool for receipt in receipts] == [f"t{n}" for n in range(12)]


def test_one_threads_failure_is_its_own(log):
    def broken(commit):
        commit.append(commit.open_run("broken"), MessageRecorded(role="user", text="x"))
        raise RuntimeError("broken")

    log.run("gone").message("user", "x")
    log.erase("gone", "a request")
    calls = [
        lambda: log.run("r").record("a", {}, "1"),
        lambda: log._connection.commit(broken),
        lambda: log.run("gone").message("user", "y"),
        lambda: log.run("r").record("b", {}, "1"),
    ]
    errors = [type(future.exception()) for future in while_a_commit_is_held(log, calls)]
    assert errors == [type(None), RuntimeError, ConflictError, type(None)]
    assert tools(log) == Counter("ab")
    assert [run.name for run in log.runs()] == [None, "r"]
    assert ledger.replay(log.path).ok


def test_processes_that_create_the_same_ledger_end_up_with_one(tmp_path, database):
    gate, opener = os.pipe()

    def create(number):
        os.read(gate, 1)
        with Ledger.open(tmp_path / "new", create=True, database=database) as log:
            log.run("r").record(f"t{number}", {}, "1")

    creators = [forked(lambda number=number: create(number)) for number in range(6)]
    os.write(opener, b"x" * 6)
    assert exit_codes(creators) == [0] * 6
    with Ledger.open(tmp_path / "new") as log:
        assert (len(tools(log)), len(log.keys()), log.size) == (6, 1, 8)
    assert ledger.verify(tmp_path / "new").ok


def test_a_child_keeps_writing_after_the_parent_that_opened_the_ledger_has_closed_it(log):
    run = log.run("r")
    run.record("before", {}, "1")
    (started, starting), (closed, closing) = os.pipe(), os.pipe()

    def child():
        run.record("early", {}, "1")
        os.write(starting, b"x")
        os.read(closed, 1)
        run.record("late", {}, "1")

    process = forked(child)
    os.close(starting)
    os.read(started, 1)
    run.record("parent", {}, "1")
    log.close()
    os.write(closing, b"x")
    assert exit_codes([process]) == [0]
    with Ledger.open(log.path) as again:
        assert tools(again) == Counter(["before", "early", "parent", "late"])
    assert ledger.verify(log.path).ok


def test_forking_while_other_threads_commit_is_safe(log):
    stop = threading.Event()

    def busy(name):
        count = 0
        while not stop.is_set():
            log.run("r").record(f"{name}{count}", {}, "1")
            count += 1
        return count

    with ThreadPoolExecutor(3) as pool:
        threads = [pool.submit(busy, name) for name in "abc"]
        log.run("r").record("first", {}, "1")
        children = [forked(lambda n=n: log.run("r").record(f"child{n}", {}, "1")) for n in range(5)]
        codes = exit_codes(children)
        stop.set()
    assert codes == [0] * 5
    assert list(tools(log).values()) == [1] * (6 + sum(thread.result() for thread in threads))
    assert ledger.verify(log.path).ok
