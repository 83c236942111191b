"""Codes of capitals alone, such as a booking reference that happens to have no digit.

Nothing tells such a code from a word in capitals, so one is checked only if it is a letter away from a code
in the evidence, or could not be pronounced and is in the evidence or is called a code.
"""

import re
from collections.abc import Iterator

from projections.events.quotes import ValueKind
from projections.values.v1.index import Index
from projections.values.v1.readings import Letters, Value

_CAPITALS = re.compile(r"(?<![\w@/.-])[A-Z]{6,10}(?![\w\x80-\u052f]|[-./@][A-Za-z0-9])", re.ASCII)
_ANY_CASE = re.compile(r"\b[A-Za-z]{6,10}\b", re.ASCII)
_ONSET = (
    "(?:[bcfgp][lr]|[dt][rw]|[cpstw]h|[cpst]hr|s[cklmnptwy]|s[cpt][lr]|sch|s?qu|kn|wr|ps|[b-df-hj-np-tv-z])?"
)
_WORD = re.compile(f"{_ONSET}[aeiouy]++(?:[^aeiouy]{{1,4}}+[aeiouy]++)*+(?:[^aeiouy]{{0,3}}[^aeiouyjqv]|)")
_CALLED_A_CODE = re.compile(
    r"(?:\b(?:id|code|reference|ref|number|no\.|locator)(?: is)?|#)[ :*_`\"'(]*\Z", re.ASCII | re.IGNORECASE
)


def in_capitals(text: str, start: int, end: int) -> Iterator[Value]:
    """As evidence. They are slight until `checked` says otherwise."""
    for found in _CAPITALS.finditer(text, start, end):
        yield Value(*found.span(), ValueKind.IDENTIFIER, (Letters(found[0].lower()),), slight=True)


def as_typed(message: str) -> Iterator[tuple[re.Match[str], Letters]]:
    """People type a code in small letters too."""
    for found in _ANY_CASE.finditer(message):
        if not found[0].isupper() and not _WORD.fullmatch(found[0].lower()):
            yield found, Letters(found[0].lower())


def checked(evidence: Index, text: str, value: Value, code: Letters) -> bool:
    unpronounceable = not _WORD.fullmatch(code.text)
    if evidence.first_of(code.needs()) is not None:
        return unpronounceable
    if evidence.first_of(code.neighbours()) is not None:
        return True
    return unpronounceable and _CALLED_A_CODE.search(text, max(0, value.start - 24), value.start) is not None
