"""Plants wrong values in the tau-bench answers, one at a time, and counts the untouched answers flagged.

What to replace, and with what, is decided by the plain patterns here and never by the check itself.
"""

import json
import pickle
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import ValueStatus, spellings
from projections.values.record import ValueRecord

SEED = 1
# The rules were developed on the even-numbered tasks.
HALVES = ("even tasks", "odd tasks")
DRAWS = 3

_AMOUNT = re.compile(r"(?<=\$)[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_NUMBER = re.compile(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_CODE = re.compile(r"\b(?:[A-Z0-9]{6}|[a-z]+(?:_[a-z]+)*_[0-9]+)\b")

WITHIN_FIFTH = "amount within 20% caught"
WITHIN_FIVE = "amount off by 1 to 5 caught"
IDENTIFIER = "identifier with a digit caught"
LETTERS = "code of letters only caught"
FLAGGED = "untouched answers flagged"


@dataclass(frozen=True)
class Answer:
    index: int
    text: str
    # The record as it stood just before, pickled, so that each planting starts from it.
    record: bytes
    # Every result served by then.
    served: str

    def unsupported(self, text: str) -> list[tuple[int, int]]:
        findings = pickle.loads(self.record).check_answer(self.index, text)
        return [(each.start, each.end) for each in findings if each.status is ValueStatus.UNSUPPORTED]

    def catches(self, original: re.Match[str], planted: str) -> bool:
        start, end = original.start(), original.start() + len(planted)
        text = self.text[:start] + planted + self.text[original.end() :]
        return any(first < end and start < last for first, last in self.unsupported(text))


def report(file: Path) -> None:
    hits: Counter[tuple[str, str]] = Counter()
    tries: Counter[tuple[str, str]] = Counter()
    flagged = []
    for number, conversation in enumerate(json.loads(file.read_text(encoding="utf-8"))):
        half = HALVES[conversation["task_id"] % 2]
        for measure, hit, values in outcomes(conversation["traj"], Random(f"{SEED} {number}")):
            tries[measure, half] += 1
            hits[measure, half] += hit
            if values:
                flagged.append(f"conversation {number}, task {conversation['task_id']}, {values}")
    print(f"Values check on tau-bench (seed {SEED}; the rules were developed on the even tasks)")
    print(f"  {'':32}" + "".join(f"{title:>24}" for title in (*HALVES, "all")))
    for measure in (WITHIN_FIFTH, WITHIN_FIVE, IDENTIFIER, LETTERS, FLAGGED):
        cells = [(hits[measure, half], tries[measure, half]) for half in HALVES]
        cells.append((sum(hit for hit, _ in cells), sum(count for _, count in cells)))
        shares = [f"{hit / max(count, 1):.1%} ({hit}/{count})" for hit, count in cells]
        print(f"  {measure:32}" + "".join(f"{share:>24}" for share in shares))
    print("  The untouched answers that were flagged:")
    for line in flagged:
        print(f"    {line}")


def outcomes(messages: list[dict[str, Any]], random: Random) -> Iterator[tuple[str, bool, str]]:
    """Each trial's measure and result, and for an untouched answer that is flagged, its values."""
    whole_run = json.dumps(messages, ensure_ascii=False).replace("\\n", " ")
    numbers = _numbers(whole_run)
    for answer, values in _answers(messages):
        yield FLAGGED, bool(values), f"message {answer.index}: {'; '.join(values)}" if values else ""
        served_numbers = _numbers(answer.served)
        for amount in _AMOUNT.finditer(answer.text):
            size = Decimal(amount[0].replace(",", ""))
            if size not in served_numbers:
                continue
            for measure, reach in ((WITHIN_FIFTH, max(5, int(size / 5))), (WITHIN_FIVE, 5)):
                nearby = [size + step for step in range(-reach, reach + 1)]
                absent = [each for each in nearby if each > 0 and each not in numbers]
                for planted in random.sample(absent, min(DRAWS, len(absent))):
                    yield measure, answer.catches(amount, format(planted, "," * ("," in amount[0]))), ""
        for code in _CODE.finditer(answer.text):
            if code[0] in answer.served and not code[0].isdigit():
                measure = LETTERS if code[0].isalpha() else IDENTIFIER
                yield measure, answer.catches(code, _miscopied(code[0], whole_run, random)), ""


def _answers(messages: list[dict[str, Any]]) -> Iterator[tuple[Answer, tuple[str, ...]]]:
    record, served = ValueRecord(), ""
    arguments: dict[str, str] = {}
    for index, message in enumerate(messages):
        text = message.get("content") or ""
        if message["role"] == "tool":
            passed = arguments[message["tool_call_id"]]
            record.add_result(index, ResultServed(tool=message["name"], arguments=passed, result=text))
            served += text + "\n"
        elif message["role"] != "assistant":
            record.add_message(index, Role(message["role"]), text)
        elif text:
            answer = Answer(index, text, pickle.dumps(record), served)
            yield answer, spellings(record.check_answer(index, text), ValueStatus.UNSUPPORTED)
        for call in message.get("tool_calls") or ():
            arguments[call["id"]] = call["function"]["arguments"]


def _numbers(text: str) -> set[Decimal]:
    return {Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _miscopied(code: str, whole_run: str, random: Random) -> str:
    """One digit becomes another, or one capital another, to give a code that is nowhere in the run."""
    while True:
        at = random.choice(
            [at for at, character in enumerate(code) if character.isdigit() or character.isupper()]
        )
        alphabet = string.digits if code[at].isdigit() else string.ascii_uppercase
        planted = code[:at] + random.choice(alphabet) + code[at + 1 :]
        if planted not in whole_run:
            return planted
