"""The terms by which text is searched, in any script."""

import re
import unicodedata
from functools import lru_cache

from projections.unicode14 import LETTER, MARK, ascii_digits, fold

# Scripts that put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Balinese,
# Javanese, kana, Bopomofo, Han and Yi. Hangul has spaces, but joins particles to its words.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f"
    "\u3005-\u3007\u3040-\u312f\u31a0-\u31ff\u3400-\u9fff\ua000-\ua4cf\ua980-\ua9df\uac00-\ud7ff"
    "\uf900-\ufaff\U00020000-\U0003134f"
)
SPACED_LETTER = f"(?:(?![{UNSPACED}])[{LETTER}{MARK}])"
UNSPACED_LETTER = f"(?:(?=[{UNSPACED}])[{LETTER}{MARK}])"
NUMBER = "[0-9]++(?:[.,][0-9]++)*+"

_TERM = re.compile(f"({NUMBER})|({SPACED_LETTER}++)|({UNSPACED_LETTER}++)")
_ASCII_TERM = re.compile(f"({NUMBER})|([a-z]++)|(?!)()")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]+)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9][0-9]{0,2}(?:(?:\.[0-9]{3})+,[0-9]+|(?:\.[0-9]{3}){2,})")
# Soft hyphens, joiners, direction marks, variation selectors and the Arabic tatweel change no word.
_INVISIBLE = re.compile("[\xad\u0640\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff]")
# Accents of Latin, Greek and Cyrillic, and the optional vowel points of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]")
# NFKC would run these into a number before them, and make 102 of 10².
_RAISED = re.compile("(?<=[0-9])(?=[²³¹¼-¾\u2070\u2074-\u2079\u2080-\u2089\u2150-\u215e])")

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being between both but by can could d did
    do does during each for from had has have he her here hers him his how i if in into is it its ll m may me
    might more most my no nor not of on or other our out over re s shall she should so some such t than that
    the their them then there these they this those through to under up us ve was we were what when where
    which while who whom whose why will with would you your""".split()  # noqa: SIM905
)
_ENGLISH_ENDINGS = (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("s", ""))
_RUSSIAN_ENDING = re.compile("(?:[ая]ми|[ое]го|[ое]му|[ыи]ми|[ыи]х|[ая][хм]|[ое][вм]|[аеиоуыьэюя]{1,2})$")


def normal(text: str) -> str:
    """Text without the differences of case, width, digit script and invisible characters."""
    if text.isascii():
        return fold(text)
    return ascii_digits(fold(_RAISED.sub(" ", _INVISIBLE.sub("", text))))


def plain_number(digits: str) -> str:
    """A NUMBER without its thousands marks, with a point for a decimal comma."""
    if _GROUPED.fullmatch(digits):
        return digits.replace(",", "")
    if _GROUPED_BY_POINTS.fullmatch(digits):
        return digits.replace(".", "").replace(",", ".")
    return digits.replace(",", ".") if digits.count(",") == 1 and "." not in digits else digits


def terms(text: str, *, every_letter: bool = False) -> list[str]:
    """Numbers, the stems of words, and each pair of neighbouring letters in an unspaced script.

    `every_letter` adds those letters singly too, so that an indexed text answers a one-letter query.
    """
    found: list[str] = []
    for number, word, letters in (_ASCII_TERM if text.isascii() else _TERM).findall(normal(text)):
        if number:
            found.append(plain_number(number))
        elif word:
            found.append(_cached_stem(word) if len(word) < 40 else word)
        else:
            found += [letters[i : i + 2] for i in range(len(letters) - 1)]
            if every_letter or len(letters) == 1:
                found += letters
    return found


def claim_terms(claim: str) -> list[str]:
    """A claim's distinct terms, in order. English function words count only if it has no others."""
    distinct = list(dict.fromkeys(terms(claim)))
    return [term for term in distinct if term not in STOP_WORDS] or distinct


def stem(word: str) -> str:
    """A folded word without accents, or the commonest endings of English and Russian."""
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFD", word)) or word
        if len(word) > 3 and (ending := _RUSSIAN_ENDING.search(word, max(3, len(word) - 3))):
            return word[: ending.start()]
    if word in STOP_WORDS:
        return word
    root = word
    for suffix, replacement in _ENGLISH_ENDINGS:
        if word.endswith(suffix) and not word.endswith(("ss", "us")) and len(word) - len(suffix) >= 3:
            root = word[: -len(suffix)] + replacement
            break
    if len(root) > 3 and (root[-1] == "e" or root[-1] == root[-2]):
        root = root[:-1]
    return word if root in STOP_WORDS else root


_cached_stem = lru_cache(1 << 16)(stem)
