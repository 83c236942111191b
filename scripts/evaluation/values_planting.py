"""Plants wrong values in the answers of conversations, one at a time, and counts untouched answers flagged.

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
from random import Random
from typing import Any

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import ValueStatus, spellings
from projections.values.v1.record import ValueRecord

SEED = 1
DRAWS = 3

Messages = list[dict[str, Any]]

# "$1.8 billion" is left alone: a nearby number there may be a fair rounding.
_AMOUNT = re.compile(r"(?<=[$£€])[0-9]++(?:,[0-9]{3})*+(?:\.[0-9]++)?+(?![KMB]| [mb]illion)")
_NUMBER = re.compile(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_CODE = re.compile(
    r"\b(?:[A-Z]+-[A-Z0-9-]*[0-9][A-Z0-9]*|(?![0-9]{6}\b)[A-Z0-9]{6,}|[a-z]+(?:_[a-z]+)*_[0-9]+)\b", re.ASCII
)

WITHIN_FIFTH = "copied amount, moved by up to 20%: caught"
WITHIN_FIVE = "copied amount, moved by 1 to 5: caught"
NOT_COPIED = "other amount, moved by up to 20%: caught"
IDENTIFIER = "identifier with a digit: caught"
LETTERS = "code of letters only: caught"
FLAGGED = "untouched answers flagged"


@dataclass(frozen=True)
class Answer:
    index: int
    text: str
    # The record as it stood just before, pickled, so that each planting starts from it.
    record: bytes
    # Every result served by then.
    served: str

    def catches(self, original: tuple[int, int], planted: str) -> bool:
        """Whether the planted value itself is called unsupported. A flag elsewhere does not count."""
        start, end = original[0], original[0] + len(planted)
        text = self.text[:start] + planted + self.text[original[1] :]
        return any(
            each.status is ValueStatus.UNSUPPORTED and each.start < end and start < each.end
            for each in pickle.loads(self.record).check_answer(self.index, text)
        )


def report(title: str, conversations: list[Messages]) -> None:
    hits: Counter[str] = Counter()
    tries: Counter[str] = Counter()
    flagged = []
    for number, messages in enumerate(conversations):
        for measure, hit, values in outcomes(messages, Random(f"{SEED} {number}")):
            tries[measure] += 1
            hits[measure] += hit
            if values:
                flagged.append(f"conversation {number}, {values}")
    print(f"Values check on {title} (seed {SEED})")
    for measure in (WITHIN_FIFTH, WITHIN_FIVE, NOT_COPIED, IDENTIFIER, LETTERS, FLAGGED):
        if tries[measure]:
            print(f"  {measure:44}{hits[measure] / tries[measure]:7.1%} ({hits[measure]}/{tries[measure]})")
    for line in flagged:
        print(f"    {line}")


def outcomes(messages: Messages, random: Random) -> Iterator[tuple[str, bool, str]]:
    """Each trial's measure and result, and for an untouched answer that is flagged, its values."""
    whole_run = json.dumps(messages, ensure_ascii=False).replace("\\n", " ")
    numbers = _numbers(whole_run)
    for answer, values in answers(messages):
        yield FLAGGED, bool(values), f"message {answer.index}: {'; '.join(values)}" if values else ""
        served_numbers = _numbers(answer.served)
        for amount in _AMOUNT.finditer(answer.text):
            size = Decimal(amount[0].replace(",", ""))
            fifth = max(5, int(size / 5))
            copied = size in served_numbers
            for measure, reach in (
                ((WITHIN_FIFTH, fifth), (WITHIN_FIVE, 5)) if copied else ((NOT_COPIED, fifth),)
            ):
                nearby = [size + step for step in range(-reach, reach + 1)]
                absent = [each for each in nearby if each > 0 and each not in numbers]
                for planted in random.sample(absent, min(DRAWS, len(absent))):
                    yield (
                        measure,
                        answer.catches(amount.span(), format(planted, "," * ("," in amount[0]))),
                        "",
                    )
        for code in _CODE.finditer(answer.text):
            if code[0] in answer.served:
                measure = LETTERS if code[0].isalpha() else IDENTIFIER
                yield measure, answer.catches(code.span(), _miscopied(code[0], whole_run, random)), ""


def answers(messages: Messages) -> Iterator[tuple[Answer, tuple[str, ...]]]:
    """Each answer, with its unsupported values."""
    record, served = ValueRecord(), ""
    calls: dict[str, dict[str, str]] = {}
    for index, message in enumerate(messages):
        text = message.get("content") or ""
        if message["role"] == "tool":
            call = calls[message["tool_call_id"]]
            record.add_result(
                index, ResultServed(tool=call["name"], arguments=call["arguments"], result=text)
            )
            served += text + "\n"
        elif message["role"] != "assistant":
            record.add_message(index, Role(message["role"]), text)
        elif text:
            answer = Answer(index, text, pickle.dumps(record), served)
            yield answer, spellings(record.check_answer(index, text), ValueStatus.UNSUPPORTED)
        for made in message.get("tool_calls") or ():
            calls[made["id"]] = made["function"]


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
