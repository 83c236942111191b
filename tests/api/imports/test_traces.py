import json
import random
from itertools import permutations

import pytest

from ledger import Ledger
from ledger.errors import InputError
from tests.support.transcripts import (
    FARE,
    bodies,
    export,
    fare_chat,
    model_span,
    root,
    save,
    says,
    send,
    settle,
    story,
    tool_span,
    user,
    value_statuses,
)

CHAT = fare_chat()
ASKS, TOOL = model_span(2, CHAT[:1], CHAT[1:2]), tool_span(3, '{"fare": 412.50}')
# One shows the result that the model was given, and the other leaves that to the tool's span.
ANSWERS, ANSWERS_BARELY = model_span(4, CHAT[:3], CHAT[3:]), model_span(4, CHAT[:1], CHAT[3:])


def test_a_trace_that_shows_all_is_judged_as_its_root_arrives(log):
    assert send(log, ASKS, TOOL, ANSWERS) == (3, 0, 0)
    assert story(log) == []
    send(log, root())
    assert story(log) == FARE


@pytest.mark.parametrize("answers", [ANSWERS, ANSWERS_BARELY])
def test_every_order_of_arrival_gives_the_same_record(log, answers):
    for number, order in enumerate(permutations([root(), ASKS, TOOL, answers]), 1):
        for span in order:
            send(log, span | {"traceId": f"{number:032x}"})
    settle(log)
    assert [story(log, run.id) for run in log.runs()] == [FARE] * 24
    assert value_statuses(log) == ["quoted"] * 24


def test_settling_between_any_two_spans_records_nothing_twice_and_calls_nothing_invented(log):
    for number, order in enumerate(permutations([root(), ASKS, TOOL, ANSWERS]), 1):
        for span in order:
            send(log, span | {"traceId": f"{number:032x}"})
            settle(log)
    assert [sorted(story(log, run.id)) for run in log.runs()] == [sorted(FARE)] * 24
    assert value_statuses(log) == ["quoted"] * 24


def test_an_answer_waits_for_its_tools_span_across_a_restart(database):
    with Ledger.open("l", create=True, database=database) as log:
        send(log, root(), ANSWERS_BARELY)
        assert log.settle_traces().answers == 0
    with Ledger.open("l") as log:
        assert send(log, TOOL, ANSWERS_BARELY, TOOL) == (1, 2, 0)
        assert log.settle_traces().answers == 0
        assert log.settle_traces(quiet=0).answers == 1
        assert value_statuses(log) == ["quoted"]
        size = log.size
        assert (send(log, TOOL), settle(log).answers, log.size) == ((0, 1, 0), 0, size)


def test_a_trace_that_lacks_a_parent_is_given_longer(log):
    send(log, ANSWERS_BARELY)
    assert log.settle_traces(quiet=0).answers == 0
    assert settle(log).answers == 1
    assert value_statuses(log) == ["unchecked"]


def test_a_result_that_comes_after_its_trace_was_settled_is_still_recorded(log):
    send(log, root(), ASKS, ANSWERS_BARELY)
    settle(log)
    send(log, TOOL)
    settle(log)
    assert story(log) == [*FARE[:2], "gap result", FARE[3], FARE[2]]
    assert value_statuses(log) == ["unchecked"]


def test_a_call_first_known_from_a_bare_tool_span_is_not_recorded_again(log):
    for span in (tool_span(3, call_id=None), root(), ASKS, ANSWERS):
        send(log, span)
        settle(log)
    assert (len(bodies(log, "call.requested")), len(bodies(log, "result.served"))) == (1, 1)


def test_a_trace_that_shows_all_need_not_wait_long_for_a_parent(log):
    send(log, ASKS, ANSWERS)
    assert log.settle_traces(quiet=0).answers == 1


def test_an_invented_value_is_caught_in_the_end(log):
    send(log, root(), model_span(2, [user("Fare?")], [says("$987.65")]))
    assert [flagged.values for flagged in settle(log).unsupported] == [("$987.65",)]


def test_an_answer_is_not_called_unsupported_while_its_tools_span_may_yet_come(log):
    send(log, root(), ANSWERS_BARELY)
    size = log.size
    assert ([log.settle_traces(quiet=0).answers for _ in range(2)], log.size) == ([0, 0], size)
    send(log, TOOL)
    assert log.settle_traces(quiet=0).standings == {"consistent": 1}


def test_a_bad_span_is_rejected_alone(log):
    received = log.receive_spans(json.dumps(export(ASKS, TOOL | {"traceId": "0" * 32})))
    assert (received.accepted, received.rejected) == (1, 1)
    assert received.problems == ('span 2: "traceId" is missing, or is all zeros',)


@pytest.mark.parametrize("request_", ["", "[]", "{} {}", '{"logs": []}', '{"resourceSpans": 3}', b"\x0a\xff"])
def test_a_bad_request_writes_nothing(log, request_):
    with pytest.raises(InputError):
        log.receive_spans(request_)
    assert log.size == 1


def test_an_empty_request_is_sound(log):
    assert log.receive_spans("{}").accepted == 0


def test_erasure_covers_waiting_spans_and_bars_later_ones(log):
    send(log, ASKS)
    log.erase(next(log.runs()).id, "asked to")
    assert send(log, ASKS, TOOL) == (0, 0, 2)
    assert settle(log).calls == 0
    assert log.import_files(save(export(ASKS))).erased == 1
    assert not any(b"What is the fare" in file.read_bytes() for file in log.path.iterdir() if file.is_file())


@pytest.mark.parametrize(
    "name", ["genai-tempo-kagent", "openinference-search-agent", "openinference-smolagents"]
)
def test_real_spans_shuffled_split_and_repeated_give_what_the_file_gives(log, data, name):
    file = data / f"traces/{name}.json"
    whole = json.loads(file.read_text())
    resources = (
        whole["batches"] if isinstance(whole, dict) else [r for each in whole for r in each["resourceSpans"]]
    )
    scopes = [scope for r in resources for scope in r.get("scopeSpans") or r["instrumentationLibrarySpans"]]
    spans = [span for scope in scopes for span in scope["spans"]]
    log.import_files(file)
    for seed in range(2):
        chance = random.Random(seed)
        queue = chance.sample(spans + spans[::3], len(spans) + len(spans[::3]))
        while queue:
            with Ledger.open(f"live-{seed}", create=True) as live:
                count = chance.randint(1, len(spans) // 3)
                send(live, *queue[:count])
                del queue[:count]
        with Ledger.open(f"live-{seed}") as live:
            settle(live)
            assert story(live) == story(log)
            assert [v.outcome for v in live.verdicts()] == [v.outcome for v in log.verdicts()]
            assert len(bodies(live, "span.received")) == len(spans)
            assert live.import_files(file).unchanged == 1
