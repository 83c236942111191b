import pytest

from projections.events.conversation import GapNoted
from projections.events.standing import FindingFiled, ResultJudged
from projections.exactjson import loads
from projections.ruleset import Refused
from projections.standing.v1.marks import parse_marks
from tests.support.standing_runs import Scene, codes


def balance(value):
    return {"facts": [{"entity": "acct", "field": "balance", "value": value}]}


@pytest.mark.parametrize(
    ("result", "fields", "found"),
    [
        ("[]", {}, ["result-empty"]),
        (" { }\n", {}, ["result-empty"]),
        ("[]", {"marks": {"coverage": {"checked": ["all"]}}}, []),
        ("", {}, []),
        ("null", {}, []),
        ("Error: no", {}, []),
        ("no", {"failed": True}, ["call-failed"]),
    ],
)
def test_an_empty_or_failed_result_is_a_reason_in_its_turn(result, fields, found):
    scene = Scene()
    assert scene.serve("get", result, **fields) is None
    assert codes(scene.answer().reasons) == found
    scene.user("Thanks.")
    assert scene.answer().reasons == ()


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("Error: user not found", True),
        ("ERROR 500", True),
        ("Error executing tool get: no", True),
        ("ValueError: bad", True),
        ("Traceback (most recent call last):", True),
        ("An error occurred while running", True),
        ("<tool_use_error>no</tool_use_error>", True),
        ('{"error": "denied"}', True),
        ('{"error": null, "rows": [1]}', False),
        ('{"error": 0.03}', False),
        ('{"errors": []}', False),
        ("MCP error -32602: no such tool", True),
        ("An error has occurred", True),
        ("Failed: 0", False),
        ("Error-free since March", False),
        ("Error rate is 2%", False),
        ("Errors found: none", False),
        ("Terror: a novel", False),
    ],
)
def test_on_import_text_that_opens_as_an_error_is_a_failure(result, failed):
    scene = Scene(imported=True)
    scene.serve("get", result)
    assert codes(scene.answer().reasons) == ["call-failed"] * failed


def test_only_a_later_full_result_of_the_same_tool_makes_it_good():
    scene = Scene()
    scene.serve("get", "[1]")
    scene.serve("get", "[]")
    scene.serve("get", "no", failed=True)
    scene.call("get")
    scene.serve("other", "[1]")
    scene.serve("get", "")
    assert codes(scene.answer().reasons) == ["result-empty", "call-failed", "call-unfinished"]
    scene.serve("get", "[1]")
    assert scene.answer().passed == ("empty-or-failed",)


def test_a_result_that_was_not_captured_is_neither_unfinished_nor_grounds_to_call_values_invented():
    scene = Scene({"answer": {"required_tools": ["get"]}})
    scene.add(GapNoted(missing="result", call=scene.call("get").of))
    verdict = scene.answer("It is $41.70.")
    assert (verdict.standing, verdict.unreachable) == ("not-assessed", ("empty-or-failed", "values"))
    assert (verdict.values[0].status, verdict.passed) == ("unchecked", ("did-it-run",))


def test_what_a_tool_left_out_is_a_reason_until_another_result_covers_it():
    scene = Scene()
    scene.serve(
        "a", "[]", marks={"absent": ["x"], "coverage": {"not_checked": ["eu"], "cannot_cover": ["us"]}}
    )
    assert [reason.values for reason in scene.answer().reasons] == [("x",), ("eu", "us")]
    scene.serve("b", "[1]", marks={"coverage": {"checked": ["eu"]}})
    assert [reason.values for reason in scene.answer().reasons] == [("x",), ("us",)]


@pytest.mark.parametrize(
    ("arguments", "held", "disposition"),
    [
        ({"when": "2032-02"}, {"from": "2032-02-01", "to": "2032-02-29"}, "checked-pass"),
        ({"when": "2032-02"}, {"from": "2032-02-01", "to": "2032-02-28"}, "checked-fail"),
        ({"when": "2031-Q4"}, "2031", "checked-pass"),
        ({"when": 2031}, "2031-01/2031-11", "checked-fail"),
        ({"start": "2031-01-01T00:30+01:00", "end": "2031-02"}, "2031", "checked-fail"),
        ({"start": "2031-06-01"}, "2031", "checked-pass"),
        ({"start": "2032-06-01"}, "2031", "checked-fail"),
        ({"when": "last week"}, "2031", "unreachable"),
        ({"when": "last week"}, {"to": "2031-03-02", "asked": "2031-03-01/2031-03-07"}, "checked-fail"),
        ({"when": "2031"}, None, "unreachable"),
        ({}, "2031", "not-applicable"),
    ],
)
def test_the_period_held_must_contain_the_period_asked(arguments, held, disposition):
    roles = {"when": {"role": "period"}, "start": {"role": "period-start"}, "end": {"role": "period-end"}}
    scene = Scene({"tools": {"get": {"arguments": roles}}})
    scene.serve("get", "[1]", arguments, marks={"period": held})
    assert scene.answer().disposition("period") == disposition


