import json
from pathlib import Path

import pytest

from ledger.importers.items import opens_as_error
from tests.support.transcripts import bodies, calls, fare_chat, gives, save, says, story, user, value_statuses

FARE = [
    "user: What is the fare?",
    "call fare {}",
    'result fare {"fare": 412.50}',
    "answer: The fare is $412.50.",
]


@pytest.mark.parametrize(
    "records",
    [
        [fare_chat()],
        [{"messages": fare_chat()}],
        [{"score": [1], "steps": fare_chat()}],
        [[{"messages": fare_chat()}]],
        [[fare_chat()]],
        [{"conversations": [{"messages": fare_chat()}]}],
        [{"tags": ["a"], "runs": [{"messages": fare_chat()}]}],
        [{"data": [], "traces": [{"ms": 3}], "messages": fare_chat()}],
        [{"messages": json.dumps(fare_chat())}],
        [{"first": {"messages": fare_chat()}}],
        fare_chat(),
        [{"type": "summary"}, *({"type": "line", "message": message} for message in fare_chat())],
    ],
)
def test_a_conversation_is_found_however_it_is_held(log, records):
    log.import_files(save(*records))
    assert story(log) == FARE


def test_each_list_of_messages_in_a_record_is_a_conversation(log):
    assert log.import_files(save({"chosen": fare_chat(), "rejected": fare_chat("No idea.")})).runs == 2


def test_an_answer_is_judged_only_on_what_had_been_served_by_then(log):
    report = log.import_files(save([user("Fare?"), says("It is $412.50."), *fare_chat()[1:3]]))
    assert [flagged.values for flagged in report.unsupported] == [("$412.50",)]
    assert log.event(report.unsupported[0].index).body.text == "It is $412.50."


def test_results_go_to_their_own_calls_though_ids_repeat(log):
    both = calls("b", call_id="x")
    both["tool_calls"] += calls("c", call_id="x")["tool_calls"] + calls("d", call_id="y")["tool_calls"]
    log.import_files(
        save(
            [
                calls("a", call_id="x"),
                user("Never mind"),
                both,
                gives("4", "y"),
                gives("2", "x"),
                gives("3", "x"),
            ]
        )
    )
    pairs = [(log.event(result.call).body.tool, result.result) for result in bodies(log, "result.served")]
    assert pairs == [("d", "4"), ("b", "2"), ("c", "3")]


def test_results_and_arguments_held_as_json_values_keep_their_spelling(log):
    Path("f").write_text(
        '[{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "t",'
        ' "input": {"x": 7.10}}]},'
        ' {"role": "tool", "tool_call_id": "1", "content": {"sd": 7.0, "sd": 1E3}}]'
    )
    log.import_files("f")
    assert story(log) == ['call t {"x":7.10}', 'result t {"sd":7.0,"sd":1E3}']


def test_bytes_that_are_not_text_are_recorded_as_they_came(log):
    Path("f").write_bytes(
        b'[{"role": "tool", "name": "t\xfe", "content": "a\xff\\u0000"},'
        b' {"role": "user", "content": "\\ud800"}]'
    )
    log.import_files("f")
    assert bodies(log, "result.served")[0].result == "a\udcff\0"


def test_an_anthropic_result_is_not_the_users_words(log):
    use = {"type": "tool_use", "id": "u", "name": "fare", "input": {}}
    result = {
        "type": "tool_result",
        "tool_use_id": "u",
        "is_error": True,
        "content": [{"type": "text", "text": "Shut"}],
    }
    thought = {"type": "thinking", "thinking": "Hm"}
    messages = [user("Fare?"), says([thought, use, {"type": "text", "text": "Looking."}]), user([result])]
    report = log.import_files(save({"system": "Be brief.", "messages": messages}))
    assert story(log) == [
        "system: Be brief.",
        "user: Fare?",
        "answer: Looking.",
        "call fare {}",
        "error fare Shut",
    ]
    assert (report.formats, report.skipped) == ({"anthropic-messages": 1}, {"reasoning block": 1})


def test_text_that_citations_cut_up_is_one_answer(log):
    blocks = [{"type": "text", "text": "It is "}, {"type": "text", "text": "sunny", "citations": [{}]}]
    log.import_files(save([says(blocks)]))
    assert story(log) == ["answer: It is sunny"]


def test_the_older_function_call_is_read(log):
    call = {"role": "assistant", "function_call": {"name": "f", "arguments": "{}"}}
    log.import_files(save([call, {"role": "function", "name": "f", "content": "1"}]))
    assert story(log) == ["call f {}", "result f 1"]


@pytest.mark.parametrize(
    "unseen",
    [
        [user([{"type": "image_url", "image_url": {"url": "https://example.com/bill.png"}}])],
        [{"type": "web_search_call", "id": "w", "action": {"query": "fare"}}],
        [calls("shot"), gives([{"type": "image", "source": {"type": "base64", "data": "AAAA"}}])],
        [calls("fare"), {"role": "tool", "tool_call_id": "c1"}],
    ],
)
def test_values_are_not_called_invented_when_the_model_saw_more_than_the_record_holds(log, unseen):
    report = log.import_files(save([user("Fare?"), *unseen, says("It is $412.50.")]))
    assert value_statuses(log) == ["unchecked"]
    assert sum(report.gaps.values()) == 1


def test_the_sources_times_are_kept_as_written(log):
    log.import_files(
        save(
            {"created_at": "2031-03-04", "messages": [user("Hi") | {"timestamp": 1700000000.25}, says("Hi")]}
        )
    )
    assert bodies(log, "message.recorded")[0].source_time == "1700000000.25"
    assert bodies(log, "answer.served")[0].source_time == "2031-03-04"
    assert next(log.runs()).imported


@pytest.mark.parametrize(
    "text",
    [
        "Error: no seat",
        " ERROR 503",
        "Error executing tool",
        "KeyError: 'a'",
        '{"error": "no"}',
        "Traceback (most recent call last):",
        "<tool_use_error>x",
        "Failed to connect",
    ],
)
def test_text_that_opens_as_an_error(text):
    assert opens_as_error(text)


@pytest.mark.parametrize(
    "text",
    [
        "Error rate: 2%",
        "Errors: 0",
        "No error",
        '{"error": null}',
        '{"error": 0.02}',
        "Failed: 0",
        "error_count=3",
        "Exceptional",
        "",
    ],
)
def test_text_that_only_speaks_of_errors(text):
    assert not opens_as_error(text)
