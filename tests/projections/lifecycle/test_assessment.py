import json

import pytest

from projections.events.lifecycle import DeviationType, Exchange, PersonsView
from projections.lifecycle.v1.assessment import is_hedged
from tests.support.claim_runs import assessed
from tests.support.claim_servers import BEYOND, PASSENGERS, TRUE, WRONG, deviated, finding, supported


def by_model(claim, reply):
    return assessed(
        claim, TRUE, PASSENGERS, exchange=Exchange(model="m", instructions="", prompt="", reply=reply)
    )


def by_person(claim, **view):
    return assessed(claim, TRUE, PASSENGERS, person=PersonsView(by="editor", **view))


@pytest.mark.parametrize("kind", DeviationType)
def test_a_model_or_a_person_can_find_each_type_and_only_the_model_is_asserted(kind):
    offered = finding(type=kind)
    for verdict, assessor in (
        (by_model(BEYOND, deviated(offered)), "model"),
        (by_person(BEYOND, findings=[offered]), "person"),
    ):
        (found,) = verdict.deviations
        assert (verdict.status, verdict.asserted) == ("deviated", assessor == "model")
        assert (found.type, found.assessor, found.excerpt.block) == (kind, assessor, 1)


@pytest.mark.parametrize("wrap", ["{}", "```json\n{}\n```", "<think>{{hm}}</think>\n{}\n"])
def test_a_models_support_verifies_when_its_excerpt_is_in_the_source(wrap):
    verdict = by_model(BEYOND, wrap.format(supported(PASSENGERS)))
    assert (verdict.status, verdict.supported_by, verdict.support.text) == ("verified", "model", PASSENGERS)


@pytest.mark.parametrize("claim", [TRUE, BEYOND])
@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (None, "unreachable"),
        ("", "malformed-reply"),
        ("Sure! The claim is supported.", "malformed-reply"),
        (supported(PASSENGERS)[:-3], "malformed-reply"),
        (supported(PASSENGERS) * 2, "malformed-reply"),
        ("[" * 100_000, "malformed-reply"),
        (deviated(), "malformed-reply"),
        (deviated(finding(type="typo")), "malformed-reply"),
        (deviated(finding(severity=["high"])), "malformed-reply"),
        (deviated(finding(excerpt=7)), "malformed-reply"),
        (deviated(*[finding()] * 21), "malformed-reply"),
        (json.dumps({"verdict": "supported", "findings": [finding()]}), "malformed-reply"),
        (supported(None), "no-excerpt"),
        (supported("on the"), "excerpt-too-short"),
        (supported("Ferry travel has boomed."), "excerpt-not-found"),
        (deviated(finding(excerpt="Passenger numbers halved.")), "excerpt-not-found"),
        (deviated(finding(excerpt="")), "no-excerpt"),
        (deviated(finding(explanation="The claim is false.")), "not-hedged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_assessment_leaves_even_a_verbatim_claim_unverified(claim, reply, fault):
    verdict = by_model(claim, reply)
    assert (verdict.status, verdict.support, verdict.asserted) == ("unverified", None, True)
    assert [each.fault for each in verdict.rejected] == [fault]


def test_a_model_that_cannot_judge_leaves_the_built_in_result():
    reply = '{"verdict": "cannot_judge", "findings": null}'
    assert [by_model(claim, reply).status for claim in (TRUE, BEYOND)] == ["verified", "unverified"]


def test_nobody_can_talk_away_a_deviation_that_code_found():
    for verdict in (by_model(WRONG, supported(TRUE)), by_model(WRONG, None), by_person(WRONG, support=TRUE)):
        assert (verdict.status, verdict.support) == ("deviated", None)


def test_a_sound_finding_stands_beside_a_rejected_one():
    verdict = by_person(TRUE, findings=[finding(), finding(), finding(excerpt="Nothing of the kind.")])
    assert (verdict.status, len(verdict.deviations), len(verdict.rejected)) == ("deviated", 1, 1)


def test_the_month_of_may_is_no_hedge():
    assert is_hedged("This may mislead.") and is_hedged("May be stale.") and is_hedged("Das scheint falsch.")
    assert not is_hedged("The source says May 2024.") and not is_hedged("The mayor disappears.")
