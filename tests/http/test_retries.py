from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import StorageError
from ledger.api.lifecycle.claim_set import ClaimSet
from tests.support.claim_servers import REPORT, TRUE, WRONG

RESULT = '{"tool": "t", "result": {"n": 3}}'


def submit(api, run, site, *paths, statement=TRUE):
    site.pages |= dict.fromkeys(paths, REPORT)
    claims = [{"statement": statement, "source_url": site.url + path} for path in paths]
    return api.writer.tell(f"{run}/claims", {"claims": claims})


def test_every_write_is_recorded_once_and_answered_alike(api, run, name, site):
    def twice(path, body=None, client=api.writer):
        first, size = client.tell(path, body, key=f"{name} {path}"), api.log.size
        assert client.tell(path, body, key=f"{name} {path}") == first and api.log.size == size, path
        return first

    twice(f"{run}/rules", {"policy": [{"tool": "pay", "then": "check-in"}]})
    twice(f"{run}/messages", {"role": "user", "text": "Pay."})
    twice(f"{run}/calls/{twice(f'{run}/calls', {'tool': 'pay'})['index']}/approve", client=api.reviewer)
    receipt = twice(f"{run}/results", RESULT)["receipt"]
    twice(f"{run}/results/batch", f'{{"results": [{RESULT}, {RESULT}]}}')
    twice(
        f"{run}/checks",
        {"receipt": receipt, "claims": {"op": "<", "left": "n", "right": 1, "scope": "marginal"}},
    )
    twice(f"{run}/quotes", {"receipt": receipt, "sentence": "It is 3."})
    twice(f"{run}/findings", {"text": "Three"})
    twice(f"{run}/steps", {"name": "count"})
    twice(f"{run}/judgements", {"receipt": receipt, "by": "c", "passed": None})
    twice(f"{run}/answers", {"answer": "It is 3."})
    source = f"/v1/sources/{twice(f'{run}/sources', {'url': f'{site.url}/report'})['id']}"
    twice(f"{source}/find", {"claim": TRUE})
    twice(f"{source}/attest", {"claim": TRUE})
    # A proof is always made under the latest checkpoint.
    cited = [
        (api.writer.tell(f"{source}/cite", {"block": 1}, key=name)["citation"], api.log.size) for _ in "12"
    ]
    assert cited[0] == cited[1]
    claims = [{"statement": each, "source_url": f"{site.url}/report"} for each in (TRUE, WRONG)]
    true, wrong = twice(f"{run}/claims", {"claims": claims})
    assert len(twice(f"{run}/verifications")) == 2
    twice(f"{run}/claims/{true['id']}/review", {"support": TRUE}, api.reviewer)
    twice(f"{run}/claims/{wrong['id']}/resolve", {"action": "disputed", "rationale": "No."}, api.reviewer)


def test_a_key_belongs_to_one_request_of_one_token(api, run, name):
    first = api.writer.tell(f"{run}/results", RESULT, key=name)
    size = api.log.size
    api.writer.tell(f"{run}/results", RESULT.replace("3", "3.0"), key=name, status=409)
    api.writer.tell(f"{run}-other/results", RESULT, key=name, status=409)
    api.writer.tell(f"{run}/steps", {"name": "x"}, key=name, status=409)
    api.writer.tell(f"{run}/results", RESULT, key="k" * 256, status=400)
    assert api.log.size == size
    assert api.client("writer").tell(f"{run}/results", RESULT, key=name) != first


def test_a_refused_request_does_not_use_up_its_key(api, run, name):
    api.writer.tell(f"{run}/results", "{}", key=name, status=400)
    api.writer.tell(f"{run}/results", RESULT, key=name)


def test_a_retry_that_overtakes_the_first_attempt_is_still_recorded_once(api, run, name):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: api.writer.tell(f"{run}/results", RESULT, key=name), range(8)))
    assert replies == replies[:1] * 8 and api.log.summary(name).results == 1


@pytest.mark.parametrize("survived", [0, 1, 2])
def test_a_verification_that_broke_off_is_finished_by_its_retry(api, run, name, site, monkeypatch, survived):
    submitted, commit, done = submit(api, run, site, "/a", "/b", "/c"), ClaimSet.commit, []

    def failing(*arguments, **options):
        if len(done) == survived:
            raise StorageError("The disk is full.")
        done.append(1)
        return commit(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(ClaimSet, "commit", failing)
        api.writer.tell(f"{run}/verifications", key=name, status=503)
    finished = api.writer.tell(f"{run}/verifications", key=name)
    assert [(c["id"], c["status"], len(c["history"])) for c in finished] == [
        (claim["id"], "verified", 2) for claim in submitted
    ]
    submit(api, run, site, "/later")
    assert api.writer.tell(f"{run}/verifications", key=name) == finished and "/later" not in site.fetched
