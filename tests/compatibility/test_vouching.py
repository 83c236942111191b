"""What others signed for a release's log still holds, even after the authority's certificate has expired."""

import json

import pytest

from ledger import InputError, Ledger, replay, verify
from tests.golden.test_golden import RELEASES


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda release: release.name)
@pytest.mark.parametrize("path", ["export", "bundle.json"])
def test_timestamps_and_reviewers_signatures_verify(release, path):
    expected = json.loads((release / "expected.json").read_bytes())
    trusted = {"tsa_roots": [release / "tsa-root.pem"], "reviewers": [expected["reviewer"]]}
    verified = verify(release / path, expected["key"], **trusted)
    assert verified.ok and verified.timestamped.existed
    assert verified.decisions.established >= 3 and verified.decisions.signed == 0


def test_a_certificate_names_its_runs_and_is_not_replayed():
    release = RELEASES[1]
    key = json.loads((release / "expected.json").read_bytes())["key"]
    with Ledger.open(release / "export", read_only=True) as log:
        (erased,) = (run.id for run in log.runs() if run.erased)
    assert erased in verify(release / "certificate.json", key).intact.detail
    with pytest.raises(InputError, match="holds no run to replay"):
        replay(release / "certificate.json", key)
