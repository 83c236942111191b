"""One conversation, as each program that keeps traces gives it out."""

import csv
import json
from base64 import b64encode
from pathlib import Path

import pytest

from ledger.errors import InputError
from tests.support.transcripts import FARE, bodies, fare_chat, labels_of, save, story

CHAT = fare_chat()
TRACE, START, END = "7b" * 16, "2031-04-02T09:00:01Z", "2031-04-02T09:00:02.500Z"
NANOSECONDS = 1932886801 * 10**9
GENAI = {
    "gen_ai.input.messages": json.dumps(CHAT[:3]),
    "gen_ai.output.messages": json.dumps(CHAT[3:]),
    "session.id": "desk",
    "user.id": "ann",
}

OBSERVATION = {
    "id": "o1",
    "traceId": "t1",
    "type": "GENERATION",
    "startTime": START,
    "endTime": END,
    "input": json.dumps(json.dumps(CHAT[:3])),
    "output": CHAT[3],
}
LANGFUSE = {
    "id": "t1",
    "timestamp": START,
    "sessionId": "desk",
    "userId": "ann",
    "bookmarked": False,
    "input": "Fare?",
    "output": "As above.",
}
SNAKE = {
    "id": "o1",
    "trace_id": "t1",
    "type": "GENERATION",
    "start_time": "2031-04-02 09:00:01.000000",
    "input": CHAT[:3],
    "output": CHAT[3],
}

RUN = {
    "id": "r1",
    "trace_id": "r1",
    "name": "chat",
    "run_type": "llm",
    "dotted_order": "20310402Zr1",
    "session_id": "project",
    "start_time": START[:-1],
    "extra": {"metadata": {"thread_id": "desk", "user_id": "ann"}},
    "inputs": {"messages": CHAT[:3]},
}
ENDED = {"end_time": END, "outputs": {"choices": [{"message": CHAT[3]}]}}
PATCH = {"id": "r1", "trace_id": "r1", "dotted_order": "20310402Zr1", **ENDED}
CHAIN = {
    "id": "r0",
    "run_type": "chain",
    "start_time": START,
    "inputs": {"messages": CHAT[:1]},
    "outputs": {"messages": CHAT},
}

MLFLOW_SPAN = {
    "trace_id": b64encode(bytes.fromhex(TRACE)).decode(),
    "span_id": b64encode(bytes(7) + b"\1").decode(),
    "name": "chat",
    "start_time_unix_nano": NANOSECONDS,
    "attributes": {
        "mlflow.spanType": '"LLM"',
        "mlflow.spanInputs": json.dumps({"messages": CHAT[:3]}),
        "mlflow.spanOutputs": json.dumps(CHAT[3]),
    },
}
MLFLOW = {
    "info": {"trace_metadata": {"mlflow.trace.session": "desk", "mlflow.trace.user": "ann"}},
    "data": {"spans": [MLFLOW_SPAN]},
}

CALL = {"tool_call.id": "c1", "tool_call.function.name": "fare", "tool_call.function.arguments": "{}"}
GIVEN = [{f"message.{key}": value for key, value in each.items()} for each in CHAT[:3]]
GIVEN[1] = {"message.role": "assistant", "message.tool_calls": [CALL]}
PHOENIX = {
    "name": "chat",
    "span_kind": "LLM",
    "parent_id": None,
    "start_time": NANOSECONDS // 10**6,
    "context.trace_id": TRACE,
    "context.span_id": "a1",
    "attributes.session.id": "desk",
    "attributes.user.id": "ann",
    "attributes.tool.name": None,
    "attributes.llm.input_messages": GIVEN,
    "attributes.llm.output_messages": [{"message.role": "assistant", "message.content": CHAT[3]["content"]}],
}
DUMP = {
    "name": "chat",
    "context": {"trace_id": f"0x{TRACE}", "span_id": "0x00a1"},
    "start_time": START,
    "attributes": GENAI,
}

EXPORTS = {
    "langfuse download": [{"trace": LANGFUSE, "observations": [OBSERVATION]}],
    "langfuse api": [LANGFUSE | {"observations": [OBSERVATION]}],
    "langfuse pages": [{"data": [LANGFUSE | {"observations": ["o1"]}]}, {"data": [OBSERVATION], "meta": {}}],
    "langfuse export": [SNAKE | {"session_id": "desk", "user_id": "ann"}],
    "langsmith run": [RUN | ENDED],
    "langsmith patch": [PATCH, RUN],
    "langsmith nested": [CHAIN | {"child_runs": [RUN | ENDED | {"trace_id": None}]}],
    "mlflow trace": [MLFLOW],
    "mlflow rows": [[{"trace": json.dumps(MLFLOW), "trace_metadata": {}, "request": {"messages": CHAT[:1]}}]],
    "phoenix rows": [PHOENIX],
    "phoenix api": [{"data": [DUMP | {"span_kind": "LLM", "id": "U3Bhbjox"}]}],
    "span-dump console": [DUMP],
    "span-dump integers": [
        {"spans": [DUMP | {"context": {"trace_id": int(TRACE, 16), "span_id": 161}, "parent": {}}]}
    ],
    "span-dump javascript": [
        {
            "name": "chat",
            "traceId": TRACE,
            "spanId": "a1",
            "startTime": [NANOSECONDS // 10**9, 5],
            "attributes": GENAI,
        }
    ],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_conversation_and_labels_once(log, name):
    file = save(*EXPORTS[name])
    report = log.import_files(file)
    assert (report.formats, story(log)) == ({name.split()[0]: 1}, FARE)
    assert dict(labels_of(log, "desk")) == {"thread": "desk", "subject": "ann", "happened": START}
    assert log.import_files(file).unchanged == 1


@pytest.mark.parametrize("name", ["mlflow trace", "span-dump console", "span-dump integers"])
def test_a_trace_has_the_same_id_however_it_is_written(log, name):
    log.import_files(save(*EXPORTS[name]))
    assert bodies(log, "span.received")[0].trace == TRACE


def test_phoenixs_rows_are_read_from_csv(log):
    with Path("spans.csv").open("w", newline="") as file:
        csv.writer(file).writerows([PHOENIX.keys(), PHOENIX.values()])
    log.import_files("spans.csv")
    assert story(log, "desk") == FARE


def test_a_langfuse_trace_without_its_observations_is_judged_on_nothing(log):
    report = log.import_files(save(LANGFUSE))
    assert story(log) == ["user: Fare?", "gap message", "answer: As above."] and report.answers == 1


def test_a_bad_time_is_named(log):
    with pytest.raises(InputError, match='observation 1: "startTime" is not a time'):
        log.import_files(save(OBSERVATION | {"startTime": "Tuesday"}))
