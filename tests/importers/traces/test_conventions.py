"""Each tracer's way of saying one conversation. `scripts/check-traces` tries the tracers themselves."""

import json

import pytest

from tests.support.transcripts import (
    FARE,
    bodies,
    calls,
    fare_chat,
    flagged,
    gives,
    imported,
    labels_of,
    model_span,
    root,
    says,
    span,
    story,
    tool_span,
    user,
)

CHAT = fare_chat()
ASKED, SERVED, ANSWER = CHAT[0]["content"], CHAT[2]["content"], CHAT[3]["content"]
COMPLETION = {"id": "r2", "model": "m", "choices": [{"message": CHAT[3]}]}
ITEMS = [
    CHAT[0],
    {"type": "function_call", "call_id": "c1", "name": "fare", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "c1", "output": SERVED},
]
LISTING = {"role": "tool", "content": {"type": "function", "function": {"name": "fare"}}}
VERCEL = [
    {"role": "user", "content": [{"type": "text", "text": ASKED}]},
    {
        "role": "assistant",
        "content": [{"type": "tool-call", "toolCallId": "c1", "toolName": "fare", "input": {}}],
    },
    {
        "role": "tool",
        "content": [{"type": "tool-result", "toolCallId": "c1", "output": {"type": "text", "value": SERVED}}],
    },
]


def flat(prefix, *messages):
    return {
        f"{prefix}.{at}.message.{key}": value
        for at, each in enumerate(messages)
        for key, value in each.items()
    }


def langfuse(kind, given, returned):
    return {
        f"langfuse.observation.{key}": value
        for key, value in (("type", kind), ("input", given), ("output", returned))
    }


def mlflow(kind, given, returned):
    return {
        f"mlflow.span{key}": json.dumps(value)
        for key, value in (("Type", kind), ("Inputs", given), ("Outputs", returned))
    }


def parts(role, *each):
    return {"role": role, "parts": list(each)}


ANTHROPIC_CALL = {
    "role": "assistant",
    "tool_calls.0.tool_call.id": "c1",
    "tool_calls.0.tool_call.function.name": "fare",
    "contents.0.message_content.type": "tool_use",
    "contents.0.tool_call.id": "c1",
    "contents.0.tool_call.function.name": "fare",
}
LLM = {"openinference.span.kind": "LLM"}
MODELS = {
    "encoded twice": {
        "gen_ai.input.messages": json.dumps(json.dumps(CHAT[:3])),
        "gen_ai.output.messages": json.dumps(json.dumps(CHAT[3:])),
    },
    "openinference, anthropic": LLM
    | flat("llm.input_messages", CHAT[0], ANTHROPIC_CALL, CHAT[2])
    | flat("llm.output_messages", CHAT[3]),
    "openinference, bodies alone": LLM | {"input.value": {"messages": CHAT[:3]}, "output.value": COMPLETION},
    "vercel": {
        "ai.operationId": "ai.streamText.doStream",
        "ai.prompt.messages": VERCEL,
        "ai.response.text": ANSWER,
    },
    "mlflow": mlflow("CHAT_MODEL", {"model": "m", "messages": CHAT[:3]}, COMPLETION),
    "mlflow, arguments left out": mlflow(
        "LLM",
        {"input": ITEMS, "instructions": "<openai.Omit object at 0x7f00>", "conversation": "NOT_GIVEN"},
        {"object": "response", "output": CHAT[3:]},
    ),
    "langfuse": langfuse("generation", {"tools": [], "messages": CHAT[:3]}, CHAT[3]),
    "langfuse, tools listed": langfuse("generation", [*CHAT[:3], LISTING], ANSWER),
    "langfuse, decorated": langfuse(
        "generation", {"args": [], "kwargs": {"input": ITEMS}}, json.dumps(ANSWER)
    ),
    "langsmith": {
        "langsmith.span.kind": "llm",
        "gen_ai.prompt": {"messages": [CHAT[:3]]},
        "gen_ai.completion": {
            "generations": [[{"text": ANSWER, "message": {"type": "ai", "content": ANSWER}}]]
        },
    },
}


