"""The identifiers that a tool call passes."""

import re

from projections.events.quotes import ValueKind
from projections.values.v1.plain import BREAK
from projections.values.v1.readings import Value

# Digits alone are an identifier too where the argument's name says so.
_NAMED_AS_ID = re.compile(rf'(?:["_-](?:id|ID)|[a-z](?:Id|ID))s?"[ {BREAK}]+"?#?\Z')
# The model works out a period from the user's words, and was never shown it.
_PERIOD = re.compile(
    r"(?:19|20)[0-9]{2}[-_/]?(?:[qh][1-4]|w[0-5][0-9])|(?:19|20)[0-9]{2}[-/](?:0[1-9]|1[0-2])"
    r"|[qh][1-4][-_/]?(?:19|20)[0-9]{2}|(?:last|past|next|now)[-_]?[0-9]{1,3}[-_]?[a-z]{1,7}"
    r"|p(?:[0-9]{1,2}[ymwd]){1,3}|pt(?:[0-9]{1,3}[hms]){1,3}",
    re.ASCII | re.IGNORECASE,
)
# The model makes up the aliases of a query, and the sums that it gives a calculator.
_QUERY = re.compile(rf'"\s*+(?:select\s|with\s++\w++\s++as\s*+\()[^{BREAK}]*+', re.ASCII | re.IGNORECASE)
_FROM = re.compile(r"\sfrom\s", re.ASCII | re.IGNORECASE)
_ARITHMETIC = re.compile(rf'"(?:expr|expression|formula)"{BREAK} ?"[-+*/(). 0-9]++"')


def without_own_code(arguments: str) -> str:
    """Plain text, with blanks for arithmetic and for all of a SQL query but its string literals."""
    return _QUERY.sub(_literals, _ARITHMETIC.sub(lambda found: " " * len(found[0]), arguments))


def _literals(query: re.Match[str]) -> str:
    if not _FROM.search(query[0]):
        return query[0]
    return "'".join(piece if at % 2 else " " * len(piece) for at, piece in enumerate(query[0].split("'")))


def is_identifier(arguments: str, value: Value) -> bool:
    if value.slight or not value.readings or _PERIOD.fullmatch(arguments, value.start, value.end):
        return False
    return value.kind is ValueKind.IDENTIFIER or (
        arguments[value.start : value.end].isdigit()
        and _NAMED_AS_ID.search(arguments, max(0, value.start - 12), value.start) is not None
    )
