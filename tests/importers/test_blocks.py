"""Each kind of block, item and role is recorded, noted as a gap, or counted."""

import json

import pytest

from ledger.importers.authorship import attributed
from ledger.importers.items import Answer, Call, Gap, Omitted, Result, Said
from ledger.importers.jsonvalues import parsed
from ledger.importers.messages import items_of
from tests.support.transcripts import calls, fare_chat, gives, save, says, story, user


def told(*messages):
    def line(item):
        match item:
            case Said():
                return f"{item.role.value}: {item.text}"
            case Answer():
                return f"answer: {item.text}"
            case Call():
                return f"call {item.tool} {item.arguments}"
            case Result():
                return f"{'error' if item.failed else 'result'} {item.tool} {item.text}"
            case Gap():
                return "gap"
            case Omitted():
                return "skipped"

    return [line(item) for item in attributed(items_of(parsed(json.dumps(messages))))]


def text(words):
    return {"type": "text", "text": words}


def gemini(role, *parts):
    return {"role": role, "parts": list(parts)}


def vercel_result(output):
    return {
        "role": "tool",
        "content": [{"type": "tool-result", "toolCallId": "c1", "toolName": "pay", "output": output}],
    }


PDF = {"type": "document", "source": {"type": "base64", "data": "AAAA"}}
PAY = calls("pay")
CASES = {
    "a document's title and context": (
        [
            user(
                [
                    {
                        "type": "document",
                        "title": "Bill",
                        "context": "Due $7",
                        "source": {"type": "text", "data": "Thanks"},
                    }
                ]
            )
        ],
        ["user: Bill\nDue $7\nThanks"],
    ),
    "a document of blocks": (
        [user([{"type": "document", "source": {"type": "content", "content": [text("a"), text("b")]}}])],
        ["user: a\nb"],
    ),
    "a PDF's title": ([user([PDF | {"title": "Bill"}])], ["user: Bill", "gap"]),
    "a change of model": ([says([{"type": "fallback"}, text("Hi")])], ["skipped", "answer: Hi"]),
    "tools that are added": ([{"type": "additional_tools", "role": "developer", "tools": []}], ["skipped"]),
    "the time": ([{"type": "current_time_reminder", "current_time": "09:15"}], ["system: 09:15"]),
    "a program": (
        [
            {"type": "program", "call_id": "p", "code": "go()"},
            {"type": "program_output", "call_id": "p", "result": "7"},
        ],
        ['call program {"code":"go()"}', "result program 7"],
    ),
    "a computer's actions": (
        [{"type": "computer_call", "call_id": "c", "actions": [1]}],
        ['call computer {"actions":[1]}'],
    ),
    "a generated image": (
        [{"type": "image_generation_call", "result": "AA12"}],
        ["call image_generation {}", "result image_generation ", "gap"],
    ),
    "a hosted tool yet to come": (
        [{"type": "atlas_call", "id": "a", "output": "7"}],
        ["call atlas {}", "result atlas 7"],
    ),
    "a hosted search in chat": (
        [says("Hi") | {"annotations": [{"type": "url_citation"}]}],
        ["gap", "answer: Hi"],
    ),
    "a citation of what was served": (
        [PAY, gives("7"), says("Hi") | {"annotations": [{"type": "url_citation"}]}],
        ["call pay {}", "result pay 7", "answer: Hi"],
    ),
    "passages on a message": (
        [says("Hi") | {"context": {"citations": ["a", "b"]}}],
        ["result retrieval a\n\nb", "answer: Hi"],
    ),
    "a hosted tool in JavaScript": (
        [{"type": "hosted_tool_call", "name": "mcp_call", "arguments": "{}", "output": "7"}],
        ["call mcp_call {}", "result mcp_call 7"],
    ),
    "Gemini's code": (
        [
            gemini(
                "model",
                {"executableCode": {"code": "go()", "language": "PYTHON"}},
                {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "no"}},
            )
        ],
        ['call code_execution {"language":"PYTHON","code":"go()"}', "error code_execution no"],
    ),
    "Gemini's nulls": (
        [gemini("model", {"text": None, "thought": None, "function_call": {"name": "pay"}})],
        ["call pay {}"],
    ),
    "Gemini's chunks": (
        [gemini("model", {"text": each}) for each in ("$1", "48", " ", "now")],
        ["answer: $148 now"],
    ),
    "Bedrock's citations": (
        [
            says(
                [
                    {"text": "It is "},
                    {"citationsContent": {"content": [{"text": "$7"}], "citations": [{"start": 118}]}},
                ]
            )
        ],
        ["answer: It is $7"],
    ),
    "Bedrock's guarded text": ([user([{"guardContent": {"text": {"text": "Hi"}}}])], ["user: Hi"]),
    "LangChain's chat message": (
        [{"type": "chat", "data": {"role": "assistant", "content": "Hi"}}],
        ["answer: Hi"],
    ),
    "LangChain's removal": ([{"type": "remove", "data": {"content": "", "id": "1"}}], ["skipped"]),
    "LangChain's pairs": ([["human", "Hi"], ["ai", "Ho"]], ["user: Hi", "answer: Ho"]),
    "LangChain's server tool": (
        [
            {
                "type": "ai",
                "content": [
                    {"type": "server_tool_call", "id": "s", "name": "find"},
                    {"type": "server_tool_result", "tool_call_id": "s", "output": "7"},
                ],
            }
        ],
        ["call find {}", "result find 7"],
    ),
    "an approval": (
        [
            PAY,
            {"role": "tool", "content": [{"type": "tool-approval-response"}]},
            vercel_result({"type": "text", "value": "7"}),
        ],
        ["call pay {}", "skipped", "result pay 7"],
    ),
    "a denial": (
        [PAY, vercel_result({"type": "execution-denied", "reason": "No"})],
        ["call pay {}", "error pay No"],
    ),
    "a user interface's data": (
        [{"role": "assistant", "parts": [text("a"), {"type": "data-x"}, text("b")]}],
        ["skipped", "answer: a\nb"],
    ),
    "reasoning in tags": ([says("<think>$90?</think>\nIt is $7.")], ["answer: It is $7.", "skipped"]),
    "reasoning that the template opened": ([says("$90?</think>It is $7.")], ["answer: It is $7.", "skipped"]),
    "reasoning that was cut off": ([says("<think>$90, or")], ["skipped"]),
    "tags that are talked about": (
        [says("Use `<think>a</think>` or <think> here.")],
        ["answer: Use `<think>a</think>` or <think> here."],
    ),
    "Hermes tags": (
        [
            says("<tool_call>\n{'name': 'pay', 'arguments': {'n': 1}}\n</tool_call>"),
            user("<tool_response>\n7\n</tool_response>"),
        ],
        ['call pay {"n":1}', "result pay 7"],
    ),
    "a call as XML": (
        [says("<tool_call><function=pay><parameter=n>\n1\n</parameter></function></tool_call>")],
        ['call pay {"n":"1"}'],
    ),
    "a call in the text and beside it": (
        [PAY | {"content": '<tool_call>{"name": "pay", "arguments": {}}</tool_call>'}],
        ["call pay {}"],
    ),
    "a call among the blocks and beside them": (
        [PAY | {"content": [{"type": "function_call", "call_id": "c1", "name": "pay", "arguments": "{}"}]}],
        ["call pay {}"],
    ),
    "other names for role and content": (
        [{"sender": "human", "text": "Hi"}, {"role": "CHATBOT", "message": "Ho"}],
        ["user: Hi", "answer: Ho"],
    ),
    "a client's error": ([says("API Error: 529") | {"model": "<synthetic>"}], ["skipped"]),
    "a partial copy": (
        [says(each) | {"id": "m"} for each in ("It is $4", "It is $412")],
        ["skipped", "answer: It is $412"],
    ),
    "a repeated copy": (
        [says("Hi") | {"id": "m"}, user("Ho"), says("Hi") | {"id": "m"}],
        ["answer: Hi", "user: Ho", "skipped"],
    ),
    "an id that is the conversation's": (
        [each | {"id": "c"} for each in (user("yes"), says("So?"), user("yes"))],
        ["user: yes", "answer: So?", "user: yes"],
    ),
    "a summary in place of the turns": (
        [says([{"type": "compaction", "content": "$7"}])],
        ["assistant: $7", "gap"],
    ),
    "a summary after the turns": (
        [says("Hi"), says([{"type": "compaction", "content": "$7"}])],
        ["answer: Hi", "assistant: $7"],
    ),
    "a summary in the user's name": (
        [user("Here is a summary of the conversation to date: $7")],
        ["assistant: Here is a summary of the conversation to date: $7", "gap"],
    ),
    "structured output": (
        [calls("Fare", '{"n": 7}'), gives("Returning structured response: n=7")],
        ['answer: {"n": 7}'],
    ),
    "structured output that was turned down": (
        [calls("Fare", '{"n": 7}'), gives("Error: Failed to parse structured output for tool 'Fare': 7")],
        ["skipped"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_a_message_holds(case):
    messages, expected = CASES[case]
    assert told(*messages) == expected


@pytest.mark.parametrize(
    "served",
    [
        [{"type": "image", "url": "https://example.com/a.png"}],
        {"type": "web_fetch_result", "content": PDF},
        [{"type": "image-data", "data": "AAAA"}],
        {"kind": "binary", "data": "AAAA"},
    ],
)
def test_a_picture_or_a_file_within_a_result_is_a_gap(served):
    assert told(PAY, gives(served))[2:] == ["gap"]


def test_a_tools_own_row_about_a_file_is_no_gap():
    assert told(PAY, gives([{"type": "file", "name": "a.txt", "url": "https://example.com/a.txt"}]))[2:] == []


@pytest.mark.parametrize("on_lines", [False, True])
@pytest.mark.parametrize(
    "unknown",
    [
        {"role": "oracle", "content": "7"},
        {"type": "memory", "content": "7"},
        user([{"type": "hologram"}]),
        says([{"text": ""}, {"hologram": {"n": 7}}]),
        gemini("model", {"hologram": {"n": 7}}),
    ],
)
def test_what_is_unknown_is_a_gap_and_refuses_nothing(log, unknown, on_lines):
    messages = [user("Fare?"), unknown, says("It is $412.50.")]
    report = log.import_files(save(*messages) if on_lines else save(messages))
    assert (report.runs, report.answers, report.unsupported) == (1, 1, ())
    assert ["unknown" in gap for gap in report.gaps] == [True]


def test_a_line_that_no_model_saw_is_counted_and_splits_nothing(log):
    report = log.import_files(save(*fare_chat()[:2], {"type": "heartbeat", "ms": 5}, *fare_chat()[2:]))
    assert (len(story(log)), report.gaps, report.skipped) == (4, {}, {"record that is not a message": 1})
