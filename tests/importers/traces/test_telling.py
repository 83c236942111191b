import json

import pytest

from tests.support.transcripts import (
    FARE,
    bodies,
    calls,
    export,
    fare_chat,
    gives,
    imported,
    model_span,
    root,
    save,
    says,
    span,
    story,
    tool_span,
    user,
    value_statuses,
)

CHAT = fare_chat()
ASKS, ANSWERS = model_span(2, CHAT[:1], CHAT[1:2]), model_span(4, CHAT[:3], CHAT[3:])


def test_the_result_is_recorded_as_the_model_was_given_it(log):
    imported(log, root(), ASKS, tool_span(3, '{"wrapped": {"fare": 412.5}}'), ANSWERS)
    assert story(log) == FARE
    assert bodies(log, "answer.served")[0].source_time == "45"


def test_a_tools_span_supplies_what_the_models_spans_do_not_show(log):
    imported(
        log, root(), ASKS, tool_span(3, '{"fare": 412.50}', call_id=None), model_span(4, CHAT[:1], CHAT[3:])
    )
    assert story(log) == FARE


def test_a_tool_whose_span_failed_is_marked_failed(log):
    imported(log, root(), ASKS, tool_span(3, status={"code": 2, "message": "down"}), ANSWERS)
    assert bodies(log, "result.served")[0].failed


def test_genai_parts_are_read_from_structured_attributes_with_their_spelling(log):
    def typed(value):
        if isinstance(value, dict):
            return {
                "kvlistValue": {"values": [{"key": key, "value": typed(each)} for key, each in value.items()]}
            }
        if isinstance(value, list):
            return {"arrayValue": {"values": [typed(each) for each in value]}}
        return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}

    given = [
        {"role": "user", "parts": [{"type": "text", "content": "Seats?"}]},
        {
            "role": "assistant",
            "parts": [{"type": "tool_call", "id": "c", "name": "seats", "arguments": {"row": 4}}],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": {"free": 31}}]},
    ]
    chat = model_span(2, answered=[{"role": "assistant", "parts": [{"type": "text", "content": "31."}]}])
    chat["attributes"].append({"key": "gen_ai.input.messages", "value": typed(given)})
    imported(log, root(), chat)
    assert story(log) == ["user: Seats?", 'call seats {"row":4}', 'result seats {"free":31}', "answer: 31."]


def test_messages_in_span_events_are_read(log):
    def event(name, content):
        return {
            "name": name,
            "attributes": [{"key": "gen_ai.event.content", "value": {"stringValue": json.dumps(content)}}],
        }

    events = [
        event("gen_ai.user.message", {"content": "Hi"}),
        event("gen_ai.choice", {"message": {"content": "Hello"}}),
    ]
    imported(log, root(), model_span(2, events=events))
    assert story(log) == ["user: Hi", "answer: Hello"]


def test_an_agents_span_stands_in_for_models_that_were_not_traced(log):
    agent = {
        "openinference.span.kind": "AGENT",
        "input.value": "What is the fare?",
        "output.value": "The fare is $412.50.",
    }
    imported(log, span(1, agent, parent=None, end=1000), tool_span(3, '{"fare": 412.50}'))
    assert story(log) == FARE


def test_a_call_traced_by_two_libraries_is_one_call_and_two_calls_are_two(log):
    hello = [user("Hi")], [says("Hello")]
    twice = model_span(2, *hello, start=20, end=40), model_span(3, *hello, start=21, end=39)
    assert (
        imported(log, root(), *twice, model_span(5, *hello), model_span(6, parent=2, start=22)).answers == 2
    )
    assert not bodies(log, "gap.noted")


def test_answers_of_earlier_turns_are_not_judged_again(log):
    imported(log, root(), model_span(2, [*CHAT, user("Again?")], [says("Still $412.50.")]))
    assert story(log)[3:] == ["assistant: The fare is $412.50.", "user: Again?", "answer: Still $412.50."]
    assert value_statuses(log) == ["quoted"]


REDACTED = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    "llm.input_messages.0.message.content": "__REDACTED__",
    "llm.output_messages.0.message.content": "The fare is $412.50.",
}


@pytest.mark.parametrize(
    "spans",
    [
        [root(), model_span(4, None, CHAT[3:])],
        [root(), span(4, REDACTED)],
        [root(), model_span(4, json.dumps(CHAT[:3])[:60], CHAT[3:])],
        [root(), tool_span(3), model_span(4, CHAT[:1], CHAT[3:])],
        [root(), ASKS, model_span(4, CHAT[:1], CHAT[3:])],
        [root(), model_span(4, CHAT[:1], CHAT[3:], droppedAttributesCount=3)],
        [model_span(4, CHAT[:1], CHAT[3:])],
        [
            span(
                1,
                {"openinference.span.kind": "AGENT", "input.value": "Fare?", "output.value": "$412.50"},
                parent=None,
            )
        ],
    ],
    ids=[
        "no input",
        "masked",
        "cut short",
        "no result",
        "no tool span",
        "dropped attributes",
        "no parent",
        "only an agent",
    ],
)
def test_what_was_not_captured_is_said_and_not_held_against_the_answer(log, spans):
    assert imported(log, *spans).gaps
    assert value_statuses(log) == ["unchecked"]


@pytest.mark.parametrize(
    "others", [[root(), ASKS, tool_span(3, "412.50")], []], ids=["whole", "spans missing"]
)
def test_an_invented_value_is_caught_when_the_span_shows_all_that_the_model_saw(log, others):
    imported(log, *others, model_span(4, CHAT[:3], [says("The fare is $987.65.")]))
    assert value_statuses(log) == ["contradicted"]


def test_with_capture_off_nothing_is_made_up(log):
    imported(log, root(), model_span(2), tool_span(3))
    assert story(log) == ["gap message", "gap answer", "call fare {}", "gap arguments", "gap result"]


def test_a_trace_that_has_grown_adds_only_what_is_new(log):
    imported(log, root(), ASKS)
    report = imported(log, root(), ASKS, tool_span(3, "x"), ANSWERS)
    assert (report.runs, report.spans, story(log)) == (0, 2, FARE)


def test_a_trace_spread_over_files_is_one_run_and_others_are_reported(log):
    files = save(export(ANSWERS, root(trace="cd" * 16)), name="a"), save(export(root(), ASKS), name="b")
    report = log.import_files(*files)
    assert story(log) == FARE
    assert report.skipped == {"trace with no span of a model or a tool": 1}


def test_the_same_tool_called_twice_keeps_both_results(log):
    history = [user("Poll"), calls("job"), gives("running"), calls("job"), gives("done")]
    models = (
        model_span(2 * n + 2, history[: 2 * n + 1], [each])
        for n, each in enumerate([*history[1::2], says("Done")])
    )
    imported(log, root(), *models, tool_span(3, "running", tool="job"), tool_span(5, "done", tool="job"))
    assert story(log)[1:] == [
        "call job {}",
        "result job running",
        "call job {}",
        "result job done",
        "answer: Done",
    ]
