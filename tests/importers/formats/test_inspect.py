import json
from pathlib import Path

import pytest

from ledger import InputError
from ledger.importers.archives import ZipFile
from tests.importers.test_first_release import old_ledger
from tests.support.transcripts import flagged, labels_of, save, says, spoken, user

SPEC = {"task": "evals/fares", "model": "lab/opal", "eval_id": "e1", "created": "2030-05-06T09:00:00+02:00"}
DEFLATED, ZSTANDARD = 8, 93
ANSWER = "It is $412.50, and $19."
TOLD = ["user: Fare?", "call fare {}", "result fare fare 412.50", f"answer: {ANSWER}"]


def used(result, tool="fare", call="c1", arguments=None, **more):
    made = {"id": call, "function": tool, "arguments": arguments or {}}
    served = {"role": "tool", "tool_call_id": call, "function": tool, "content": result, **more}
    return [says("") | {"tool_calls": [made]}, served]


def sample(*messages, epoch=1, **more):
    messages = messages or (user("Fare?"), *used("fare 412.50"), says(ANSWER))
    return {"id": 7, "epoch": epoch, "input": "Fare?", "target": "19", "messages": list(messages), **more}


def evaluation(*samples):
    return save({"version": 2, "eval": SPEC, "samples": list(samples)})


def archive(members, method=ZSTANDARD):
    with ZipFile("log.eval", "w", method) as written:
        for name, value in members.items():
            written.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return "log.eval"


def generated(span, message, **more):
    return {"event": "model", "span_id": span, "output": {"choices": [{"message": message}]}, **more}


def test_each_epoch_is_a_run_and_the_target_is_no_evidence(log):
    report = log.import_files(evaluation(sample(), sample(epoch=2)))
    assert (spoken(log, "fares-7-2"), flagged(report)) == (TOLD, ["$19", "$19"])
    assert dict(labels_of(log, "fares-7-1")) == {
        "model": "lab/opal",
        "id": "e1/7/1",
        "happened": "2030-05-06T07:00:00Z",
    }


@pytest.mark.parametrize("method", [DEFLATED, ZSTANDARD])
@pytest.mark.parametrize("header", ["header.json", "_journal/start.json"])
def test_an_archive_holds_the_same_conversations_as_the_json(log, header, method):
    members = {
        header: {"eval": SPEC},
        "samples/7_epoch_1.json": sample(),
        "summaries.json": [sample(says("No"))],
    }
    log.import_files(archive(members, method))
    assert (spoken(log), log.import_files(evaluation(sample())).unchanged) == (TOLD, 1)


def test_a_damaged_archive_is_refused_with_the_cause(log):
    with pytest.raises(InputError, match=r"log\.eval: the archive cannot be read \(samples/7.json, line 1"):
        log.import_files(archive({"header.json": {"eval": SPEC}, "samples/7.json": '{"id": '}))
    whole = Path(archive({"header.json": {"eval": SPEC}})).read_bytes()
    Path("log.eval").write_bytes(whole[:41] + b"\0\0\0\0" + whole[45:])
    with pytest.raises(InputError, match="the archive cannot be read"):
        log.import_files("log.eval")


def test_attachments_errors_hosted_tools_and_summaries(log):
    hosted = {
        "type": "tool_use",
        "tool_type": "mcp_call",
        "id": "h",
        "name": "tax",
        "arguments": "{}",
        "result": "8",
    }
    search = hosted | {"tool_type": "web_search", "id": "w", "name": "search", "result": ""}
    messages = [
        *used("attachment://ab"),
        *used("", call="c2", error={"type": "timeout", "message": "Too slow"}),
    ]
    messages += [user("It was $19.") | {"metadata": {"summary": True}}, says([hosted, search])]
    log.import_files(evaluation(sample(*messages, attachments={"ab": "fare 412.50"})))
    assert [line for line in spoken(log) if not line.startswith("call")] == [
        "result fare fare 412.50",
        "error fare Error: Too slow",
        "assistant: It was $19.",
        "result tax 8",
        "gap result",
    ]


def test_what_is_submitted_is_the_answer_and_its_echo_no_evidence(log):
    submitted = used(ANSWER, "submit", "c2", {"answer": ANSWER})
    report = log.import_files(evaluation(sample(user("Fare?"), *used("fare 412.50"), *submitted)))
    assert (spoken(log), flagged(report)) == (TOLD, ["$19"])


@pytest.mark.parametrize("handoff", [False, True])
def test_a_sub_agent_is_found_in_the_events_and_a_scorer_is_left_out(log, handoff):
    pool = [user("Is it $19?"), *used("fare 412.50", call="c5")]
    events = [
        {"event": "span_begin", "id": "tool", "type": "tool"},
        {"event": "tool", "id": "c1", "function": "clerk", "agent": "clerk" if handoff else None},
        {"event": "span_begin", "id": "agent", "parent_id": "tool", "type": "agent", "name": "clerk"},
        generated("agent", pool[1], input_refs=[[0, 1]]),
        generated("agent", says("It is $412.50."), input_refs=[[0, 3]]),
        {"event": "span_begin", "id": "score", "type": "scorer"},
        generated("score", says("Right."), input=[user("The target is 19.")]),
    ]
    own = user("Fare?"), *used("Done.", "clerk"), says(ANSWER)
    report = log.import_files(evaluation(sample(*own, events=events, events_data={"messages": pool})))
    work = [f"[clerk-1] {each}" for each in ("user: Is it $19?", *TOLD[1:3], "answer: It is $412.50.")]
    assert spoken(log)[2:-1] == (
        [*work[1:3], "result clerk Done."] if handoff else [*work, "result clerk Done. <clerk-1"]
    )
    assert (flagged(report), report.skipped) == (["$19"], {"scorer's exchange with a model": 1})


def test_a_solver_that_leaves_no_messages_is_read_from_its_events(log):
    events = [generated(None, says(ANSWER), input=[user("Fare?"), *used("fare 412.50")])]
    log.import_files(evaluation(sample(user("Fare?"), events=events)))
    assert spoken(log) == TOLD


@pytest.mark.parametrize("erased", [True, False])
def test_what_release_1_imported_is_not_imported_again_even_from_the_archive(erased):
    one = sample(user("Fare?"), says(ANSWER), output={"choices": [{"message": says(ANSWER)}]})
    with old_ledger(evaluation(one), erased=erased) as log:
        for file in "chat.jsonl", archive({"header.json": {"eval": SPEC}, "samples/7.json": one}):
            report = log.import_files(file)
            assert (report.runs, report.erased) == (0, erased)
