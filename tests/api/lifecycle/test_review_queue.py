import sys
from pathlib import Path

import pytest

from ledger import ConflictError, LocalModel, MissingExtraError, replay
from ledger.api.lifecycle.scores import model_hint
from ledger.sources.local_model import Relation
from tests.support.claim_servers import LOOPBACK, PASSENGERS, REPORT, TRUE, standing_in

SHIPS = "In 2024 a lot of ships used the harbour."
RIDERS = "Passenger numbers on the island route were twice as high."
CRANE = "Wind is no trouble for the new crane."


class StandInModel:
    """Gives every passage the scores that are set for its claim. tests/local_model has a real one."""

    name, revision = "stand-in", "first"

    def __init__(self):
        self.asked = []

    def relate(self, passages, claim):
        self.asked.append(claim)
        scores = {SHIPS: (999_999, 1, 0), RIDERS: (400_000, 600_000, 0), CRANE: (0, 50_000, 950_000)}
        return [Relation(*scores[claim])] * len(passages)


@pytest.fixture
def site():
    with standing_in() as server:
        yield server


@pytest.fixture
def queue(log, site):
    log.claims.submit_many(
        [{"claim": each, "url": f"{site.url}/report"} for each in (TRUE, SHIPS, RIDERS, CRANE)]
    )
    log.claims.verify(limits=LOOPBACK)
    log.claims.submit("It is not checked yet.", site.url)
    return log.claims.queue(limits=LOOPBACK)


def test_it_holds_the_claims_that_were_left_unverified(queue):
    assert [claim.statement for claim in queue.claims] == [SHIPS, RIDERS, CRANE]
    assert [claim.statement for claim in queue.unassessed] == ["It is not checked yet."]


def test_a_person_decides_from_the_passages(log, queue):
    _, riders, crane = queue.claims
    supported = queue.support(riders, riders.passages[0], by="editor")
    assert (supported.status, supported.source_excerpt) == ("verified", PASSENGERS)
    flagged = queue.flag(crane, crane.passages[0], "source_contradiction", "high", "It is not.", by="editor")
    assert (flagged.status, flagged.deviations[0].by) == ("deviated", "editor")
    assert [claim.statement for claim in log.claims.queue().claims] == [SHIPS]
    assert replay(".claimledger").ok


def test_searching_reads_the_capture_and_fetches_nothing(queue, site):
    site.fetched.clear()
    assert "north quay" in queue.search(queue.claims[0], "quay")[0].text
    assert queue.search(queue.claims[0], "zeppelin") == ()
    assert (queue.search(queue.claims[0])[0].text, site.fetched) == ("Harbour report", [])


def test_a_claim_that_was_read_from_a_copy_is_decided_on_that_copy(log, site):
    Path("saved.html").write_text(REPORT, encoding="utf-8")
    log.claims.verify(log.claims.submit(RIDERS, f"{site.url}/login"), copy="saved.html")
    Path("saved.html").unlink()
    queue = log.claims.queue(limits=LOOPBACK)
    decided = queue.support(queue.claims[0], queue.claims[0].passages[0], by="editor")
    assert (decided.status, site.fetched) == ("verified", [])
    assert "supplied copy" in decided.verification_notes and replay(".claimledger").ok


def test_a_claim_that_another_person_has_decided_meanwhile_is_refused(log, queue):
    claim = queue.claims[1]
    log.claims.review(claim, by="other", support=PASSENGERS, limits=LOOPBACK)
    with pytest.raises(ConflictError, match="changed since"):
        queue.flag(claim, claim.passages[0], "misquotation", "low", "Wrong.", by="editor")


def test_scores_are_recorded_and_order_the_queue_and_set_no_status(log, queue):
    queue.score(StandInModel())
    later = log.claims.queue()
    assert later.claims == queue.claims
    assert [(each.statement, each.status, later.leaning(each)) for each in later.claims] == [
        (CRANE, "unverified", "contradicted"),
        (RIDERS, "unverified", "unclear"),
        (SHIPS, "unverified", "supported"),
    ]
    assert model_hint(later.claims[0]) == "Passage 1 may contradict the claim, says stand-in (95%)."
    scored = later.claims[0].scored
    assert (scored.model, scored.revision, scored.scores[0].contradiction) == ("stand-in", "first", 950_000)
    assert replay(".claimledger").ok


def test_a_claim_is_scored_again_only_for_another_model_or_a_new_assessment(log, queue):
    queue.score(StandInModel())
    log.claims.verify(queue.claims[0], limits=LOOPBACK)
    model = StandInModel()
    log.claims.queue().score(model)
    assert model.asked == [CRANE]
    model.revision = "second"
    log.claims.queue().score(model)
    assert len(model.asked) == 4


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match='"nli" extra'):
        LocalModel()
