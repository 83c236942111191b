"""The identifiers that a tool call passes."""

import re

from projections.events.quotes import ValueKind
from projections.values.plain import BREAK
from projections.values.readings import Value

# Digits alone are an identifier too where the argument's name says so.
_NAMED_AS_ID = re.compile(rf'(?:["_-](?:id|ID)|[a-z](?:Id|ID))s?"[ {BREAK}]+"?#?\Z')


def is_identifier(arguments: str, value: Value) -> bool:
    if value.slight or not value.readings:
        return False
    return value.kind is ValueKind.IDENTIFIER or (
        arguments[value.start : value.end].isdigit()
        and _NAMED_AS_ID.search(arguments, max(0, value.start - 12), value.start) is not None
    )
