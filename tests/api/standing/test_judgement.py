import asyncio
import json
from decimal import Decimal

import pytest

import ledger
from ledger import AnswerBlockedError, ConflictError, Draft, InputError, Ledger
from ledger.jsonwrite import json_text
from ledger.store.history import StoredHistory

CALLBACK = {"mode": "enforce", "answer": {"rules": {"cheap": {"callback": True}}}}


@pytest.fixture
def start(log):
    """Whatever a test records in the run must replay."""

    def started(rules=None):
        run = log.run("r")
        if rules:
            run.declare(rules)
        run.message("user", "What does it cost?")
        return run, run.record("get", {}, '{"total": 84.50}')

    yield started
    assert ledger.replay(log.path).ok


def test_an_answer_gives_its_standing_with_reasons_as_plain_json(start):
    run, receipt = start()
    answer = run.answer("It is $84.50, not $48.50.")
    shown = json.loads(json_text(answer))
    assert (shown["standing"], shown["action"], len(shown["checks"])) == ("not-sure", "deliver", 21)
    (reason,) = shown["reasons"]
    assert (reason["code"], reason["values"], reason["events"]) == (
        "value-unsupported",
        ["$48.50"],
        [answer.index],
    )
    assert shown["values"][0]["source"]["event"] == receipt.index


def test_claims_are_attached_by_receipt(log, start):
    run, receipt = start()
    claim = {"op": "<", "left": "total", "right": 50, "scope": "marginal"}
    for claims in ({receipt: [claim]}, json.dumps({receipt.id: claim})):
        assert run.answer("It is cheap.", claims=claims).claims[0].verdict == "refuted"
    size = log.size
    for claims in ([claim], {receipt: []}, {"nothing": [claim]}, {"r1-0000": [claim]}):
        with pytest.raises(InputError):
            run.answer("It is cheap.", claims=claims)
    assert log.size == size


def test_a_callback_is_given_exact_values_and_replay_counts_it_as_asserted(log, start):
    run, _ = start(CALLBACK)
    answer = run.answer('{"total": 84.50}', callbacks={"cheap": lambda it: it["total"] == Decimal("84.50")})
    assert (answer.standing, answer.asserted, ledger.replay(log.path).complete) == ("known", True, False)


@pytest.mark.parametrize(
    "callbacks", [{"cheap": False}, {}, {"cheap": lambda it: it["no"]}, {"cheap": lambda it: "no"}]
)
def test_a_withheld_answer_is_recorded_and_its_error_carries_the_verdict(log, start, callbacks):
    run, _ = start(CALLBACK)
    with pytest.raises(AnswerBlockedError, match=r"withheld.*cheap") as raised:
        run.answer({"total": 84.5}, callbacks=callbacks)
    answer = raised.value.answer
    assert (answer.action, answer.text, log.event(answer.index).body.text) == (
        "withhold",
        None,
        '{"total": 84.5}',
    )


def test_the_revision_count_is_in_the_log_and_not_in_the_process(log, start):
    run, _ = start({"posture": "rails"})
    assert run.answer("It is $48.50.").action == "revise"
    with Ledger.open(log.path) as other:
        assert other.run("r").answer("It is $48.50.", raises=False).action == "refuse"


def test_drive_names_values_back_once_and_records_each_draft(start):
    run, receipt = start({"posture": "guard"})
    told, claim = [], {"op": ">", "left": "total", "right": 50, "scope": "marginal"}

    def model(correction):
        told.append(correction)
        return Draft("It is $84.50.", claims={receipt: claim}) if correction else "It is $48.50."

    answer = run.drive(model)
    assert (answer.standing, answer.checks["claims"], told[0]) == ("consistent", "checked-pass", None)
    assert "$48.50" in told[1]
    assert [account.action for account in run.explain()] == ["revise", "deliver"]


def test_drive_raises_under_rails_and_takes_any_function_that_gives_an_awaitable(start):
    run, _ = start({"posture": "rails"})
    with pytest.raises(AnswerBlockedError, match="refused"):
        asyncio.run(run.drive(lambda correction: asyncio.sleep(0, "It is $48.50.")))


def test_drive_stops_if_each_revision_starts_a_turn(start):
    run, _ = start({"posture": "guard"})
    with pytest.raises(ConflictError, match="new turn"):
        run.drive(lambda correction: run.message("user", "Hello.") and "It is $48.50.")


def test_streamed_prose_leaves_first_and_gets_its_standing_after(log, start):
    run, _ = start({"posture": "rails"})
    stream, size = run.stream(["It is $4", None, "8.50."]), log.size
    assert [(chunk, log.size) for chunk in stream] == [("It is $4", size), ("8.50.", size)]
    assert (stream.answer.action, stream.answer.reasons[0].values) == ("deliver", ("$48.50",))
    with pytest.raises(ConflictError, match="already"):
        list(stream)


def test_a_stream_that_breaks_off_is_judged_on_what_had_left(start):
    def chunks():
        yield "It is $48.50"
        raise ConnectionError

    stream = start()[0].stream(chunks())
    with pytest.raises(ConnectionError):
        list(stream)
    assert stream.answer.standing == "not-sure"


def test_enforce_releases_nothing_before_the_checks(log, start):
    run, _ = start(CALLBACK)
    size = log.size
    assert [log.size > size for _ in run.stream(["{", "}"], callbacks={"cheap": True})] == [True, True]
    with pytest.raises(AnswerBlockedError):
        next(iter(run.stream(["{", "}"], callbacks={"cheap": False})))


def test_the_account_says_on_whose_word_each_statement_rests(start):
    run, receipt = start({"policy": [{"tool": "pay", "then": "check-in"}]})
    run.finish(run.approve(run.call("pay", why="It is due."), by="the manager"), "paid")
    run.finding("It is cheap.", relies_on=receipt)
    run.declare({})
    run.answer("I paid $84.50.")
    run.message("user", "Thanks.")
    run.answer("Goodbye.")
    first, second = run.explain()
    assert [(each.rests_on, each.text) for each in first.asked] == [("person", "What does it cost?")]
    assert [each.rests_on for each in first.done] == ["tool", "model", "person", "tool", "model"]
    assert ("tool", (receipt.index,)) in [(each.rests_on, each.events) for each in first.found]
    assert "from the next turn" in first.rules[-1].text
    assert ("changed" in second.rules[-1].text, second.done, second.checked) == (True, (), ())


def test_a_late_turn_reads_no_more_events_than_an_early_one(log, monkeypatch):
    run, reads, event = log.run("r"), [], StoredHistory.event
    run.declare({"tools": {"get": {"schema": {"type": "object"}}}})
    monkeypatch.setattr(StoredHistory, "event", lambda self, index: reads.append(index) or event(self, index))
    counts = []
    for turn in range(20):
        reads.clear()
        log.run("r").message("user", "And now?")
        log.run("r").finish(log.run("r").call("get"), [100 + turn])
        log.run("r").answer(f"It is {100 + turn}.")
        counts.append(len(reads))
    assert 0 < counts[-1] <= counts[1]
