"""Which values an answer does not put forward as facts: those in suggested code, an example or advice."""

import re

from projections.events.quotes import ValueKind
from projections.values.v1 import units
from projections.values.v2 import vocabulary
from projections.values.v2.mentions import Mention
from projections.values.v2.statements import Statement

_ADVICE = re.compile(vocabulary.ADVICE, re.ASCII | re.IGNORECASE)
_EXAMPLE = re.compile(vocabulary.EXAMPLE + r"\Z", re.ASCII | re.IGNORECASE)
_CODE = re.compile("`([^`\n]++)`")
_COMMAND = re.compile(r"[ =(]")
_SHELL_ARGUMENT = re.compile(r"\$[0-9]")
# What follows gives the grounds for the advice, and those are facts.
_GROUNDS = re.compile(r"\b(?:because|since|as it|which (?:is|has|was)|given that|currently)\b", re.ASCII)
_WORDY = re.compile("[a-z]{4}")
_LONGEST_HEADING = 4


def is_aside(mention: Mention) -> bool:
    statement, value = mention.statement, mention.value
    text = statement.answer
    if mention.query.money:
        return statement.code and _SHELL_ARGUMENT.fullmatch(text, value.start, value.end) is not None
    if statement.code or mention.idle or _in_a_command(mention):
        return True
    if _is_deadline(mention):
        return False
    example = _EXAMPLE.search(text, statement.start, value.start)
    if value.kind is ValueKind.IDENTIFIER:
        # Advice about an order that does not exist is still an invention.
        return bool(example and not _WORDY.search(example[1]))
    if example:
        return True
    advice = _ADVICE.search(text[statement.start : value.start])
    # A figure with decimals under such a heading is one of the grounds.
    whole = "." not in text[value.start : value.end]
    if advice or (whole and any(map(_opens_advice, statement.above()))):
        return not _GROUNDS.search(text, statement.start + (advice.end() if advice else 0), value.start)
    return False


def _in_a_command(mention: Mention) -> bool:
    statement = mention.statement
    for code in _CODE.finditer(statement.answer, statement.start, statement.end):
        if code.start() < mention.value.start < code.end() and _COMMAND.search(code[1]):
            return bool(statement.stems & vocabulary.RUN_THIS or _ADVICE.search(statement.text))
    return False


def _is_deadline(mention: Mention) -> bool:
    number = mention.query.number
    lasts = number is not None and number.unit in (units.SECONDS, units.MONTHS)
    if not (lasts or mention.value.kind in (ValueKind.DATE, ValueKind.TIME) or "day" in mention.noun):
        return False
    return not lasts or any(word.stem in vocabulary.DEADLINES for word in mention.words_before[-6:])


def _opens_advice(lead: Statement) -> bool:
    if lead.text.rstrip(" *\r\n").endswith(":") and _ADVICE.search(lead.text):
        return True
    return (
        len(lead.words) <= _LONGEST_HEADING
        and "here" not in lead.stems
        and bool(lead.stems & vocabulary.ADVICE_HEADINGS)
    )
