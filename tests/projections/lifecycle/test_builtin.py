import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.explain.claim_sentences import explanation
from projections.lifecycle.v1.assessment import is_hedged
from tests.support.claim_runs import ClaimRun, assessed

PAGE = (
    "Harbour report",
    "The harbour handled 412 ships in 2024. Freight revenue rose 12.4% in 2024."
    " Dr. Lind opened the museum in 1987.",
    "The new crane is not safe for use in high winds. The tugs carry foam cannons.",
    "The harbour master said “we will reopen the north quay before winter”.",
    "Dredging the channel cost $1.84 million. The breakwater is 5 miles long.",
    "The ferry terminal closed on 4 March 2021. Next year's berth fees will range from $80 to $150.",
    "The pilots have guided over 200 tankers since 2001.",
    "Unemployment in Eastport fell to 5% last spring.",
    "It is a myth that the lighthouse keeper earns $900 a week.",
    "Порт принял 37 танкеров за сезон. Буксиры не работают ночью.",
    "港口去年处理了250艘货船。",
)


@pytest.mark.parametrize(
    ("claim", "excerpt"),
    [
        ("The harbour handled 412 ships in 2024.", "The harbour handled 412 ships in 2024."),
        (
            "The new crane isn't safe for use in high winds",
            "The new crane is not safe for use in high winds.",
        ),
        ("The report says that the tugs carry foam cannons.", "The tugs carry foam cannons."),
        ("Dr. Lind opened the museum in 1987.", "Dr. Lind opened the museum in 1987."),
        ('"We will reopen the north quay before winter," the harbour master told.', PAGE[3]),
        ("Порт принял 37 танкеров за сезон.", "Порт принял 37 танкеров за сезон."),
        ("港口去年处理了250艘货船。", "港口去年处理了250艘货船。"),
    ],
)
def test_what_the_source_states_is_verified_with_its_sentence(claim, excerpt):
    verdict = assessed(claim, *PAGE)
    assert (verdict.status, verdict.support.text) == ("verified", excerpt)
    assert excerpt in PAGE[verdict.support.block]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("The harbour handled 512 ships in 2024.", "figure misquotation high 512 412"),
        ("The harbour handled 415 ships in 2024.", "figure misquotation low 415 412"),
        ("The harbour handled more than 500 ships.", "figure misquotation high 500 412"),
        ("The pilots have guided over 600 tankers.", "figure misquotation high 600 200"),
        ("The pilots have guided tankers since 2008.", "date misquotation medium 2008 2001"),
        ("In 2024 freight revenue grew 21%.", "figure misquotation high 21% 12.4%"),
        ("Dredging the channel cost $1.84 billion.", "figure misquotation high $1,840,000,000 $1,840,000"),
        ("Berth fees will reach $200 next year.", "figure misquotation high $200 $80"),
        ("Freight revenue rose 12.4% in 2025.", "date data_staleness medium 2025 2024"),
        ("Freight revenue rose 30% in 2025.", "date data_staleness medium 2025 2024"),
        ("Dr. Lind opened the museum in 1978.", "date misquotation medium 1978 1987"),
        ("The ferry terminal closed on April 4, 2021.", "date misquotation medium April March"),
        ("The ferry terminal closed on March 14, 2021.", "date misquotation medium 14 4"),
        (
            "The new crane is safe for use in high winds.",
            "negation source_contradiction critical affirmed negated",
        ),
        ("The tugs don't carry foam cannons.", "negation source_contradiction critical negated affirmed"),
        (
            'The harbour master never said "we will reopen the north quay".',
            "negation source_contradiction critical negated affirmed",
        ),
        ("Буксиры работают ночью.", "negation source_contradiction critical affirmed negated"),
        ("Порт принял 73 танкеров за сезон.", "figure misquotation high 73 37"),
        ("港口去年处理了350艘货船。", "figure misquotation high 350 250"),
    ],
)
def test_a_changed_figure_date_or_negation_is_a_deviation(claim, expected):
    (found,) = assessed(claim, *PAGE).deviations
    assert f"{found.check} {found.type} {found.severity} {found.claimed} {found.found}" == expected
    assert found.excerpt.text in PAGE[found.excerpt.block]
    assert is_hedged(explanation(found))


