"""Inputs of a modest size on which the work once grew as the square."""

from time import process_time

import pytest

from tests.support.conversation import served

# Each takes a small part of this, and took several times as long.
SECONDS = 3


def timed(result, answer, tool="lookup"):
    start = process_time()
    statuses = served(result, tool=tool).statuses(answer)
    assert process_time() - start < SECONDS
    return statuses


@pytest.mark.parametrize(
    "result",
    ["[" * 65_000, f"<tr><td>a{' ' * 65_000}b</td><td>c</td></tr><tr><td>a</td><td>c</td></tr>"],
    ids=["brackets", "spaces in a cell"],
)
def test_a_long_run_of_one_character_is_read_once(result):
    assert timed(result, "It is $15.50.") == {"$15.50": "unsupported"}


@pytest.mark.parametrize("result", [[{"speed": 30}] * 3000 + [{"speed": 90}], {"speeds": [30] * 3000 + [90]}])
def test_a_bound_is_held_against_a_column_once(result):
    assert timed(result, "Speeds up to 30.") == {"30": "contradicted"}


def test_a_list_is_sorted_once_for_all_its_counts():
    assert timed({"orders": [{"s": "a"}] * 4500}, "I see 3 orders. " * 1000) == {}


def test_a_result_is_searched_once_for_each_verb():
    assert timed("é" * 900_000, "I have cancelled it. " * 2000, "send_mail") == {"cancelled": "unsupported"}


def test_the_days_that_are_named_again_are_found_once():
    hours = {"Monday": "9:0-17:0", "Tuesday": "8:0-12:0", "Wednesday": "8:0-12:0"}
    assert timed({"hours": hours}, "Monday to Wednesday, 9:00.\n" * 4000) == {"9:00": "quoted"}


def test_a_repeated_value_is_looked_up_once():
    assert timed([15.5] * 10_000, "It is $15.50. " * 300) == {"$15.50": "quoted"}


def test_an_answer_that_the_user_pastes_back_is_read_again_once():
    text = "".join(f"- part ZX-{4000 + n * 7}\n" for n in range(600))
    conversation = served("ok")
    conversation.findings(text)
    start = process_time()
    assert len(conversation.user(text).flags(text)) == 600
    assert process_time() - start < SECONDS


def test_a_long_answer_is_not_read_again_for_each_search():
    answer = "".join(f"It is ${100 + n * 37}.15.\n" for n in range(200)) + "a on the at " * 25_000
    assert len(timed("ok", answer)) == 200
