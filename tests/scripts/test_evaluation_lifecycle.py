from scripts.evaluation.lifecycle import verdicts


def test_on_wice_nine_in_ten_of_a_pages_own_sentences_verify_and_no_altered_one_does(data):
    found = [(kind, verdict.status == "verified") for _, kind, _, verdict in verdicts(data, every=8)]
    own = [verified for kind, verified in found if kind.endswith("unchanged")]
    altered = [
        verified for kind, verified in found if kind.startswith("Page") and not kind.endswith("unchanged")
    ]
    assert sum(own) >= 0.9 * len(own) > 0 and altered and not any(altered)