@pytest.mark.parametrize("name", MODELS)
def test_a_models_span_is_read(log, name):
    imported(log, root(), span(2, MODELS[name]))
    assert story(log) == FARE


TOOL_MESSAGE = {"type": "tool", "content": SERVED, "tool_call_id": "c1", "artifact": "unseen"}
TOOLS = {
    "vercel": {
        "ai.operationId": "ai.toolCall",
        "ai.toolCall.args": "{}",
        "ai.toolCall.result": json.dumps(SERVED),
    },
    "mlflow": mlflow("TOOL", {}, SERVED),
    "langfuse": langfuse("tool", {"args": [], "kwargs": {}}, SERVED),
    "langfuse, before it had types": langfuse("span", "{}", TOOL_MESSAGE),
    "langsmith": {
        "langsmith.span.kind": "tool",
        "gen_ai.prompt": "{}",
        "gen_ai.completion": {"output": SERVED},
    },
    "openllmetry": {
        "traceloop.span.kind": "tool",
        "traceloop.entity.input": {"inputs": {}, "tags": [], "metadata": {"step": 7}},
        "traceloop.entity.output": {"output": TOOL_MESSAGE, "kwargs": {}},
    },
    "openinference": {
        "openinference.span.kind": "TOOL",
        "input.value": "{}",
        "output.value": {"type": "tool", "data": TOOL_MESSAGE},
    },
}


@pytest.mark.parametrize("name", TOOLS)
def test_a_tools_span_is_read_without_what_the_tracer_wraps_it_in(log, name):
    imported(log, root(), span(3, TOOLS[name], name="fare"), model_span(4, CHAT[:1], CHAT[3:]))
    assert story(log) == FARE


def test_any_agent_gives_the_input_once(log):
    kind = {"gen_ai.operation.name": "call_llm"}
    asks = kind | {
        "gen_ai.input.messages": CHAT[:1],
        "gen_ai.output": [{"tool.name": "fare", "tool.args": "{}"}],
    }
    tool = {"gen_ai.tool.name": "fare", "gen_ai.tool.args": "{}", "gen_ai.output": SERVED}
    imported(log, root(), span(2, asks), span(3, tool), span(4, kind | {"gen_ai.output": ANSWER}))
    assert story(log) == FARE


def test_a_hosted_tool_is_read_from_the_body_where_the_flat_messages_only_name_it(log):
    hosted = {"type": "mcp_call", "id": "c1", "name": "fare", "arguments": "{}", "output": SERVED}
    attributes = flat("llm.input_messages", CHAT[0]) | flat("llm.output_messages", ANTHROPIC_CALL, CHAT[3])
    imported(log, root(), span(2, LLM | attributes | {"output.value": {"output": [hosted, CHAT[3]]}}))
    assert story(log) == FARE


def test_dropped_attributes_are_no_gap_while_the_body_is_there(log):
    cut = flat("llm.input_messages", CHAT[0], {"role": "assistant"}) | MODELS["openinference, bodies alone"]
    imported(log, root(), span(2, cut, droppedAttributesCount=4))
    assert story(log) == FARE


def test_a_server_tool_has_its_arguments(log):
    made = {"type": "server_tool_call", "id": "s", "name": "run", "server_tool_call": {"code": "sum()"}}
    imported(log, root(), model_span(2, CHAT[:1], [parts("assistant", made)]))
    assert json.loads(bodies(log, "call.requested")[0].arguments) == {"code": "sum()"}


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.input.messages": CHAT[:1], "gen_ai.output.messages": [says("One."), says("Two.")]},
        LLM
        | flat("llm.input_messages", CHAT[0])
        | flat("llm.output_messages", says("One."), says("Two."))
        | {"output.value": {"choices": [{"message": says("One.")}, {"message": says("Two.")}]}},
        {
            "gen_ai.prompt.0.content": ASKED,
            "gen_ai.completion.0.content": "One.",
            "gen_ai.completion.1.content": "Two.",
        },
    ],
)
def test_only_the_first_choice_is_the_answer(log, attributes):
    report = imported(log, root(), span(2, attributes))
    assert (story(log)[1:], report.skipped) == (["answer: One."], {"alternative choice": 1})


