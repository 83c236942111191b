"""The work of judging grows no faster than the input, or stops at a budget. Calls are counted, not timed."""

import cProfile

import pytest

from projections.values.v2 import judgement
from tests.support.conversation import served

HOURS = {"Monday": "9:0-17:0", "Tuesday": "8:0-12:0", "Wednesday": "8:0-12:0"}


def calls_in(work):
    with cProfile.Profile() as profile:
        work()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    ("case", "statuses"),
    [
        (lambda n: ([{"speed": 30}] * n + [{"speed": 90}], "Speeds up to 30."), {"30": "contradicted"}),
        (lambda n: ({"speeds": [30] * n + [90]}, "Speeds up to 30."), {"30": "contradicted"}),
        (lambda n: ({"orders": [{"s": "a"}] * n}, "I see 3 orders. " * n), {}),
        (lambda n: ({"hours": HOURS}, "Monday to Wednesday, 9:00.\n" * n), {"9:00": "quoted"}),
        (lambda n: ([15.5] * 5 * n, "It is $15.50. " * (n // 10)), {"$15.50": "quoted"}),
    ],
    ids=["a bound on rows", "a bound on a list", "counts", "days", "a repeated value"],
)
def test_twice_the_input_takes_about_twice_the_work(case, statuses):
    def judge(size):
        result, answer = case(size)
        assert served(result).statuses(answer) == statuses

    judge(200)
    assert calls_in(lambda: judge(800)) < 2.4 * calls_in(lambda: judge(400))


def test_an_answer_that_the_user_pastes_back_is_read_again_once():
    def pasted(size):
        text = "".join(f"- part ZX-{4000 + n * 7}\n" for n in range(size))
        conversation = served("ok")
        conversation.findings(text)
        assert len(conversation.user(text).flags(text)) == size

    pasted(5)
    assert calls_in(lambda: pasted(200)) < 2.4 * calls_in(lambda: pasted(100))


@pytest.mark.parametrize(
    "result",
    ["[" * 65_000, f"<tr><td>a{' ' * 65_000}b</td><td>c</td></tr><tr><td>a</td><td>c</td></tr>"],
    ids=["brackets", "spaces in a cell"],
)
def test_a_long_run_of_one_character_supports_nothing(result):
    assert served(result).statuses("It is $15.50.") == {"$15.50": "unsupported"}


@pytest.mark.parametrize("scope", [None, "helper"])
def test_an_answer_that_takes_too_many_steps_is_unchecked_and_flagged(log, monkeypatch, scope):
    run = log.run("r").scope(scope) if scope else log.run("r")
    run.record("prices", {}, {f"item{n}_price": 7.25 for n in range(50)})
    assert run.answer("The price is $7.25.").standing == "consistent"
    monkeypatch.setattr(judgement, "MOST_STEPS", 1000)
    answer = run.answer("A refund of $9,876.54 is due. " + "The price is $7.25. " * 20)
    assert [each.status for each in answer.values] == ["unchecked"]
    assert (answer.standing, answer.adverse) == ("not-sure", True)
    assert "the answer could not be checked" in answer.line and "the rest" not in answer.line
