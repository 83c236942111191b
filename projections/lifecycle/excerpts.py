"""Finding an excerpt in a capture, white space, quote marks and PDF line breaks aside."""

import re
from bisect import bisect_right
from collections.abc import Sequence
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


class Excerpts:
    """A capture's blocks, ready to be searched. An excerpt may run on from one block into the next."""

    def __init__(self, blocks: Sequence[str]) -> None:
        self._blocks = blocks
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
            texts = [block.translate(_LIGATURES) for block in self._blocks[first : last + 1]]
            if not _WITHIN.match(texts[0], start) and not _WITHIN.match(texts[-1], end + 1):
                texts[-1] = texts[-1][: end + 1]
                texts[0] = texts[0][start:]
                return Excerpt(block=first, text="\n".join(texts))
        return None

    def _place(self, at: int) -> tuple[int, int]:
        """The block, and the position in it, of a character of the squeezed text."""
        block = bisect_right(self._starts, at) - 1
        position = at - self._starts[block]
        for dropped in _DROPPED.finditer(self._blocks[block].translate(_LIGATURES)):
            if dropped.start() > position:
                break
            position += len(dropped[0])
        return block, position
