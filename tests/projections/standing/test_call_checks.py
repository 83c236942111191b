import pytest

from projections.events.conversation import GapNoted
from projections.events.standing import CallRequested, SchemaOutcome
from projections.ruleset import Refused
from tests.support.standing_runs import Scene, codes

PAY = {"tools": {"pay": {"schema": {"required": ["amount"], "properties": {"amount": {"type": "number"}}}}}}
LARGE = {"op": ">", "left": "amount", "right": 100}
CHECK_IN = {"policy": [{"tool": "pay", "when": LARGE, "then": "check-in"}]}
ASK = {"tools": {"pay": {"arguments": {"amount": {"ask": "How much?"}, "to": {"ask": "To whom?"}}}}}


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("wire", "{}", "tool-undeclared"),
        ("pay", "{}", "arguments-invalid"),
        ("pay", '{"amount": "5"}', "arguments-invalid"),
        ("pay", '{"amount": 5', "arguments-invalid"),
        ("pay", '{"amount": 5, "amount": 500}', "arguments-invalid"),
        ("pay", '{"amount": NaN}', "arguments-invalid"),
    ],
)
def test_a_call_that_does_not_fit_is_rejected(tool, arguments, code):
    verdict = Scene(PAY).call(tool, arguments)
    assert (verdict.action, codes(verdict.reasons), verdict.failed) == ("reject", [code], ("schema",))


def test_a_rejected_call_that_is_mended_leaves_only_a_note():
    scene = Scene(PAY)
    scene.call("pay")
    call = scene.call("pay", {"amount": 5})
    scene.serve("pay", {"fee": 31.5}, call=call.of)
    verdict = scene.answer("The fee is $31.50.")
    assert (call.action, verdict.standing, codes(verdict.notes)) == (
        "run",
        "consistent",
        ["arguments-invalid"],
    )


@pytest.mark.parametrize("outcome", [None, SchemaOutcome(digest="0" * 16)])
def test_a_call_with_no_outcome_for_the_schema_in_force_does_not_run(outcome):
    verdict = Scene(PAY).add(CallRequested(tool="pay", arguments='{"amount": 5}', validated=outcome))
    assert (verdict.action, verdict.unreachable) == ("reject", ("schema",))


def test_the_first_policy_rule_that_matches_decides():
    policy = [{"tool": "read_*", "then": "allow"}, {"class": "lookup", "then": "allow"}, {"then": "deny"}]
    scene = Scene({"tools": {"read_a": {}, "get": {"class": "lookup"}, "drop": {}}, "policy": policy})
    assert [scene.call(tool).action for tool in ("read_a", "get", "drop")] == ["run", "run", "reject"]


@pytest.mark.parametrize("arguments", ["{}", '{"amount": "500"}', '{"amount": [500]}', "amount=500"])
def test_a_condition_that_cannot_be_settled_never_allows(arguments):
    denied = Scene({"policy": [{"when": LARGE, "then": "deny"}]}).call("pay", arguments)
    assert (denied.action, denied.unreachable) == ("reject", ("permission",))
    assert Scene(CHECK_IN).call("pay", arguments).action == "wait"
    assert (
        Scene({"policy": [{"when": LARGE, "then": "allow"}, {"then": "deny"}]}).call("pay", arguments).action
        == "reject"
    )


def test_a_condition_takes_arguments_exactly_and_can_name_a_result():
    assert Scene(CHECK_IN).call("pay", '{"amount": 100.0}').action == "run"
    over = {"op": ">", "left": "amount", "right": {"tool": "balance", "path": "free"}}
    scene = Scene({"policy": [{"tool": "pay", "when": over, "then": "deny"}]})
    assert scene.call("pay", {"amount": 1}).action == "reject"
    scene.serve("balance", {"free": 50})
    assert [scene.call("pay", {"amount": amount}).action for amount in (50, 51)] == ["run", "reject"]


def test_a_halt_stops_every_later_call_and_marks_every_later_answer():
    scene = Scene({"policy": [{"tool": "drop", "then": "halt"}]})
    halting = scene.call("drop")
    scene.user("Go on.")
    assert codes(scene.call("read").reasons) == ["run-halted"]
    verdict = scene.answer()
    assert (verdict.standing, verdict.reasons[0].events) == ("not-sure", (halting.of,))


