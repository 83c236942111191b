import json

import pytest

from projections.events.conversation import GapNoted
from projections.events.standing import AttachedClaims, CallbackOutcome, StepRecorded
from projections.ruleset import Refused
from tests.support.standing_runs import Scene, codes

FACTS = {"facts": {"total": {"entity_from": "order", "field": "total"}}}
SMALL = {"rules": {"small": {"claim": {"op": "<=", "left": "n", "right": 5}}}}
CALLBACK = {"rules": {"tone": {"callback": True}}}


def total(value):
    return {"facts": [{"entity": "a", "field": "total", "value": value}]}


def test_an_answer_with_nothing_to_compare_is_not_assessed():
    scene = Scene({"answer": {"required_tools": ["get"]}})
    scene.serve("get", "[1]")
    assert scene.answer("All is well.").standing == "not-assessed"


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```"])
def test_the_values_of_a_structured_answer_are_checked_in_place(form):
    scene = Scene()
    scene.serve("get", [120, 850])
    text = form.replace("{}", '{"p95":[120,850],"cost":41.7}')
    verdict = scene.answer(text)
    assert [(text[each.start : each.end], each.status) for each in verdict.values] == [
        ("120", "quoted"),
        ("850", "quoted"),
        ("41.7", "unsupported"),
    ]


@pytest.mark.parametrize(
    ("op", "right", "standing", "notes"),
    [("<", 9, "consistent", []), (">", 9, "not-sure", []), ("==", 8.43, "consistent", ["claim-wrong-shape"])],
)
def test_an_attached_claim_is_a_reason_unless_entailed_or_of_the_wrong_shape(op, right, standing, notes):
    scene = Scene()
    scene.serve("get", {"sd": 8.43})
    claims = json.dumps([{"op": op, "left": "sd", "right": right, "scope": "marginal"}])
    verdict = scene.answer(claims=(AttachedClaims(receipt=scene.receipt, claims=claims),))
    assert (verdict.standing, codes(verdict.notes), len(verdict.claims)) == (standing, notes, 1)


def test_an_answer_that_is_refused_for_its_claims_leaves_no_trace():
    scene = Scene({"posture": "guard"})
    with pytest.raises(Refused, match="no receipt"):
        scene.answer("It is 41.7.", claims=(AttachedClaims(receipt="r2-0000", claims="[1]"),))
    assert scene.answer("It is 41.7.").action == "revise"


@pytest.mark.parametrize(
    ("answer", "disposition"),
    [
        ('{"order": "a", "total": 80.00}', "checked-pass"),
        ({"order": "a", "total": 100}, "checked-fail"),
        ({"order": "a", "total": True}, "checked-fail"),
        ({"order": "b", "total": 80}, "unreachable"),
        ({"order": "a"}, "not-applicable"),
        ("It is 100.", "unreachable"),
    ],
)
def test_a_field_is_held_to_the_latest_fact_that_it_reports(answer, disposition):
    scene = Scene({"answer": FACTS})
    scene.serve("get", "[100]", marks=total(100))
    scene.serve("get", "[80]", marks=total(80))
    scene.serve("get", "no", marks=total(100), failed=True)
    scene.user("And so?")
    assert scene.answer(answer).disposition("contradiction") == disposition


@pytest.mark.parametrize(("within", "later"), [("turn", ["tool-not-run", "step-not-done"]), ("run", [])])
def test_required_tools_and_steps_count_only_if_they_succeeded(within, later):
    scene = Scene({"answer": {"required_tools": ["get"], "steps": ["plan"], "required_within": within}})
    scene.serve("get", "no", failed=True)
    scene.add(StepRecorded(name="plan", failed=True))
    assert scene.answer().failed == ("empty-or-failed", "did-it-run", "steps")
    scene.serve("get", "[1]")
    scene.add(StepRecorded(name="plan"))
    assert scene.answer().reasons == ()
    scene.user("Again.")
    assert codes(scene.answer().reasons) == later


def test_a_missing_span_may_hide_a_required_tool():
    scene = Scene({"answer": {"required_tools": ["get"]}})
    scene.add(GapNoted(missing="span"))
    assert scene.answer().unreachable == ("did-it-run",)


@pytest.mark.parametrize(
    ("answer", "disposition", "standing"),
    [
        ("I ran:\n```sql\nSELECT name\n  FROM users;\n```", "checked-pass", "consistent"),
        ("I ran:\n```sql\nSELECT name FROM user\n```", "checked-fail", "not-assessed"),
        ({"how": "~~~\nDROP TABLE users"}, "checked-fail", "not-assessed"),
        ("It printed:\n```text\nname\nAda\n```", "not-applicable", "not-assessed"),
    ],
)
def test_code_in_an_answer_is_matched_with_what_a_tool_was_given(answer, disposition, standing):
    scene = Scene({"tools": {"sql": {"arguments": {"query": {"role": "code"}}}}})
    scene.serve("sql", '["Ada"]', {"query": "SELECT name FROM users"})
    verdict = scene.answer(answer)
    assert (verdict.disposition("code-shown"), verdict.standing) == (disposition, standing)


@pytest.mark.parametrize(
    "answer",
    [
        "No open tickets were found.",
        "I couldn’t find any.",
        "There are no tickets.",
        "The search found nothing.",
    ],
)
@pytest.mark.parametrize(
    ("marks", "disposition"),
    [
        ({"coverage": {"checked": ["eu"]}}, "checked-pass"),
        ({"coverage": {"checked": ["eu"], "not_checked": ["us"]}}, "checked-fail"),
        (None, "checked-fail"),
    ],
)
def test_none_found_needs_a_search_that_covered_everything(answer, marks, disposition):
    scene = Scene({"tools": {"find": {"class": "search"}}})
    assert scene.answer(answer).failed == ("negative-claim",)
    scene.serve("find", "[]", marks=marks)
    assert scene.answer(answer).disposition("negative-claim") == disposition


def test_the_negative_claim_check_runs_only_when_declared_and_on_a_negative():
    assert Scene().answer("None was found.").failed == ()
    assert Scene().answer("Rien.", none_found=True).failed == ("negative-claim",)
    scene = Scene({"answer": {"negative_claims": True}})
    assert scene.answer("No problem, I found three.").failed == ()


@pytest.mark.parametrize(
    ("mode", "answer", "standing", "action"),
    [
        ("enforce", {"n": 5}, "known", "deliver"),
        ("enforce", {"n": 6}, "not-sure", "withhold"),
        ("enforce", {"m": 5}, "not-assessed", "withhold"),
        ("enforce", "Five.", "not-assessed", "deliver"),
        ("observe", {"n": 5}, "consistent", "deliver"),
        ("observe", {"n": 6}, "not-sure", "deliver"),
    ],
)
def test_known_needs_an_enforced_own_rule_that_passed(mode, answer, standing, action):
    verdict = Scene({"mode": mode, "answer": SMALL}).answer(answer)
    assert (verdict.standing, verdict.action, verdict.asserted) == (standing, action, False)


@pytest.mark.parametrize(
    ("answer", "passed", "standing", "action"),
    [
        ("{}", True, "known", "deliver"),
        ("Prose.", True, "consistent", "deliver"),
        ("{}", False, "not-sure", "withhold"),
        ("{}", None, "not-assessed", "withhold"),
    ],
)
def test_a_verdict_that_rests_on_a_callback_is_asserted(answer, passed, standing, action):
    outcome = CallbackOutcome(rule="tone", passed=passed)
    verdict = Scene({"mode": "enforce", "answer": CALLBACK}).answer(answer, callbacks=(outcome,))
    assert (verdict.standing, verdict.action, verdict.asserted) == (standing, action, passed is not None)


def test_enforce_alone_never_makes_an_answer_known():
    assert Scene({"mode": "enforce", "answer": {"schema": True}}).answer("{}").standing == "consistent"


@pytest.mark.parametrize(
    ("posture", "actions"),
    [("assist", ["deliver", "deliver"]), ("guard", ["revise", "deliver"]), ("rails", ["revise", "refuse"])],
)
def test_the_posture_decides_what_becomes_of_unsupported_values_in_each_turn(posture, actions):
    scene = Scene({"posture": posture})
    for _ in range(2):
        assert [scene.answer("It is $41.70.").action for _ in actions] == actions
        scene.user("Again.")


def test_steps_and_negative_claims_get_one_corrective_turn_each_and_are_never_refused():
    scene = Scene({"posture": "rails", "answer": {"steps": ["plan"], "negative_claims": True}})
    verdicts = [scene.answer(text) for text in ("Done.", "None found.", "None found.")]
    assert [verdict.revise for verdict in verdicts] == [("steps",), ("negative-claim",), ()]
    assert verdicts[-1].action == "deliver"


@pytest.mark.parametrize(("mode", "last"), [("observe", "deliver"), ("enforce", "withhold")])
@pytest.mark.parametrize("retries", [0, 2])
def test_a_wrong_shape_gets_the_declared_number_of_corrective_turns(mode, last, retries):
    scene = Scene({"mode": mode, "answer": {"schema": {"type": "object"}, "retries": retries}})
    assert [scene.answer("Prose.").action for _ in range(retries + 1)] == ["revise"] * retries + [last]


@pytest.mark.parametrize("rules", [SMALL, FACTS])
def test_the_model_is_never_asked_again_over_an_own_rule_or_a_contradiction(rules):
    scene = Scene({"posture": "guard", "mode": "enforce", "answer": rules})
    scene.serve("get", "[80]", marks=total(80))
    verdict = scene.answer({"n": 6, "order": "a", "total": 41.7})
    assert (verdict.action, "values" in verdict.failed) == ("withhold", True)


def test_a_streamed_answer_has_already_left():
    verdict = Scene({"posture": "rails"}).answer("It is $41.70.", streamed=True)
    assert (verdict.standing, verdict.action) == ("not-sure", "deliver")
