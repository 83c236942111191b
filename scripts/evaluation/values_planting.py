"""Plants wrong values in the answers of a conversation, one at a time.

What to replace, and with what, is decided by the plain patterns here and never by the check itself.
"""

import json
import re
import string
from collections.abc import Iterator
from decimal import Decimal
from random import Random
from typing import Any

from scripts.evaluation.judged_answers import Answer

# "$1.8 billion" is left alone: a nearby number there may be a fair rounding.
_AMOUNT = re.compile(r"(?<=[$£€])[0-9]++(?:,[0-9]{3})*+(?:\.[0-9]++)?+(?![KMBTk]| [mbt]r?illion)")
_PLAIN = re.compile(
    r"(?<=[ (*])[0-9]++(?:,[0-9]{3})*+(?:\.[0-9]++)?+(?![-:/A-Za-z]| [mbt]r?illion| ?[APap]\.?[Mm]\b)"
)
_NUMBER = re.compile(r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_CODE = re.compile(
    r"\b(?:[A-Z]+-[A-Z0-9-]*[0-9][A-Z0-9]*|(?![0-9]{6}\b)(?=[A-Z]*[0-9])[A-Z0-9]{6,}|[a-z]+(?:_[a-z]+)*_[0-9]+)\b",
    re.ASCII,
)
# Whole numbers up to this are checked only beside a field's name.
_SMALL = 12


def invented(answer: Answer, random: Random) -> Iterator[tuple[tuple[int, int], str]]:
    """For each value that the answer copies from a result: its span, and one that is nowhere."""
    whole_run = json.dumps([answer.before, answer.text], ensure_ascii=False).replace("\\n", " ")
    numbers, served = _numbers(whole_run), _numbers(answer.served)
    for pattern in (_AMOUNT, _PLAIN):
        for found in pattern.finditer(answer.text):
            size = Decimal(found[0].replace(",", ""))
            checked = pattern is _AMOUNT or size > _SMALL or "." in found[0]
            if size in served and checked and (absent := _absent_near(size, numbers)):
                yield found.span(), format(random.choice(absent), "," * ("," in found[0]))
    for code in _CODE.finditer(answer.text):
        if code[0] in answer.served:
            yield code.span(), _miscopied(code[0], whole_run, random)


def _absent_near(size: Decimal, numbers: set[Decimal]) -> list[Decimal]:
    """It is moved by whole units, by up to a fifth or 5. No number of the run is it, or rounds to it."""
    reach = min(1000, max(5, int(size / 5)))
    rounded = {number.quantize(size) for number in numbers if abs(number - size) <= reach + 1 < 10**20 > size}
    nearby = (size + step for step in range(-reach, reach + 1))
    return [each for each in nearby if each not in rounded and each > (0 if "." in str(size) else _SMALL)]


def swapped(answer: Answer, random: Random) -> Iterator[tuple[tuple[int, int], str]]:
    """For each price of an item that the answer gives: its span, and that of another in the same list."""
    lists = [
        each for message in answer.before if message["role"] == "tool" for each in _prices(message["content"])
    ]
    for found in _AMOUNT.finditer(answer.text):
        size = Decimal(found[0].replace(",", ""))
        prices = next((each for each in reversed(lists) if size in each), [])
        if others := sorted(set(prices) - {size}):
            yield found.span(), f"{random.choice(others):.2f}"


def _prices(result: str) -> Iterator[list[Decimal]]:
    try:
        pending: list[Any] = [json.loads(result, parse_float=Decimal, parse_int=Decimal)]
    except ValueError:
        return
    while pending:
        node = pending.pop()
        members = list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else []
        pending += members
        yield [each["price"] for each in members if isinstance(each, dict) and "price" in each]


def _numbers(text: str) -> set[Decimal]:
    return {Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _miscopied(code: str, whole_run: str, random: Random) -> str:
    """One digit becomes another, or one capital another, to give a code that is nowhere in the run."""
    while True:
        at = random.choice([at for at, each in enumerate(code) if each.isdigit() or each.isupper()])
        alphabet = string.digits if code[at].isdigit() else string.ascii_uppercase
        planted = code[:at] + random.choice(alphabet) + code[at + 1 :]
        if planted not in whole_run:
            return planted
