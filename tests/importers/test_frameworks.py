import pytest

from tests.support.transcripts import calls, fare_chat, gives, save, says, story, user, value_statuses

ASKED, SERVED, SAID = "What is the fare?", '{"fare":412.5}', "The fare is $412.50."
FARE = [f"user: {ASKED}", "call fare {}", f"result fare {SERVED}", f"answer: {SAID}"]
VALUE = {"fare": 412.5}

LANGCHAIN = [
    {"type": "human", "content": ASKED},
    {
        "type": "ai",
        "content": [{"type": "tool_use", "id": "c1", "name": "fare", "input": {}}],
        "tool_calls": [{"name": "fare", "args": {}, "id": "c1", "type": "tool_call"}],
    },
    {"type": "tool", "content": SERVED, "tool_call_id": "c1", "artifact": "not shown to the model"},
    {"type": "AIMessageChunk", "content": SAID},
]
CLASSES = ("HumanMessage", "AIMessage", "ToolMessage", "AIMessageChunk")
USE = {"toolCallId": "c1", "toolName": "fare"}


def of(role, *parts, key="content"):
    return {"role": role, key: list(parts)}


def block(text):
    return {"block_type": "text", "text": text}


def pydantic(kind, part_kind, **members):
    return {"kind": kind, "parts": [{"part_kind": part_kind, **members}]}


def bedrock(*served, **more):
    return [
        of("user", {"text": ASKED}, {"cachePoint": {"type": "default"}}),
        of("assistant", {"toolUse": {"toolUseId": "t1", "name": "fare", "input": {}}}),
        of("user", {"toolResult": {"toolUseId": "t1", "content": list(served), **more}}),
        of("assistant", {"reasoningContent": {"reasoningText": {"text": "Say $99."}}}, {"text": SAID}),
    ]


SAVED = [
    ("langchain", {"messages": LANGCHAIN}),
    ("langchain", [{"type": each["type"], "data": each} for each in LANGCHAIN]),
    (
        "langchain",
        [
            {"lc": 1, "type": "constructor", "id": ["langchain", "schema", "messages", name], "kwargs": each}
            for name, each in zip(CLASSES, LANGCHAIN, strict=True)
        ],
    ),
    (
        "llamaindex",
        [
            of("user", block(ASKED), key="blocks"),
            of("assistant", block(""), key="blocks") | {"additional_kwargs": calls("fare")},
            of("tool", block(SERVED), key="blocks") | {"additional_kwargs": {"tool_call_id": "c1"}},
            of("assistant", block(SAID), key="blocks"),
        ],
    ),
    (
        "pydantic-ai",
        [
            pydantic("request", "user-prompt", content=ASKED),
            pydantic("response", "tool-call", tool_name="fare", args={}, tool_call_id="c1"),
            pydantic("request", "tool-return", tool_name="fare", content=VALUE, tool_call_id="c1"),
            pydantic("request", "retry-prompt", content="$99 is not allowed."),
            pydantic("response", "text", content=SAID),
        ],
    ),
    ("bedrock-converse", bedrock({"json": VALUE})),
    ("bedrock-converse", bedrock({"text": SERVED})),
    (
        "bedrock-converse",
        {
            "request": {"messages": bedrock({"json": VALUE})[:3]},
            "response": {"output": {"message": bedrock()[3]}},
        },
    ),
    (
        "vercel-ai",
        [
            user(ASKED),
            of("assistant", {"type": "tool-call", "input": {}, **USE}),
            of("tool", {"type": "tool-result", "output": {"type": "json", "value": VALUE}, **USE}),
            says(SAID),
        ],
    ),
    (
        "vercel-ai",
        [
            user(ASKED),
            of(
                "assistant",
                {"type": "step-start"},
                {"type": "tool-fare", "toolCallId": "c1", "input": {}, "output": VALUE},
                {"type": "text", "text": SAID},
                key="parts",
            ),
        ],
    ),
    ("vercel-ai", [user(ASKED), says(SAID) | {"toolInvocations": [{"args": {}, "result": VALUE, **USE}]}]),
    (
        "openai-responses",
        [
            user(ASKED),
            {"type": "function_call", "callId": "c1", "name": "fare", "arguments": "{}"},
            {"type": "function_call_result", "callId": "c1", "output": {"type": "text", "text": SERVED}},
            says(SAID),
        ],
    ),
]


@pytest.mark.parametrize(("name", "saved"), SAVED)
def test_each_frameworks_form_gives_the_same_conversation(log, name, saved):
    report = log.import_files(save(saved))
    assert story(log) == FARE
    assert (report.formats, report.standings, report.gaps) == ({name: 1}, {"consistent": 1}, {})


def test_a_failure_and_an_image_in_a_bedrock_result_are_noted(log):
    log.import_files(save(bedrock({"image": {"format": "png", "source": {"bytes": "AAAA"}}}, status="error")))
    assert [line.split()[0] for line in story(log)] == ["user:", "call", "error", "gap", "answer:"]


@pytest.mark.parametrize(("kind", "more"), [("retry-prompt", {}), ("tool-return", {"outcome": "failed"})])
def test_a_pydantic_ai_tool_that_did_not_succeed_has_failed(log, kind, more):
    asked = pydantic("response", "tool-call", tool_name="fare", args="{}", tool_call_id="c1")
    log.import_files(save([asked, pydantic("request", kind, tool_name="fare", content="Again.", **more)]))
    assert story(log) == ["call fare {}", "error fare Again."]


def test_a_session_logs_own_note_is_not_a_system_message(log):
    note = {"type": "system", "subtype": "informational", "content": "The fee is $35."}
    report = log.import_files(save(user("Fee?"), note, says("It is $35.")))
    assert report.unsupported[0].values == ("$35",)


LEAD = [user(ASKED), calls("fare"), gives(SERVED)]


@pytest.mark.parametrize(
    "records",
    [
        [{"messages": LEAD, "response": SAID}],
        [{"messages": [*LEAD, says(SAID)], "response": SAID}],
        [{"input": LEAD, "output": says(SAID)}],
        [{"prompt": LEAD, "completion": [says(SAID)]}],
        [{"type": "response_item", "payload": each} for each in [*LEAD, says(SAID)]],
    ],
)
def test_an_answer_that_is_kept_beside_its_messages_is_judged_with_them(log, records):
    log.import_files(save(*records))
    assert story(log) == FARE


def test_words_in_a_member_that_is_not_read_are_a_gap(log):
    report = log.import_files(save([{"role": "user", "utterance": "I paid $412.50."}, fare_chat()[3]]))
    assert report.gaps == {'a message with no "content"': 1}
    assert value_statuses(log) == ["unchecked"]
