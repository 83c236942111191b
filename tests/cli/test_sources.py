from pathlib import Path

import pytest

from ledger.cli.source_list import read_sources
from tests.support.sites import serving


def test_a_page_is_captured_searched_cited_and_captured_again(cli, log):
    with serving() as site:
        url = site.page("/", "<h1>Port</h1><p>The toll is 5 euros.</p>")
        refused = cli("source", "capture", url)
        assert refused.code == 1 and "--allow-private" in refused.err
        source = cli("source", "capture", url, "--allow-private", "--run", "port").out.strip()
        found = cli("source", "find", source, "toll", "--json").json
        assert (found["verdict"], found["matches"][0]["block"], "proven" in found) == (
            "not_evaluated",
            1,
            False,
        )
        assert cli("source", "find", source, "giraffes", "--json").json["proven"] is True
        assert cli("source", "attest", source, "-", stdin="The toll is 5 euros").code == 0
        assert cli("source", "attest", source, "The toll is 9 euros").code == 1
        assert cli("source", "cite", source, 1, "cite.json").code == 0
        verified = cli("verify", "cite.json", "--key", log.vkey)
        assert verified.code == 0 and "The toll is 5 euros." in verified.out
        site.page("/", "<p>The toll is 6 euros.</p>")
        assert (
            "now: The toll is 6 euros."
            in cli("source", "capture", url, "--allow-private", "--run", "port").err
        )


def test_captured_text_cannot_drive_the_terminal(cli):
    source = cli("source", "capture", "-", stdin="red \x1b[31m alert").out.strip()
    for shown in (cli("source", "show", source), cli("source", "find", source, "alert")):
        assert "alert" in shown.out and "\x1b" not in shown.out


@pytest.mark.parametrize(
    "arguments",
    [
        ["capture"],
        ["capture", "missing.pdf"],
        ["capture", "file:///a"],
        ["capture", "--text", "a", "--timeout", "nan"],
        ["find", "s1-0000", "a"],
        ["attest", "-", "x" * 10_001],
        ["dataset", "d", "d.json"],
    ],
)
def test_bad_input_does_not_even_create_a_ledger(cli, arguments):
    outcome = cli("source", *arguments, stdin="text")
    assert outcome.code == 2 and outcome.err.startswith("error: ") and not Path(".claimledger").exists()


def test_a_dataset_reports_each_row_and_verifies(cli, log):
    Path("a.md").write_text("# Tides")
    Path("list.txt").write_text("# sources\na.md\n\nmissing.md\n")
    made = cli("source", "dataset", "set", "set.json", "--from", "list.txt", "--json")
    assert (made.code, [row["ok"] for row in made.json["rows"]]) == (1, [True, False])
    assert cli("verify", "set.json", "--key", log.vkey).code == 0


def test_a_forgotten_bundle_name_does_not_overwrite_a_source(cli):
    Path("a.md").write_text("# Tides")
    Path("b.md").write_text("# Moons")
    assert cli("source", "dataset", "set", "a.md", "b.md").code == 2
    assert Path("a.md").read_text() == "# Tides"


@pytest.mark.parametrize(
    "text",
    [
        "http://a.test/1,2\r\n",
        "URL\nhttp://a.test/1,2\n",
        "My sources\n\nTitle;Source URL\nOne;http://a.test/1,2\n;\n",
        'source,url\nOne,"http://a.test/1,2"\n',
    ],
)
def test_a_list_is_read_as_a_spreadsheet_saves_it(text):
    Path("list.csv").write_text(text, encoding="utf-16")
    assert read_sources("list.csv") == ["http://a.test/1,2"]
