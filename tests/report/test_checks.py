"""What the page checks for itself, in Chromium."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ledger import Ledger, verify, write_report
from ledger.log.entry import NO_HASH
from tests.report.pages import SETTLED, altered, showing
from tests.tampering import AT, Forgery, flipped, signer_of


def paste(page, key):
    page.fill("#key", key)
    page.press("#key", "Enter")


def expect_state(page, state):
    expect(page.locator("body")).to_have_attribute("data-check", state)


def test_the_signer_is_confirmed_only_by_a_key_of_the_log(visit, varied, log):
    page = visit(varied.page)
    expect_state(page, "agrees")
    assert not any(key in page.inner_text("body") for key in varied.keys)
    with Ledger.open(varied.ledger, read_only=True) as ledger:
        assert all(key.fingerprint in page.inner_text("#identity") for key in ledger.keys())  # noqa: SIM118
    for key, state, says, signer in [
        (varied.keys[1], "confirmed", "Your key signed this log.", "Yes"),
        (log.vkey, "failed", "Wrong key", "No"),
        (f" {varied.keys[0][:40]} {varied.keys[0][40:]} ", "confirmed", "handed over", "Yes"),
        (flipped(varied.keys[1], -9), "agrees", "mistyped", "Not checked"),
        (varied.witness, "agrees", "a witness's", "Not checked"),
    ]:
        paste(page, key)
        expect(page.locator("#key-result")).to_contain_text(says)
        expect_state(page, state)
        expect(page.locator("#question-signer .badge")).to_have_text(signer)


def test_a_log_signed_again_by_a_stranger_fails_against_the_real_key(visit, sample):
    forgery = sample.forgery()
    forgery.rekey()
    forgery.write("forged", "export")
    assert write_report("report.html", "forged", forgery.drafts[0].key, runs="bundled").ok
    page = visit("report.html")
    expect(page.locator("#question-signer .badge")).to_have_text("Not confirmed")
    paste(page, sample.vkey)
    expect_state(page, "failed")


@pytest.fixture(scope="module")
def small(sample, tmp_path_factory):
    """A page with two of the sample's runs, one of them erased, so that most of the tree is gaps."""
    file = tmp_path_factory.mktemp("small") / "report.html"
    write_report(file, sample.path("ledger"), runs=["bundled", sample.erased])
    return file


def test_an_altered_body_is_shown_as_altered_and_fails_the_page(visit, sample, small):
    Path("edited.html").write_text(
        small.read_text(encoding="utf-8").replace("12.50", "21.50"), encoding="utf-8"
    )
    page = visit("edited.html")
    paste(page, sample.vkey)
    expect(page.locator("#status")).to_contain_text(
        f"FAILED. Do not rely on this page. It is not what was signed. Event {AT}"
    )
    expect(page.locator(".if-failed")).to_be_visible()
    expect(page.locator("#rows tr").first).to_contain_text("bundledFailed check")
    page.click("#status a")
    expect(page.locator("li.failed")).to_contain_text("21.50")
    expect(page.locator("li.failed")).to_be_focused()


def change(*steps, to):
    def edit(value):
        for step in steps[:-1]:
            value = value[step]
        value[steps[-1]] = to(value[steps[-1]])

    return edit


EVENTS = ("runs", 0, "events")
TAMPERS = {
    "nothing": (lambda record: None, None),
    "an entry": (change(*EVENTS, 2, 0, to=lambda entry: entry.replace("result.", "answer.")), "signature"),
    "a signature": (change(*EVENTS, 2, 0, to=lambda entry: flipped(entry, -20)), "signature"),
    "a body left out": (change(*EVENTS, 2, 1, to=lambda body: None), "no erasure covers"),
    "an event left out": (
        change(*EVENTS, to=lambda events: events[:2] + events[3:]),
        "missing or out of order",
    ),
    "an event repeated": (change(*EVENTS, to=lambda events: events[:3] + events[2:]), "does not fit"),
    "the last event left out": (change(*EVENTS, to=lambda events: events[:-1]), "where its run ends"),
    "a run repeated": (change("runs", to=lambda runs: runs + runs[:1]), "does not fit"),
    "a run left out": (change("runs", to=lambda runs: runs[1:]), "does not fit"),
    "the manifest": (change("runs", 0, "manifest", to=lambda note: flipped(note, -20)), "where its run ends"),
    "a hash of the proof": (
        change("hashes", 3, to=lambda each: flipped(each, 5)),
        "not those that the checkpoint",
    ),
    "the checkpoint": (change("checkpoint", to=lambda note: flipped(note, -20)), "checkpoint is not signed"),
    "the rotation left out": (change("keys", to=lambda keys: keys[:1]), "signature"),
    "the first key left out": (change("keys", to=lambda keys: keys[1:]), "out of order"),
    "the erasure left out": (change("orders", to=lambda orders: orders[:-1]), "no erasure covers"),
    "the erasure's reason": (
        change("orders", -1, 1, to=lambda body: body.replace("on re", "no re")),
        "content",
    ),
    "bodies denied": (change("has_bodies", to=lambda _: False), "has no content"),
    "an entry's form": (change(*EVENTS, 0, 0, to=lambda entry: entry + "\n"), "cannot be read"),
}


