"""The numbers that a call was given. A figure equal to one of them only restates the input."""

import json
import re

from projections import exactjson
from projections.entailment.v1.precision import canonical
from projections.exactjson import Number

_NUMBER = r"[+-]?+(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+"
# A string, with the colon that makes it a key; a number; or a word, whose digits are not a number.
_TOKEN = re.compile(rf'("(?:[^"\\]++|\\.)*+"?+)(\s*+:)?+|({_NUMBER})|\w++', re.ASCII | re.DOTALL)
_QUOTED_NUMBER = re.compile(rf'"\s*+({_NUMBER})\s*+"', re.ASCII)


def numbers_in(arguments: str) -> frozenset[Number]:
    """Every number, and every string that is wholly one, in canonical spelling.

    This scans the text and does not parse it, so that a repeated key, a deep nest or a slip in the JSON
    cannot hide a number.
    """
    spellings = set()
    for token in _TOKEN.finditer(arguments):
        string, colon, spelling = token.groups()
        if string and not colon and (quoted := _QUOTED_NUMBER.fullmatch(_unescaped(string))):
            spelling = quoted[1]
        if spelling:
            spellings.add(spelling.lstrip("+"))
    numbers = map(exactjson.number, spellings)
    return frozenset([canonical(number) for number in numbers if isinstance(number, Number)])


def _unescaped(string: str) -> str:
    try:
        return f'"{json.loads(string)}"' if "\\" in string else string
    except ValueError:
        return string
