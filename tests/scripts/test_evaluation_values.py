from random import Random

import pytest

from scripts.evaluation import values, values_planting
from scripts.evaluation.judged_answers import answers

ORDER = '{"id": "ORD-2210", "items": [{"name": "Lamp", "price": 42.5}, {"name": "Desk", "price": 310.25}]}'


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("conversation", values.written("conversations.json"))
def test_no_correct_answer_of_the_written_conversations_is_flagged(conversation, version):
    assert [flag.text for answer in answers(conversation["messages"], version) for flag in answer.flags] == []


def conversation(answer):
    call = {"id": "c", "function": {"name": "order", "arguments": "{}"}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": ORDER},
        {"role": "assistant", "content": answer},
    ]


def test_a_planted_value_replaces_a_copied_one_and_is_nowhere_in_the_run():
    (answer,) = answers(conversation("ORD-2210 has a Lamp at $42.50, and shipping is $9."))
    planted = list(values_planting.invented(answer, Random(1)))
    assert [answer.text[slice(*span)] for span, _ in planted] == ["42.50", "ORD-2210"]
    assert not any(wrong.removesuffix("0") in ORDER for _, wrong in planted)


def test_a_swapped_price_is_caught_by_version_2_alone():
    run = [{"messages": conversation("The Lamp is $42.50.")}]
    caught = [
        values.tally(values.trials("retail", run, version))["swapped prices caught"] for version in (1, 2)
    ]
    assert caught == ["0.0% (0/1)", "100.0% (1/1)"]


def test_a_flag_on_another_value_is_not_a_catch():
    (answer,) = answers(conversation("It is 77 kg. Give an id, e.g. ORD-2210."))
    assert [flag.text for flag in answer.flags] == ["77 kg"]
    assert not answer.catches((30, 38), "ORD-2219")


def test_flags_are_counted_against_the_marked_spans():
    messages = conversation("The Lamp is $310.25, and weighs 77 kg.")
    errors = [{"message": 2, "start": 12, "end": 19, "type": "NUMBER"}]
    counted = values.tally(values.trials("basketball", [{"messages": messages, "errors": errors}], 2))
    assert counted["flags inside a marked error"] == "50.0% (1/2)"
    assert counted["NUMBER errors overlapped by a flag"] == "100.0% (1/1)"
