"""Finding an excerpt in a capture, white space, quote marks and PDF line breaks aside."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from projections.events.lifecycle import Excerpt
from projections.unicode14 import DIGIT, LETTER, SPACE

QUOTE_MARKS = "\"'`´‘’‚‛“”„‟«»‹›「」『』＂＇ʼ"
_BLANK = f"{SPACE}{QUOTE_MARKS}\xad\u200b\u2060\ufeff"
# Blanks, and the hyphen of a word that may have been broken over two lines. Between two digits one blank
# stays, since "1 5" is not "15".
_DROPPED = re.compile(
    f"(?<![0-9])[{_BLANK}]++|[{_BLANK}]++(?![0-9])|(?<=[{LETTER}])[-‐‑](?=[{_BLANK}]*+(?:[{LETTER}]|\\Z))"
)
_BLANKS = re.compile(f"[{_BLANK}]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
# The middle of a number, or of a word in a script that spaces its words.
_WITHIN = re.compile(
    f"(?<=[{DIGIT}])(?=[.,]?[{DIGIT}])|(?<=[{DIGIT}][.,])(?=[{DIGIT}])"
    f"|(?<=[{LETTER}])(?<=[\\x00-\\u052f])(?=[{LETTER}])(?=[\\x00-\\u052f])"
)
_PLACES_TRIED = 200


def squeezed(text: str) -> str:
    """All of the text that an excerpt must match."""
    return _BLANKS.sub(" ", _DROPPED.sub("", text.translate(_LIGATURES)))


class _Block:
    """A block's text, and the way back to it from its squeezed form."""

    def __init__(self, text: str) -> None:
        self.text = text.translate(_LIGATURES)
        # Where each dropped stretch falls in the squeezed text, and how much is dropped up to there.
        self._cuts: list[int] = []
        self._dropped = [0]
        for match in _DROPPED.finditer(self.text):
            self._cuts.append(match.start() - self._dropped[-1])
            self._dropped.append(self._dropped[-1] + len(match[0]))

    def position(self, at: int) -> int:
        return at + self._dropped[bisect_right(self._cuts, at)]


class Excerpts:
    """A capture's blocks, ready to be searched. An excerpt may run on from one block into the next."""

    def __init__(self, blocks: Sequence[str]) -> None:
        self._block = cache(lambda number: _Block(blocks[number]))
        parts = [squeezed(block) for block in blocks]
        for i in range(len(parts) - 1):
            if "0" <= parts[i][-1:] <= "9" and "0" <= parts[i + 1][:1] <= "9":
                parts[i] += " "
        self._starts = [0, *accumulate(map(len, parts))]
        self._text = "".join(parts)

    def locate(self, words: str) -> Excerpt | None:
        """The source's own spelling of these words, where they cut no word or number in two."""
        wanted, at = squeezed(words), -1
        for _ in range(_PLACES_TRIED if wanted else 0):
            at = self._text.find(wanted, at + 1)
            if at < 0:
                break
            (first, start), (last, end) = self._place(at), self._place(at + len(wanted) - 1)
            if _WITHIN.match(self._block(first).text, start) or _WITHIN.match(
                self._block(last).text, end + 1
            ):
                continue
            texts = [self._block(number).text for number in range(first, last + 1)]
            texts[-1] = texts[-1][: end + 1]
            texts[0] = texts[0][start:]
            return Excerpt(block=first, text="\n".join(texts))
        return None

    def _place(self, at: int) -> tuple[int, int]:
        """The block, and the position in it, of a character of the squeezed text."""
        number = bisect_right(self._starts, at) - 1
        return number, self._block(number).position(at - self._starts[number])
