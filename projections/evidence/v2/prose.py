"""A block as a reader takes it in: without struck words and footnote marks, and sentence by sentence.

Extractors write both as Markdown does: `~~5~~` and `[^1]`.
"""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from projections.evidence.v1 import sentences as first_version
from projections.evidence.v1.alignment import Word, words
from projections.evidence.v1.tokens import Break
from projections.unicode14 import LETTER

_RAISED = "[⁰¹²³⁴-⁹]"
_STRUCK = "~~(?:[^~]|~(?!~))++~~"
# After punctuation, "[1]" and "¹" are footnote marks too. After a figure or a name they may be part of it.
_UNREAD = re.compile(
    rf"{_STRUCK}| ?\[\^[^\[\] ]{{1,30}}\]|(?<=[.,;:!?”])(?:(?:\[[0-9]{{1,3}}\])++|{_RAISED}++)"
    # So is "¹" after a word, but "²" and "³" may be those of "metres²".
    rf"|(?<=[{LETTER}]{{4}})(?![²³](?!{_RAISED})){_RAISED}++"
)
_POWER = re.compile(rf"(?<=[0-9])(?:\^\(?(?=[-−]?[0-9])|(?=⁻?{_RAISED}))([-−⁻]?)")
_LETTER = re.compile(f"[{LETTER}]")
# With the negation before it, each is one negation: "not yet open" denies "open".
_FOR_NOW = {("not", "yet"), ("not", "currently"), ("not", "presently"), ("no", "longer")}


def visible(text: str) -> str:
    """The text with a space for each character that is not read, so that positions hold."""
    return _UNREAD.sub(lambda unread: " " * len(unread[0]), text)


def split(text: str) -> list[str]:
    """The sentences, in the text's own spelling. A list's number stays with its sentence."""
    read, starts, at, numbered = visible(text), [], 0, False
    for sentence in first_version.sentences(read):
        at = read.index(sentence, at)
        if not numbered:
            starts.append(at)
        at, numbered = at + len(sentence), len(sentence) < 5 and not _LETTER.search(sentence)
    found = (text[start:end].strip(" \t\r\n") for start, end in pairwise([0, *starts[1:], len(text)]))
    return list(filter(None, found))


# Claims come in a row against one source, and each reads many of the same sentences.
@lru_cache(1024)
def sentence_words(sentence: str) -> tuple[Word, ...]:
    """As `words` gives them. A power is spelled out, so that 10⁻³ is neither 10³ nor 10-3."""
    spelled = _POWER.sub(lambda power: " power minus " if power[1] else " power ", visible(sentence))
    found: list[Word] = []
    for word in words(spelled):
        last = found[-1] if found else None
        if (
            last
            and last.negations
            and word.before < Break.CLAUSE
            and (last.negations[-1], last.text) in _FOR_NOW
        ):
            negations = (*last.negations[:-1], f"{last.negations[-1]} {last.text}", *word.negations)
            found[-1] = replace(word, negations=negations, before=last.before, gap=last.gap)
        else:
            found.append(word)
    return tuple(found)


class Prose:
    """A text's words, which end with an empty one, and where each of its sentences starts among them."""

    def __init__(self, text: str) -> None:
        self.words: list[Word] = []
        self.starts: list[int] = []
        for sentence in split(text) or [""]:
            first, *rest = sentence_words(sentence)
            if self.words:
                ending = self.words.pop().gap
                # A very long sentence comes in parts, with only a space between them.
                before = Break.SPACE if rest and self.words and not ending.strip() else Break.SENTENCE
                first = replace(first, gap=f"{ending} {first.gap}", before=before)
            self.starts.append(len(self.words))
            self.words += [first, *rest]
