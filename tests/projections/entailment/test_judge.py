import json

import pytest

from tests.support.memory_run import MemoryRun

RESULT = """{"sd": 11.42, "n": 120, "zero": 0.0, "ok": true, "price": "19.99", "none": null,
"line": 3, "rank": 2,
"state": "open", "band": {"lower_end": 1.5, "upper_end": 4}, "floor": {"lower_end": 10, "upper_end": null},
"upside": {"lower_end": 5, "upper_end": 1}, "given": {"lower_end": 3.0, "upper_end": 9}, "nan": NaN,
"twice": 1, "twice": 1}"""
DECLARED = {"labels": ["state"], "not_composable": ["rank"]}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (("n", "==", 120), "entailed"),
        (("sd", "<=", 11.425), "entailed"),
        (("sd", "<", 11.425), "not_entailed"),
        ((11.425, "<", "sd"), "refuted"),
        (("sd", "!=", 11.43), "entailed"),
        (("sd", "!=", 11.42), "not_entailed"),
        (("band", ">=", 1.5), "entailed"),
        (("band.lower_end", ">=", 1.5), "not_entailed"),
        (("floor", "<", 1e300), "not_entailed"),
        (("floor", ">", "band"), "entailed"),
        (("ok", "==", True), "entailed"),
        ((True, "!=", "ok"), "refuted"),
        (("state", "in", ["open", "held"]), "entailed"),
        (("state", "in", ["Open"]), "refuted"),
        (("rank", "<", "n"), "entailed"),
        ((("n", "/", "zero"), ">", 1), "indeterminate"),
        (((1, "/", 0), ">", 1), "vacuous"),
        ((True, "==", True), "vacuous"),
        ((("rank", "/", 0), ">", 1), "not_composable"),
        ((("rank", "+", 1), ">", "line"), "invalidated"),
        (("given", "<", 10), "invalidated"),
        (("given.upper_end", "<", 10), "entailed"),
        (("line", ">", "missing"), "undefined"),
        *[((path, ">", 0), "undefined") for path in ("price", "none", "upside", "nan", "twice", "$")],
        (("price", "in", ["19.99"]), "undefined"),
        (("missing", "<", "ok"), "unreadable"),
        (("ok", "==", 1), "unreadable"),
        (("ok", "==", "ok"), "unreadable"),
        (("ok", ">", False), "unreadable"),
        ((("ok", "+", 1), ">", 0), "unreadable"),
        (("n", "==", True), "unreadable"),
        ((1, "==", True), "unreadable"),
        (("n", "==", None), "unreadable"),
        (("n", "<", float("inf")), "unreadable"),
        (("n", "=", 120), "unreadable"),
        (("n", "in", ["120"]), "unreadable"),
        (("state", "in", [1]), "unreadable"),
        (("state", "==", "open"), "unreadable"),
        ({"op": "==", "left": "n", "right": 120, "not": True}, "unreadable"),
        ({"op": "==", "left": "n", "right": 120, "sentence": "There are none."}, "entailed"),
        ("n == 120", "unreadable"),
    ],
    ids=str,
)
def test_the_first_verdict_that_applies_wins(rule, claim, verdict):
    assert rule(RESULT, claim, declare=DECLARED, arguments='{"line": 3}').verdict == verdict


@pytest.mark.parametrize(
    ("scope", "verdict"),
    [
        (None, "unreadable"),
        ("all", "unreadable"),
        ("per_case", "out_of_scope"),
        ({"per_segment": "eu"}, "out_of_scope"),
    ],
)
def test_a_plain_result_is_marginal_only(rule, scope, verdict):
    assert rule(RESULT, ("missing", ">", 0), scope).verdict == verdict


@pytest.mark.parametrize("op", ["==", "<=", ">=", "<", ">", "!="])
def test_a_decimal_held_to_its_own_value_has_the_wrong_shape(rule, op):
    for claim in (("sd", op, 11.42), (11.42, op, "sd")):
        assert rule(RESULT, claim).wrong_shape == (op in ("==", "<=", ">="))
    assert not rule(RESULT, ("sd", op, 11.421)).wrong_shape


@pytest.mark.parametrize(
    ("arguments", "echo"),
    [
        ('{"a": [{"b": 2.50}]}', True),
        ('{"a": "25e-1"}', True),
        (r'{"a": "\u0032.5"}', True),
        ('{"a": 2.5, "a": 1}', True),
        ("limit=2.5", True),
        ('{"a": "2.5 kg"}', False),
        ('{"2.5": -2.5}', False),
    ],
)
def test_a_figure_found_in_the_arguments_is_an_echo(rule, arguments, echo):
    assert rule({"x": 2.5}, ("x", ">", 0), arguments=arguments).verdict == (
        "invalidated" if echo else "entailed"
    )