def test_a_claim_of_one_word_and_a_figure_deviates_only_from_the_same_sentence():
    (found,) = assessed("The price is 25.", "The price is 99.").deviations
    assert (found.claimed, found.found) == ("25", "99")
    assert assessed("The price is 25.", "The price of a second ticket is 99.").status == "unverified"


@pytest.mark.parametrize(
    "claim",
    [
        'The harbour master said "we will reopen the south quay before winter".',
        "The harbour master said ‘we’re going to reopen the north quay’.",
        "The harbour master said «nobody could have foreseen such dreadful storms».",
    ],
)
def test_words_that_the_source_does_not_have_are_a_misquotation(claim):
    (found,) = assessed(claim, *PAGE).deviations
    assert (found.check, found.type, found.excerpt.text) == ("quotation", "misquotation", PAGE[3])
    assert is_hedged(explanation(found))


@pytest.mark.parametrize(
    "claim",
    [
        "The harbour handled about 400 ships in 2024.",
        "The harbour handled over 300 ships in 2024.",
        "The pilots have guided 230 tankers.",
        "Freight revenue rose 12% in 2024.",
        "Dredging the channel cost $1.8 million.",
        "Dredging the channel cost €1.7 million.",
        "The breakwater is 8 kilometres long.",
        "Berth fees will be $100 next year.",
        "Unemployment in Westport fell to 3% last spring.",
        "The lighthouse keeper earns $900 a week.",
        "The lighthouse keeper earns $700 a week.",
        "The tugs carry not only foam cannons.",
        'The mayor said "we will reopen the north quay before winter".',
        'The harbour master denied that "we will reopen the north quay before winter".',
        'The harbour features in the film "All Quiet Along the Grey Old Waterfront".',
        'The harbour master wrote "The North Quay Before the Winter Storms".',
        "Whales were seen in 2019.",
        "?!",
    ],
)
def test_in_doubt_it_neither_flags_nor_verifies(claim):
    assert assessed(claim, *PAGE).status == "unverified"


def test_a_quotation_may_leave_words_out():
    claim = 'The harbour master said "we will reopen […] before winter".'
    assert not assessed(claim, *PAGE).deviations


def test_a_figure_that_another_sentence_bears_out_is_not_flagged():
    page = "The harbour handled 412 ships in summer.", "Over the year the harbour saw 900 ships."
    assert assessed("The harbour handled 900 ships.", *page).status == "unverified"


def test_a_quotation_missing_from_part_of_a_source_is_not_flagged():
    run = ClaimRun()
    run.submit('The harbour master said "nobody could have foreseen such dreadful storms".')
    run.capture(*PAGE, losses=["block_cap"])
    assert run.assess().status == "unverified"


def test_the_last_of_many_sentences_in_one_block_is_read():
    text = " ".join(f"Berth {n} is vacant." for n in range(2000)) + " The pilot boat has 3 engines."
    (found,) = assessed("The pilot boat has 4 engines.", text).deviations
    assert found.excerpt.text == "The pilot boat has 3 engines."


PIECES = st.sampled_from(
    [
        *"\"'“”.,-$%? \n\0港",
        "not",
        "ships",
        "crane",
        "said",
        "May",
        "2024",
        "-0.5",
        "1.2.3",
        "9" * 5000,
        "\udc80",
        "about",
    ]
)
TEXTS = st.lists(PIECES, min_size=1, max_size=14).map(" ".join)


@settings(max_examples=150)
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_gets_a_status_and_every_excerpt_is_the_sources_own(shared, claim, block):
    page = f"Old crane {shared} {block}"
    verdict = assessed(f"Old crane {shared} {claim}"[:10_000], page, "")
    excerpts = [verdict.support] if verdict.support else [each.excerpt for each in verdict.deviations]
    assert all(each.text in page for each in excerpts)
    assert bool(excerpts) == (verdict.status != "unverified")
