import json
from decimal import Decimal

import pytest

from ledger import DamageError, InputError, Ledger, LimitError, NotFoundError
from ledger.explain.entailment.checked import describe_check
from ledger.explain.entailment.remedies import _BY_CAUSE
from ledger.jsonwrite import json_text
from projections.events.claims import Cause
from scripts.evaluation.generated_claims import problems

RESULT = """{"sd": 11.42, "line": 3, "ok": true, "note": "19.99", "band": {"lower_end": 1, "upper_end": null},
"weeks": [{"sales": 5.0, "state": "open"}, {"sales": 7.5, "state": "shut"}],
"links": [["a", "b"], ["b", "c"]]}"""
DECLARED = {"cases": "weeks", "labels": ["weeks[*].state"], "relations": {"from": "links"}}


def claim(left, op, right, scope="marginal"):
    return {"op": op, "left": left, "right": right, "scope": scope}


@pytest.fixture
def run(log):
    return log.run("checks")


@pytest.fixture
def receipt(run):
    return run.record("report", {"line": 3}, RESULT, declare=DECLARED)


def test_claims_come_as_a_list_one_claim_or_an_object_in_text_or_values(run, receipt):
    one = claim("sd", "<=", Decimal("11.425"))
    for claims in (one, [one], {"claims": [one]}, json_text([one]), json_text(one).encode()):
        checked = run.check(receipt.id, claims)
        assert checked.entailed
        assert [(each.claim, each.verdict, each.remedy) for each in checked.claims] == [
            (one, "entailed", None)
        ]


def test_the_world_lists_what_a_claim_may_name(run, receipt):
    world = json.loads(json_text(run.check(receipt, claim("sd", "<", 12)).world))
    declared = world["declared"]
    assert list(declared["figures"]) == ["sd", "band.lower_end", "weeks[0].sales", "weeks[1].sales"]
    assert declared["figures"]["sd"] == {
        "value": 11.42,
        "precision": "rounded",
        "at_least": 11.415,
        "at_most": 11.425,
    }
    assert declared["bounded"] == {"band": {"at_least": 1, "at_most": None}}
    assert (declared["flags"], declared["cases"], declared["relations"]) == ({"ok": True}, 2, ["from"])
    assert world["restates_your_input"] == ["line"]
    assert world["not_declared"][:2] == ["note", "band.upper_end"]


def test_each_side_has_its_interval_even_with_a_repeated_figure(run):
    receipt = run.record("t", {}, {"a": {"lower_end": 1, "upper_end": 3}})
    share = {"op": "/", "left": "a", "right": {"op": "+", "left": "a", "right": 1}}
    (checked,) = run.check(receipt, claim(share, ">", 0.6)).claims
    assert (checked.formula, str(checked.left), str(checked.right)) == (
        "a / (a + 1) > 0.6",
        "0.5 to 0.75",
        "0.6",
    )


def test_the_remedy_for_a_wrong_shape_says_that_the_answer_should_stand(run, receipt):
    (checked,) = run.check(receipt, claim("sd", "==", 11.42)).claims
    assert checked.wrong_shape
    assert "The figure itself is supported" in checked.remedy.text and "should stand" in checked.remedy.text


@pytest.mark.parametrize(
    ("path", "scope", "nearest", "words"),
    [
        ("weeks[1].sale", "marginal", "weeks[1].sales", "missing"),
        ("summary.sd", "marginal", "sd", "missing"),
        ("SD", "marginal", "sd", "missing"),
        ("weeks[0].sales", "per_case", "sales", "inside weeks.0"),
        ("weeks[1]", "marginal", "weeks[1].state", "holds other values"),
    ],
)
def test_an_undefined_path_gets_the_nearest_ones(run, receipt, path, scope, nearest, words):
    remedy = run.check(receipt, claim(path, ">", 0, scope)).claims[0].remedy
    assert nearest in remedy.paths[:2] and words in remedy.text


