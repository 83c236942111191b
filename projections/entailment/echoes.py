"""The numbers that a call was given. A figure equal to one of them only restates the input."""

import json
import re
from fractions import Fraction

from projections import exactjson

_NUMBER = r"[+-]?+(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+"
# A string, with the colon that makes it a key; a number; or a word, whose digits are not a number.
_TOKEN = re.compile(rf'("(?:[^"\\]++|\\.)*+"?+)(\s*+:)?+|({_NUMBER})|\w++', re.ASCII | re.DOTALL)
_QUOTED_NUMBER = re.compile(rf'"\s*+({_NUMBER})\s*+"', re.ASCII)


def numbers_in(arguments: str) -> frozenset[Fraction]:
    """Every number, and every string that is wholly one.

    This scans the text and does not parse it, so that a repeated key, a deep nest or a slip in the JSON
    cannot hide a number.
    """
    found = set()
    for token in _TOKEN.finditer(arguments):
        string, colon, spelling = token.groups()
        if string and not colon and (quoted := _QUOTED_NUMBER.fullmatch(_unescaped(string))):
            spelling = quoted[1]
        if spelling and isinstance(number := exactjson.number(spelling.lstrip("+")), exactjson.Number):
            found.add(number.value)
    return frozenset(found)


def _unescaped(string: str) -> str:
    try:
        return f'"{json.loads(string)}"' if "\\" in string else string
    except ValueError:
        return string
