import pytest


@pytest.fixture
def receipt(log):
    return log.run("noise").record("noise_report", {}, '{"sd": 11.42, "samples": 120}').id


@pytest.mark.parametrize(
    ("sentence", "code", "opening"),
    [
        ("11.4 over 120 samples", 0, "supported: "),
        ("11.9 over 120 samples", 1, "unsupported: the result does not support 11.9."),
        ("It is quiet", 0, "nothing_to_check: "),
    ],
)
def test_only_an_unsupported_value_fails(cli, receipt, sentence, code, opening):
    outcome = cli("quote", receipt, sentence)
    assert outcome.code == code
    assert outcome.out.startswith(opening)


def test_the_sentence_may_come_from_standard_input_and_the_values_as_json(cli, receipt):
    printed = cli("quote", receipt, "-", "--json", stdin="11.4 over 130").json
    assert (printed["verdict"], printed["unsupported"]) == ("unsupported", ["130"])
    assert [finding["status"] for finding in printed["values"]] == ["rounded", "unsupported"]


@pytest.mark.parametrize("wrong", ["r999-0000", "nonsense"])
def test_an_unknown_receipt_is_bad_input_and_writes_nothing(cli, log, receipt, wrong):
    size = log.size
    outcome = cli("quote", wrong, "120")
    assert (outcome.code, log.size) == (2, size)
    assert wrong in outcome.err
