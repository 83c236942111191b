import pytest

from tests.support.transcripts import flagged, labels_of, save, spoken


def event(author, part, invocation="i1", **more):
    role = "user" if author == "user" or "functionResponse" in part else "model"
    content = {"role": role, "parts": [part]}
    return {
        "author": author,
        "invocationId": invocation,
        "timestamp": 1904281200.5,
        "content": content,
        **more,
    }


def used(result, tool="fare", call="c1", **more):
    return [
        event("clerk", {"functionCall": {"id": call, "name": tool, "args": {}}}, **more),
        event("clerk", {"functionResponse": {"id": call, "name": tool, "response": result}}, **more),
    ]


def session(*events, **more):
    return save({"id": "s1", "appName": "trains", "userId": "ann", "events": list(events), **more})


ASKED = event("user", {"text": "Fare?"})
ANSWERED = event("clerk", {"text": "It is $412.50, and $19."}, modelVersion="jade")
LOOKED = used({"fare": 412.5})
TOLD = ["user: Fare?", "call fare {}", 'result fare {"fare":412.5}', "answer: It is $412.50, and $19."]


def test_a_session_without_its_partial_events_thoughts_and_errors(log):
    others = [
        event("clerk", {"text": "It is $41"}, partial=True),
        event("clerk", {"text": "Say $19", "thought": True}),
        {"author": "clerk", "invocationId": "i1", "errorCode": "429", "errorMessage": "Slow down"},
    ]
    report = log.import_files(session(ASKED, *LOOKED, *others, ANSWERED))
    assert (spoken(log), flagged(report), sum(report.skipped.values())) == (TOLD, ["$19"], 3)
    labels = {
        "thread": "s1",
        "agent": "trains",
        "subject": "ann",
        "model": "jade",
        "happened": "2030-05-06T07:00:00Z",
    }
    assert dict(labels_of(log, "s1")) == labels


@pytest.mark.parametrize("array", [True, False])
def test_events_without_their_session(log, array):
    events = [ASKED, *LOOKED, ANSWERED]
    log.import_files(save(events) if array else save(*events))
    assert spoken(log) == TOLD


def test_state_is_evidence_unless_an_event_wrote_it(log):
    answered = ANSWERED | {"actions": {"stateDelta": {"last": "$19"}}}
    assert flagged(log.import_files(session(ASKED, answered, state={"fare": 412.5, "last": "$19"}))) == [
        "$19"
    ]


def test_a_rewound_invocation_and_a_summary_are_no_evidence(log):
    rewind = {"author": "user", "invocationId": "i3", "actions": {"rewindBeforeInvocationId": "i2"}}
    summary = rewind | {"actions": {"compaction": {"compactedContent": {"parts": [{"text": "Tax: $19"}]}}}}
    undone = used({"tax": 19}, call="c2", invocation="i2")
    report = log.import_files(session(ASKED, *LOOKED, *undone, rewind, summary, ANSWERED))
    assert (spoken(log), flagged(report)) == ([*TOLD[:3], "assistant: Tax: $19", TOLD[3]], ["$19"])


def test_an_agent_that_is_run_as_a_tool_has_a_scope(log):
    call, reply = used({"result": "$19"}, "teller", "c0")
    report = log.import_files(
        session(ASKED, call, *used({"fare": 412.5}, branch="teller@c0"), reply, ANSWERED)
    )
    assert spoken(log)[2:5] == [
        f"[teller] {TOLD[1]}",
        f"[teller] {TOLD[2]}",
        'result teller {"result":"$19"} <teller',
    ]
    assert flagged(report) == ["$19"]


def test_the_kits_own_calls_are_skipped_and_a_search_is_a_gap(log):
    own = [*used({"token": "t"}, "adk_request_credential"), *used({"tax": 19}, "set_model_response")]
    log.import_files(session(ASKED, *own, ANSWERED | {"groundingMetadata": {"webSearchQueries": ["fare"]}}))
    assert spoken(log) == [TOLD[0], "gap result", TOLD[3]]
