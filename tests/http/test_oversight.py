import io
import json
import zipfile
from base64 import b64encode
from pathlib import Path

import pytest

import ledger
from tests.support import bank
from tests.support.http_service import served


@pytest.fixture
def api(log):
    with served(bank.fill(log)) as api:
        yield api


def test_an_auditor_chooses_searches_and_samples(api):
    assert api.writer.tell("/v1/runs/today/labels", {"labels": {"environment": "live"}})["environment"] == [
        "live"
    ]
    assert [run["name"] for run in api.auditor.ask("/v1/runs", where="subject=c-17", to="2021-07-31")] == [
        "july-1"
    ]
    first = api.auditor.get("/v1/search", params={"text": "mia li", "limit": 1})
    second = api.auditor.get("/v1/search" + first.links["next"]["url"])
    assert [page.json()[0]["run_name"] for page in (first, second)] == ["july-1", "august"]
    assert [group["name"] for group in api.auditor.ask("/v1/stats", by="model")] == ["large", "small"]
    drawn = api.auditor.ask("/v1/sample", size=4, seed="s")
    for each in drawn["answers"]:
        made = api.reviewer.tell(f"/v1/verdicts/{each['index']}/reviews", {"outcome": "confirmed"})
        assert (made["by"], made["attribution"]) == ("night-shift", "token")
    assert api.auditor.ask("/v1/sample", size=4, seed="s", at=drawn["at"])["wrong_answers"]["rate"] == 0.5
    assert api.auditor.ask("/v1/verdicts", adverse=True, unreviewed=True) == []
    assert len(api.auditor.ask("/v1/verdicts", adverse=True, where="model=small")[0]["reviews"]) == 1


def test_judging_again_takes_rules_and_never_a_file(api):
    rules = {"policy": [{"name": "no", "tool": "fee", "then": "deny"}]}
    assert api.auditor.tell("/v1/rejudge", {"rules": rules, "where": {"subject": "c-19"}})["runs"] == 1
    assert api.auditor.tell("/v1/rejudge", {"rules": rules})["by_reason"]["call-denied"]["gained"] >= 3
    Path("rules.json").write_text(json.dumps(rules))
    api.auditor.tell("/v1/rejudge", {"rules": "rules.json"}, status=400)


def test_a_note_that_does_not_hold_is_not_recorded(api):
    first, second = (bank.answer_in(api.log, run).index for run in ("july-2", "august"))
    key = ledger.Reviewer.open("night-shift", "night.key", create=True)
    signed = api.log.event(api.log.review(first, "confirmed", by=key).index).body.signed
    for verdict, note, status in ((second, signed, 400), (first, "nonsense", 400), (first, signed, 409)):
        api.reviewer.tell(
            f"/v1/verdicts/{verdict}/reviews", {"outcome": "confirmed", "signed": note}, status=status
        )
    assert ledger.verify(api.log.path).ok


def test_a_custodian_gathers_and_erases(api):
    assert len(zipfile.ZipFile(io.BytesIO(api.custodian.get("/v1/subjects/c-17").content)).namelist()) == 5
    api.custodian.tell("/v1/erasures", {"reason": "All"}, status=400)
    done = api.custodian.tell("/v1/erasures", {"where": {"subject": "c-17"}, "reason": "Request 418"})
    Path("c.json").write_text(json.dumps(done["certificate"]))
    assert ledger.verify("c.json", api.log.vkey).erased == 2


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Sec-Fetch-Site": "same-origin"}, 401),
        ({"Claimledger-Desk": "1", "Sec-Fetch-Site": "cross-site"}, 401),
        ({"Claimledger-Desk": "1", "Sec-Fetch-Site": "same-site"}, 401),
        ({"Claimledger-Desk": "1", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_a_browsers_saved_password_writes_only_from_the_desk(api, headers, status):
    basic = {"Authorization": "Basic " + b64encode(f":{api.reviewer.token}".encode()).decode()}
    path = f"/v1/verdicts/{bank.answer_in(api.log, 'august').index}/reviews"
    assert (
        api.stranger.post(path, json={"outcome": "confirmed"}, headers=basic | headers).status_code == status
    )
    assert (
        "access-control-allow-origin"
        not in api.stranger.options(path, headers={"Origin": "http://a.test"}).headers
    )


def test_a_reviewers_label_opens_no_run(api, log):
    size = log.size
    assert api.reviewer.post("/v1/runs/unknown/labels", json={"labels": {"a": "b"}}).status_code == 404
    assert log.size == size


def test_a_body_chooses_runs_in_the_words_of_a_query(api):
    chosen = {"where": {"subject": ["c-17"]}, "to": "2021-07-31"}
    assert api.auditor.tell("/v1/rejudge", chosen)["runs"] == 1
    assert api.auditor.tell("/v1/rejudge", {"runs": ["july-1", "august"]})["runs"] == 2
    dry = {"dry_run": True, "where": {"subject": "c-17"}}
    erased = [
        len(api.custodian.tell("/v1/erasures", dry | days)["erased"]) for days in ({}, {"to": "2021-07-31"})
    ]
    assert erased == [2, 1]
    assert len(api.custodian.tell("/v1/erasures", {"dry_run": True, "runs": ["july-2"]})["erased"]) == 1
    assert api.custodian.post("/v1/erasures", json=dry | {"to_date": "2021-07-31"}).status_code == 400