def test_a_run_waits_across_turns_until_a_person_approves():
    scene = Scene(CHECK_IN)
    call = scene.call("pay", {"amount": 500})
    scene.user("Well?")
    assert (call.action, scene.answer().standing) == ("wait", "ask")
    assert scene.decide(call).action == "run"
    assert codes(scene.answer().reasons) == ["call-unfinished"]
    scene.serve("pay", "paid", call=call.of)
    verdict = scene.answer()
    assert (verdict.reasons, codes(verdict.notes)) == ((), ["call-approved"])


def test_an_approval_is_good_for_one_call_with_the_same_arguments():
    scene = Scene(CHECK_IN)
    call = scene.call("pay", {"amount": 500, "to": "a"})
    assert scene.call("pay", {"amount": 500, "to": "a"}).call == call.of
    scene.decide(call)
    assert scene.call("pay", {"amount": 501, "to": "a"}).action == "wait"
    assert [scene.call("pay", {"to": "a", "amount": 500}).action for _ in range(2)] == ["run", "wait"]


@pytest.mark.parametrize(
    ("approved", "turns", "action"),
    [(True, 1, "run"), (True, 2, "wait"), (False, 0, "reject"), (False, 1, "wait")],
)
def test_a_decision_that_is_not_taken_up_lapses(approved, turns, action):
    scene = Scene(CHECK_IN)
    scene.decide(scene.call("pay", {"amount": 500}), approved)
    for _ in range(turns):
        scene.user("And?")
    assert scene.call("pay", {"amount": 500}).action == action


def test_an_approval_does_not_cover_a_default_that_has_since_changed():
    def rules(to):
        return CHECK_IN | {"tools": {"pay": {"arguments": {"to": {"assume": to}}}}}

    scene = Scene(rules("savings"))
    call = scene.call("pay", {"amount": 500})
    scene.declare(rules("abroad"))
    scene.user("Well?")
    assert [scene.decide(call).action for _ in range(2)] == ["wait", "run"]


def test_only_a_call_that_waits_can_be_decided_and_only_once():
    scene = Scene(CHECK_IN)
    small, large = scene.call("pay", {"amount": 5}), scene.call("pay", {"amount": 500})
    with pytest.raises(Refused, match="asks no question"):
        scene.decide(large, answers={"amount": 9000})
    scene.decide(large, approved=False)
    for call in (small, large):
        with pytest.raises(Refused, match="not waiting"):
            scene.decide(call)


@pytest.mark.parametrize("asked", [True, False])
def test_a_result_that_went_round_the_gate_is_recorded_and_counts_against_the_answer(asked):
    scene = Scene(CHECK_IN)
    call = scene.call("pay", {"amount": 500}).of if asked else None
    assert scene.serve("pay", "paid", {"amount": 500}, call=call).adverse
    verdict = scene.answer()
    assert (verdict.standing, codes(verdict.reasons)) == ("not-sure", ["call-ran-anyway"])


def test_missing_arguments_make_one_question_whose_answer_is_evidence_but_no_approval():
    scene = Scene(ASK | CHECK_IN)
    call = scene.call("pay", {"to": None})
    assert [(reason.code, reason.values) for reason in call.reasons] == [
        ("argument-missing", ("amount", "to"))
    ]
    for answers in ({"amount": 750}, {"amount": 750, "to": "b", "fee": 0}):
        with pytest.raises(Refused, match="amount, to"):
            scene.decide(call, answers=answers)
    assert codes(scene.decide(call, answers={"amount": 750, "to": "b"}).reasons) == ["approval-needed"]
    assert scene.decide(call).supplied == '{"amount":750,"to":"b"}'
    scene.serve("pay", "paid", call=call.of)
    assert scene.answer("I paid $750.").standing == "consistent"


def test_a_question_stops_the_run_only_until_the_user_speaks():
    scene = Scene(ASK)
    call = scene.call("pay", {"to": "b"})
    assert scene.answer().standing == "ask"
    scene.user("Wait a moment.")
    assert scene.answer().standing == "not-assessed"
    assert scene.decide(call, answers={"amount": 5}).action == "run"


