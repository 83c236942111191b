"""How chat clients, gateways and training sets spell the same conversation."""

import json

import pytest

from tests.support.transcripts import save, story

ASKED, SERVED, SAID = "What is the fare?", '{"fare": 412.50}', "The fare is $412.50."
QUESTION, ANSWER = {"role": "user", "content": ASKED}, {"role": "assistant", "content": SAID}
CALL = {"id": "c1", "type": "function", "function": {"name": "fare", "arguments": "{}"}}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": SERVED}
SHORT = [f"user: {ASKED}", f"answer: {SAID}"]
WHOLE = [SHORT[0], "call fare {}", f"result fare {SERVED}", SHORT[1]]

LOOPS = {
    "calls in camel case": [{"role": "assistant", "toolCalls": [CALL]}, RESULT, ANSWER],
    "a call saved with its result": [
        {**ANSWER, "toolCalls": [{"id": "c1", "name": "fare", "args": {}, "result": SERVED}]}
    ],
    "calls as the content": [{"role": "assistant", "content": json.dumps([CALL])}, RESULT, ANSWER],
    "harmony": [
        {"role": "assistant", "channel": "analysis", "content": "It may be $9."},
        {"role": "assistant", "channel": "commentary", "recipient": "functions.fare", "content": "{}"},
        {"role": "tool", "name": "fare", "content": SERVED},
        {**ANSWER, "channel": "final"},
    ],
    "gemini's stream": [
        {"type": "tool_use", "tool_name": "fare", "tool_id": "c1", "parameters": {}},
        {"type": "tool_result", "tool_id": "c1", "status": "success", "output": SERVED},
        {"type": "message", "role": "assistant", "content": SAID[:8], "delta": True},
        {"type": "message", "role": "assistant", "content": SAID[8:], "delta": True},
    ],
}


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
def test_a_tool_loop_is_read_however_it_is_spelled(log, loop):
    assert log.import_files(save([QUESTION, *loop])).gaps == {}
    assert story(log) == WHOLE


def test_a_final_answer_given_through_a_tool_is_the_answer(log):
    call = {**CALL, "function": {"name": "final_answer", "arguments": json.dumps({"answer": SAID})}}
    log.import_files(
        save([QUESTION, {"role": "assistant", "tool_calls": [call]}, {**RESULT, "content": SAID}])
    )
    assert story(log) == SHORT


def test_a_thread_that_is_listed_from_the_newest_is_turned_round(log):
    listed = [
        {**each, "object": "thread.message", "created_at": at} for at, each in enumerate([QUESTION, ANSWER])
    ]
    log.import_files(save({"object": "list", "data": listed[::-1]}))
    assert story(log) == SHORT


@pytest.mark.parametrize(
    "record",
    [
        {"req": {"messages": [QUESTION]}, "res": {"choices": [{"message": ANSWER}]}},
        {"input": {"inputBodyJson": {"messages": [QUESTION]}}, "output": {"outputBodyJson": ANSWER}},
    ],
)
def test_a_gateway_logs_both_bodies(log, record):
    log.import_files(save(record))
    assert story(log) == SHORT


def test_the_text_of_an_attached_file_is_evidence(log):
    attached = {**QUESTION, "attachments": [{"file_name": "fares.txt", "extracted_content": SERVED}]}
    assert log.import_files(save([attached, ANSWER])).standings == {"consistent": 1}


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [{**QUESTION, "files": [{"name": "fares.png"}]}, ANSWER]},
        {"messages": [QUESTION, ANSWER], "images": ["fares.png"]},
        {"messages": [QUESTION, {**ANSWER, "sources": [{"url": "https://example.org/fares"}]}]},
        {"user_input": ASKED, "retrieved_contexts": None, "response": SAID},
    ],
)
def test_evidence_that_was_not_saved_is_a_gap(log, record):
    report = log.import_files(save(record))
    assert (sum(report.gaps.values()), report.unsupported) == (1, ())


@pytest.mark.parametrize(
    "record",
    [
        {"Question": ASKED, "Contexts": [SERVED], "Answer": SAID},
        {"query": ASKED, "source_documents": [SERVED], "result": SAID},
        {"columns": ["question", "contexts", "answer"], "data": [[ASKED, [SERVED], SAID]]},
        {"turns": [{"input": ASKED, "retrievalContext": [SERVED], "actualOutput": SAID}]},
    ],
)
def test_a_row_is_read_under_other_names(log, record):
    log.import_files(save(record))
    assert story(log) == [SHORT[0], f"result retrieval {SERVED}", SHORT[1]]