@pytest.mark.parametrize("name", TAMPERS)
def test_tampering_fails_the_page(visit, small, name):
    edit, says = TAMPERS[name]
    page = visit(altered(small, edit))
    assert page.get_attribute("body", "data-check") == ("failed" if says else "agrees")
    assert (says or "") in page.inner_text("#status") + page.text_content("#problems")


@pytest.fixture
def two_runs(log):
    """Entries 1 to 3 are one run, and 4 to 8 another, whose last answer is in doubt. Gives their forgery."""
    log.run("first").answer("Hello.")
    for text in ("Hello.", "It cost $48.50."):
        log.run("second").answer(text)
    write_report("report.html", log.path)
    return Forgery(log.path, [signer_of(log)])


def test_events_swapped_for_their_hashes_are_said_to_be_left_out(visit, log, two_runs):
    second = two_runs.drafts[4].run
    page = visit("report.html", second)
    assert "leaves out" not in page.inner_text("#status")
    expect(page.locator(".ending")).to_contain_text("holds the whole log")

    page = visit(altered("report.html", showing(two_runs, range(7))))
    paste(page, log.vkey)
    expect_state(page, "confirmed")
    expect(page.locator("#status")).to_contain_text(
        "leaves out 2 events of the log, and cannot confirm the end of 2 runs"
    )
    expect(page.locator("#limits")).to_contain_text("That each run is shown to its end")
    page.click("#rows >> text=second")
    expect(page.locator(".ending")).to_contain_text("End not confirmed")


def test_a_chosen_run_with_a_manifest_ends_on_the_operators_word(visit, two_runs, log):
    write_report("one.html", log.path, runs="first")
    page = visit("one.html", two_runs.drafts[1].run)
    expect(page.locator("#status")).to_contain_text("leaves out 5 events of the log. ")
    expect(page.locator(".ending")).to_contain_text("their word")


def begin_again(forgery):
    for draft in forgery.drafts[4:]:
        draft.run = forgery.drafts[1].run
    forgery.drafts[4].overrides = {"run_prev": NO_HASH}


def erase_under_hold(forgery):
    for index, order in enumerate(("hold.placed", "run.erased"), 9):
        forgery.order(index, order, forgery.drafts[1].run)


SIGNED_FAULTS = {
    "nothing": (lambda forgery: None, None),
    "prev": (lambda forgery: setattr(forgery.drafts[4], "overrides", {"prev": NO_HASH}), "does not follow"),
    "time": (
        lambda forgery: setattr(forgery.drafts[4], "time", "2001-01-01T00:00:00.000000Z"),
        "dated before",
    ),
    "a run begun twice": (begin_again, "already begun"),
    "erased on hold": (erase_under_hold, "on hold"),
    "an event after erasure": (
        lambda forgery: forgery.order(7, "run.erased", forgery.drafts[4].run),
        "after the erasure",
    ),
}


@pytest.mark.parametrize("name", SIGNED_FAULTS)
def test_a_log_that_verify_refuses_fails_the_page_though_it_is_well_signed(visit, log, two_runs, name):
    edit, says = SIGNED_FAULTS[name]
    edit(two_runs)
    two_runs.write("forged", "export")
    assert verify("forged", log.vkey).ok == (says is None)
    page = visit(altered("report.html", showing(two_runs)))
    assert page.get_attribute("body", "data-check") == ("failed" if says else "agrees")
    assert (says or "") in page.inner_text("#status")


