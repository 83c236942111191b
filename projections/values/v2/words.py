"""Words as version 2 compares them, in an answer, a label or the name of a field."""

import re
from functools import lru_cache
from typing import NamedTuple

from projections import unicode14
from projections.values.v1.identifiers import LETTER

_WORD = re.compile(f"[{LETTER}0-9]++")
# "fg3Pct", "HTTPStatus" and "wait_minutes" fall into their parts.
_PART = re.compile(f"[A-Z]++(?![a-z])|[A-Z]+?(?=[A-Z][a-z]{{2}})|[A-Z]?(?:(?![A-Z])[{LETTER}])++|[0-9]++")
_CAPITAL = re.compile("[A-Z\xc0-\xde\u0391-\u03a9\u0400-\u042f]")
_VOWEL = re.compile("[aeiou]")
# Unicode 14 has these letters, and gives them no case.
_SMALL_SINCE_15 = re.compile("[\u10fc\ua7f2-\ua7f4\uab69]")


class Word(NamedTuple):
    stem: str
    start: int
    end: int


@lru_cache(1 << 14)
def stem(word: str) -> str:
    """Folded, and without an English plural."""
    word = unicode14.fold(word)
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "uses")) else word[:-1]


def words_in(text: str, start: int, end: int) -> list[Word]:
    return [Word(stem(found[0][:64]), *found.span()) for found in _WORD.finditer(text, start, end)]


def stems(text: str) -> tuple[str, ...]:
    return tuple(stem(word[:64]) for word in _WORD.findall(text))


def stem_set(words: str) -> frozenset[str]:
    return frozenset(stems(words))


@lru_cache(1 << 12)
def parts(name: str) -> tuple[str, ...]:
    """The stems in the name of a field or a tool."""
    return tuple(map(stem, _PART.findall(name[:128])))


def is_capital(text: str, at: int = 0) -> bool:
    return _CAPITAL.match(text, at) is not None


def is_digits(text: str) -> bool:
    """`str.isdigit` alone follows the interpreter's version of Unicode."""
    return unicode14.pin(text).isdigit()


def is_small_letters(text: str) -> bool:
    """`str.islower` as it is under Unicode 14."""
    return _SMALL_SINCE_15.sub("", unicode14.pin(text)).islower()


def stands_for(part: str, word: str) -> bool:
    """Whether a part of a field's name is the word, or is short for it as "temp" and "qty" are."""
    if part == word:
        return True
    if len(part) < 3 or part[0] != word[0] or len(word) < len(part) + 2:
        return False
    if _VOWEL.search(part):
        return len(part) > 3 and len(word) > len(part) + 3 and word.startswith(part)
    letters = iter(word + "s")
    return part[-1] in (word[-1], "s") and all(letter in letters for letter in part)