def test_a_default_satisfies_the_schema_and_is_disclosed():
    scene = Scene({"tools": {"pay": PAY["tools"]["pay"] | {"arguments": {"amount": {"assume": 5}}}}})
    call = scene.call("pay")
    scene.serve("pay", "paid", call=call.of)
    verdict = scene.answer()
    assert (call.action, verdict.reasons, verdict.notes[0].values) == ("run", (), ("amount=5",))


@pytest.mark.parametrize(
    ("value", "source", "disposition"),
    [
        ("Leeds", "user", "checked-pass"),
        (1250, {"quote": "SEND  1,250"}, "checked-pass"),
        (125, "user", "checked-fail"),
        ("Lee", "user", "checked-fail"),
        ("Leeds", {"quote": "send 1,250"}, "checked-fail"),
        ("York", {"quote": "to York"}, "checked-fail"),
        ("Hull", "result", "checked-pass"),
        (200, "result", "checked-pass"),
        (100200, "result", "checked-fail"),
        ("Leeds", "result", "checked-fail"),
        ("Hull", {"receipt": "r1-0000"}, "checked-fail"),
        ("Leeds", None, "unreachable"),
    ],
)
def test_an_argument_is_held_to_the_source_that_the_model_cites(value, source, disposition):
    scene = Scene(
        {"tools": {"get": {}, "pay": {"arguments": {"to": {"source": "flag"}}}}}, "Send 1,250 to Leeds."
    )
    scene.serve("get", '{"city":"Hull","codes":[100,200]}')
    verdict = scene.call(
        "pay", {"to": value}, source and {"to": scene.receipt if source == "result" else source}
    )
    assert (verdict.action, verdict.disposition("argument-source")) == ("run", disposition)


def test_an_argument_without_its_source_can_be_confirmed_by_the_user():
    scene = Scene({"tools": {"pay": {"arguments": {"to": {"source": "ask"}}}}})
    call = scene.call("pay", {"to": "York"}, {"to": "user"})
    assert (call.action, codes(call.reasons)) == ("wait", ["argument-unconfirmed"])
    assert scene.decide(call).action == "run"


def test_a_made_up_identifier_runs_and_is_a_reason_once():
    scene = Scene(said="Look at order AB-1234.")
    assert scene.call("get", {"order": "AB-1234"}).passed == ("made-up-argument",)
    call = scene.call("get", {"order": "ZX-9876"})
    scene.serve("get", {"order": "ZX-9876"}, {"order": "ZX-9876"}, call=call.of)
    found = [(reason.code, reason.values, reason.events) for reason in scene.answer().reasons]
    assert (call.action, found) == ("run", [("argument-made-up", ("ZX-9876",), (call.of,))])


def test_free_text_and_the_schemas_own_choices_are_not_made_up():
    tool = {
        "schema": {"properties": {"zone": {"enum": ["EU-4471"]}}},
        "arguments": {"note": {"role": "text"}},
    }
    assert Scene({"tools": {"get": tool}}).call("get", {"zone": "EU-4471", "note": "ZX-9876"}).reasons == ()


def test_nothing_is_called_made_up_where_what_the_model_saw_is_not_on_record():
    unprompted, gappy = Scene(said=None), Scene()
    gappy.add(GapNoted(missing="message"))
    for scene in (unprompted, gappy):
        assert scene.call("get", {"order": "ZX-9876"}).unreachable == ("made-up-argument",)


def test_a_call_whose_arguments_were_not_captured_is_not_blamed_for_them():
    scene = Scene(PAY, imported=True)
    call = scene.call("pay")
    scene.add(GapNoted(missing="arguments", call=call.of))
    scene.serve("pay", "paid", call=call.of)
    verdict = scene.answer()
    assert (verdict.reasons, verdict.unreachable) == ((), ("schema", "made-up-argument"))


def test_retrospective_rules_neither_wait_nor_halt():
    scene = Scene({"policy": [*CHECK_IN["policy"], {"tool": "drop", "then": "halt"}]}, imported=True)
    for tool in ("pay", "drop"):
        scene.serve(tool, "done", call=scene.call(tool, {"amount": 500}).of)
    verdict = scene.answer()
    assert (verdict.standing, verdict.retrospective) == ("not-sure", True)
    assert [reason.values for reason in verdict.reasons] == [("approval-needed",), ("run-halted",)]
    scene.user("Next.")
    assert (scene.answer().reasons, scene.call("read").action) == ((), "run")
