import json

import pytest

from ledger import Ledger, NotFoundError
from ledger.audit.selection import Selection
from ledger.report import disclosure, served_pages
from tests.report.pages import disclosure_of
from tests.tampering import sql


def page_of(log, number):
    return served_pages.report_page(log.path, Selection(), number, lambda page: f'?page={page}&q="')


def names(page):
    return [json.loads(run["events"][0][1])["name"] for run in disclosure_of(page.html)["runs"]]


def test_pages_go_from_the_newest_runs_to_the_oldest(database, monkeypatch):
    monkeypatch.setattr(served_pages, "RUNS_A_PAGE", 2)
    with Ledger.open("paged", create=True, database=database) as log:
        for name in "abcde":
            log.run(name).answer("Hello.")
        pages = [page_of(log, number) for number in (1, 2, 3)]
        assert [names(page) for page in pages] == [["d", "e"], ["b", "c"], ["a"]]
        assert 'rel="next" href="?page=2&amp;q=&#34;"' in pages[0].html and 'rel="next"' not in pages[2].html
        assert pages[0].policy.startswith("default-src 'none';") and "unsafe" not in pages[0].policy
        for number in (0, 4):
            with pytest.raises(NotFoundError, match="last is page 3"):
                page_of(log, number)


def test_a_run_that_is_too_large_is_named_and_does_not_block_its_page(log, monkeypatch):
    monkeypatch.setattr(disclosure, "MAX_BYTES", 2000)
    log.run("small").answer("Hello.")
    large = log.run("large")
    large.record("dump", {}, "x" * 2000)
    page = page_of(log, 1)
    assert names(page) == ["small"] and f"Too large to show here: {large.id}" in page.html


def test_a_remembered_replay_hides_neither_new_verdicts_nor_damage(log):
    for count in (1, 2):
        log.run("a").answer("Hello.")
        assert f"{count} of {count} were recomputed" in page_of(log, 1).html
    sql("DELETE FROM bodies WHERE idx = 2")(log.path)
    page = page_of(log, 1)
    assert not page.ok and "The audit FAILED" in page.html
