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
