"""A model's own words never come back to it as evidence."""

import json

import pytest

from tests.importers.test_exchanges import logged
from tests.support.transcripts import bodies, calls, fare_chat, gives, save, says, user

TASK = "Find the fare. Bags are $61."
PARENT = [user("Fare and bags?"), calls("ask", json.dumps({"input": TASK}), "p")]
REPLY = "The fare is $412.50, and bags are $61."


def flagged(report):
    return [answer.values for answer in report.unsupported]


def test_a_sub_agent_in_a_request_log_works_in_a_scope(log):
    parent = logged([*PARENT, gives(REPLY, "p"), says(REPLY)])
    child = logged([user(TASK), *fare_chat(REPLY)[1:]])
    report = log.import_files(save(*(each | {"session_id": "s"} for each in (parent[0], *child, parent[1]))))
    assert (report.runs, flagged(report)) == (1, [("$61",), ("$61",)])
    assert [(each.scope, each.from_scope) for each in bodies(log, "result.served")] == [
        ("ask", None),
        (None, "ask"),
    ]


def test_a_user_who_repeats_an_argument_after_the_call_is_still_the_user(log):
    report = log.import_files(save([*PARENT, gives("ok", "p"), user(TASK), says("Bags are $61.")]))
    assert flagged(report) == []


def test_a_sub_agents_reply_without_its_work_is_no_evidence_and_a_gap(log):
    task = calls("task", '{"subagent_type": "clerk", "description": "Find the fare."}')
    report = log.import_files(save([user("Fare?"), task, gives(REPLY), says(REPLY)]))
    assert (bodies(log, "result.served")[0].from_scope, len(report.gaps), flagged(report)) == ("clerk", 1, [])


def test_the_responses_apis_agents_each_have_a_scope(log):
    child = [each | {"agent": {"agent_name": "/root/clerk"}} for each in (user(TASK), *fare_chat(REPLY)[1:])]
    waited = [
        {"type": "multi_agent_call", "call_id": "w", "action": "wait_agent", "arguments": "{}"},
        {
            "type": "multi_agent_call_output",
            "call_id": "w",
            "output": [{"type": "output_text", "text": REPLY}],
        },
    ]
    report = log.import_files(save([PARENT[0], *child, *waited, says(REPLY)]))
    assert flagged(report) == [("$61",), ("$61",)]
    assert [each.scope for each in bodies(log, "answer.served")] == ["clerk", None]


ADVICE = [
    {"type": "server_tool_use", "id": "a", "name": "advisor", "input": {}},
    {"type": "advisor_tool_result", "tool_use_id": "a", "content": {"type": "advisor_result", "text": REPLY}},
]


@pytest.mark.parametrize(
    "words",
    [
        says(ADVICE),
        says([{"type": "compaction", "content": REPLY}]),
        user(f"Here is a summary of the conversation to date:\n\n{REPLY}"),
        says(f"For context, here is the conversation so far:\n<CONVERSATION HISTORY>\n{REPLY}"),
    ],
)
def test_advice_summaries_and_handoffs_are_neither_evidence_nor_answers(log, words):
    report = log.import_files(save([*fare_chat()[:3], words, says(REPLY)]))
    assert (flagged(report), report.gaps) == ([("$61",)], {})
