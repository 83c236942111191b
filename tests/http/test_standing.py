from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.http_service import NAMES

POLICY = {
    "policy": [{"tool": "refund", "when": {"op": ">", "left": "amount", "right": 100}, "then": "check-in"}]
}
REFUND = '{"tool": "refund", "arguments": {"amount": 250.00}}'


@pytest.fixture
def call(api, run):
    assert api.writer.tell(f"{run}/rules", POLICY)["applies"] == "now"
    api.writer.tell(f"{run}/messages", {"role": "user", "text": "Refund the $250, please."})
    made = api.writer.tell(f"{run}/calls", REFUND)
    assert made["action"] == "wait" and api.reviewer.ask(f"{run}/waiting") == [made]
    return made["index"]


def decisions(api, name):
    return [(e.body.by, e.body.approved) for e in api.log.events(name) if e.type == "decision.recorded"]


def test_a_waiting_agent_hears_of_the_approval_and_records_the_result(api, run, name, call):
    assert api.writer.ask(f"{run}/calls/{call}")["action"] == "wait"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.writer.ask, f"{run}/calls/{call}", timeout=60)
        assert api.reviewer.tell(f"{run}/calls/{call}/approve")["action"] == "run"
        assert waiting.result()["action"] == "run"
    assert decisions(api, name) == [(NAMES["reviewer"], True)]
    api.writer.tell(f"{run}/results", {"call": call, "tool": "other", "result": 1}, status=400)
    api.writer.tell(f"{run}/results", {"call": call, "arguments": {}, "result": 1}, status=400)
    served = api.log.event(api.writer.tell(f"{run}/results", {"call": call, "result": 1})["receipt"]).body
    assert (served.tool, served.arguments, served.call) == ("refund", '{"amount": 250.00}', call)


def test_a_decision_is_under_the_tokens_name_and_is_made_once(api, run, name, call):
    api.reviewer.tell(f"{run}/calls/{call}/decline", {"by": "someone else"}, status=400)
    assert api.reviewer.tell(f"{run}/calls/{call}/decline", {"note": "No."})["action"] == "reject"
    api.reviewer.tell(f"{run}/calls/{call}/approve", status=409)
    api.reviewer.tell(f"{run}/calls/{call + 1}/approve", status=404)
    assert decisions(api, name) == [(NAMES["reviewer"], False)]


def test_a_persons_answer_keeps_its_spelling(api, run):
    api.writer.tell(f"{run}/rules", {"tools": {"pay": {"arguments": {"sum": {"ask": "How much?"}}}}})
    made = api.writer.tell(f"{run}/calls", {"tool": "pay"})
    decided = api.reviewer.tell(f"{run}/calls/{made['index']}/approve", '{"answers": {"sum": 9.50}}')
    assert (made["question"], decided["arguments"]) == ("How much?", '{"sum":9.50}')


def test_a_withheld_answer_is_recorded_and_is_422_without_its_text(api, run, name):
    schema = {"type": "object", "required": ["total"]}
    api.writer.tell(f"{run}/rules", {"mode": "enforce", "answer": {"schema": schema, "retries": 1}})
    draft = api.writer.tell(f"{run}/answers", {"answer": {"sum": "a secret"}})
    assert (draft["action"], draft["text"]) == ("revise", None) and draft["correction"]
    reply = api.writer.tell(f"{run}/answers", {"answer": {"sum": "a secret"}}, key="k-" + name, status=422)
    assert (reply["error"], reply["answer"]["action"], reply["answer"]["text"]) == (
        "withheld",
        "withhold",
        None,
    )
    assert (
        api.writer.tell(f"{run}/answers", {"answer": {"sum": "a secret"}}, key="k-" + name, status=422)
        == reply
    )
    assert api.log.summary(name).answers == 2


def test_an_answer_that_is_not_sure_is_still_200_with_its_claims_judged(api, run):
    receipt = api.writer.tell(f"{run}/results", {"tool": "t", "result": {"n": 3}})["receipt"]
    claims = {receipt: [{"op": ">", "left": "n", "right": 5, "scope": "marginal"}]}
    reply = api.writer.tell(f"{run}/answers", {"answer": "There are many.", "claims": claims})
    assert (reply["standing"], reply["claims"][0]["verdict"]) == ("not-sure", "refuted")


@pytest.mark.parametrize("form", ["{}", '"{}"', "-"])
def test_rules_are_never_read_from_a_file(api, run, tmp_path, form):
    (tmp_path / "rules.json").write_text('{"posture": "guard"}')
    reply = api.writer.tell(f"{run}/rules", form.format(tmp_path / "rules.json"), status=400)
    assert reply["message"] == "The body must be the rules, as a JSON object."


def test_a_sub_agent_records_under_its_scope(api, run, name):
    tell, scope = api.writer.tell, {"scope": "researcher"}
    tell(f"{run}/messages", {"role": "user", "text": "Look it up."} | scope)
    call = tell(f"{run}/calls", {"tool": "search"} | scope)["index"]
    tell(f"{run}/results", {"call": call, "result": 1} | scope, status=400)
    tell(f"{run}/results", {"call": call, "result": {"length_m": 1284}, "read_only": True})
    tell(f"{run}/results/batch", {"results": [{"tool": "read", "result": "text"}]} | scope)
    reply = tell(f"{run}/answers", {"answer": "It is 1284 m long. It cost $77.15."} | scope)
    assert (reply["scope"], reply["unsupported"]) == ("researcher", ["$77.15"])
    assert reply["compared"] == {"statements": 2, "of": 2}
    tell(f"{run}/results", {"tool": "research", "result": reply["text"], "from_scope": "researcher"})
    assert tell(f"{run}/answers", {"answer": "It cost $77.15."})["standing"] == "not-sure"
    tell(f"{run}/messages", {"role": "user", "text": "Hello.", "scope": ""}, status=400)
    bodies = [event.body for event in api.log.events(name) if hasattr(event.body, "scope")]
    assert [body.scope for body in bodies] == [*["researcher"] * 5, None, None] and bodies[2].read_only
    listed = api.auditor.ask("/v1/verdicts", run=name, outcome="not-sure")
    assert [each["scope"] for each in listed] == ["researcher", None]


def test_a_second_opinion_is_filed_once_and_is_in_the_account(api, run):
    path = f"{run}/answers/{api.writer.tell(f'{run}/answers', {'answer': 'It is the oldest.'})['index']}"
    body = {"by": "detector", "passed": False, "spans": [{"start": 0, "end": 2}, {"text": "oldest"}]}
    opinion = api.writer.tell(f"{path}/judgements", body, key="once")
    assert [span["text"] for span in opinion["spans"]] == ["It", "oldest"]
    assert api.writer.tell(f"{path}/judgements", body, key="once") == opinion
    api.writer.tell(f"{path}/judgements", body | {"spans": [{"start": 0, "end": 99}]}, status=400)
    api.writer.tell(f"{run}/answers/0/judgements", body, status=404)
    assert len(api.auditor.ask(f"{run}/accounts")[0]["opinions"]) == 3
