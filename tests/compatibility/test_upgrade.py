"""What a user of release 1.0 has, and does, under today's code."""

import json
import shutil

import pytest

from ledger import Ledger, replay
from tests import test_docs
from tests.golden.test_golden import RELEASES, figures
from tests.support import first_release
from tests.support.http_service import served
from tests.support.postgres import restore_dump

PAGES = first_release.folder() / "README.md", *sorted((first_release.folder() / "docs").glob("*.md"))


@pytest.mark.heavy
@pytest.mark.parametrize("page", list(filter(test_docs.examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_in_its_manual_still_run(page, monkeypatch):
    test_docs.test_the_examples_run(page, monkeypatch)


@pytest.mark.parametrize("form", ["ledger", "export", "postgres"])
def test_its_log_gains_search_and_the_review_queue_and_loses_nothing(form, request):
    release = RELEASES[0]
    expected = json.loads((release / "expected.json").read_bytes())
    if form == "ledger":
        shutil.copytree(release / "ledger", "ledger")
    elif form == "postgres":
        restore_dump(release, request.getfixturevalue("postgres"))
    else:
        Ledger.load(release / "export", "ledger", key=expected["key"]).close()
        shutil.copy(release / "ledger/log.key", "ledger")
    with Ledger.open("ledger") as log, served(log) as server:
        before, (first, *others) = log.checkpoint(), log.verdicts(adverse=True)
        assert "заказ-注文-طلب" in {hit.run_name for hit in log.search("84.50")}
        assert not list(log.search("Quince"))
        assert "/desk/items/" in server.reviewer.get("/desk").text
        log.review(first.index, "confirmed", by="Ana")
        assert list(log.verdicts(adverse=True, unreviewed=True)) == others
    assert figures(replay("ledger", expected["key"], before)) == expected["ledger"]