def test_a_flag_is_never_an_echo(rule):
    assert rule({"x": True}, ("x", "==", True), arguments='{"x": true, "n": 1}').verdict == "entailed"


def test_a_failed_call_declares_nothing(rule):
    assert rule({"x": 1}, ("x", "==", 1), failed=True).verdict == "undefined"


def test_a_result_with_an_unreadable_declaration_declares_nothing(rule):
    assert rule({"x": 1}, ("x", "==", 1), declare={"precision": {"x": "rough"}}).verdict == "undefined"


def test_a_named_step_overrides_a_wildcard_in_precision(rule):
    declare = {"precision": {"rows[1]": "unit", "rows[*]": "exact"}}
    assert rule({"rows": [1.5, 1.5]}, ("rows[0]", "==", 1.5), declare=declare).verdict == "entailed"
    assert rule({"rows": [1.5, 1.5]}, ("rows[1]", "<", 1.59), declare=declare).verdict == "not_entailed"


@pytest.mark.parametrize(
    ("values", "verdict", "case", "wrong_shape"),
    [
        ([1, 2], "entailed", None, False),
        ([1, 2.5, 3], "refuted", 2, False),
        ([1, 2.5], "not_entailed", 1, True),
        ([2.5, {"lower_end": 0, "upper_end": 9}], "not_entailed", 1, False),
        ([3, None], "undefined", 1, False),
        ([], "vacuous", None, False),
        (None, "out_of_scope", None, False),
    ],
)
def test_a_claim_per_case_must_hold_in_every_case(rule, values, verdict, case, wrong_shape):
    ruling = rule({"rows": values}, ("$", "<=", 2.5), "per_case", {"cases": "rows"})
    assert (ruling.verdict, ruling.case, ruling.wrong_shape) == (verdict, case, wrong_shape)


def test_cases_are_gathered_through_wildcards_unless_a_list_is_missing(rule):
    declare, claim = {"cases": "orders[*].lines[*]"}, ("n", "<", 5)
    assert (
        rule({"orders": [{"lines": [{"n": 1}]}, {"lines": [{"n": 7}]}]}, claim, "per_case", declare).case == 1
    )
    assert rule({"orders": [{"lines": [{"n": 1}]}, {}]}, claim, "per_case", declare).verdict == "out_of_scope"


def test_a_segment_is_read_inside_its_subtree(rule):
    result, declare = (
        {"n": 9, "regions": {"eu": {"n": 1}}},
        {"segments": {"eu": "regions.eu", "us": "regions.us"}},
    )
    assert rule(result, ("n", "==", 1), {"per_segment": "eu"}, declare).verdict == "entailed"
    assert rule(result, ("n", "==", 1), {"per_segment": "us"}, declare).verdict == "out_of_scope"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"edge": ["a", "b"]}, "entailed"),
        ({"edge": ["a", "c"]}, "not_entailed"),
        ({"reaches": ["a", 70.0]}, "entailed"),
        ({"reaches": ["a", "70"]}, "not_entailed"),
        ({"reaches": ["b", "b"]}, "entailed"),
        ({"reaches": ["a", "a"]}, "not_entailed"),
        ({"edge": ["a", "b"], "rel": "other"}, "out_of_scope"),
        ({"edge": ["a", "b"], "scope": "per_case"}, "out_of_scope"),
        ({"edge": ["a", "b"], "reaches": ["a", "b"]}, "unreadable"),
        ({"edge": ["a"]}, "unreadable"),
    ],
    ids=json.dumps,
)
def test_lineage_follows_the_listed_pairs(rule, claim, verdict):
    result = {"lineage": [["a", "b"], ["b", "c"], ["c", "b"], ["c", 70], "stray"]}
    assert (
        rule(result, {"rel": "from"} | claim, declare={"relations": {"from": "lineage"}}).verdict == verdict
    )


def test_another_result_is_read_from_its_root_under_its_own_terms(rule):
    run = MemoryRun()
    other = run.result('{"cap": 5.0, "asked": 8}', arguments="[8]", declare='{"precision": {"cap": "exact"}}')

    def against(path, receipt=other):
        claim = ("$", "<=", {"receipt": receipt, "path": path})
        return rule([1, 5], claim, "per_case", {"cases": "$"}, run)

    assert against("cap").verdict == "entailed"
    assert against("asked").verdict == "invalidated"
    assert (against("cap", "r4-0000").verdict, against("cap", "").cause) == ("undefined", "no-receipt")
