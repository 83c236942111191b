"""A statement as it is compared: its words, figures and negations, with the punctuation between them."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from projections.evidence.v1 import vocabulary
from projections.evidence.v1.terms import NUMBER, SPACED_LETTER, UNSPACED_LETTER, normal, plain_number
from projections.unicode14 import CURRENCY, SPACE, UPPER


class Kind(Enum):
    WORD = auto()
    FIGURE = auto()
    NEGATION = auto()


class Break(IntEnum):
    """What lies between a token and the one before it."""

    JOINED = 0
    SPACE = 1
    CLAUSE = 2
    LINE = 3
    SENTENCE = 4


@dataclass(frozen=True, slots=True)
class Token:
    kind: Kind
    # A folded word, or a figure's value in plain digits, with its scale word multiplied in.
    text: str
    before: Break
    # The punctuation and space before it.
    gap: str
    # A figure's currency sign, or "%".
    unit: str = ""
    # A figure's digits before they were evened out. 3.10 has the value of 3.1, but is another version.
    written: str = ""


_SCALE = "|".join(vocabulary.SCALES)
_UNSPACED_NEGATION = "|".join(vocabulary.UNSPACED_NEGATIONS)
_NEGATIONS = vocabulary.NEGATIONS.union(vocabulary.UNSPACED_NEGATIONS)
_TOKEN = re.compile(
    # A dash is a minus sign only where nothing is joined to it from the left.
    rf"(?P<sign>(?<![^{SPACE}(\[=:|])[-−–](?=[{CURRENCY}]?\.?[0-9]))?"
    rf"(?:(?P<currency>[{CURRENCY}]) ?(?P<late_sign>[-−])?)?"
    rf"(?P<digits>{NUMBER}|(?<![^{SPACE}{CURRENCY}(=−-])\.[0-9]++)"
    rf"(?: ?(?P<scale>{_SCALE})(?![a-z])|(?P<short>bn|[kmb])(?![a-z0-9])(?(currency)|(?!)))?"
    rf"(?: ?(?P<unit>%|per ?cent(?![a-z])|[{CURRENCY}](?! ?[0-9])))?"
    rf"|(?P<word>{SPACED_LETTER}++(?:'(?:t|s|re|ve|ll|d|m)(?!{SPACED_LETTER}))?(?:\+\+|#)?"
    rf"|{_UNSPACED_NEGATION}|{UNSPACED_LETTER}|[<>≤≥≠≈±&])"
)
_APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")
_SPACED_THOUSANDS = re.compile("(?<=[0-9])[\xa0\u2009\u202f](?=[0-9]{3}(?![0-9]))")
# Stands for a line break before a capital, which folding would otherwise hide.
_NEW_LINE = "\x1e"
_LINE_START = re.compile(f'\n(?=[{UPPER}0-9"“#*•])')
# Any other line break is only wrapping, which may fall within "$490 million".
_BLANKS = re.compile("[ \t\r\n]{2,}|[\t\r\n]")
_SENTENCE_END = re.compile(f"[.!?][\"'”»)\\]]{{0,3}}[{SPACE}{_NEW_LINE}]|[。!?।؟۔።။]")
_CLAUSE_END = re.compile("[,;:()\\[\\]|—–、،.]| - ")
_DECIMAL = re.compile(r"([0-9]*)(?:\.([0-9]+))?")


def tokens(text: str) -> list[Token]:
    """The tokens of a text. A last, empty word carries the punctuation that ends it."""
    text = _LINE_START.sub(_NEW_LINE, _SPACED_THOUSANDS.sub(",", text))
    text = _BLANKS.sub(" ", normal(text.translate(_APOSTROPHES)))
    found: list[Token] = []
    end = 0
    for match in _TOKEN.finditer(text):
        gap, end = text[end : match.start()], match.end()
        before = _break(gap, found[-1]) if found else Break.SENTENCE
        if match["digits"]:
            found.append(_figure(match, before, gap))
            continue
        for word in _spelled_out(match["word"]):
            if word in vocabulary.NUMBER_WORDS:
                found.append(Token(Kind.FIGURE, vocabulary.NUMBER_WORDS[word], before, gap))
            else:
                # "No. 5" and "no 5" are abbreviations.
                numbering = word == "no" and text[end : end + 4].lstrip(". ")[:1] in tuple("0123456789")
                negates = word in _NEGATIONS and not numbering
                found.append(Token(Kind.NEGATION if negates else Kind.WORD, word, before, gap))
            before, gap = Break.SPACE, " "
    return [*found, Token(Kind.WORD, "", Break.SENTENCE, text[end:])]


def rounds_to(exact: str, rounded: str) -> bool:
    """Whether one figure's value could be the other rounded: 1812 gives 1800, and 11.46 gives 11.5."""
    pair = [_DECIMAL.fullmatch(value.removeprefix("-")) for value in (exact, rounded) if len(value) <= 100]
    if len(pair) < 2 or not pair[0] or not pair[1] or exact.startswith("-") != rounded.startswith("-"):
        return False
    a, b = (int(parts[1] + (parts[2] or "").ljust(100, "0")) for parts in pair if parts)
    decimals = pair[1][2]
    place = 100 - len(decimals) if decimals else 100 + len(pair[1][1]) - len(pair[1][1].rstrip("0"))
    return b != 0 and bool(2 * abs(a - b) <= 10**place)


def _spelled_out(word: str) -> tuple[str, ...]:
    if word in vocabulary.CONTRACTIONS:
        return vocabulary.CONTRACTIONS[word]
    if word.endswith("n't") and len(word) > 3:
        return word[:-3], "not"
    head, mark, tail = word.partition("'")
    return (head, vocabulary.CLITICS.get(tail, mark + tail)) if mark else (word,)


def _break(gap: str, previous: Token) -> Break:
    if gap in ("-", "‐", "/") or (gap in ("–", ":") and previous.kind is Kind.FIGURE):
        return Break.JOINED
    if gap in ("", " "):
        return Break.SPACE
    if _SENTENCE_END.search(gap):
        initial = previous.kind is Kind.WORD and len(previous.text) == 1 and previous.text < "\u0530"
        abbreviated = gap == ". " and (initial or previous.text in vocabulary.ABBREVIATIONS)
        return Break.CLAUSE if abbreviated else Break.SENTENCE
    if _CLAUSE_END.search(gap):
        return Break.CLAUSE
    hanging = previous.kind is Kind.NEGATION or previous.text in vocabulary.HANGING
    return Break.LINE if _NEW_LINE in gap and not hanging else Break.SPACE


def _figure(match: re.Match[str], before: Break, gap: str) -> Token:
    value = written = plain_number(match["digits"])
    places = vocabulary.SCALES.get(match["scale"], 0) + vocabulary.SHORT_SCALES.get(match["short"], 0)
    if parts := _DECIMAL.fullmatch(value):
        # Done on the digits, since a number may be of any length.
        decimals = (parts[2] or "").ljust(places, "0")
        whole, decimals = (parts[1] + decimals[:places]).lstrip("0") or "0", decimals[places:].rstrip("0")
        value = f"{whole}.{decimals}" if decimals else whole
    elif places:
        value += f"e{places}"
    unit = match["currency"] or match["unit"] or ""
    sign = "-" if match["sign"] or match["late_sign"] else ""
    return Token(
        Kind.FIGURE,
        sign + value,
        before,
        gap,
        "%" if unit.startswith("per") else unit,
        "" if places else written,
    )
