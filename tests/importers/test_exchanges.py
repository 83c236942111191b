import json

import pytest

from tests.support.transcripts import bodies, calls, fare_chat, gives, save, says, story, user, value_statuses


def logged(messages, window=99):
    """The exchanges that a client would have had, sending at most `window` messages in each."""
    return [
        {
            "request": {"model": "m", "messages": messages[:at][-window:]},
            "response": {"choices": [{"message": message}]},
        }
        for at, message in enumerate(messages)
        if message["role"] == "assistant"
    ]


def test_interleaved_conversations_that_open_alike_are_told_apart(log):
    one, other = (
        [user("Hi"), says("Hello"), user(name), says(f"Bye {name}"), user("Bye"), says("Bye")]
        for name in "AB"
    )
    log.import_files(save(*(each for pair in zip(logged(one), logged(other), strict=True) for each in pair)))
    assert [[line.partition(": ")[2] for line in story(log, run.id)] for run in log.runs()] == [
        [message["content"] for message in messages] for messages in (one, other)
    ]


@pytest.mark.parametrize("wrap", [lambda each: each, lambda each: [{"exchanges": each}], lambda each: [each]])
def test_a_history_that_loses_its_start_is_still_one_conversation(log, wrap):
    messages = [each for n in "abcde" for each in (user("yes"), says(f"Then {n}?"))]
    report = log.import_files(save(*wrap(logged(messages, window=5))))
    assert (report.runs, report.messages, report.answers) == (1, 5, 5)


def test_a_log_that_has_grown_adds_only_its_new_exchanges(log):
    log.import_files(save(*logged(fare_chat())[:1]))
    report = log.import_files(save(*logged(fare_chat())))
    assert (report.runs, report.calls, report.results, report.answers) == (0, 0, 1, 1)


def test_a_call_that_the_client_respells_is_not_recorded_twice(log):
    first, _ = logged([user("Go"), calls("t", '{"a":1,"b":2}'), gives("ok"), says("Done")])
    _, second = logged([user("Go"), calls("t", '{"b": 2, "a": 1}'), gives("ok"), says("Done")])
    log.import_files(save(first, second))
    assert story(log) == ["user: Go", 'call t {"a":1,"b":2}', "result t ok", "answer: Done"]


def test_a_failed_request_and_its_retry_are_one_turn(log):
    (sound,) = logged([user("Hi"), says("Hello")])
    report = log.import_files(save(sound | {"response": {"error": {"message": "busy"}}}, sound))
    assert story(log) == ["user: Hi", "answer: Hello"]
    assert report.skipped == {"failed request": 1}


def test_bodies_logged_as_text_are_read(log):
    log.import_files(
        save(
            *({key: {"body": json.dumps(body)} for key, body in each.items()} for each in logged(fare_chat()))
        )
    )
    assert bodies(log, "result.served")[0].result == '{"fare": 412.50}'


def responses_exchange(number, given, output, previous=None):
    request = {"model": "m", "input": given, "previous_response_id": previous}
    return {"request": request, "response": {"id": f"r{number}", "output": output}}


def test_a_request_that_points_back_joins_its_conversation(log):
    call = {"type": "function_call", "call_id": "c", "name": "fare", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": "$412.50"}
    log.import_files(
        save(responses_exchange(1, "Fare?", [call]), responses_exchange(2, [result], [says("$412.50")], "r1"))
    )
    assert story(log) == ["user: Fare?", "call fare {}", "result fare $412.50", "answer: $412.50"]


def test_turns_that_only_the_provider_holds_are_a_gap(log):
    log.import_files(save(responses_exchange(2, "Again?", [says("$412.50")], "r1")))
    assert value_statuses(log) == ["unchecked"]


def chat_chunk(**delta):
    return {"choices": [{"index": 0, "delta": delta}]}


STREAMS = {
    "chat": [
        chat_chunk(content="One "),
        chat_chunk(content="moment"),
        chat_chunk(tool_calls=[{"index": 0, "id": "c", "function": {"name": "t", "arguments": '{"x":'}}]),
        chat_chunk(tool_calls=[{"index": 0, "function": {"arguments": "7.10}"}}]),
    ],
    "anthropic": [
        {"type": "message_start"},
        {"index": 0, "content_block": {"type": "text", "text": ""}},
        *({"index": 0, "delta": {"text": text}} for text in ("One ", "moment")),
        {"index": 1, "content_block": {"type": "tool_use", "id": "c", "name": "t", "input": {}}},
        *({"index": 1, "delta": {"partial_json": text}} for text in ('{"x":', "7.10}")),
    ],
    "responses": [
        {"response": {"output": []}},
        {
            "response": {
                "output": [
                    says("One moment"),
                    {"type": "function_call", "name": "t", "arguments": '{"x":7.10}'},
                ]
            }
        },
    ],
}


@pytest.mark.parametrize("api", STREAMS)
@pytest.mark.parametrize("as_events", [False, True])
def test_a_streamed_response_is_put_together(log, api, as_events):
    events = "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in STREAMS[api]) + "data: [DONE]\n"
    log.import_files(
        save({"request": {"messages": [user("Go")]}, "response": events if as_events else STREAMS[api]})
    )
    assert story(log) == ["user: Go", "answer: One moment", 'call t {"x":7.10}']
