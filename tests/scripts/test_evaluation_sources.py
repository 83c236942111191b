from scripts.evaluation.sources import measure


def test_on_wice_a_verbatim_sentence_is_supported_until_it_is_altered(data):
    tally = measure(data, every=5)
    verbatim = "verbatim sentence: supported"
    assert tally.passed[verbatim] >= 0.9 * tally.cases[verbatim] > 0
    for name in ("figure changed: not supported", "negation added: not supported"):
        assert tally.passed[name] == tally.cases[name] > 0
    assert tally.statuses["not_supported", "supported"] == 0
