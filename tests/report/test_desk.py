import pytest

import ledger
from ledger.audit.results import Decisions
from ledger.store.sqlite_session import SQLiteSession
from tests.support import bank
from tests.support.http_service import served

HOSTILE = '</script><img src=x onerror="alert(1)"> costs $55.20.'


@pytest.fixture
def api(log):
    bank.fill(log)
    run = log.run("refunds")
    asking = {"tools": {"refund": {}, "find": {"arguments": {"month": {"ask": "Which month?"}}}}}
    run.declare(bank.ASKING | asking)
    run.message("user", "Refund me.")
    run.call("refund", {"amount": 5})
    run.call("find", {})
    bank.deviated(log)
    with served(log) as api:
        yield api


@pytest.fixture
def desk(api, tab):
    """Opens a page of the desk. The test fails on any error or dialog."""
    contexts, trouble = [], []

    def open_page(path, client=api.reviewer, width=1280):
        credentials = {"username": "", "password": client.token}
        contexts.append(
            tab.context.browser.new_context(
                http_credentials=credentials, viewport={"width": width, "height": 800}
            )
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.goto(api.url + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def ready(page):
    page.wait_for_selector("[data-ready]")
    return page


def items(page):
    return ready(page).locator("#rows th").all_inner_texts()


def decide(page, letter, *texts):
    ready(page).keyboard.press(letter)
    for at, text in enumerate(texts):
        page.locator(".decision input").nth(at).fill(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_reviewer_clears_the_queue_from_the_keyboard_and_signs_each_decision(api, desk):
    page = desk("/desk")
    assert [text[:6] for text in items(page)[:2]] == ["refund", "find {"] and len(items(page)) == 5
    assert page.locator(".total").all_inner_texts() == ["2", "2", "1"]
    page.click("#you summary")
    vkey = page.inner_text("#vkey")
    page.click("#you summary")
    page.click("text=Start reviewing")
    decide(page, "a", "Agreed with José “by phone”.")
    assert "Which month?" in ready(page).inner_text(".decision")
    decide(page, "a", "2021-07")
    for _ in range(3):
        if "claim" in ready(page).inner_text(".decision h3"):
            decide(page, "e", "The harbour opened in 1902.", "As the source has it.")
        else:
            assert page.locator("aside .value.bad").count() == 1 and "12.5" in page.inner_text(".run > div")
            decide(page, "c")
    assert items(page) == [] and "Nothing is waiting" in page.inner_text("#rows")
    assert api.log.run("refunds").waiting() == []
    assert api.log.claims.list()[0].statement == "The harbour opened in 1902."
    assert ledger.replay(api.log.path, reviewers=[vkey]).verification.decisions == Decisions(established=5)


def test_filters_and_search_narrow_the_queue_and_go_with_the_reviewer(desk):
    page = ready(desk("/desk?where=subject%3Dc-17"))
    assert items(page) == ["The fee is $71.40."]
    page.fill("[name=where]", "")
    page.fill("[name=text]", '"mia li"')
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert items(page) == []
    page.click(".hits a")
    assert ready(page).inner_text(".matches mark") == "Mia Li" and "/desk/runs/" in page.url
    page = ready(desk("/desk?kind=answer"))
    page.click("text=Start reviewing")
    for expected in ("93.10", "71.40"):
        assert expected in ready(page).inner_text("aside")
        with page.expect_navigation():
            page.keyboard.press("n")
    assert len(items(page)) == 2 and page.url.endswith("/desk?kind=answer")


def test_any_verdict_of_a_run_can_be_reviewed_and_the_run_then_shows_it(api, desk):
    page = ready(desk(f"/desk/runs/{api.log.summary('today').id}"))
    page.click(".answer >> text=Review")
    decide(page, "m", "It is the wrong branch.")
    shown = ready(page).inner_text(".reviewed")
    assert all(part in shown for part in ("Missed error", "night-shift", "Signed", "wrong branch"))


def test_a_refusal_is_shown_and_the_reviewer_stays_on_the_item(api, desk):
    page = ready(desk("/desk/next"))
    api.log.run("refunds").decline(api.log.run("refunds").waiting()[0], by="Another")
    page.keyboard.press("a")
    page.keyboard.press("Enter")
    page.wait_for_selector(".problem >> text=did not go through")


def test_an_auditor_reads_and_cannot_decide_and_recorded_text_stays_text(api, desk):
    index = api.log.run(HOSTILE).answer(HOSTILE).index
    assert HOSTILE in items(desk("/desk", api.auditor))
    page = ready(desk(f"/desk/items/{index}", api.auditor, 390))
    assert page.locator(".decision button, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_errors_are_pages(api):
    api.log.erase("august", "Asked.")
    for client, path, status, words in (
        (api.stranger, "/desk", 401, "as the password"),
        (api.writer, "/desk", 403, "needs the role"),
        (api.reviewer, "/desk/runs/nothing<b>", 404, "nothing&lt;b&gt;"),
        (api.reviewer, "/desk/runs/august", 409, "was erased"),
        (api.reviewer, "/desk/items/x", 400, "verdict"),
        (api.reviewer, "/desk/else", 404, "no such route"),
    ):
        reply = client.get(path)
        assert (reply.status_code, reply.headers["content-type"][:9]) == (
            status,
            "text/html",
        ) and words in reply.text
    assert "71.40" not in api.reviewer.get("/desk").text


def test_a_page_takes_no_more_queries_when_the_ledger_grows(api, monkeypatch):
    query, asked = SQLiteSession.query, []

    def cost(runs):
        for n in range(runs):
            api.log.run(f"{runs}-{n}").answer("The fee is $93.10.")
        api.reviewer.get("/desk")
        asked.clear()
        for path in ("/desk", "/desk/next", "/desk/runs/august"):
            assert api.reviewer.get(path, follow_redirects=True).status_code == 200
        return len([each for each in asked if "last_idx >=" not in each])

    monkeypatch.setattr(SQLiteSession, "query", lambda *given: asked.append(given[1]) or query(*given))
    assert cost(60) == pytest.approx(cost(200), abs=10)
