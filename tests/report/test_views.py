"""What the page shows, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from ledger import AnswerAction, AnswerStanding, CallAction, ClaimStatus, ClaimVerdict, Ledger, write_report
from ledger.report import assets
from projections.events import catalogue
from projections.events.quotes import ValueStatus
from tests.golden.making.__main__ import first_versions
from tests.report.pages import MARKUP_SHOWN, make_dated
from tests.support.rule_versions import FIRST, new_runs_pin


def names(page):
    return page.locator("#rows a").all_inner_texts()


def go(page, run):
    page.evaluate("id => { location.hash = `run=${id}` }", run)
    expect(page.locator("#run aside")).to_contain_text(run)


def test_the_table_agrees_with_the_ledger_and_puts_the_worst_first(visit, varied):
    page = visit(varied.page)
    with Ledger.open(varied.ledger, read_only=True) as log:
        adverse = {run.name: str(run.adverse) for run in log.runs() if run.name}
    flagged = dict(zip(names(page), page.locator("#rows td.number").all_inner_texts(), strict=True))
    assert flagged == adverse | {f"Run {varied.ids[None][:8]}": "–"}
    order = names(page).index
    assert order("ruled") == 0 and order("offsets") < order("refund-B-2041") < order("newsletter") < order(
        "long"
    )
    for name, mark in [
        ("chat", "Imported"),
        ("ruled", "Asserted"),
        ("Run ", "Erased"),
        ("energy", "On hold"),
    ]:
        expect(page.locator("#rows th", has_text=name)).to_contain_text(mark)


def test_the_overview_passes_over_nothing_that_is_in_doubt(visit, varied):
    page = visit(varied.page)
    expect(page.locator("#limits")).to_contain_text(f"imported material (in 2 of {len(varied.ids)} runs)")
    assert page.inner_text("#limits").count("their import") == page.inner_text("#limits").count("`") == 0
    expect(page.locator("#question-reproduces")).to_contain_text("1 erased run could not be read")
    expect(page.locator("#totals")).to_contain_text("1 erased and unread")
    expect(page.locator("#totals")).to_contain_text("1 deviated, 1 unverified, 1 resolved, 1 verified")
    expect(page.locator("#rows tr", has_text="sources").locator(".why")).to_have_text(
        "Source checks: contradicted"
    )


def test_every_kind_of_event_is_shown_and_no_asserted_pass_goes_unmarked(visit, log, tmp_path):
    with new_runs_pin(FIRST):
        first_versions(log, tmp_path)
    write_report("report.html", log.path)
    page = visit("report.html")
    expect(page.locator("#totals")).to_contain_text("1 only as asserted")
    for run in log.runs():
        go(page, run.id)
        assert not re.search(r"Not understood|\[object", page.text_content("#run")), run.name
    go(page, log.run("claims").id)
    expect(page.locator("#run")).to_contain_text("Later: Verified Asserted")
    expect(page.locator("#run")).to_contain_text("Source not captured")


def test_search_and_filters_narrow_the_table(visit, varied):
    page = visit(varied.page)
    rows = page.locator("#rows .badges a")
    page.get_by_role("searchbox", name="Search").fill("THERMOMETER broken")
    expect(rows).to_have_text(["refund-B-2041"])
    page.select_option("[name=standing]", "not-sure")
    expect(page.locator("#rows")).to_have_text("No run matches.")
    page.get_by_role("searchbox", name="Search").fill("")
    page.select_option("[name=tool]", label="scale")
    expect(rows).to_have_text(["offsets"])
    page.click("text=Clear")
    page.select_option("[name=verdict]", "claims:refuted")
    expect(rows).to_have_text(["ruled", "energy-review"])
    page.click("#reasons >> text=A claim is not borne out")
    expect(rows).to_have_count(3)


@pytest.mark.parametrize(
    ("last", "period", "bars"), [("2031-03-04T00:00", "day", 4), ("2032-02-01T00:00", "month", 12)]
)
def test_standings_are_charted_by_period_and_runs_filtered_by_day(visit, tmp_path, last, period, bars):
    times = ["2031-03-01T09:00", "2031-03-01T23:59", last]
    write_report("report.html", make_dated(tmp_path, times))
    page = visit("report.html")
    expect(page.locator("#identity")).to_contain_text(f"Latest of them{last.replace('T', ' ')} UTC")
    expect(page.locator("#standings")).to_contain_text(f"each {period}")
    page.click("text=The figures")
    expect(page.locator("#standings td:nth-child(2)")).to_have_text(["2", *["0"] * (bars - 2), "1"])
    page.fill("[name=to]", "2031-03-01")
    assert sorted(names(page)) == times[:2]
    page.fill("[name=to]", "")
    page.fill("[name=from]", "2031-03-02")
    assert names(page) == times[2:]


def test_a_run_and_a_value_are_reached_and_left_by_keyboard(visit, varied):
    page = visit(varied.page)

    def tab_to(text):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(text):
                return page.keyboard.press("Enter")
        raise AssertionError(f"{text} is not reached")

    tab_to("refund-B-2041")
    expect(page.locator("#run h2")).to_be_focused()
    tab_to("$62.25")
    expect(page.locator(".origin mark")).to_have_text("62.25")
    tab_to("$246.75")
    expect(page.locator(".formula")).to_have_text(re.compile(r"184\.50? \+ 62\.25"))
    tab_to("Account of this answer")
    expect(page.locator(".account[open]")).to_contain_text("Order B-2041 arrived broken")
    page.go_back()
    expect(page.locator("#rows a", has_text="refund-B-2041")).to_be_focused()


def test_offsets_count_code_points_and_bytes_that_are_not_text(visit, varied):
    page = visit(varied.page, varied.ids["offsets"])
    values = page.locator("button.value")
    expect(values).to_have_text(["7312 kg quoted", "5528 quoted", "999 kg unsupported"])
    for at, place in enumerate(["7312", "5528"]):
        values.nth(at).click()
        expect(page.locator(".origin mark")).to_have_text(re.compile(f"^{place}( kg)?$"))
    expect(page.locator(".origin pre")).to_have_text(r"\xff\xe2\x82 😀 \xed\xa0\x80 [U+FEFF] lot 5528 é")


def test_a_value_is_shown_in_place_far_back_in_a_long_run(visit, varied):
    page = visit(varied.page, varied.ids["long"])
    expect(page.locator(".timeline > li")).to_have_count(300)
    page.click("text=Later events")
    page.click("button.value")
    page.click("text=Show it there")
    expect(page.locator(".in-place mark")).to_have_text("86420")
    expect(page.locator(".in-place mark")).to_be_in_viewport()
    page.click("text=Back to the answer")
    expect(page.locator("li.answer")).to_be_in_viewport()


def test_claims_sources_and_erasures_are_told_in_full(visit, varied):
    page = visit(varied.page)
    told = {
        "energy-review": [
            "Entailed",
            "Refuted",
            "1.1432209 to 1.1434872",
            "The result contradicts it",
            "a fifth",
        ],
        "ruled": [
            "Asserted",
            "left > 20†EntailedLeft 40",
            "left > 20†RefutedLeft 12",
            "41 contradicted",
            "Objected",
        ],
        "newsletter": [
            "A source is misquoted",
            "gives 21%",
            "Resolved by Duty editor",
            "digits were swapped",
        ],
        "sources": ["The crane lifts forty tonnes.", "Contradicted"],
        "registry": ["Ten ships came.", "Nine ships came.", "Imported", "Asserted"],
        None: ["answer.servedErased", "Privacy office", "has no bundle"],
    }
    for name, run in varied.ids.items():
        go(page, run)
        text = page.text_content("#run")
        assert [each for each in told.get(name, []) if each not in text] == []
        assert not re.search(r"Not understood|(?<!claim )undefined|\[object|NaN", text), name


def test_markup_in_the_record_stays_text(visit, varied):
    (name,) = (name for name in varied.ids if name and "markup" in name)
    page = visit(varied.page, varied.ids[name])
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.hover("#run h2")
    expect(page.locator("#run h2")).to_have_text(name)
    assert page.text_content("li.user .said") == MARKUP_SHOWN
    assert MARKUP_SHOWN in page.text_content("li:has-text('Result of') pre")
    assert page.locator("img, svg, b, i, script").count() == 3
    assert not re.search("[\x00\x1b\u202e\u2028]", page.text_content("main"))
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert "TrustedHTML" in visit.trouble.pop()


def test_printing_opens_what_was_folded_and_a_phone_needs_no_sideways_scroll(visit, varied):
    page = visit(varied.page, varied.ids["energy-review"])
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    printed = page.inner_text("body")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.emulate_media(media="null")
    assert "What was not checked" in printed and "Download" not in printed
    assert "What was not checked" not in page.inner_text("body")
    page.set_viewport_size({"width": 360, "height": 700})
    widths = [page.evaluate("document.documentElement.scrollWidth")]
    page.click("text=All runs")
    expect(page.locator("#runs")).to_be_visible()
    widths.append(page.evaluate("document.documentElement.scrollWidth"))
    page.set_viewport_size({"width": 1280, "height": 900})
    assert widths == [360, 360]


def test_the_page_has_words_for_every_event_verdict_and_outcome(tab):
    tab.goto("about:blank")
    script = assets.script().partition('modules["main.js"] =')[0]
    words, shown, read = tab.evaluate(
        f"""() => {{ {script}
        const events = {{ ...modules["conversation.js"].CONVERSATION, ...modules["sourced.js"].SOURCED }};
        const read = kind => modules["summary.js"].readVerdict({{ kind, claims: [] }}).kind;
        return [modules["words.js"].WORDS, Object.keys(events), {list(catalogue.verdicts())}.map(read)]; }}"""
    )
    assert set(shown) == set(catalogue.inputs()) - {"log.opened", "key.rotated", "verdict.issued"}
    assert read == list(catalogue.verdicts())
    for group, outcomes in {
        "answer": AnswerStanding,
        "action": AnswerAction,
        "call": CallAction,
        "claims": ClaimVerdict,
        "status": ClaimStatus,
        "value": ValueStatus,
    }.items():
        assert set(words[group]) == set(outcomes)
