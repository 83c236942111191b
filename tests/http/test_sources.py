import json
from base64 import b64encode
from pathlib import Path

import pytest

import ledger
from ledger import CaptureLimits
from tests.support.claim_servers import BEYOND, PASSENGERS, TRUE, WRONG
from tests.support.http_service import NAMES, served
from tests.support.sites import pdf


def submit(api, run, url, *statements):
    return api.writer.tell(
        f"{run}/claims", {"claims": [{"statement": s, "source_url": url} for s in statements]}
    )


def test_a_page_is_captured_searched_and_cited(api, run, site, cli):
    capture = api.writer.tell(f"{run}/sources", {"url": f"{site.url}/report"})["id"]
    source = f"/v1/sources/{capture}"
    assert api.auditor.ask(source) == cli("source", "show", capture, "--ledger", api.log.path, "--json").json
    block = api.writer.tell(f"{source}/find", {"claim": TRUE, "top": 1})["matches"][0]["block"]
    assert api.writer.tell(f"{source}/find", {"claim": "Zebras gallop"})["proven"] is True
    assert api.writer.tell(f"{source}/attest", {"claim": TRUE})["status"] == "supported"
    Path("citation.json").write_text(json.dumps(api.writer.tell(f"{source}/cite", {"block": block})))
    assert ledger.verify("citation.json", api.log.vkey).ok and TRUE in Path("citation.json").read_text()


def test_a_file_comes_as_base64_and_never_as_a_path(api, run, tmp_path):
    sent = {"base64": b64encode(pdf([TRUE])).decode(), "name": "report.pdf"}
    capture = api.writer.tell(f"{run}/sources", sent)["id"]
    assert api.writer.ask(f"/v1/sources/{capture}")["blocks"][0]["text"] == TRUE
    file, size = tmp_path / "local.txt", api.log.size
    file.write_text("Local words.")
    for body in ({"path": str(file)}, {"url": str(file)}, {"url": file.as_uri()}, {"base64": "é"}, {}):
        api.writer.tell(f"{run}/sources", body, status=400)
    api.writer.tell(f"{run}/sources", {"text": "Words.", "media_type": "\ud800"}, status=400)
    assert api.log.size == size


def test_a_claim_is_submitted_by_an_agent_and_resolved_by_a_person(api, run, site):
    true, wrong = submit(api, run, f"{site.url}/report", TRUE, WRONG)
    assert (true["submitted_by"], true["status"]) == (NAMES["writer"], "unverified")
    verified = api.writer.tell(f"{run}/verifications")
    assert [(each["id"], each["status"]) for each in verified] == [
        (wrong["id"], "deviated"),
        (true["id"], "verified"),
    ]
    assert api.auditor.ask(f"{run}/claims", status=200) == verified
    assert api.auditor.get(f"{run}/claims?status=deviated&status=resolved").json() == verified[:1]
    path, decision = (
        f"{run}/claims/{wrong['id']}",
        {"action": "corrected", "rationale": "A slip.", "statement": TRUE},
    )
    api.reviewer.tell(f"{path}/resolve", decision | {"seen": wrong["index"]}, status=409)
    resolved = api.reviewer.tell(f"{path}/resolve", decision | {"seen": verified[0]["index"]})
    assert resolved["resolution"]["resolved_by"] == NAMES["reviewer"] and api.writer.ask(path) == resolved


def test_a_persons_finding_is_checked_against_the_source(api, run, site):
    (claim,) = submit(api, run, f"{site.url}/report", BEYOND)
    finding = {"type": "unsupported_conclusion", "severity": "high", "excerpt": PASSENGERS}
    body = {"findings": [finding | {"explanation": "The source appears to speak of one route."}]}
    assert (
        api.reviewer.tell(f"{run}/claims/{claim['id']}/review", body)["deviations"][0]["assessor"] == "person"
    )


@pytest.mark.parametrize("fetching", [None, CaptureLimits(allow_private=False)], ids=["no-fetch", "default"])
def test_a_private_address_is_not_fetched_unless_the_operator_allows_it(log, run, site, fetching):
    url, status = f"{site.url}/report", 200 if fetching else 403
    with served(log, fetching=fetching) as api:
        (claim,) = submit(api, run, url, TRUE)
        captured = api.writer.tell(f"{run}/sources", {"url": url}, status=status)
        api.writer.tell(f"{run}/verifications", status=status)
        api.reviewer.tell(f"{run}/claims/{claim['id']}/review", {"support": TRUE}, status=status)
        api.writer.tell(f"/v1/sources/{url.replace('/', '%2F')}/find", {"claim": TRUE}, status=404)
    assert site.fetched == [] and (not fetching or captured["failure"])
