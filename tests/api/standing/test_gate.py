import asyncio
import inspect
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import ledger
from ledger import ConflictError, InputError, NotFoundError
from ledger.api.connection import Connection
from ledger.api.standing.calls import CallBlockedError, HeldBackError

CHECK_IN = {"policy": [{"tool": "pay", "then": "check-in"}]}
ASK = {
    "tools": {
        "pay": {
            "schema": {"required": ["amount", "unit"], "properties": {"amount": {"type": "number"}}},
            "arguments": {"amount": {"ask": "How much?"}, "unit": {"assume": "EUR"}},
        }
    }
}


@pytest.fixture
def run(log):
    """Whatever a test records in it must replay."""
    yield log.run("r")
    assert ledger.replay(log.path).ok


def results(log):
    return [event.body for event in log.events("r") if event.type == "result.served"]


def test_a_tool_returns_its_own_value_and_is_recorded_by_its_arguments_names(log, run):
    value = {"total": 41.7}

    @run.tool
    def get(order, *more, limit=5, **options):
        """Looks it up."""
        return value

    assert get("a", "b", deep=True) is value
    (served,) = results(log)
    assert (served.tool, json.loads(served.arguments)) == ("get", {"order": "a", "more": ["b"], "deep": True})
    assert (get.__doc__, next(iter(inspect.signature(get).parameters))) == ("Looks it up.", "order")
    assert run.answer("It is 41.7.").standing == "consistent"


def test_each_thread_gets_the_receipt_of_its_own_call(log, run):
    echo = run.tool(name="echo")(lambda n: [n])
    with ThreadPoolExecutor(4) as pool:
        pairs = list(pool.map(echo.with_receipt, range(8)))
    assert [json.loads(log.event(receipt).body.result) for _, receipt in pairs] == [[n] for n in range(8)]


@pytest.mark.parametrize("error", [KeyError("order"), KeyboardInterrupt()])
def test_a_tool_that_raises_is_recorded_and_the_exception_reaches_the_caller(log, run, error):
    @run.tool
    def get():
        raise error

    with pytest.raises(type(error)) as raised:
        get()
    assert raised.value is error
    assert results(log)[0].result.startswith(type(error).__name__)
    assert run.answer("Sorry.").reasons[0].code == "call-failed"


def test_async_code_never_commits_on_the_thread_of_its_loop(log, run, monkeypatch):
    threads, commit = set(), Connection.commit
    run.declare({"posture": "guard"})

    def watched(*arguments, **options):
        threads.add(threading.current_thread())
        return commit(*arguments, **options)

    @run.tool
    async def get(n):
        return [n / n]

    async def model(correction):
        return "It is 1.0." if correction else "It is $41.70."

    async def chunks():
        yield "Done."

    async def main():
        _, failure = await asyncio.gather(get.with_receipt(1), get(0), return_exceptions=True)
        async with run.step("plan") as state:
            state["a"] = 1
        return failure, await run.drive(model), [chunk async for chunk in run.stream(chunks())]

    monkeypatch.setattr(Connection, "commit", watched)
    failure, answer, streamed = asyncio.run(main())
    assert (type(failure), answer.text, streamed) == (ZeroDivisionError, "It is 1.0.", ["Done."])
    assert inspect.iscoroutinefunction(get)
    assert threads
    assert threading.current_thread() not in threads


def test_a_cancelled_tool_is_recorded_as_failed(log, run):
    async def main():
        started = asyncio.Event()

        @run.tool
        async def slow():
            started.set()
            await asyncio.Event().wait()

        task = asyncio.create_task(slow())
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert [(body.result, body.failed) for body in results(log)] == [("CancelledError", True)]


def test_a_tool_marks_its_result_and_rows_that_are_held_back_are_not_returned(run):
    run.declare({"tools": {"get": {"columns": {"types": {"n": "integer"}, "hold_back": True}}}})

    @run.tool(marks=lambda rows: None if rows else {"absent": ["rows"]})
    def get(rows):
        return rows

    assert get([]) == []
    with pytest.raises(HeldBackError) as raised:
        get([{"n": "one"}])
    answer = run.answer("Done.")
    assert (answer.reasons[0].code, answer.notes[0].events) == (
        "declared-absent",
        (raised.value.receipt.index,),
    )


