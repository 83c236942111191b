"""Where a text's sentences end."""

import re
from collections.abc import Iterator

from projections.evidence.v1 import vocabulary
from projections.unicode14 import LETTER, SPACE, UPPER, fold

# A longer sentence is read in parts, which bounds the cost of comparing a claim with one.
MAX_SENTENCE = 1000

_END = re.compile(f"[.!?][\"'”’»)\\]]{{0,3}}[{SPACE}]++(?=[\"'“‘«(\\[]?[{UPPER}0-9])|[。！？।؟][」』”]?")
_LAST_WORD = re.compile(f"(?<![{LETTER}])[{LETTER}]{{1,6}}\\Z")
_SHORTENED = vocabulary.ABBREVIATIONS | {
    *("jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec", "fig", "vol", "pp")
}


def sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(text):
        word = _LAST_WORD.search(text, max(0, end.start() - 6), end.start()) if end[0][0] == "." else None
        if word is None or (len(word[0]) > 1 and fold(word[0]) not in _SHORTENED):
            yield from _parts(text, start, end.end())
            start = end.end()
    yield from _parts(text, start, len(text))


def _parts(text: str, start: int, end: int) -> Iterator[str]:
    while start < end:
        stop = min(end, start + MAX_SENTENCE)
        if stop < end and (space := text.rfind(" ", start + MAX_SENTENCE // 2, stop)) > 0:
            stop = space
        if part := text[start:stop].strip(" \t\r\n"):
            yield part
        start = stop
