"""The identifiers that a tool call passes."""

import re
from itertools import islice

from projections.events.quotes import ValueKind
from projections.values.plain import BREAK, Plain
from projections.values.readings import Value
from projections.values.scanner import scan

_MAX_CHARACTERS = 1024 * 1024
_MAX_VALUES = 10_000
# Digits alone are an identifier too where the argument's name says so.
_NAMED_AS_ID = re.compile(rf'(?:["_-](?:id|ID)|[a-z](?:Id|ID))s?"[ {BREAK}]+"?#?\Z')


def passed_identifiers(arguments: str) -> dict[str, Value]:
    """By spelling, in order."""
    plain = Plain(arguments[:_MAX_CHARACTERS], keys=False, cut=len(arguments) > _MAX_CHARACTERS)
    passed = {}
    for value in islice(scan(plain.text), _MAX_VALUES):
        spelling = plain.text[value.start : value.end]
        named = spelling.isdigit() and _NAMED_AS_ID.search(plain.text, max(0, value.start - 12), value.start)
        if not value.slight and (value.kind is ValueKind.IDENTIFIER or named):
            passed[arguments[plain.original(value.start) : plain.original(value.end)]] = value
    return passed
