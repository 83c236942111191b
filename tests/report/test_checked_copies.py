"""A submitted report, written back by `claims report`."""

from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from tests.support.claim_servers import LOOPBACK, TRUE, WRONG, standing_in

MARKUP = "<img src=x onerror=alert(1)> **bold** [x](javascript:alert(1)) `a` &amp; | www.example.com \\"
REPORTS = {
    "report.md": """---
title: Ports
---
# Ports

The harbour [handled 412 ships]({url}) in 2024. The harbour
handled 512 ships in 2024.[^1]

- Staff grew by 30.
- Passenger numbers [were twice as high]({url}).

<script>alert(1)</script><p class="note good" onclick="alert(1)">The end.</p>

[^1]: {url}
""",
    "report.html": """<title>Ports</title><link rel="stylesheet" href="{url}"><h1>Ports</h1>
<p>The harbour <a href="{url}">handled 412 ships</a> in 2024. The harbour
handled 512 ships in 2024.<sup><a href="#n">1</a></sup></p>
<ul><li>Staff grew by 30.<li>Passenger numbers <a href="{url}">were twice as high</a>.</ul>
<script>alert(1)</script><p class="note good" onclick="alert(1)">The end.</p>
<pre>```
&lt;script&gt;alert(1)&lt;/script&gt;</pre><p>&lt;img src=x&gt;</p>
<ol><li id="n">{url}</ol>""",
}


@pytest.fixture
def site():
    with standing_in() as server:
        yield server


@pytest.fixture(params=REPORTS)
def report(request, cli, log, site):
    site.pages["/report"] += f"<p>{MARKUP.replace('&', '&amp;').replace('<', '&lt;')}</p>"
    file = Path(request.param)
    file.write_text(REPORTS[file.name].format(url=f"{site.url}/report"))
    assert "3 claims (3 new, 0 kept, 0 removed)" in cli("claims", "submit", file).out
    log.claims.verify(limits=LOOPBACK)
    return file


def flag_with_markup(log):
    (claim,) = log.claims.list(status="unverified")
    finding = {"type": "misquotation", "severity": "low", "excerpt": MARKUP, "explanation": MARKUP}
    log.claims.review(claim, by=MARKUP, findings=[finding], limits=LOOPBACK)
    log.claims.resolve(claim.id, "disputed", by="editor", rationale=f"{MARKUP}\n\n# \x1b[2J")


def test_the_page_marks_each_sentence_and_has_its_notes_below(cli, log, report, visit):
    assert cli("claims", "report", "my copy.html").code == 0
    page = visit("my copy.html", settled=False)
    badges = ["1 verified", "2 deviated", "not checked", "3 unverified"]
    assert page.locator(".badge").all_inner_texts() == badges
    assert "".join(page.locator(".sentence.good").all_inner_texts()) == TRUE
    assert page.locator("a .badge, sup .badge").count() == 0
    assert page.locator("main .note.good").count() == 1
    note = page.locator("main > p + .note + .note")
    assert "misquotation (high)" in note.inner_text() and note.locator("b").inner_text() == TRUE
    assert note.evaluate("note => getComputedStyle(note).borderLeftWidth") == "4px"
    citation = note.get_by_role("link", name="my copy-citations/")
    assert citation.evaluate("link => link.href") == Path(citation.inner_text()).absolute().as_uri()
    checked = cli("verify", citation.inner_text(), "--key", log.vkey)
    assert checked.code == 0 and TRUE in checked.out


def test_the_words_of_people_and_sources_stay_text_in_the_page(log, report, visit):
    flag_with_markup(log)
    log.claims.write_report("copy.html")
    page = visit("copy.html", settled=False)
    assert page.locator("script, img, link, [onclick]").count() == 0
    assert page.locator(".note.settled").inner_text().count(MARKUP) == 4


def test_the_words_of_people_and_sources_stay_text_in_markdown(log, report, tab):
    flag_with_markup(log)
    log.claims.write_report("copy.md")
    text = Path("copy.md").read_text(encoding="utf-8")
    if report.suffix == ".md":
        text = text.replace("<script>alert(1)</script>", "")
    tab.set_content(MarkdownIt().use(gfm_autolink_plugin).render(text))
    note = tab.locator("blockquote", has_text="resolved, disputed")
    assert note.inner_text().count(MARKUP) == 4 and "\x1b" not in text
    assert tab.locator("script, img, blockquote code, blockquote h1").count() == 0
    assert note.locator("a").count() == 2


@pytest.mark.parametrize("report", ["report.md"], indirect=True)
def test_a_markdown_copy_only_adds_lines(log, report):
    log.claims.write_report("copy.md")
    copy = Path("copy.md").read_text(encoding="utf-8")
    kept = [line for line in copy.splitlines() if line and not line.startswith((">", "<!--"))]
    assert kept == list(filter(None, report.read_text().splitlines())) and copy.startswith("---\n")
    assert "2024.[^1]\n\n> **Claim 1, line 6: verified**" in copy


def test_a_sentence_is_not_shown_as_verified_for_a_correction_that_it_lacks(log, report):
    (wrong,) = log.claims.list(status="deviated")
    right = "Freight revenue rose 12% in 2024."
    log.claims.resolve(wrong, "corrected", statement=right, by="editor", rationale="A slip.")
    assert log.claims.verify(wrong, limits=LOOPBACK)[0].status == "verified"
    assert log.claims.write_report("copy.md").statuses == {"verified": 1, "edit needed": 1, "unverified": 1}
    copy = Path("copy.md").read_text(encoding="utf-8")
    assert f"Claim: {WRONG}\n> - Change it to: {right}" in copy and "corrected, by editor" in copy
    report.write_text(
        report.read_text().replace("The harbour\nhandled 512 ships", "Freight revenue rose 12%")
    )
    log.claims.submit_report(report)
    assert log.claims.write_report("copy.md").statuses == {"verified": 2, "unverified": 1}


def test_a_claim_that_was_taken_out_is_named_in_the_summary(cli, report):
    report.write_text(report.read_text().replace("The harbour\nhandled 512 ships in 2024.", ""))
    assert "was deviated, taken out" in cli("claims", "submit", report).out
    cli("claims", "report", "copy.md")
    assert f"Removed: {WRONG} (last deviated)" in Path("copy.md").read_text(encoding="utf-8")


def test_a_report_and_its_copy_are_not_taken_for_each_other(cli, report):
    before = report.read_bytes()
    assert "no earlier checked copy" in cli("claims", "report", report).err and report.read_bytes() == before
    assert cli("claims", "report", f"copy{report.suffix}").code == 0
    assert "submit the report itself" in cli("claims", "submit", f"copy{report.suffix}").err


def test_one_of_several_reports_must_be_named(cli, report):
    cli("claims", "submit", "-", "--format", "markdown", "--name", "memo", stdin="It cost £4.")
    assert f"'{report}', 'memo'" in cli("claims", "report", "copy.md").err
    assert len(cli("claims", "report", "copy.md", "--name", "memo", "--json").json["unchecked"]) == 1
    assert "does not end in .md or .html" in cli("claims", "report", "copy.pdf", "--name", "memo").err
