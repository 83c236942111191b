"""How the page shows contradictions, actions, sub-agents and second opinions, in Chromium."""

import pytest
from playwright.sync_api import expect

from ledger import Ledger, write_report
from tests.report.pages import MARKUP, MARKUP_SHOWN


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("findings")
    with Ledger.open(folder / "ledger", create=True) as log:
        run = log.run("shop")
        run.declare({"posture": "rails"})
        run.message("user", "What does the lamp cost? And cancel my order.")
        reader = run.scope("reader")
        reader.message("user", "Read the price list.")
        prices = '[{"name": "lamp", "price": 42.50, "fee": 19}, {"name": "desk", "price": 310.25, "fee": 19}]'
        reader.record("prices", {}, prices, read_only=True)
        run.record("delegate", {}, reader.answer("The lamp weighs 7.3 kg.").text, from_scope="reader")
        answer = run.answer(
            "🛋 The lamp costs $310.25. The fee is $19. I have cancelled your order. It is our finest.",
            streamed=True,
        )
        run.judge_answer(answer, by="detector", passed=False, spans=[{"text": "finest", "note": MARKUP}])
        assert log.summary("shop").adverse == 3
        write_report(folder / "report.html", log.path)
        return folder / "report.html", run.id


def opened(page, value):
    page.locator("button.value", has_text=value).click()
    return page.locator("li.answer:not(.delegated) .origin")


def test_a_value_shows_what_the_record_holds_and_each_place_that_fits(visit, written):
    page = visit(*written)
    origin = opened(page, "$310.25")
    expect(origin).to_contain_text("In the record, price of lamp is 42.50.")
    expect(origin.locator("mark")).to_have_text("42.50")
    expect(opened(page, "$19")).to_contain_text("It fits 2 places equally.")
    expect(origin.locator("mark")).to_have_text(["19", "19"])
    expect(opened(page, "cancelled")).to_contain_text("No successful call in the record could have done it.")


def test_an_answer_says_how_much_was_compared_and_what_would_have_happened(visit, written):
    answer = visit(*written).locator("li.answer:not(.delegated)")
    expect(answer).to_contain_text("3 of 4 statements had something to compare with the record.")
    expect(answer.locator("header")).to_contain_text("Would have been refused")
    expect(answer.locator(".found")).to_contain_text("price of lamp is 42.50")


def test_a_second_opinion_marks_its_words_and_is_asserted(visit, written):
    page = visit(*written)
    expect(page.locator("li.answer:not(.delegated)")).to_contain_text(
        "A second opinion from detector objects."
    )
    opinion = page.locator("li.unproven")
    expect(opinion.locator("mark")).to_have_text("finest")
    assert MARKUP_SHOWN in opinion.text_content()


def test_a_sub_agents_answer_is_shown_and_counted_apart(visit, written):
    page = visit(written[0])
    totals = page.locator("#totals .card")
    expect(totals.filter(has_text="Answers in doubt").locator(".total")).to_have_text("1")
    expect(totals.filter(has_text="Sub-agents' answers")).to_contain_text("1 in doubt")
    expect(page.locator("#rows")).to_contain_text("1 sub-agent's answer not sure")
    expect(page.locator("#rows td.number")).to_have_text("3")
    page = visit(*written)
    expect(page.locator("li.delegated h3")).to_have_text(
        ["The agent's prompt, which is not evidence", "Result of prices", "Answer to the agent"]
    )
    expect(page.locator("li.delegated.answer header")).to_contain_text("Sub-agent reader")
    expect(page.locator("#run")).to_contain_text("The reply of the sub-agent reader, which is not evidence.")
