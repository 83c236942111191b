import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projections.events.encoding import encode
from projections.events.lifecycle import Exchange, Offered, PersonsView, ResolutionAction
from projections.events.runs import VersionsRaised
from projections.fold import Fold
from projections.ruleset import Refused
from tests.support.claim_runs import SECOND, URL, ClaimRun
from tests.support.claim_servers import BEYOND, PASSENGERS, TRUE, WRONG, supported

STALE = Offered(type="data_staleness", severity="low", excerpt="handled 412 ships", explanation="It is old.")
FLAG = PersonsView(by="Ana", findings=[STALE])
NEEDS = {
    "corrected": {"corrected_statement": TRUE.lower()},
    "alternative_source": {"alternative_source_url": URL + "#2", "alternative_source_title": "Second"},
}


def submitted(statement=TRUE):
    run = ClaimRun(SECOND)
    run.submit(statement)
    return run


def flagged():
    run = submitted()
    run.verify(TRUE, person=FLAG)
    return run


def model(reply=None, error=None):
    return Exchange(model="tiny", instructions="", prompt="", reply=reply, error=error)


def test_a_persons_finding_needs_no_hedge_and_stands_while_its_excerpt_does():
    run = flagged()
    for page in ([TRUE], ["Today is Monday.", TRUE]):
        (found,) = run.verify(*page, exchange=model(supported(TRUE))).deviations
        assert (found.by, found.explanation, found.excerpt.text) == ("Ana", "It is old.", TRUE)
    assert run.verify("The harbour handled a total of 412 ships.").deviations == ()


def test_a_finding_outlasts_a_dead_link_and_a_partial_capture():
    run = flagged()
    assert run.verify().status == "source_unavailable"
    run.capture("Gulls nest.", losses=["cut_short"])
    assert [each.fault for each in run.assess().rejected] == ["not-captured"]
    assert run.verify(TRUE).status == "deviated"


def test_findings_add_up_and_support_withdraws_only_the_same_persons():
    run = flagged()
    assert len(run.verify(TRUE, person=PersonsView(by="Bo", findings=[STALE])).deviations) == 2
    assert [each.by for each in run.verify(TRUE, person=PersonsView(by=" ana", support=TRUE)).deviations] == [
        "Bo"
    ]
    assert run.verify(TRUE, person=PersonsView(by="Cy"), withdraws=True).status == "verified"
    assert run.verify(TRUE).status == "verified"


def test_only_a_person_can_withdraw_and_only_under_version_2():
    with pytest.raises(Refused, match="Only a person"):
        flagged().verify(TRUE, withdraws=True)
    old = ClaimRun()
    old.submit(TRUE)
    with pytest.raises(Refused, match="needs lifecycle/2"):
        old.verify(TRUE, person=PersonsView(by="Cy"), withdraws=True)


@pytest.mark.parametrize("action", ResolutionAction)
def test_a_resolution_ends_a_finding_unless_it_leaves_the_claim_and_the_finding_as_they_were(action):
    run = flagged()
    run.resolve(action, **NEEDS.get(action, {}))
    assert run.verify(TRUE).status == (
        "deviated" if action in ("discarded", "accepted_override") else "verified"
    )


def test_a_persons_support_stands_until_the_passage_or_what_is_around_it_changes():
    run = submitted(BEYOND)
    run.verify("Monday.", "Gulls nest.", PASSENGERS, person=PersonsView(by="Ana", support=PASSENGERS))
    kept = run.verify("Tuesday.", "Gulls nest.", PASSENGERS)
    assert (kept.status, kept.supported_by, kept.supporter) == ("verified", "person", "Ana")
    assert run.verify("Gulls nest.", PASSENGERS, "They have since halved.").status == "unverified"
    assert run.verify("This report has been withdrawn.", "Gulls nest.", PASSENGERS).status == "unverified"


@pytest.mark.parametrize("statement", [TRUE, "In 2024 it saw 412 vessels."])
def test_where_the_source_has_a_reservation_a_person_can_verify_and_a_model_cannot(statement):
    run, page = submitted(statement), [TRUE, "However, most were dinghies."]
    held = run.verify(*page, exchange=model(supported(TRUE)))
    assert (held.status, held.rejected[0].fault, held.reservation.text) == ("unverified", "reserved", page[1])
    assert held.passages[0].text == TRUE
    assert run.verify(*page, person=PersonsView(by="Ana", support=TRUE)).status == "verified"


@pytest.mark.parametrize(
    "page", ["~~Ferries are full.~~ Ferries are empty.", "Ferries are full, a claim we dispute as false."]
)
def test_a_model_cannot_verify_with_struck_words_or_half_a_sentence(page):
    assert (
        submitted(BEYOND).verify(page, exchange=model(supported("Ferries are full"))).status == "unverified"
    )


@pytest.mark.parametrize(
    ("error", "fault"),
    [("refused: No.", "refused"), ("cut off: long", "cut-off"), ("HTTP 500", "unreachable")],
)
def test_a_model_that_gave_no_reply_has_the_fault_that_it_had(error, fault):
    assert submitted().verify(TRUE, exchange=model(error=error)).rejected[0].fault == fault


@pytest.mark.parametrize("action", ResolutionAction)
def test_a_claim_with_a_dead_link_can_be_discarded_or_given_another_source(action):
    run = submitted()
    run.verify()
    if action in ("discarded", "alternative_source"):
        assert run.resolve(action, **NEEDS.get(action, {})).status == "resolved"
    else:
        with pytest.raises(Refused, match="Discard it"):
            run.resolve(action, **NEEDS.get(action, {}))


def test_a_finding_that_version_1_lost_stands_once_the_run_is_raised():
    run = ClaimRun()
    run.submit(TRUE)
    run.verify(
        TRUE, person=PersonsView(by="Ana", findings=[STALE.model_copy(update={"explanation": "It may be."})])
    )
    assert run.verify(TRUE).status == "verified"
    run.add(VersionsRaised(versions=SECOND))
    assert run.verify(TRUE).status == "deviated"


MOVES = [
    *(lambda run, page=page: run.verify(*page) for page in ([TRUE], [WRONG], [])),
    *(lambda run, action=action: run.resolve(action, **NEEDS.get(action, {})) for action in ResolutionAction),
    lambda run: run.verify(TRUE, person=FLAG),
    lambda run: run.assess(person=FLAG),
    lambda run: run.verify(WRONG, person=PersonsView(by="Ana", support=WRONG)),
    lambda run: run.verify(TRUE, person=PersonsView(by="Bo"), withdraws=True),
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(MOVES), min_size=3, max_size=12))
def test_a_fold_that_catches_up_decides_as_one_that_saw_every_move(moves):
    def outcome(run, move):
        try:
            return encode(move(run))
        except Refused as refusal:
            return str(refusal)

    steady, restarted = submitted(), submitted()
    for move in moves:
        restarted.fold = Fold(restarted.id, restarted.history)
        restarted.fold.catch_up(restarted.index)
        assert outcome(restarted, move) == outcome(steady, move)