def with_columns(**more):
    columns = {"rows": "rows", "types": {"n": "integer", "s": "string"}, "nullable": ["s"], **more}
    return Scene({"tools": {"get": {"columns": columns}}})


@pytest.mark.parametrize(
    ("rows", "wrong"),
    [
        ([{"n": 1, "s": "a"}, {"n": 2.0}], None),
        ([{"n": 1}, {"n": "2"}], ("n",)),
        ([{"n": True, "s": 1}], ("n", "s")),
        (7, ("n", "s")),
    ],
)
def test_rows_are_held_to_their_columns(rows, wrong):
    verdict = with_columns().serve("get", {"rows": rows})
    assert (verdict.outcome, [reason.values for reason in verdict.reasons]) == (
        "serve",
        [wrong] if wrong else [],
    )


def test_rows_that_are_held_back_are_not_evidence():
    scene = with_columns(hold_back=True)
    assert scene.serve("get", {"rows": [{"n": 41.7}]}).outcome == "hold-back"
    verdict = scene.answer("It is 41.7.")
    assert (codes(verdict.reasons), codes(verdict.notes)) == (["value-unsupported"], ["rows-held-back"])


@pytest.mark.parametrize(
    ("relies", "aside", "second", "disposition"),
    [
        ([0, 1], [], 80, "checked-fail"),
        ([0, 1], [], "100.0", "checked-pass"),
        ([0], [], 80, "checked-fail"),
        ([0], [1], 80, "checked-pass"),
        ([1], [], 80, "checked-pass"),
        ([], [], 80, "not-applicable"),
    ],
)
def test_readings_conflict_where_the_model_relied_on_them(relies, aside, second, disposition):
    scene, receipts = Scene(), []
    for value in (100, second):
        scene.serve("get", "[1]", marks=balance(value))
        receipts.append(scene.receipt)
    scene.add(
        FindingFiled(
            text="x", relies_on=[receipts[i] for i in relies], sets_aside=[receipts[i] for i in aside]
        )
    )
    assert scene.answer().disposition("conflict") == disposition


def test_a_finding_is_never_support_and_names_only_the_runs_receipts():
    scene = Scene()
    scene.add(FindingFiled(text="The total is $41.70."))
    assert codes(scene.answer("The total is $41.70.").reasons) == ["value-unsupported"]
    with pytest.raises(Refused, match="no receipt"):
        scene.add(FindingFiled(text="x", relies_on=["r2-0000"]))


@pytest.mark.parametrize(
    ("passed", "disposition"), [(True, "checked-pass"), (False, "checked-fail"), (None, "unreachable")]
)
def test_a_judge_is_asserted_and_never_moves_the_standing(passed, disposition):
    scene = Scene()
    scene.serve("get", {"n": 41.7})
    view = scene.add(ResultJudged(receipt=scene.receipt, by="a classifier", passed=passed))
    verdict = scene.answer("It is 41.7.")
    assert (view.asserted, view.outcome, verdict.disposition("judge")) == (True, disposition, disposition)
    assert (verdict.standing, verdict.asserted) == ("consistent", False)


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ("[]", "the top level must be an object"),
        ('{"fact": []}', 'unknown key "fact"'),
        ('{"facts": [{"entity": "a", "field": "b"}]}', r"facts\[0\] needs"),
        ('{"coverage": {"checked": [true]}}', r"coverage.checked\[0\] must be text"),
        ('{"period": {"from": "2031-02-30"}}', "period must be ISO 8601"),
        ('{"period": "2032/2031"}', "in order"),
        ('{"absent": ["a"], "absent": []}', "absent is given twice"),
    ],
)
def test_bad_marks_are_named_and_in_a_log_make_their_check_unreachable(marks, message):
    with pytest.raises(ValueError, match=message):
        parse_marks(loads(marks))
    scene = Scene()
    scene.serve("get", "[1]", marks=marks)
    assert scene.answer().unreachable == ("declared-limits",)