def test_a_blocked_tool_does_not_run_until_another_process_approves(log, run, cli_process):
    run.declare(CHECK_IN)
    paid = []
    pay = run.tool(name="pay")(lambda amount: paid.append(amount))
    with pytest.raises(CallBlockedError, match="approval") as raised:
        pay(500)
    call = pickle.loads(pickle.dumps(raised.value)).call
    assert (paid, run.waiting(), run.decision(call, timeout=0.01).action) == ([], [call], "wait")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(cli_process, "approve", "r", "--by", "the manager")
        assert run.decision(call.index, timeout=120).action == "run"
    pay(500)
    assert (paid, run.waiting(), run.answer("Done.").reasons) == ([500], [], ())


def test_a_tool_is_given_the_answer_and_the_default_that_the_rules_supplied(log, run):
    run.declare(ASK)

    @run.tool
    def pay(amount, unit):
        return [amount, unit]

    with pytest.raises(CallBlockedError) as raised:
        pay(None)
    call, size = raised.value.call, log.size
    assert (call.question, call.asks) == ("How much?", ("amount",))
    with pytest.raises(InputError, match="'lots' is not of type 'number'"):
        run.approve(call, by="the user", answers={"amount": "lots"})
    assert log.size == size
    run.approve(call, by="the user", answers='{"amount": 7.5}')
    assert pay(None) == [7.5, "EUR"]


def test_a_call_is_finished_from_its_index_with_the_arguments_that_were_settled(log, run):
    run.declare(ASK)
    index = run.call("pay").index
    log.run("r").approve(index, by="the user", answers='{"amount": 7.50}')
    log.run("r").finish(index, "paid")
    assert (results(log)[0].arguments, results(log)[0].call) == ('{"unit":"EUR","amount":7.50}', index)


def test_a_declined_call_is_rejected_and_stays_so(run):
    run.declare(CHECK_IN)
    call = run.call("pay")
    assert "declined" in run.decline(call, by="the manager").message
    with pytest.raises(ConflictError, match="not waiting"):
        run.approve(call, by="someone else")


def test_bad_input_writes_nothing(log, run):
    index = run.message("user", "Hello.")
    for attempt, error in [
        (lambda: run.call("pay", sources={"amount": "me"}), InputError),
        (lambda: run.call(" "), InputError),
        (lambda: run.finish(index, "x"), NotFoundError),
        (lambda: run.approve("7", by="a"), InputError),
        (lambda: run.finding("x", relies_on="r1-0000"), ConflictError),
        (lambda: run.judge("r1-0000", by="a", passed=0.9), InputError),
        (lambda: run.record_step("plan", read="[1]"), InputError),
        (lambda: run.tool("name"), InputError),
    ]:
        with pytest.raises(error):
            attempt()
    assert log.size == index + 1


def test_a_step_records_what_it_read_and_wrote_without_being_told(log, run):
    run.declare({"answer": {"steps": ["plan", "act"]}})
    state = {"items": [1], "limit": 3, "unused": 0, "old": 1}
    with run.step("plan", state) as tracked:
        tracked["items"].append(tracked["limit"])
        tracked["count"] = 2
        assert tracked["count"] == 2
        del tracked["old"]
    with pytest.raises(KeyError), run.step("act", state) as tracked:
        tracked["missing"]
    step = next(event.body for event in log.events(run) if event.type == "step.recorded")
    assert json.loads(step.read) == {"items": [1], "limit": 3}
    assert json.loads(step.wrote) == {"items": [1, 3], "count": 2, "old": None}
    assert (state["count"], run.answer("Done.").reasons[0].values) == (2, ("act",))


def test_a_call_of_another_run_cannot_be_finished(log, run):
    call = log.run("another").call("get", {})
    run.message("user", "Hello.")
    with pytest.raises(NotFoundError, match="not a call in this run"):
        run.finish(call, "1")
