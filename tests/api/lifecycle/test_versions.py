from pathlib import Path
from unittest.mock import patch

import pytest

import ledger
from ledger import ConflictError
from ledger.api.journal import Journal
from ledger.api.lifecycle.claim_set import ClaimSet
from ledger.explain.claim_records import Scores
from projections import versions
from projections.events.lifecycle import PassageScore, StatementScored
from tests.support.claim_runs import URL
from tests.support.rule_versions import FIRST, new_runs_pin


@pytest.fixture
def old_claim(log):
    Path("page.txt").write_text("The ferry is safe. That is false.")
    with new_runs_pin(FIRST):
        (claim,) = log.claims.verify(log.claims.submit("The ferry is safe.", URL), copy="page.txt")
    assert claim.status == "verified"
    return claim


def raised(log):
    return [event.body.versions for event in log.events("claims") if event.body.TYPE == "versions.raised"]


def test_adding_to_an_older_set_of_claims_raises_its_rules_once_and_all_of_it_replays(log, old_claim):
    log.claims.list()
    assert raised(log) == []
    assert [log.claims.verify(old_claim, copy="page.txt")[0].status for _ in range(2)] == ["deviated"] * 2
    assert raised(log) == [("evidence/2", "lifecycle/2")]
    assert ledger.replay(log.path).ok


def test_a_retry_of_a_request_made_under_older_rules_records_nothing(log):
    def submit():
        with log.idempotent("once"):
            return log.claims.submit("The ferry is busier.", URL).id

    with new_runs_pin(FIRST), patch.object(versions, "newer_than", return_value=()):
        first = submit()
    size = log.size
    assert (submit(), log.size) == (first, size)


def test_a_refused_move_raises_nothing(log, old_claim):
    with pytest.raises(ConflictError):
        log.claims.resolve(old_claim, "corrected", by="Ana", rationale="None.", statement=old_claim.statement)
    assert raised(log) == []


def test_a_local_models_scores_are_kept_with_the_claim_and_set_no_status(log):
    Path("page.txt").write_text("Crossings by ferry doubled.")
    (claim,) = log.claims.verify(log.claims.submit("The ferry is busier.", URL), copy="page.txt")
    score = PassageScore(passage=claim.passages[0], entailment=1_000_000, neutral=0, contradiction=0)
    scored = StatementScored(
        claim=claim.id, assessment=claim.index, model="nli", revision="abc", scores=[score]
    )
    ClaimSet(Journal.named(log._connection, "claims")).commit([scored])
    shown = log.claims.show(claim)
    assert (shown.status, shown.index, shown.scored) == (
        "unverified",
        claim.index,
        Scores("nli", "abc", (score,)),
    )
    assert log.claims.verify(claim, copy="page.txt")[0].scored is None and ledger.replay(log.path).ok
