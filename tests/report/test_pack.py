"""The report as the dated pack that goes in the file."""

import json

import pytest

import ledger
from tests.support import bank


@pytest.fixture
def page(log, visit):
    bank.fill(log)
    key = ledger.Reviewer.open("Night Shift", "night.key", create=True)
    log.review(bank.answer_in(log, "july-2").index, "confirmed", by=key)
    log.review(bank.answer_in(log, "july-1").index, "missed-error", by="Desk")
    run = log.run("long")
    run.message("user", "Look it up.")
    receipt = run.record(
        "log", {}, json.dumps({"text": "word " * 900 + "Zoë Quill " + "word " * 900, "n": 1})
    )
    run.record("echo", {"code": "QX48213"}, {"code": "QX48213"})
    run.record("fee", {}, "No connection", failed=True)
    run.answer("The code is QX48213, and the fee is $93.10.")
    run.check(
        receipt,
        [{"op": "<", "left": "n", "right": 2, "scope": "marginal", "sentence": "So. " * 300 + "FINIS"}],
    )
    ledger.write_report("pack.html", log.path)
    return visit("pack.html")


def listed(page):
    return sorted(page.locator("#rows th .badges a").all_inner_texts())


def test_search_takes_whole_words_and_sees_through_escapes(page):
    for text, runs in (("Mia Li", ["august", "july-1"]), ('"Mia Li"', ["july-1"]), ("josé", ["july-2"])):
        page.fill("[name=search]", text)
        assert listed(page) == runs


def test_a_hit_is_shown_though_its_result_is_folded(page):
    page.fill("[name=search]", '"zoe quill"')
    page.click("text=Show the match")
    assert page.inner_text(".matches mark") == "Zoë Quill"


def test_going_back_keeps_the_table_as_the_filters_say(page):
    page.fill("[name=search]", "josé")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("#matches >> text=leave 1 of 5")
    assert page.input_value("[name=search]") == "josé"


def test_an_unknown_address_says_so(page):
    assert page.is_hidden("#no-such-run")
    page.evaluate("location.hash = 'run=00'")
    page.wait_for_selector("#no-such-run")


def test_the_signer_is_no_longer_open_once_the_key_is_confirmed(page, log):
    assert "Who the signer is" in page.inner_text("#limits")
    page.fill("#key", log.vkey)
    page.keyboard.press("Enter")
    page.wait_for_selector("[data-check=confirmed]")
    assert "Who the signer is" not in page.inner_text("#limits")


def test_a_run_lists_every_reason_and_its_echoes_and_prints_long_claims(page):
    page.click("#rows >> text=long")
    assert "; " in page.inner_text(".flags") and page.inner_text(".echoes") == "QX48213"
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.inner_text(".claims").count("FINIS") == 2


def test_at_phone_width_the_reasons_are_on_screen(page):
    page.set_viewport_size({"width": 390, "height": 800})
    box = page.locator("#rows .why").first.bounding_box()
    page.set_viewport_size({"width": 1280, "height": 900})
    assert box["x"] + box["width"] <= 390


def test_it_has_the_rates_that_stats_gives_and_tells_how_each_review_is_attributed(page, log):
    for by in ("month", "model"):
        for group in log.stats(by):
            row = f"{group.name or 'Not labelled'}\t{group.answers}\t{group.flagged.count}\t{group.flagged}"
            assert row in page.inner_text(f"#by-{by}")
    assert "Confirmed\t1\t1\t0\t0" in page.inner_text("#reviews") and "error\t1\t0\t0\t1" in page.inner_text(
        "#reviews"
    )
    page.click("#rows >> text=july-2")
    assert "Signed Night-Shift+" in page.inner_text(".reviewed")
