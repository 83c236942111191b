import decimal

import pytest

from projections.events.encoding import decode, encode, salted
from projections.events.quotes import QuoteSubmitted
from projections.ruleset import Refused
from projections.values.v1 import record
from tests.support.memory_run import MemoryRun


def quote(sentence, result='{"line": 31, "sd": 11.42, "samples": 120}'):
    run = MemoryRun()
    run.result('{"other": 777}')
    return run.add(QuoteSubmitted(receipt=run.result(result, '{"line": 31}'), sentence=sentence))


@pytest.mark.parametrize(
    ("sentence", "outcome", "detail"),
    [
        ("Line 31 has 11.4 over 120 samples.", "supported", ""),
        ("It is 11.5 over 777 samples, 777!", "unsupported", "11.5, 777"),
        ("It is quiet.", "nothing_to_check", ""),
        ("That was line 31.", "nothing_to_check", ""),
    ],
)
def test_a_sentence_is_held_to_its_own_receipt_alone(sentence, outcome, detail):
    verdict = quote(sentence)
    assert (verdict.outcome, verdict.detail, verdict.adverse) == (outcome, detail, outcome == "unsupported")


def test_a_result_too_large_to_read_is_unreachable(monkeypatch):
    monkeypatch.setattr(record, "MAX_STEPS", 1)
    verdict = quote("120 samples")
    assert (verdict.outcome, verdict.adverse) == ("unreachable", True)


def test_a_receipt_that_is_not_of_the_run_is_refused():
    with pytest.raises(Refused, match="no result"):
        MemoryRun().add(QuoteSubmitted(receipt="r1-0000", sentence="120"))


def test_the_verdict_survives_storage_and_ignores_the_decimal_context():
    sentence = "About 1.23 million, or 1,234,567.89 and 2,469,135.78 for both, at 45.7% \udc80"
    result = "[1234567.89, 0.4567]"
    verdict = quote(sentence, result)
    with decimal.localcontext(prec=2, rounding=decimal.ROUND_UP, capitals=0, traps=[decimal.Inexact]):
        assert encode(quote(sentence, result)) == encode(verdict)
    assert [finding.status for finding in verdict.values] == ["rounded", "quoted", "derived", "rounded"]
    assert decode(verdict.TYPE, salted(encode(verdict), bytes(16))) == verdict
