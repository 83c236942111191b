"""The values check: what it catches, and what it flags that it should not, beside version 1."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import Any

from scripts.evaluation import values_planting
from scripts.evaluation.judged_answers import RECORDS, Answer, Messages, answers

SEED = 1
# How many of a set's plantings are tried, drawn at random.
PLANTINGS = 1000

Conversation = dict[str, Any]
Trial = tuple[str, bool]

_DIGIT = re.compile("[0-9]")
_MARKED = ("business", "passages", "basketball", "weather")


def report(data: Path) -> None:
    print(f"Values check on the held-out part of each set (seed {SEED})")
    print(f"{'':58}" + "".join(f"{f'values/{version}':>20}" for version in RECORDS))
    for name, conversations in sets(data):
        columns = [tally(trials(name, conversations, version)) for version in RECORDS]
        for measure in sorted(columns[-1]):
            print(f"  {name:12}{measure:44}" + "".join(f"{each.get(measure, ''):>20}" for each in columns))


def held_out(source: str) -> bool:
    """The rules were developed on the other half of the sources."""
    return sha256(source.encode()).digest()[0] % 2 == 1


def sets(data: Path) -> Iterator[tuple[str, list[Conversation]]]:
    for name in (*_MARKED, "retail", "open-web"):
        lines = (data / f"answers/{name}.jsonl").read_text(encoding="utf-8").rstrip("\n").split("\n")
        conversations = map(json.loads, lines)
        yield (
            name,
            [
                each
                for each in conversations
                if held_out(each["id"].partition("/")[0 if name in _MARKED else 2])
            ],
        )
    quintd = list(map(json.loads, (data / "figures/quintd.jsonl").read_text(encoding="utf-8").splitlines()))
    for name, domain in (("ice hockey", "ice_hockey"), ("phones", "gsmarena")):
        own = (each for each in quintd if each["domain"] == domain)
        yield name, [_of_quintd(each) for each in own if held_out(json.dumps(each["source"]))]
    airline = json.loads((data / "transcripts/taubench-airline.json").read_text(encoding="utf-8"))
    yield "airline", [{"messages": each["traj"]} for each in airline if each["task_id"] % 2]
    yield "twins", written("conversations_with_twins.json")[1::2]


def _of_quintd(text: dict[str, Any]) -> Conversation:
    call = {"id": "c", "function": {"name": "source", "arguments": "{}"}}
    messages = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(text["source"], ensure_ascii=False)},
        {"role": "assistant", "content": text["response"]},
    ]
    spans = ((each["start"], each["start"] + len(each["text"])) for each in text["spans"])
    return {"messages": messages, "errors": [{"message": 2, "start": a, "end": b} for a, b in spans]}


def written(name: str) -> list[Conversation]:
    """Invented conversations, all of whose answers are correct."""
    conversations: list[Conversation] = json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return conversations


def tally(outcomes: Iterator[Trial]) -> dict[str, str]:
    counts = Counter(outcomes)
    shares = {
        measure: (counts[measure, True], counts[measure, True] + counts[measure, False])
        for measure, _ in counts
    }
    return {measure: f"{hits / tries:.1%} ({hits}/{tries})" for measure, (hits, tries) in shares.items()}


def trials(name: str, conversations: list[Conversation], version: int) -> Iterator[Trial]:
    random = Random(SEED)
    planted: list[tuple[Answer, tuple[int, int], str]] = []
    swapped: list[tuple[Answer, tuple[int, int], str]] = []
    for conversation in conversations:
        messages: Messages = conversation["messages"]
        for answer in answers(messages, version):
            yield from _against_marks(name, answer, conversation.get("errors"))
            planted += [(answer, *each) for each in values_planting.invented(answer, random)]
            swapped += [
                (answer, *each) for each in values_planting.swapped(answer, random) if name == "retail"
            ]
            for twin in messages[answer.index].get("twins", ()):
                yield (
                    "twins caught",
                    answer.catches((twin["at"], twin["at"] + len(twin["right"])), twin["wrong"]),
                )
    for measure, plantings in (("planted values caught", planted), ("swapped prices caught", swapped)):
        for answer, span, wrong in random.sample(plantings, min(len(plantings), PLANTINGS)):
            yield measure, answer.catches(span, wrong)


def _against_marks(name: str, answer: Answer, errors: list[dict[str, Any]] | None) -> Iterator[Trial]:
    if errors is None:
        yield "answers flagged", bool(answer.flags)
        return
    marks = [each for each in errors if each["message"] == answer.index]
    flags = [(each.start, each.end) for each in answer.flags]
    if name in ("business", "passages"):
        yield "wrong answers flagged" if marks else "correct answers flagged", bool(flags)
        return
    for start, end in flags:
        yield (
            "flags inside a marked error",
            any(start < each["end"] and each["start"] < end for each in marks),
        )
    for mark in marks:
        caught = any(start < mark["end"] and mark["start"] < end for start, end in flags)
        if name == "basketball" and mark["type"] == "NUMBER":
            yield "NUMBER errors overlapped by a flag", caught
        elif name != "basketball" and _DIGIT.search(answer.text, mark["start"], mark["end"]):
            yield "errors with a digit overlapped by a flag", caught
