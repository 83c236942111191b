import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.explain import reasons
from ledger.explain.accounts import accounts
from projections.events import standing as events
from projections.events.conversation import GapNoted, MessageRecorded, Missing, ResultServed, Role, receipt_id
from projections.events.encoding import encode
from projections.fold import Fold
from projections.ruleset import Refused
from projections.standing.v1.table import CHECKS
from tests.support.standing_runs import Scene


def test_the_table_has_each_of_the_21_checks_once():
    assert [check.name for check in CHECKS] == list(events.CheckName)
    assert len(CHECKS) == 21
    assert [c.name for c in CHECKS if not c.needs_declaration] == [
        "made-up-argument",
        "empty-or-failed",
        "values",
    ]


def test_first_rules_apply_at_once_and_a_change_from_the_next_turn():
    scene = Scene()
    assert scene.declare({"posture": "guard"}).applies == "now"
    assert scene.declare({"posture": "guard"}).applies == "unchanged"
    change = scene.declare({"posture": "assist"})
    assert (change.applies, scene.answer("It is $41.70.").action) == ("next-turn", "revise")
    scene.user("Again.")
    verdict = scene.answer("It is $41.70.")
    assert (verdict.action, verdict.under) == ("deliver", change.of)


def test_rules_cannot_be_written_to_suit_work_that_is_done():
    scene = Scene()
    scene.serve("get", "[1]")
    rules = {
        "mode": "enforce",
        "answer": {"rules": {"one": {"claim": {"op": "==", "left": "n", "right": 1}}}},
    }
    assert (scene.declare(rules).applies, scene.answer({"n": 1}).standing) == ("next-turn", "not-assessed")


def test_rules_that_cannot_be_read_are_refused():
    with pytest.raises(Refused, match="posture must be one of"):
        Scene().add(events.RulesDeclared(rules='{"posture": 1}'))


@pytest.mark.parametrize("role", ["user", "system"])
def test_a_recorded_correction_is_neither_evidence_nor_a_new_turn(role):
    scene = Scene({"posture": "rails"})
    scene.add(MessageRecorded(role=role, text=reasons.correction(scene.answer("It is $41.70."))))
    assert scene.answer("It is $41.70.").action == "refuse"


def test_a_verdict_stays_small_however_much_went_wrong_in_the_turn():
    scene = Scene()
    assert len(encode(scene.answer())) < 100
    for number in range(300):
        scene.serve(f"get{number}", "no", failed=True)
    assert len(encode(scene.answer())) < 3000


RULES = {
    "posture": "rails",
    "mode": "enforce",
    "tools": {
        "a": {"class": "search", "arguments": {"x": {"ask": "X?", "role": "period"}, "y": {"source": "ask"}}},
        "b": {
            "arguments": {"x": {"role": "code", "assume": 1}},
            "columns": {"types": {"x": "integer"}, "hold_back": True},
        },
    },
    "policy": [{"when": {"op": ">", "left": "x", "right": 1}, "then": "check-in"}],
    "answer": {
        "facts": {"x": {"entity_from": "y", "field": "x"}},
        "rules": {"r": {"claim": {"op": "<", "left": "x", "right": {"tool": "a", "path": "x"}}}},
    },
}
WORDS = st.sampled_from(["a", "b", "user", "2031", "AB-1234", "None found", "```\nx", "\ud800", "\0", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=4,
)
ODD = [
    "[" * 300 + "]" * 300,
    '{"x":' * 199 + "1" + "}" * 199,
    '{"x": 1e999}',
    '{"x": 1' + "0" * 5000 + "}",
    "\udc80",
]
TEXTS = (
    st.dictionaries(st.sampled_from("xy"), VALUES).map(json.dumps)
    | VALUES.map(json.dumps)
    | st.sampled_from(ODD)
)
INDEXES = st.integers(3, 10).map(lambda n: 2 * n)
RECEIPTS = INDEXES.map(lambda index: receipt_id(Scene.id, index))
TOOLS = st.sampled_from("ab")
MARKS = TEXTS | VALUES.map(
    lambda v: json.dumps({"facts": [{"entity": "a", "field": "x", "value": v}], "absent": "a"})
)
BODIES = st.one_of(
    st.builds(MessageRecorded, role=st.sampled_from(Role), text=TEXTS),
    st.builds(events.CallRequested, tool=TOOLS, arguments=TEXTS, sources=TEXTS | st.just('{"y": "user"}')),
    st.builds(
        ResultServed,
        tool=TOOLS,
        arguments=TEXTS,
        result=TEXTS,
        marks=MARKS,
        call=INDEXES,
        failed=st.booleans(),
    ),
    st.builds(
        events.DecisionRecorded, call=INDEXES, by=TOOLS, approved=st.booleans(), answers=st.none() | TEXTS
    ),
    st.builds(events.AnswerServed, text=TEXTS),
    st.builds(
        events.AnswerServed,
        text=TEXTS,
        claims=st.tuples(st.builds(events.AttachedClaims, receipt=RECEIPTS, claims=TEXTS)),
    ),
    st.builds(events.FindingFiled, text=TEXTS, relies_on=st.tuples(RECEIPTS)),
    st.builds(events.RulesDeclared, rules=TEXTS),
    st.builds(GapNoted, missing=st.sampled_from(Missing), call=INDEXES),
)


@settings(max_examples=50)
@given(st.lists(BODIES, min_size=4, max_size=14), st.booleans())
def test_any_events_fold_without_error_and_a_fresh_fold_gives_the_same_verdicts(bodies, imported):
    scene, told = Scene(RULES, imported=imported), []
    for body in bodies:
        fresh, last = Fold(scene.id, scene.history), scene.index
        with suppress(Refused):
            verdict = scene.add(body)
            event = scene.history.event(scene.index)
            fresh.catch_up(last)
            assert fresh.step(event) == verdict
            told += [event, *([type(event)(event.index + 1, event.time, verdict)] if verdict else [])]
            assert verdict is None or encode(verdict)
    assert len(list(accounts(told))) == sum(isinstance(event.body, events.AnswerServed) for event in told)


@pytest.mark.parametrize("tool", ["get", "undeclared"])
def test_an_answer_looks_at_few_of_the_calls_of_a_model_that_loops(tool):
    scene = Scene({"tools": {"get": {}}})
    scene.add(events.CallRequested(tool="get", arguments='{"id": "ZX410"}'))
    for _ in range(200):
        scene.add(events.CallRequested(tool=tool, arguments="{}"))
    assert len(scene.fold.rule_set("standing").state.turn.calls.latest()) == 21
    assert {reason.code for reason in scene.answer("Done.").reasons} == {
        "argument-made-up",
        "call-unfinished",
    }