def test_a_hold_is_read_in_the_order_of_the_log_and_not_of_the_file(visit, log):
    log.run("kept").message("user", "Hello.")
    log.hold("kept", "A dispute.", by="Legal")
    log.release("kept", "It is settled.", by="Legal")
    write_report("report.html", log.path)
    page = visit(altered("report.html", lambda record: record["orders"].reverse()))
    expect_state(page, "agrees")
    expect(page.locator("#rows th")).to_have_text("kept")


def test_a_changed_script_does_not_run_and_the_page_says_that_it_is_unchecked(visit, small):
    html = small.read_text(encoding="utf-8").replace("const BATCH = 128", "const BATCH = 129")
    Path("edited.html").write_text(html, encoding="utf-8")
    page = visit("edited.html", settled=False)
    assert "Content Security Policy" in visit.trouble.pop()
    expect(page.locator("#status")).to_contain_text("Not checked in this browser")


def test_a_browser_without_webcrypto_shows_the_runs_and_never_a_pass(tab, sample, small):
    page = tab.context.new_page()
    page.add_init_script("delete Crypto.prototype.subtle")
    page.goto(small.as_uri())
    page.wait_for_selector(SETTLED)
    paste(page, sample.vkey)
    expect_state(page, "unable")
    expect(page.locator("#rows tr")).to_have_count(2)
    page.close()


@pytest.mark.parametrize("name", ["refund-B-2041", "offsets"])
def test_the_bundle_from_the_page_is_the_ledgers_own_and_its_command_passes(visit, varied, cli, name):
    write_report("one.html", varied.ledger, runs=name)
    page = visit("one.html", varied.ids[name])
    with page.expect_download() as download:
        page.click("text=Download the bundle")
    download.value.save_as(download.value.suggested_filename)
    with Ledger.open(varied.ledger) as log:
        log.bundle(name, "own.json")
    given = json.loads(Path(download.value.suggested_filename).read_text(encoding="ascii"))
    assert given == json.loads(Path("own.json").read_text()) and given["witnessed"] and given["manifest"]
    replay, report = (
        shlex.split(command.replace("YOUR_KEY", varied.keys[0]))[1:]
        for command in page.locator("aside pre").all_inner_texts()
    )
    assert cli(*replay, "--strict").code == cli(*report).code == 0
    shown = page.inner_text(".timeline")
    assert visit("mine.html", varied.ids[name]).inner_text(".timeline") == shown


def test_a_bundle_and_an_export_without_bodies_check_in_the_page(visit, sample):
    write_report("bundle.html", sample.path("bundle"), sample.vkey)
    page = visit("bundle.html")
    expect_state(page, "agrees")
    expect(page.locator("#identity")).to_contain_text("8 of those entries")

    export = sample.copy("export", ".")
    shutil.rmtree(export / "bodies")
    write_report("bare.html", export, sample.vkey, runs=sample.run)
    page = visit("bare.html")
    expect_state(page, "agrees")
    expect(page.locator("#question-reproduces .badge")).to_have_text("Not checked")
    expect(page.locator("#rows")).to_contain_text("Content left out")
    expect(page.locator("#status")).to_contain_text("none of the events' content")
    expect(page.locator("#findings")).to_be_hidden()


@pytest.mark.parametrize("forged", [b'"standing":"consistent"', b'"standing":["<b>"],"reasons":7'])
def test_a_verdict_that_the_operator_rewrote_is_marked_where_it_stands(visit, log, forged):
    for name in ("honest", "rewritten"):
        log.run(name).answer("It cost $48.50.")
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[-1].body = forgery.drafts[-1].body.replace(b'"standing":"not-sure"', forged)
    forgery.write("forged", "export")
    assert not write_report("report.html", "forged", log.vkey).ok
    page = visit("report.html")
    paste(page, log.vkey)
    expect_state(page, "confirmed")
    expect(page.locator(".banner.good")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("The audit FAILED")
    expect(page.locator("#rows tr").first).to_contain_text("rewrittenDoes not reproduce")
    page.click(".card.problems a")
    expect(page.locator("li.failed")).to_contain_text("Does not reproduce")
