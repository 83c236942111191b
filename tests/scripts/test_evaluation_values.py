from random import Random

import pytest

from scripts.evaluation import values_planting as planting
from scripts.evaluation.values import written_conversations


@pytest.mark.parametrize("messages", written_conversations())
def test_no_correct_answer_of_the_written_conversations_is_flagged(messages):
    assert [values for _, values in planting.answers(messages) if values] == []


def conversation(answer):
    call = {"id": "c", "function": {"name": "order", "arguments": "{}"}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": '{"id": "ORD-2210", "total": 84.5}'},
        {"role": "assistant", "content": answer},
    ]


def test_planted_amounts_and_identifiers_are_counted_as_caught():
    trials = [each[:2] for each in planting.outcomes(conversation("ORD-2210 cost $84.50."), Random(1))]
    assert trials == [
        (planting.FLAGGED, False),
        *[(planting.WITHIN_FIFTH, True)] * planting.DRAWS,
        *[(planting.WITHIN_FIVE, True)] * planting.DRAWS,
        (planting.IDENTIFIER, True),
    ]


def test_a_flag_on_another_value_is_not_a_catch():
    # The check passes over an example in a request, so the planted code is missed beside the flagged amount.
    trials = planting.outcomes(conversation("It is 77 kg. Give an id, e.g. ORD-2210."), Random(1))
    assert [each[:2] for each in trials] == [(planting.FLAGGED, True), (planting.IDENTIFIER, False)]
