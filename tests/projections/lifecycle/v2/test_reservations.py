"""Each case is a page in Markdown, with ¶ between its blocks, and a claim."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ledger.sources.capture_bodies import capture_text
from projections.events.evidence import SourceQueried
from tests.support.claim_runs import SECOND, URL, ClaimRun

TOLL = "The toll is 9 pounds."
SAFE = "The ferry is safe."


def judged(page, claim, media_type="text/markdown"):
    """The claim's status, and its attestation."""
    run = ClaimRun(SECOND)
    run.submit(claim)
    content, captured = capture_text(page.replace(" ¶ ", "\n\n"), media_type=media_type)
    run.add(content)
    run.index -= 1
    run.add(captured.model_copy(update={"url": URL}))
    attested = run.add(SourceQueried(capture=run.index, claim=claim))
    return run.assess(), attested


def cases(table):
    return [tuple(part.strip() for part in line.split("=>")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("page", "claim", "check"),
    cases(f"""
        The ferry is safe, according to its maker. => {SAFE} => attribution
        The owner claims that the ferry is safe. => {SAFE} => attribution
        According to the manufacturer, the ferry is safe. => {SAFE} => attribution
        The ferry, its owner insists, is safe. => {SAFE} => attribution
        The ferry is safe only in calm water. => {SAFE} => qualifier
        The ferry is safe unless it is overloaded. => {SAFE} => qualifier
        In theory, the ferry is safe. => {SAFE} => qualifier
        The paint cut drag by 8% in simulations. => The paint cut drag by 8%. => qualifier
        The ferry is safe, a boast that we could not verify. => {SAFE} => denial
        It is a myth that the ferry is safe. => {SAFE} => denial
        Myth: The ferry is safe. => {SAFE} => denial
        {SAFE} That isn't true. => {SAFE} => denial
        {SAFE} ¶ This turned out to be wrong. => {SAFE} => denial
        {SAFE} The inspectors dispute this. => {SAFE} => denial
        {SAFE} We found no evidence for that claim. => {SAFE} => denial
        {SAFE} It isn't. => {SAFE} => denial
        {SAFE} ¶ Verdict: false => {SAFE} => denial
        The pier will open in May. That plan has been scrapped. => The pier will open in May. => denial
        {TOLL} That figure was later revised. => {TOLL} => denial
        ## Popular misconceptions ¶ {SAFE} => {SAFE} => denial
        Five myths about ferries ¶ {SAFE} => {SAFE} => denial
        ## Myths ¶ - Gulls sleep. ¶ - {SAFE} => {SAFE} => denial
        The following claims are false: ¶ - Gulls sleep. ¶ - {SAFE} => {SAFE} => denial
        Dues rose 40%. But that figure excludes rebates. => Dues rose 40%. => contrast
        {TOLL} ¶ Correction: the toll is 11 pounds. => {TOLL} => correction
    """),
)
def test_what_is_plainly_cut_off_or_taken_back_is_a_selective_omission(page, claim, check):
    verdict, attested = judged(page, claim)
    assert [(each.type, each.check) for each in verdict.deviations] == [("selective_omission", check)]
    assert (verdict.status, attested.status) == ("deviated", "related")


@pytest.mark.parametrize(
    ("page", "claim", "kind"),
    cases(f"""
        The ferry is safe for cars. => {SAFE} => qualifier
        The ferry is safe and fast in summer. => {SAFE} => qualifier
        In calm water, the ferry is safe. => {SAFE} => qualifier
        Until the refit, the ferry is safe. => {SAFE} => qualifier
        Sometimes the ferry is late. => The ferry is late. => qualifier
        The ferry (in calm water) is safe. => {SAFE} => qualifier
        Young Danes prefer the ferry. => Danes prefer the ferry. => qualifier
        Avon is the largest port in Wales. => Avon is the largest port. => qualifier
        {TOLL} This excludes tax. => {TOLL} => qualifier
        ## Forecast for 2040 ¶ {TOLL} => {TOLL} => qualifier
        Scenario B: the toll is 9 pounds. => {TOLL} => qualifier
        {TOLL} That applies to members only. => {TOLL} => qualifier
        {TOLL}\\* ¶ \\*Weekdays. => {TOLL} => qualifier
        The toll is 9 pounds[^a]. ¶ [^a]: For members only. => {TOLL} => qualifier
        The toll is 9 pounds, and 30 for lorries. => {TOLL} => qualifier
        The toll is 9 pounds, which nobody pays. => {TOLL} => qualifier
        The toll is 9 pounds, a rate since withdrawn. => {TOLL} => qualifier
        Dues doubled. Without the land sale, they fell. => Dues doubled. => qualifier
        ## What the owners say ¶ {SAFE} => {SAFE} => qualifier
        {SAFE} At least, that is what the leaflet says. => {SAFE} => attribution
        The owner makes a bold claim. {SAFE} => {SAFE} => attribution
        {SAFE} Not really. => {SAFE} => contrast
        {SAFE} Surveyors disagree. => {SAFE} => contrast
        {TOLL} It has since been raised to 11. => {TOLL} => contrast
        ## Myths ¶ ### Gulls ¶ They do sleep. ¶ ### Ferries ¶ {SAFE} => {SAFE} => denial
        {TOLL} ¶ UPDATE (3 May): now 11. => {TOLL} => correction
        Drag fell 8%, a result that needs confirming. => Drag fell 8%. => qualifier
        The pier will open in May. This depends on a permit. => The pier will open in May. => qualifier
        Pilots get to use radios for drills. => Pilots get to use radios. => qualifier
        Heron uses a map and won a prize for students. => Heron uses a map and won a prize. => qualifier
        Viral post: {SAFE} => {SAFE} => qualifier
        The leaflet states: {SAFE} => {SAFE} => attribution
        The lamp lasts 9 hours. In our tests it managed 4. => The lamp lasts 9 hours. => contrast
        Drag fell 8%. The change was not statistically significant. => Drag fell 8%. => contrast
        The port said the ferry is safe. => {SAFE} => attribution
        The ferry is safe, the captain told us. => {SAFE} => attribution
        The owner said: “We checked it. {SAFE} Come aboard.” => {SAFE} => attribution
        The owner wrote: ¶ > {SAFE} => {SAFE} => attribution
        The ferry is safe, but its ramp is rusty. => {SAFE} => contrast
        {SAFE} However, two have sunk. => {SAFE} => contrast
        {SAFE} ¶ In practice, it floods. => {SAFE} => contrast
        {SAFE} Two have sunk, however. => {SAFE} => contrast
        Die Fähre ist sicher. Allerdings sanken zwei. => Die Fähre ist sicher. => contrast
        {TOLL} The toll is 11 pounds. => {TOLL} => contrast
        Drag fell 8% on the test rig. At sea it fell only 1%. => Drag fell 8% on the test rig. => contrast
        {SAFE} It sails daily. That claim is false. => {SAFE} => denial
        ## Myths and facts ¶ {SAFE} => {SAFE} => denial
        ## Myths ¶ Many are told. ¶ {SAFE} => {SAFE} => denial
        # The ferry is safe ¶ We looked. ¶ It is a myth that the ferry is safe. => {SAFE} => denial
        {TOLL} ¶ Gulls nest. ¶ Update: the toll is now 11 pounds. => {TOLL} => correction
        {TOLL} ¶ Gulls nest. ¶ ## Correction ¶ We gave the wrong toll. => {TOLL} => correction
        This article has been retracted. ¶ Gulls nest. ¶ {SAFE} => {SAFE} => correction
        Jo said “the ferry is safe for cars”. => Jo said “the ferry is safe”. => qualifier
        Jo said “the ferry is safe”, but it sank. => Jo said “the ferry is safe”. => contrast
    """),
)
def test_what_may_be_waits_for_a_person_with_the_sentence_first_among_its_passages(page, claim, kind):
    verdict, attested = judged(page, claim)
    assert (verdict.status, verdict.reservation and verdict.reservation.kind) == ("unverified", kind)
    assert claim.split()[-1].strip("”.") in verdict.passages[0].text and attested.status != "supported"


@pytest.mark.parametrize(
    ("page", "claim"),
    cases(f"""
        It rained. {SAFE} Gulls nest. => {SAFE}
        However, the ferry is safe. => {SAFE}
        The ferry is safe, and the pier is new. => {SAFE}
        The pier is new, and the ferry is safe. => {SAFE}
        The ferry is safe; the pier is new. => {SAFE}
        The ferry, a catamaran, is safe. => {SAFE}
        Dues rose 40%, up from 30%. => Dues rose 40%.
        Dues: the toll is 9 pounds. => {TOLL}
        The toll is 9 pounds.[3] Gulls nest. => {TOLL}
        Heron is a fast, open tide model written in C. => Heron is a tide model
        Heron, a tide model, runs daily. => Heron is a tide model
        Heron uses Fortran and SQLite for storage. => Heron uses SQLite
        Heron is a model, not a gauge. => Heron is a model
        Captain Heron won gold. => Heron won gold
        The ferry is safe, according to its maker. => The ferry is safe, according to its maker.
        {SAFE} However, two have sunk. => {SAFE} However, two have sunk.
        Gulls sleep. That is false. {SAFE} => {SAFE}
        ## Myths ¶ Gulls sleep. ¶ ## Safety ¶ {SAFE} => {SAFE}
        ## Myths ¶ Myth: It sinks. ¶ Fact: {SAFE} ¶ Myth: Gulls sleep. => {SAFE}
        {TOLL} ¶ Correction: the toll is 11 pounds. => The toll is 11 pounds.
        {SAFE} ¶ Gulls nest. ¶ Correction: we gave the wrong toll. => {SAFE}
        {SAFE} ¶ ## But what of the pier? => {SAFE}
        The pier is not yet open. => The pier is not yet open.
        The toll is 9 pounds[^a]. ¶ [^a]: Port tariff, page 4. => {TOLL}
        Jo said “the ferry is safe”, and left. => Jo said “the ferry is safe”.
    """),
)
def test_what_the_source_stands_behind_is_verified(page, claim):
    assert judged(page, claim)[0].status == "verified"


@pytest.mark.parametrize(
    ("page", "claim"),
    cases("""
        The pier is not yet open. => The pier is open.
        The pier isn't yet open to anglers. => The pier is open to anglers.
        The north pier is no longer open. => The north pier is open.
        The north pier is not currently open. => The north pier is open.
        The north pier is open. => The north pier is not yet open.
        The port has not yet approved the plan. => The port has approved the plan.
    """),
)
def test_not_yet_and_no_longer_contradict(page, claim):
    verdict, attested = judged(page, claim)
    assert [each.type for each in verdict.deviations] == ["source_contradiction"]
    assert attested.status == "contradicted"


@pytest.mark.parametrize(
    ("page", "claim"),
    cases("""
        The north pier is not yet open. => The north pier will be open.
        The north pier is not yet open. => The north pier is not open.
        The north pier is no longer open. => The north pier was open.
        ## Myths ¶ The north pier is open. => The north pier is not open.
        The bridge toll is 9 pounds. That is wrong. => The bridge toll is 11 pounds.
    """),
)
def test_a_sentence_is_not_held_against_a_claim_that_it_leaves_room_for(page, claim):
    verdict, attested = judged(page, claim)
    assert (verdict.status, attested.status) == ("unverified", "related")


def test_a_heading_governs_the_sections_within_its_own_and_no_further():
    page = f"<h2>Myths</h2><h3>Ferries</h3><p>{SAFE}<h2>Dues</h2><h3>Cars</h3><p>{TOLL}"
    assert [judged(page, claim, "text/html")[0].status for claim in (SAFE, TOLL)] == [
        "unverified",
        "verified",
    ]


def test_a_table_of_myths_verifies_none_of_its_cells():
    page = f"|Myth|Fact|\n|-|-|\n|{SAFE}|It leaks.|"
    assert judged(page, SAFE)[0].reservation.text == "Myth | Fact"


@pytest.mark.parametrize("claim", ["the ferry is safe", "The ferry is not safe."])
def test_an_excerpt_is_the_whole_sentence_with_its_neighbours(claim):
    verdict, _ = judged(
        "It rained. ¶ The ferry is safe, and the pier is new. Gulls nest. So do terns.", claim
    )
    excerpt = verdict.support or verdict.deviations[0].excerpt
    assert excerpt.model_dump() == {
        "block": 1,
        "text": "The ferry is safe, and the pier is new.",
        "before": "It rained.",
        "after": "Gulls nest.",
    }


def test_an_unverified_claim_carries_three_passages_and_a_repeated_one_counts_once():
    page = "Ferry ¶ Ferry ¶ Gulls nest. ¶ Crossings by ferry doubled. ¶ One ferry sank. ¶ A ferry."
    texts = [each.text for each in judged(page, "Ferry crossings are booming.")[0].passages]
    assert texts[0] == "Crossings by ferry doubled." and len(set(texts)) == 3 and "Gulls nest." not in texts


PIECES = [
    "Heron",
    "is",
    "a",
    "not",
    "yet",
    "5",
    "10⁻³",
    "~~",
    "[^1]",
    "“",
    '"',
    ".",
    ",",
    ":",
    "\n",
    " ¶ ",
    "Myths",
    "But",
    "猫",
    "1.",
]
PHRASES = st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join) | st.text(max_size=20)


@example("is a. ~~5~~ " + "- " * 600, "is")
@example("is " + "- " * 600, "is")
@given(PHRASES, PHRASES)
def test_no_page_or_claim_raises_and_an_excerpt_is_the_pages_own(page, claim):
    page = f"Heron {page}"
    for statement in (page, f"Heron {claim}", f"{claim} ."):
        verdict, _ = judged(page, statement, "text/plain")
        for excerpt in (*verdict.passages, *(each.excerpt for each in verdict.deviations)):
            assert set(excerpt.text) <= set(page) | {"\n"}


def test_a_long_paragraph_of_notices_about_something_else_takes_nothing_back():
    _, attested = judged(f"{SAFE} Gulls fly. " + "Update: gulls sleep. " * 3000, SAFE, "text/plain")
    assert attested.status == "supported"