SPOKEN = {"gen_ai.input.messages": CHAT[:1], "gen_ai.output.messages": CHAT[3:]}
BESIDE_A_FILE = {
    "role": "user",
    "contents.1.message_content.type": "text",
    "contents.1.message_content.text": ASKED,
}


@pytest.mark.parametrize(
    "attributes",
    [
        SPOKEN | {"gen_ai.system_instructions_ref": "file:///prompt.json"},
        SPOKEN | {"gen_ai.request.previous_response.id": "r1"},
        LLM | flat("llm.input_messages", BESIDE_A_FILE) | flat("llm.output_messages", CHAT[3]),
        mlflow("CHAT_MODEL", {"input": ASKED, "model": "m", "previous_response_id": "r1"}, COMPLETION),
        langfuse("generation", json.dumps({"messages": CHAT[:3]})[:70], ANSWER),
    ],
    ids=["instructions elsewhere", "earlier turns", "a file", "earlier turns in mlflow", "cut short"],
)
def test_what_the_model_saw_and_the_span_lacks_is_a_gap(log, attributes):
    report = imported(log, root(), span(2, attributes))
    assert (report.answers, len(report.gaps), flagged(report)) == (1, 1, [])


def test_a_response_with_its_content_taken_out_is_no_answer(log):
    hollow = LLM | {"input.value": {"model": "m"}, "output.value": {"id": "r2", "model": "m"}}
    imported(log, root(), span(2, hollow))
    assert story(log) == ["gap message", "gap answer"]


def test_a_response_that_the_trace_holds_can_be_gone_on_from(log):
    first = model_span(2, CHAT[:1], CHAT[1:2], {"gen_ai.response.id": "r1"})
    second = model_span(4, CHAT[2:3], CHAT[3:], {"gen_ai.request.previous_response.id": "r1"})
    imported(log, root(), first, tool_span(3, SERVED), second)
    assert story(log) == FARE


def test_a_call_and_its_result_may_have_different_ids_in_the_history(log):
    history = [CHAT[0], calls("fare", call_id="item-1"), gives(SERVED, "c1"), CHAT[3], user("Again?")]
    imported(log, root(), model_span(2, history, [says("$412.50.")]))
    assert story(log)[:3] == FARE[:3] and not bodies(log, "gap.noted")


@pytest.mark.parametrize(
    "named",
    [
        {"gen_ai.conversation.id": "t", "user.id": "u", "gen_ai.request.model": "m"},
        {"metadata": {"thread_id": "t", "user_id": "u"}, "llm.model_name": "m"},
        {"ai.telemetry.metadata.sessionId": "t", "ai.telemetry.metadata.userId": "u", "ai.model.id": "m"},
        {"mlflow.trace.session": "t", "mlflow.trace.user": "u", "mlflow.llm.model": '"m"'},
        {"traceloop.association.properties.thread_id": "t", "enduser.id": "u", "gen_ai.response.model": "m"},
    ],
)
def test_the_run_is_labelled(log, named):
    began = 1_720_000_000 * 10**9
    imported(log, model_span(2, CHAT[:3], CHAT[3:], named, parent=None, start=began))
    expected = {"thread": "t", "subject": "u", "model": "m", "happened": "2024-07-03T09:46:40Z"}
    assert sorted(labels_of(log, "t")) == sorted(expected.items())
