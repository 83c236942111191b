"""Verdicts are worked out before the write lock is taken, and are still those that replay finds."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

import ledger
from ledger import ConflictError, Ledger, StorageError
from ledger.api.ledger import connection_of
from ledger.store import warm_runs
from ledger.store.history import StoredHistory
from ledger.store.transaction import Transaction
from projections import versions
from projections.entailment.v1.judge import Judge
from projections.evidence.v1.bm25 import Index
from projections.values.v1 import ValueRecord
from projections.values.v2.evidence import Evidence
from projections.values.v2.judgement import Judgement
from tests.support.rule_versions import FIRST, new_runs_pin
from tests.support.transcripts import export, fare_chat, model_span, root, save, send, settle

CLAIM = [{"op": "<", "left": "total", "right": 5000, "scope": "marginal"}]
ASKING = {"policy": [{"name": "refunds", "tool": "refund", "then": "check-in"}]}
CHAT = fare_chat()
SOURCE = "The harbour opened in 1902.\n\n" + "Ships come and go by day and by night.\n\n" * 1500


@pytest.fixture
def other(log):
    with Ledger.open(log.path) as other:
        yield other


@pytest.fixture
def spy(log, monkeypatch):
    """`spy(owner, name, then)` lists whether the lock was held at each call, and calls `then` if not."""
    store, locked = connection_of(log).store(), []
    writing = store.writing

    @contextmanager
    def watched():
        with writing() as session:
            locked.append(True)
            try:
                yield session
            finally:
                locked.pop()

    def spy(owner, name, then=lambda: None):
        real, calls = getattr(owner, name), []

        def spied(*arguments, **options):
            calls.append(bool(locked))
            if not locked:
                then()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, spied)
        return calls

    monkeypatch.setattr(store, "writing", watched)
    return spy


def served(log):
    run = log.run("r")
    run.message("user", "What is the total of order ZX48213?")
    return run, run.record("price", {}, {"total": 4711})


def searched(log):
    Path("source.txt").write_text(SOURCE)
    return log.run("r").capture(path="source.txt")


def verified(log):
    claim = log.claims.submit("The harbour opened in 1902.", "https://example.com/harbour")
    Path("source.txt").write_text(SOURCE)
    log.claims.verify(claim, copy="source.txt")


WORK = {
    "answer": (Judgement, "findings", lambda log: served(log)[0].answer("The total is 4711.")),
    "call": (Evidence, "support", lambda log: served(log)[0].call("refund", {"order": "ZX48213"})),
    "claims": (Judge, "rule", lambda log: log.run("r").check(served(log)[1], CLAIM)),
    "quote": (Judgement, "findings", lambda log: log.run("r").quote(served(log)[1], "It is 4711.")),
    "find": (Index, "__init__", lambda log: log.run("r").find(searched(log), "when the harbour opened")),
    "sourced claim": (Index, "__init__", verified),
    "import": (Judgement, "findings", lambda log: log.import_files(save(CHAT, fare_chat("It is $9.75.")))),
    "trace": (Judgement, "findings", lambda log: (send(log, model_span(2, CHAT[:3], CHAT[3:])), settle(log))),
    "ended trace": (Judgement, "findings", lambda log: send(log, model_span(2, CHAT[:3], CHAT[3:]), root())),
    "trace file": (
        Judgement,
        "findings",
        lambda log: log.import_files(save(export(model_span(2, CHAT[:3], CHAT[3:]), root()))),
    ),
}


@pytest.mark.parametrize("name", WORK)
def test_the_work_is_done_without_the_lock_while_another_run_moves_the_indexes(log, other, spy, name):
    owner, method, work = WORK[name]
    calls = spy(owner, method, lambda: other.run("busy").message("user", "Meanwhile."))
    work(log)
    assert calls and not any(calls)
    replayed = ledger.replay(log.path)
    assert replayed.ok and replayed.identical


def test_a_run_under_version_one_is_read_without_the_lock(log, other, spy):
    with new_runs_pin(FIRST):
        served(other)
    calls = spy(ValueRecord, "add_result")
    assert log.run("r").answer("The total is 4711.").standing == "consistent"
    assert calls == [False]


def test_a_result_that_comes_while_an_answer_is_judged_counts_as_its_evidence(log, other, spy):
    run, late = served(log)[0], [{"fee": 86.25}]
    calls = spy(Judgement, "findings", lambda: late and other.run("r").record("fee", {}, late.pop()))
    assert run.answer("The fee is $86.25.").standing == "consistent"
    assert calls == [False, False]


def test_a_run_that_never_stops_moving_does_not_starve(log, other, spy):
    run = served(log)[0]
    calls = spy(Judgement, "findings", lambda: other.run("r").message("user", "And?"))
    assert run.answer("The total is 4711.").standing == "consistent"
    assert calls == [False, False, False, True]


def test_a_conversation_that_grows_while_it_is_imported_is_judged_as_it_then_stands(log, other, spy):
    log.import_files(save(CHAT[:3]))
    name, late = next(log.runs()).name, [{"fee": 86.25}]
    spy(Judgement, "findings", lambda: late and other.run(name).record("fee", {}, late.pop()))
    log.import_files(save(fare_chat("The fee is $86.25.")))
    assert [each.outcome for each in log.verdicts()][-1] == "consistent"
    assert ledger.replay(log.path).ok


@pytest.mark.parametrize("pinned", [FIRST, versions.latest()])
def test_interleaved_writers_warm_and_cold_sign_what_replay_finds(log, other, pinned, monkeypatch):
    monkeypatch.setattr(warm_runs, "MEMORY", 150_000)
    with new_runs_pin(pinned):
        for name in "abc":
            log.run(name).message("user", "Look up my orders.")
        log.run("a").declare(ASKING)

    def walk(seed):
        draw, writer = random.Random(seed), (log, other)[seed % 2]
        for _ in range(25):
            run, total = writer.run(draw.choice("abc")), draw.randrange(4700, 4720)
            receipt = run.record("price", {}, {"total": total, "order": f"ZX{total}"})
            draw.choice(
                [
                    lambda run=run: run.answer(f"The total is {draw.randrange(4700, 4730)}."),
                    lambda run=run: run.call("refund", {"order": f"ZX{draw.randrange(4700, 4730)}"}),
                    lambda run=run, receipt=receipt: run.check(receipt, CLAIM),
                    lambda run=run: run.message("user", "Go on."),
                    run.waiting,
                ]
            )()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(walk, range(4)))
    replayed = ledger.replay(log.path)
    assert replayed.ok and replayed.identical > 50


def test_a_failed_commit_costs_only_the_runs_that_it_wrote_to(log, spy, monkeypatch):
    for name in "ab":
        log.run(name).record("price", {}, {"total": 4711})
        log.run(name).answer("The total is 4711.")
    with monkeypatch.context() as patch, pytest.raises(StorageError):
        patch.setattr(Transaction, "finish", lambda self: (_ for _ in ()).throw(StorageError("Disk full.")))
        log.run("a").answer("The fee is $86.25.")
    with pytest.raises(ConflictError):
        log.run("b").finding("It is so.", relies_on=["r1-0000"])
    reads = spy(StoredHistory, "_listed")
    log.run("b").answer("The total is 4711.")
    assert not reads
    log.run("a").answer("The fee is $86.25.")
    assert reads and ledger.replay(log.path).ok


def test_the_folds_stay_within_their_memory_however_few_runs_fill_it(log, monkeypatch):
    monkeypatch.setattr(warm_runs, "MEMORY", 2_000_000)
    warm = connection_of(log).warm
    for n in range(8):
        log.run(f"r{n}").record("log", {}, json.dumps(["line"] * 1500))
        log.run(f"r{n}").answer("Done.")
        assert 0 < warm.weight <= 2_000_000
    assert 1 < sum(bool(warm.get(run.id)) for run in log.runs()) < 8


def test_waiting_reads_a_number_of_events_in_proportion_to_the_calls_that_wait(log, spy):
    run = log.run("r")
    run.declare(ASKING)
    for n in range(30):
        run.message("user", f"Refund order {n}.")
        run.record("price", {}, {"total": n})
        run.call("refund", {"order": n})
    listed, single = spy(StoredHistory, "_listed"), spy(StoredHistory, "event")
    assert len(run.waiting()) == 30
    assert len(listed) + len(single) < 6 * 30


def test_an_erased_run_leaves_memory(log):
    run = served(log)[0]
    run.answer("The total is 4711.")
    log.erase(run, "Asked.")
    assert connection_of(log).warm.weight == 0
