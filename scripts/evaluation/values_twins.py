"""Correct answers, and their twins: the same answer with one value replaced by an invented one."""

import json
from collections.abc import Iterator
from pathlib import Path

from scripts.evaluation import values_planting


def outcomes() -> Iterator[tuple[bool, str]]:
    """For each answer and each twin, whether it is a twin, and what the check got wrong (or "")."""
    file = Path(__file__).with_name("conversations_with_twins.json")
    for number, conversation in enumerate(json.loads(file.read_text(encoding="utf-8"))):
        messages = conversation["messages"]
        for answer, flagged in values_planting.answers(messages):
            place = f"conversation {number}, message {answer.index}"
            yield False, f"{place}: flagged {'; '.join(flagged)}" if flagged else ""
            for twin in messages[answer.index].get("twins", ()):
                caught = answer.catches((twin["at"], twin["at"] + len(twin["right"])), twin["wrong"])
                yield True, "" if caught else f"{place}: missed {twin['wrong']}"


def report() -> None:
    results = list(outcomes())
    correct = [fault for is_twin, fault in results if not is_twin]
    twins = [fault for is_twin, fault in results if is_twin]
    print("Values check on the model-written answers and their twins")
    print(f"  correct answers flagged: {sum(map(bool, correct))} of {len(correct)}")
    print(f"  twins caught: {twins.count('')} of {len(twins)}")
    for fault in filter(None, correct + twins):
        print(f"    {fault}")
