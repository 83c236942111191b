"""Whose words each thing in a trace is."""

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
    model_span,
    root,
    says,
    send,
    settle,
    span,
    story,
    tool_span,
    user,
)

CHAT = fare_chat()
PROMPT, REPLY = "Is the levy $73.19?", "The levy is $73.19."
ARGUMENTS = json.dumps({"input": PROMPT})
AGENT = {"gen_ai.operation.name": "invoke_agent"}


def around(*within, arguments=ARGUMENTS, result=REPLY, answer="It is $73.19."):
    """A parent that calls the tool `ask`, whose span is number 3 and lasts from 30 to 80."""
    history = [user("And the levy?"), calls("ask", arguments), gives(result)]
    tool = tool_span(3, result, tool="ask", arguments=arguments, end=80)
    return (
        root(),
        model_span(2, history[:1], history[1:2]),
        tool,
        *within,
        model_span(9, history, [says(answer)]),
    )


def expert(parent, prompt=PROMPT, reply=REPLY):
    return model_span(5, [user(prompt)], [says(reply)], parent=parent)


@pytest.mark.parametrize(
    "within",
    [[expert(3)], [span(4, AGENT, parent=3, end=70), expert(4)], [span(4, AGENT, end=70), expert(4)]],
    ids=["a model in the tool", "an agent in the tool", "an agent beside the tool"],
)
def test_a_figure_that_models_pass_between_them_supports_neither(log, within):
    report = imported(log, *around(*within))
    (result,) = bodies(log, "result.served")
    assert [answer.scope for answer in bodies(log, "answer.served")] == [result.from_scope, None]
    assert result.from_scope == "ask-000003" and flagged(report) == ["$73.19"] * 2


def test_what_a_sub_agent_was_served_supports_its_parent(log):
    history = [user("Levy?"), calls("levy", call_id="c2"), gives('{"levy": 73.19}', "c2")]
    within = (
        model_span(4, history[:1], history[1:2], parent=3),
        model_span(6, history, [says(REPLY)], parent=3),
    )
    report = imported(log, *around(*within, arguments='{"input": "Levy?"}'))
    assert [(each.scope, each.from_scope) for each in bodies(log, "result.served")] == [
        ("ask-000003", None),
        (None, "ask-000003"),
    ]
    assert (report.answers, flagged(report), report.gaps) == (2, [], {})


def test_an_agent_that_only_runs_at_the_same_time_is_no_sub_agent(log):
    imported(log, *around(span(4, AGENT, end=70), expert(4, "Any news?", "None today.")))
    assert [answer.scope for answer in bodies(log, "answer.served")] == [None, None]


def test_the_rows_of_a_query_that_a_model_wrote_are_evidence(log):
    writer = expert(3, "Levy?", "SELECT levy FROM levies")
    report = imported(log, *around(writer, arguments='{"input": "Levy?"}', result='[{"levy": 73.19}]'))
    assert (bodies(log, "result.served")[0].from_scope, flagged(report)) == (None, [])


def test_a_page_that_a_tool_puts_in_a_prompt_is_evidence_and_its_arguments_are_not(log):
    reader = expert(3, "Page: the levy is $73.19.\nQuestion: Is it $58.25?", "It is $73.19, not $58.25.")
    spans = around(reader, arguments='{"input": "Is it $58.25?"}', result="It is $73.19, not $58.25.")
    assert flagged(imported(log, *spans)) == ["$58.25"]


def test_a_draft_that_the_next_prompt_quotes_is_not_the_users_word(log):
    draft = model_span(2, [user("And the levy?")], [says(REPLY)])
    polish = model_span(3, [user(f"Polish this: {REPLY}")], [says("It is $73.19.")])
    assert flagged(imported(log, root(), draft, polish)) == ["$73.19"] * 2


def test_what_a_guardrail_says_is_no_answer(log):
    guard = span(5, {"openinference.span.kind": "GUARDRAIL"}, end=70)
    judge = model_span(6, [user("Is $99.10 safe?")], [says("Safe: 0.97")], parent=5)
    report = imported(log, root(), model_span(4, CHAT[:3], CHAT[3:]), guard, judge)
    assert report.answers == 1
    assert [bool(message.scope) for message in bodies(log, "message.recorded")] == [False, True, True]


