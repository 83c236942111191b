import pytest

from tests.support.transcripts import flagged, labels_of, save, spoken

HEADER = {"sessionId": "g1", "projectHash": "f0", "startTime": "2030-05-06T07:00:00Z"}
ASKED = {"id": "m1", "type": "user", "content": [{"text": "Fare?"}]}
ANSWERED = {"id": "m9", "type": "gemini", "content": "It is $412.50, and $19.", "model": "jade"}
TOLD = ["user: Fare?", "call fare {}", "result fare fare 412.50", "answer: It is $412.50, and $19."]


def response(call="c1", tool="fare", **body):
    return {"functionResponse": {"id": call, "name": tool, "response": body or {"output": "fare 412.50"}}}


def used(*result, call="c1", tool="fare", status="success", **more):
    made = {"id": call, "name": tool, "args": {}, "status": status, "result": list(result), **more}
    return {"id": f"m-{call}", "type": "gemini", "content": "", "model": "jade", "toolCalls": [made]}


def test_a_session_in_one_object(log):
    notice = {"id": "m0", "type": "error", "content": "Quota: 429"}
    report = log.import_files(save(HEADER | {"messages": [notice, ASKED, used(response()), ANSWERED]}))
    assert (spoken(log), flagged(report), report.skipped) == (TOLD, ["$19"], {"error notice": 1})
    assert labels_of(log, "g1") == [("thread", "g1"), ("model", "jade"), ("happened", "2030-05-06T07:00:00Z")]


def test_lines_that_restate_a_message_or_shorten_the_history_add_nothing(log):
    masked = used(response(output="<masked>"))
    lines = [HEADER, ASKED, used(status="scheduled"), used(response())]
    lines += [{"id": "m3", "type": "user", "content": [response()]}, {"$set": {"messages": [ASKED, masked]}}]
    lines += [{"$patch": {"updates": [masked]}}, ANSWERED]
    log.import_files(save(HEADER | {"messages": [ASKED]}, name="old.json"), save(*lines))
    assert spoken(log) == TOLD


def test_a_rewound_turn_is_no_evidence(log):
    undone = [
        {"id": "m5", "type": "user", "content": "Tax?"},
        used(response("c2", output="tax 19"), call="c2"),
    ]
    report = log.import_files(save(HEADER, ASKED, used(response()), *undone, {"$rewindTo": "m5"}, ANSWERED))
    assert (spoken(log), flagged(report)) == (TOLD, ["$19"])


def test_a_snapshot_is_the_models_and_the_turns_kept_after_it_are_not_judged_again(log):
    snapshot = "<state_snapshot>The tax is $19.</state_snapshot>"
    kept = [
        ("user", {"text": snapshot}),
        ("gemini", {"text": "Got it. Thanks for the additional context!"}),
        ("gemini", {"functionCall": {"id": "c1", "name": "fare", "args": {}}}),
        ("user", response()),
        ("gemini", {"text": ANSWERED["content"]}),
    ]
    again = [{"id": f"k{at}", "type": kind, "content": [part]} for at, (kind, part) in enumerate(kept)]
    report = log.import_files(save(HEADER, ASKED, used(response()), ANSWERED, *again))
    assert (spoken(log), report.gaps) == ([*TOLD, f"assistant: {snapshot}"], {})


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        (used(response(error="No such train"), status="error"), ["error fare No such train"]),
        (used(response(output="Read."), {"text": "fare 412.50"}), ["result fare Read.\nfare 412.50"]),
        (used(response("c0", output="other"), response()), ["result fare fare 412.50"]),
        (
            used(response(output="Read."), {"inlineData": {"data": "AA"}}),
            ["result fare Read.", "gap message"],
        ),
        (used(), ["gap result"]),
        (used(status="cancelled"), []),
    ],
)
def test_a_calls_outcome(log, call, outcome):
    log.import_files(save(HEADER, ASKED, call))
    assert spoken(log)[2:] == outcome


@pytest.mark.parametrize("order", [1, -1])
def test_a_sub_agents_session_goes_before_its_reply(log, order):
    reply = used(response("c0", "invoke_agent", output="$19"), call="c0", tool="invoke_agent", agentId="g2")
    parent = save(HEADER, ASKED, reply, ANSWERED)
    child = save(HEADER | {"sessionId": "g2", "kind": "subagent"}, ASKED, used(response()), name="g2.jsonl")
    report = log.import_files(*[parent, child][::order])
    assert spoken(log)[2:6] == [*(f"[g2] {each}" for each in TOLD[:3]), "result invoke_agent $19 <g2"]
    assert (flagged(report), report.gaps) == (["$19"], {})
    assert log.import_files(parent).gaps
