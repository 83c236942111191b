import pytest

from ledger.errors import InputError


def test_a_quote_is_recorded_with_its_verdict(log):
    run = log.run("noise")
    receipt = run.record("noise_report", {"line": 31}, '{"line": 31, "sd": 11.42}')
    quoted = run.quote(receipt, "Line 31 has 11.4, over 120 samples.")
    assert (quoted.verdict, quoted.unsupported, quoted.echoed) == ("unsupported", ("120",), ("31",))
    assert quoted.values[1].source.event == receipt.index
    assert log.event(quoted.index).type == "quote.submitted"
    assert log.event(quoted.index + 1).body.values == quoted.values


def test_another_runs_receipt_or_an_empty_sentence_records_nothing(log):
    receipt = log.run("first").record("tool", {}, "120")
    size = log.size
    with pytest.raises(InputError, match="no result with the receipt"):
        log.run("second").quote(receipt, "120")
    with pytest.raises(InputError, match="empty"):
        log.run("first").quote(receipt, " ")
    assert log.size == size