SUMMARY = user("Here is a summary of the conversation to date:\n\nThe levy was $73.19.")


def test_a_summary_is_neither_an_answer_nor_evidence(log):
    writer = model_span(
        5, [user("Sum up.")], [says("The levy was $73.19.")], {"metadata": {"lc_source": "summarization"}}
    )
    after = model_span(6, [SUMMARY, user("And the levy?")], [says(REPLY)])
    report = imported(log, root(), model_span(4, CHAT[:3], CHAT[3:]), writer, after)
    assert (report.answers, flagged(report), report.gaps) == (2, ["$73.19"], {})


def test_a_summary_of_turns_that_are_not_there_is_a_gap(log):
    writer = model_span(
        5, [user("Sum up.")], [says("The levy was $73.19.")], {"metadata": {"lc_source": "summarization"}}
    )
    report = imported(log, root(), writer, model_span(6, [SUMMARY, user("And the levy?")], [says(REPLY)]))
    assert report.gaps and not flagged(report)


def test_a_sub_agent_that_was_settled_before_its_tools_span_came_is_not_recorded_again(log):
    spans = around(expert(3))
    send(log, spans[1], spans[3])
    settle(log)
    send(log, *spans)
    settle(log)
    assert [answer.text for answer in bodies(log, "answer.served")] == [REPLY, "It is $73.19."]


def test_a_handoff_is_one_call_even_if_the_next_agent_is_not_shown_it(log):
    asks = model_span(2, CHAT[:1], [calls("transfer_to_clerk", call_id="c0")])
    handoff = span(3, {"openinference.span.kind": "TOOL", "output.value": "clerk"}, name="handoff to clerk")
    report = imported(log, root(), asks, handoff, model_span(4, CHAT[:3], CHAT[3:]))
    assert [call.tool for call in bodies(log, "call.requested")] == ["transfer_to_clerk", "fare"]
    assert not report.gaps


def test_documents_are_evidence_unless_a_tool_retrieved_them_and_kept_them_back(log):
    found = {
        "openinference.span.kind": "RETRIEVER",
        "input.value": "levy",
        "retrieval.documents.0.document.content": REPLY,
    }
    assert not flagged(imported(log, root(), span(3, found), model_span(4, CHAT[:1], [says(REPLY)])))
    spans = around(span(4, found, parent=3), arguments="{}", result="Nothing fit.")
    report = imported(log, *(each | {"traceId": "cd" * 16} for each in spans))
    assert (flagged(report), report.skipped) == (["$73.19"], {"retrieval within a tool": 1})


QUOTE = '{"fare": 412.50, "levy": 73.19}'
TAKEN = {"type": "tool", "tool_call_id": "c2", "content": "Returning structured response: fare=412.5"}


@pytest.mark.parametrize(
    ("tool", "also", "state"),
    [
        ("final_result", {}, {}),
        ("quote", {"model_request_parameters": {"output_tools": [{"name": "quote"}]}}, {}),
        ("Quote", {}, {"openinference.span.kind": "CHAIN", "output.value": {"messages": [TAKEN]}}),
    ],
)
def test_structured_output_is_the_answer(log, tool, also, state):
    answers = model_span(4, CHAT[:3], [calls(tool, QUOTE, "c2")], also)
    report = imported(log, span(1, state, parent=None, end=1000), answers)
    assert (story(log), flagged(report)) == ([*FARE[:3], f"answer: {QUOTE}"], ["73.19"])


def test_structured_output_that_was_turned_down_is_neither_judged_nor_evidence(log):
    tried = calls("final_result", '{"levy": "73.19"}', "c2")
    complaint = gives('levy: "73.19" is no number. Fix the errors and try again.', "c2")
    again = model_span(5, [*CHAT[:3], tried, complaint], [calls("final_result", QUOTE, "c3")])
    report = imported(log, root(), model_span(4, CHAT[:3], [tried]), again)
    assert (story(log), flagged(report)) == ([*FARE[:3], f"answer: {QUOTE}"], ["73.19"])
