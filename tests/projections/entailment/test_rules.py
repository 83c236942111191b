import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projections import exactjson
from projections.entailment.v1 import budget
from projections.entailment.v1.judge import Judge
from projections.entailment.v1.rules import judge_document, judge_for
from projections.entailment.v1.world import World
from projections.events.claims import ClaimsSubmitted
from projections.events.encoding import encode
from projections.ruleset import Refused
from tests.support.memory_run import MemoryRun


def claim(left, op, right, scope="marginal"):
    return {"op": op, "left": left, "right": right, "scope": scope}


def submit(run, receipt, *claims):
    return run.add(ClaimsSubmitted(receipt=receipt, claims=json.dumps(claims)))


def test_the_recorded_verdict_holds_codes_only():
    run = MemoryRun()
    verdict = submit(
        run, run.result('{"a": 1.5}'), claim("a", "==", 1.5), claim("b", "<", 1), claim("a", ">", 2)
    )
    assert encode(verdict) == (
        b'{"claims":[{"verdict":"not_entailed","wrong_shape":true},{"path":"b","verdict":"undefined"},'
        b'{"verdict":"refuted"}],"kind":"claims","of":6,"rules":"entailment/1"}'
    )
    assert (verdict.outcome, verdict.adverse) == ("refuted", True)


def test_a_figure_named_through_its_own_receipt_is_the_same_unknown():
    run = MemoryRun()
    twin, receipt = run.result('{"a": 1.5}'), run.result('{"a": 1.5}')
    claims = [claim("a", "==", {"receipt": each, "path": "a"}) for each in (receipt, twin)]
    assert [ruling.verdict for ruling in submit(run, receipt, *claims).claims] == ["entailed", "not_entailed"]
    first = exactjson.loads(json.dumps(claims[0]))
    assert judge_for(run.fold.result(receipt), run.fold).rule(first).verdict == "entailed"


@pytest.mark.parametrize("claims", ["[", "[]", "7", "[" * 70 + "]" * 70])
def test_a_submission_that_no_writer_would_record_is_refused(claims):
    run = MemoryRun()
    with pytest.raises(Refused):
        run.add(ClaimsSubmitted(receipt=run.result("{}"), claims=claims))


def test_claims_on_an_unknown_receipt_are_refused():
    with pytest.raises(Refused, match="no earlier result"):
        submit(MemoryRun(), "r2-0000", claim("a", ">", 0))


def test_a_costly_claim_does_not_starve_the_next(monkeypatch):
    monkeypatch.setattr(budget, "STEPS_PER_SUBMISSION", 0)
    run = MemoryRun()
    receipt = run.result(json.dumps([1.5] * 500), declare='{"cases": "$"}')
    costly, plain = submit(run, receipt, claim("$", ">", 0, "per_case"), claim("0", "==", "0")).claims
    assert (costly.verdict, costly.cause, plain.verdict) == ("not_entailed", "out-of-steps", "entailed")


def test_a_document_is_taken_as_stated():
    document = exactjson.loads('{"refund": 19.99, "state": "paid"}')
    for each, as_a_result in (
        (claim("refund", "<=", 19.99), "not_entailed"),
        (claim("state", "in", ["paid"]), "undefined"),
    ):
        value = exactjson.loads(json.dumps(each))
        assert judge_document(value, document).verdict == "entailed"
        assert Judge(World(document), lambda receipt: None).rule(value).verdict == as_a_result


WORDS = st.sampled_from(
    ["a", "b", "$", "\ud800", "<", "==", "in", "/", "marginal", "per_case", 0, 1.5, True, None]
)
KEYS = st.sampled_from(
    ["op", "left", "right", "receipt", "path", "rel", "edge", "a", "lower_end", "upper_end"]
)
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=6
)


@given(VALUES, st.lists(VALUES | st.builds(claim, VALUES, WORDS, VALUES), min_size=1, max_size=4))
def test_any_list_gets_one_verdict_for_each_element(result, claims):
    run = MemoryRun()
    verdict = submit(run, run.result(json.dumps(result), declare='{"cases": "$", "labels": ["*"]}'), *claims)
    assert len(json.loads(encode(verdict))["claims"]) == len(claims)
