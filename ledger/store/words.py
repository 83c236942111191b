"""Text as the words that a search finds it by. Both databases are given these, so they agree."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator

from ledger.errors import InputError
from projections.events.base import Model

LONGEST_PHRASE = 16

_ESCAPES = re.compile(r"(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt]")
_MARKS = re.compile("[\u0300-\u036f]")
# Unicode does not take these apart into a letter and a mark.
_STROKED = str.maketrans("łøđħı", "lodhi")
# Scripts that put no space between words are found a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]{{1,64}}")
_TERM = re.compile(r'["“]([^"”]*)["”]?|(\S+)')
# Not what anyone said or was shown.
_UNSEARCHED = {"once", "signed", "versions", "lookups", "seed", "root", "digest", "key_check"}


def words_of(text: str) -> list[str]:
    """Without case or accents, and through any depth of JSON escapes."""
    return _WORD.findall(_folded(_unescaped(text)))


def surroundings(text: str, phrases: list[str], reach: int = 60) -> str:
    """The first place that has one of the phrases, with its spelling as it was."""
    plain = _unescaped(text)
    pattern = "|".join(r"[\W_]*".join(map(re.escape, phrase.split())) for phrase in phrases)
    folded = _folded(plain)
    found = re.search(rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])", folded)
    start = bisect_left(
        range(len(plain)), found.start() if found else 0, key=lambda at: len(_folded(plain[:at]))
    )
    first, last = max(0, start - reach), start + len(found[0] if found else "") + reach
    return "…" * (first > 0) + " ".join(plain[first:last].split()) + "…" * (last < len(plain))


def _unescaped(text: str) -> str:
    return _ESCAPES.sub(lambda found: json.loads('"' + re.sub(r"\\+", r"\\", found[0]) + '"'), text)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_STROKED)


def texts_of(value: object) -> Iterator[str]:
    if type(value) is str:
        yield value
    elif isinstance(value, tuple):
        for each in value:
            yield from texts_of(each)
    elif isinstance(value, Model):
        yield from texts_of(tuple(each for name, each in value if name not in _UNSEARCHED))


def phrases_of(query: str) -> list[str]:
    """Each word of a search is one, and so is all that stands in quotes."""
    terms = [words_of(quoted or bare) for quoted, bare in _TERM.findall(query)]
    phrases = [
        " ".join(words[at : at + LONGEST_PHRASE])
        for words in terms
        for at in range(0, len(words), LONGEST_PHRASE)
    ]
    if not phrases:
        raise InputError('There is no word to search for. Give words, or a "phrase in quotes".')
    return list(dict.fromkeys(phrases))
