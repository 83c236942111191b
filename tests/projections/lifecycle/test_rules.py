import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projections.events.encoding import encode
from projections.events.lifecycle import ClaimStatus, Exchange, PersonsView, ResolutionAction
from projections.fold import Fold
from projections.ruleset import Refused
from tests.support.claim_runs import URL, ClaimRun
from tests.support.claim_servers import TRUE, WRONG, deviated, finding

# A page that leads the claim TRUE to each status.
PAGES = {
    "verified": [TRUE],
    "deviated": [WRONG],
    "unverified": ["Gulls nest here."],
    "source_unavailable": [],
}
NEEDS = {
    "corrected": {"corrected_statement": WRONG},
    "alternative_source": {"alternative_source_url": URL + "/2", "alternative_source_title": "Second"},
}
STARTS = ["submitted", *ClaimStatus, *(f"imported {status}" for status in ClaimStatus)]


def at(start):
    run = ClaimRun()
    if start.startswith("imported"):
        run.bring(statement=TRUE, status=start.split()[1])
        return run
    run.submit(TRUE)
    if start == "resolved":
        run.verify(WRONG)
        run.resolve()
    elif start != "submitted":
        assert run.verify(*PAGES[start]).status == start
    return run


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("end", PAGES)
def test_any_status_can_be_verified_again_from_a_new_capture(start, end):
    verdict = at(start).verify(*PAGES[end])
    assert (verdict.status, verdict.asserted, verdict.imported) == (end, False, False)
    assert (verdict.support is not None, bool(verdict.deviations)) == (end == "verified", end == "deviated")


@pytest.mark.parametrize("start", STARTS)
def test_no_status_can_be_verified_without_a_new_capture(start):
    with pytest.raises(Refused, match="new capture"):
        at(start).assess()


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("action", ResolutionAction)
def test_only_a_deviated_claim_can_be_resolved(start, action):
    run = at(start)
    if start.endswith("deviated"):
        verdict = run.resolve(action, **NEEDS.get(action, {}))
        assert (verdict.status, verdict.action, verdict.asserted) == ("resolved", action, " " in start)
    else:
        with pytest.raises(Refused, match="only a deviated claim"):
            run.resolve(action, **NEEDS.get(action, {}))


@pytest.mark.parametrize("start", STARTS)
def test_a_claim_cannot_be_submitted_twice(start):
    with pytest.raises(Refused, match="already has"):
        at(start).submit(WRONG)


@pytest.mark.parametrize("start", STARTS)
def test_an_import_replaces_only_an_import(start):
    run = at(start)
    if start.startswith("imported"):
        verdict = run.bring(statement=TRUE, status="verified")
        assert (verdict.status, verdict.imported, verdict.asserted) == ("verified", True, True)
    else:
        with pytest.raises(Refused, match="an import cannot replace"):
            run.bring(statement=TRUE, status="verified")


@pytest.mark.parametrize(
    ("action", "fields", "problem"),
    [
        ("corrected", {}, "corrected_statement"),
        ("corrected", {"corrected_statement": TRUE}, "the same"),
        ("alternative_source", {"alternative_source_url": URL}, "alternative_source_title"),
        ("alternative_source", {"alternative_source_title": "Second"}, "alternative_source_url"),
        ("disputed", {"corrected_statement": WRONG}, "belongs to the action corrected"),
        ("disputed", {"rationale": " \u00a0\n"}, "rationale"),
        ("discarded", {"resolved_by": ""}, "resolved_by"),
        ("discarded", {"rationale": "x" * 10_001}, "limit"),
        ("discarded", {"seen": 1}, "has changed"),
        ("discarded", {"claim": "other"}, "no claim"),
    ],
)
def test_an_incomplete_resolution_is_refused_and_changes_nothing(action, fields, problem):
    run = at("deviated")
    with pytest.raises(Refused, match=problem):
        run.resolve(action, **fields)
    assert run.resolve().status == "resolved"


def test_neither_the_submitting_agent_nor_the_assessing_model_can_resolve():
    run = ClaimRun()
    run.submit(TRUE, submitted_by="Scout", agent=True)
    run.verify(WRONG, exchange=Exchange(model="tiny", instructions="", prompt="", reply=deviated(finding())))
    for name in ("scout", " Tiny"):
        with pytest.raises(Refused, match="only a person"):
            run.resolve(resolved_by=name)
    assert run.resolve().asserted


def test_a_corrected_claim_is_verified_in_its_new_words():
    run = at("deviated")
    run.resolve("corrected", **NEEDS["corrected"])
    assert run.verify(WRONG).status == "verified"


def test_a_claim_with_another_source_is_verified_against_that_one_only():
    run = at("deviated")
    run.resolve("alternative_source", **NEEDS["alternative_source"])
    with pytest.raises(Refused, match="new capture"):
        run.verify(TRUE)
    run.capture(TRUE, url=URL + "/2")
    assert run.assess().status == "verified"


def test_the_latest_capture_is_assessed_and_not_a_kinder_one():
    run = at("submitted")
    run.capture(TRUE)
    latest = run.capture(WRONG, url=URL + "#table")
    verdict = run.assess()
    assert (verdict.status, verdict.source) == ("deviated", latest)


def test_a_supplied_copy_must_be_a_new_capture_of_the_run():
    run = at("submitted")
    copy = run.capture(TRUE, url=None)
    for index in (copy - 1, copy + 2, -1):
        with pytest.raises(Refused, match="new capture"):
            run.assess(copy_at=index)
    assert run.assess(copy_at=copy).status == "verified"
    with pytest.raises(Refused, match="new capture"):
        run.assess(copy_at=copy)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"claim": "other"}, "no claim"),
        ({"seen": 1}, "has changed"),
        ({"person": PersonsView(by=" ")}, '"by"'),
    ],
)
def test_an_assessment_needs_a_known_claim_as_it_stands_and_a_named_person(fields, problem):
    with pytest.raises(Refused, match=problem):
        at("submitted").verify(TRUE, **fields)


@pytest.mark.parametrize(
    "fields", [{"statement": " "}, {"source_url": ""}, {"submitted_by": ""}, {"claim": ""}]
)
def test_a_submission_needs_its_fields(fields):
    with pytest.raises(Refused, match="needs"):
        ClaimRun().submit(**{"statement": TRUE} | fields)


MOVES = [
    *(lambda run, page=page: run.verify(*page) for page in PAGES.values()),
    *(lambda run, action=action: run.resolve(action, **NEEDS.get(action, {})) for action in ResolutionAction),
    lambda run: run.assess(),
    lambda run: run.submit(TRUE),
    lambda run: run.bring(statement=TRUE, status="deviated"),
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(MOVES), min_size=3, max_size=12))
def test_a_fold_that_catches_up_decides_as_one_that_saw_every_move(moves):
    def outcome(run, move):
        try:
            return (verdict := move(run)) and encode(verdict)
        except Refused as refusal:
            return str(refusal)

    steady, restarted = ClaimRun(), ClaimRun()
    for move in moves:
        restarted.fold = Fold(restarted.id, restarted.history)
        restarted.fold.catch_up(restarted.index)
        assert outcome(restarted, move) == outcome(steady, move)