def test_every_kind_of_unsettled_claim_gets_suggestions_that_pass(run, receipt):
    other = {"receipt": run.record("other", {}, '{"sd": 11.4}').id, "path": "sd"}
    claims = [
        claim("sd", "==", 11.42) | {"sentence": "It is 11.42."},
        claim("sd", ">", other),
        claim("band", "<", 5),
        claim("sales", "<", 7.5, "per_case"),
        claim("state", "in", ["open"], "per_case"),
        claim("ok", "==", False),
        {"rel": "from", "edge": ["a", "c"], "scope": "marginal"},
    ]
    for checked in run.check(receipt, claims).claims:
        assert run.check(receipt, checked.remedy.claims).entailed
        assert not any("sentence" in each for each in checked.remedy.claims)


def test_suggestions_for_generated_claims_pass_when_submitted(run):
    passed = 0
    for problem in problems(3, 80):
        receipt = run.record("t", {}, problem.result, declare=problem.declare)
        remedy = run.check(receipt, problem.claim).claims[0].remedy
        if remedy and remedy.claims:
            assert run.check(receipt, remedy.claims).entailed, problem
            passed += len(remedy.claims)
    assert passed > 60


def test_every_cause_has_a_remedy():

    assert set(_BY_CAUSE) == set(Cause)


def nested(depth):
    operand = "sd"
    for _ in range(depth - 1):
        operand = {"op": "+", "left": operand, "right": 1}
    return claim(operand, ">", 0)


def test_claims_at_the_limits_are_judged(run, receipt):
    assert run.check(receipt, [nested(64)] + [claim("ok", "==", True)] * 9_999).entailed


@pytest.mark.parametrize(
    ("claims", "error", "words"),
    [
        ([0] * 10_001, LimitError, "10,000 claims"),
        ([0, nested(65)], LimitError, "claim 2 is nested over the limit of 64"),
        ("[" * 100_000 + "]" * 100_000, LimitError, "64"),
        ("[{]", InputError, "line 1, column 3"),
        ([], InputError, "empty"),
        ({"claims": 3}, InputError, "not a list"),
    ],
    ids=range(6),
)
def test_a_submission_that_cannot_be_read_writes_nothing(log, run, receipt, claims, error, words):
    size = log.size
    with pytest.raises(error, match=words):
        run.check(receipt, claims)
    assert log.size == size


def test_a_receipt_of_another_run_is_no_evidence(log, run, receipt):
    foreign = log.run("elsewhere").record("t", {}, {"sd": 1})
    with pytest.raises(NotFoundError, match="has no receipt"):
        run.check(foreign, claim("sd", ">", 0))
    (checked,) = run.check(receipt, claim("sd", ">", {"receipt": foreign.id, "path": "sd"})).claims
    assert checked.verdict == "undefined" and "same run" in checked.remedy.text


def test_remedies_can_be_read_after_the_ledger_is_closed():
    with Ledger.open("closed", create=True) as log:
        run = log.run("r")
        checked = run.check(run.record("t", {}, '{"a": 1.5}'), claim("a", "<", 1.5))
    assert "1.45 to 1.55" in checked.claims[0].remedy.text


def test_the_display_is_rebuilt_from_recorded_bodies(log, run, receipt):
    checked = run.check(receipt, [claim("sd", "<", 11.42), claim("sb", "<", 1), "junk"])
    submitted, judged = (log.event(checked.index + offset).body for offset in (0, 1))
    results = {receipt.id: log.event(receipt).body}.get
    assert json_text(describe_check(submitted, judged, results)) == json_text(checked)
    for rulings in (judged.claims[:2], judged.claims[::-1]):
        with pytest.raises(DamageError, match="does not fit"):
            describe_check(submitted, judged.model_copy(update={"claims": rulings}), results)


def test_a_raw_control_character_in_a_string_leaves_the_other_figures_readable(run):
    receipt = run.record("report", {}, '{"note": "a\0b\nc", "n": 5}')
    assert run.check(receipt, claim("n", "==", 5)).entailed


def test_the_remedy_says_where_a_result_stops_being_json(run):
    receipt = run.record("report", {}, '{"n": 5,\n// units\n"m": 6}')
    (checked,) = run.check(receipt, claim("n", "==", 5)).claims
    assert checked.verdict == "undefined" and "line 2, column 1" in checked.remedy.text
