"""Whether the words that a claim puts in quote marks are in its source."""

import re
from dataclasses import dataclass
from fractions import Fraction

from projections.events.lifecycle import Excerpt
from projections.evidence.v1.sentences import sentences
from projections.evidence.v1.terms import stem
from projections.evidence.v1.tokens import tokens
from projections.evidence.v1.vocabulary import word_set
from projections.lifecycle.v1.differences import Sentence
from projections.lifecycle.v1.sources import Source
from projections.unicode14 import DIGIT, LETTER, UPPER

# The words with which a claim reports its source, which the source need not have itself.
_REPORTING = (
    "say says said state write writes wrote written note report add tell tells told conclude according put"
    " read explain describe call declare warn quote"
)
REPORTING = frozenset(map(stem, word_set(_REPORTING)))
DOCUMENTS = frozenset(map(stem, word_set("source article paper study page author document text")))

_QUOTED = re.compile(
    f'(?<![{DIGIT}])"([^"]++)"|“([^“”]++)”|„([^„“”]++)[“”]|«([^«»]++)»|「([^「」]++)」'
    # A single mark opens and closes a quotation only at the edge of a word. Within one it is an apostrophe.
    f"|(?<![{LETTER}{DIGIT}])['‘]((?:[^'‘’]|(?<=[{LETTER}])['’](?=[{LETTER}]))++)['’]"
)
# What a writer has left out or put in.
_EDITED = re.compile(r"\[[^\[\]]*+\]|\.\.\.|\. \. \.|…")
_CAPITALISED = re.compile(f"(?<![{LETTER}])[{UPPER}]")
_UNCAPITALISED = re.compile(f"(?<![{LETTER}'’])(?![{UPPER}])[{LETTER}]{{2,}}")
_MAX_QUOTATIONS = 10
_CANDIDATES = 12
# Fewer words in quote marks are more often a name or a term than a quotation.
_SHORTEST = 3
_SHORTEST_WITHOUT_LIKENESS = 5
_LIKENESS = Fraction(1, 2)


@dataclass(frozen=True, slots=True)
class Quotation:
    words: str
    # The sentence of the source that has them, or the most of them. None if they stand nowhere.
    found: Excerpt | None


def quotations(statement: str, source: Source) -> list[Quotation]:
    quoted = [match[match.lastindex or 0] for match in _QUOTED.finditer(statement)]
    long_enough = [words for words in quoted if len(tokens(words)) > _SHORTEST and not _is_title(words)]
    return [Quotation(words, _found(words, source)) for words in long_enough[:_MAX_QUOTATIONS]]


def unquoted(statement: str) -> str:
    return _QUOTED.sub(" , ", statement)


def misquoted(statement: str, words: str, source: Source) -> Excerpt | None:
    """For words that stand nowhere, the passage to hold against them. None if there is room for doubt."""
    quoted = Sentence(words)
    reported = not REPORTING.isdisjoint(Sentence(unquoted(statement)).words)
    for place in source.nearest(words, 1):
        like = len(quoted.words) > 1 and quoted.share_in(source.parsed(place)) >= _LIKENESS
        # Words that are not given as someone's may be a title, so they must be long as well as alike.
        if like and (reported or len(quoted.tokens) > _SHORTEST_WITHOUT_LIKENESS):
            return source.sentences[place]
    if reported and source.capture.captured.complete and len(quoted.tokens) > _SHORTEST_WITHOUT_LIKENESS:
        return next((source.sentences[place] for place in source.nearest(statement, 1)), None)
    return None


def _is_title(words: str) -> bool:
    """Whether it has capitals throughout, as the name of a book or a court case has."""
    capitalised = len(_CAPITALISED.findall(words))
    return capitalised > 1 and len(Sentence(" ".join(_UNCAPITALISED.findall(words))).words) * 3 <= capitalised


def _found(words: str, source: Source) -> Excerpt | None:
    pieces = [_run_together(piece) for piece in _EDITED.split(words)]
    reach = min(len(list(sentences(words))) + len(pieces) - 1, 10)
    for place in source.nearest(words, _CANDIDATES):
        text, at = _run_together(source.around(place, reach)), 0
        for piece in pieces:
            if (at := text.find(piece, at)) < 0:
                break
            at += len(piece) - 1
        else:
            return source.sentences[place]
    # A word broken over two lines is two tokens.
    return source.excerpts.locate(words.strip(" .,;:!?"))


def _run_together(text: str) -> str:
    """The words alone, without case or punctuation, and with a space at each end."""
    return " " + "".join(f"{token.unit}{token.text} " for token in tokens(text)[:-1])
