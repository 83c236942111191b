"""Whether a statement affirms, denies or only mentions some of its words."""

import re
from itertools import takewhile

from projections.values.v1.plain import BREAK
from projections.values.v2 import vocabulary
from projections.values.v2.statements import Statement
from projections.values.v2.words import Word, stems

GIVEN_AS = re.compile(rf"[ *_\"]*+[-:|=({BREAK}][ *_\"]*+")
BEING = frozenset(stems("is are was were been be remains remain status state as"))

_SHORT_ITEM = 4
_CLAUSE_END = re.compile(r"[;:()—]| - ")
_OWN_CLAUSE = re.compile(
    r", (?:and (?:the|your)|(?:and )?(?:it|they|you|we|there|I))\b|,? (?:so|because|since)\b", re.ASCII
)
_COPULAS = frozenset(stems("is are isn aren was were"))
_SUBJECTS = frozenset(stems("it they there we you which"))
_ANSWERS = vocabulary.TRUE | vocabulary.FALSE | {"none", "not"}
_CROSS = "[❌❎✗✘✕✖☒🚫⛔]"
_GIVEN_AS_NO = re.compile(
    rf"(?:{GIVEN_AS.pattern}| ){_CROSS}|{GIVEN_AS.pattern}"
    r"(?:(?:off|inactive|n/a|un(?:assigned|set|verified|paid|confirmed))(?![-\w])|[-—][ *]*+(?:[|\n]|\Z))",
    re.ASCII | re.IGNORECASE,
)
_CROSSED = re.compile(rf"{_CROSS}\ufe0f?[ *_]*+\Z")
_SWITCHED_OFF = re.compile(
    r"[ *_]++(?:is|are|was|were)(?: still| now| currently)?(?: turned| switched)? off\b(?!-)", re.ASCII
)
_UNSAID = re.compile(
    rf"(?:{vocabulary.SOUGHT}|{vocabulary.UNSAID})(?: (?:the|an?|your))?[ *_]++\Z", re.ASCII | re.IGNORECASE
)
_YET_TO_BE = re.compile(
    r"\b(?:i|we)(?: will|'ll)\b|\b(?:for|in|on) (?:the|your|this) new\b", re.ASCII | re.IGNORECASE
)


def is_unsaid(statement: Statement, first: int) -> bool:
    """Whether what opens at this word is sought, awaited or set aside, or heads a table's column."""
    start = statement.words[first].start
    is_heading = statement.single and not statement.cells and statement.text.lstrip(" \t").startswith("|")
    return is_heading or bool(_UNSAID.search(statement.answer[max(statement.start, start - 60) : start]))


def is_planned(statement: Statement, first: int) -> bool:
    """What is supposed ("Without insurance, it costs less") or planned need not be as on record."""
    words = statement.words
    if first == 1 and words[0].stem in ("with", "without"):
        return True
    return bool(_YET_TO_BE.search(statement.answer[statement.start : words[first].start]))


def is_said_to_hold(statement: Statement, first: int, last: int) -> bool:
    before, after = (
        [word.stem for word in part] for part in (statement.words[:first], statement.words[last:])
    )
    if before and before[-1] in vocabulary.UNHELD:
        return False
    listed = statement.single or (statement.items and len(before) + len(after) <= _SHORT_ITEM)
    # Its own words may say so, as those of "is refundable" and "breakfast included" do.
    held = vocabulary.HELD - {"on"}
    return bool(
        listed
        or not vocabulary.HOLDING.isdisjoint([*before, statement.words[first].stem])
        or not held.isdisjoint([statement.words[last - 1].stem, *after[:1]])
        or any(
            verb in _COPULAS and not vocabulary.HELD.isdisjoint(after[at + 1 : at + 3])
            for at, verb in enumerate(after)
        )
    )


def affirms(statement: Statement, first: int, last: int) -> bool:
    """Whether the statement affirms the words from `first` to `last`."""
    words, text = statement.words, statement.answer
    after = [word.stem for word in words[last : last + 8]]
    if after and after[0] in _ANSWERS and GIVEN_AS.fullmatch(text, words[last - 1].end, words[last].start):
        return after[0] in vocabulary.TRUE
    start, end = words[first].start, words[last - 1].end
    if (
        _SWITCHED_OFF.match(text, end)
        or _GIVEN_AS_NO.match(text, end, statement.end)
        or _CROSSED.search(text, max(statement.start, start - 8), start)
    ):
        return False
    # "It is locked and the PIN is not set" has said all that it says of being locked.
    is_predicate = first > 0 and words[first - 1].stem in _COPULAS and words[0].stem not in _COPULAS
    for at, stem in enumerate(after):
        if stem in vocabulary.TURNS | vocabulary.AFFIRMING | _SUBJECTS or _OWN_CLAUSE.match(
            text, words[last + at - 1].end
        ):
            break
        if is_predicate and (stem == "and" or text.startswith(",", words[last + at - 1].end)):
            break
        if _new_clause(text, words[last - 1 : last + at + 1]):
            break
        if stem in vocabulary.DENIALS or (at and stem in ("not", "t") and after[at - 1] in _COPULAS):
            return False
        if at and after[at - 1] in _COPULAS and text.endswith(", ", 0, words[first].start):
            # It is the subject of a clause of its own, which no earlier "not" reaches.
            return True
    # The "No," that opens a reply denies the question, and nothing that follows.
    opening = int(words[0].stem == "no" and text.startswith(",", words[0].end))
    for at in range(first - 1, opening - 1, -1):
        stem, earlier = words[at].stem, [word.stem for word in words[max(opening, at - 3) : at]]
        if _OWN_CLAUSE.match(text, words[at].end):
            break
        if stem in vocabulary.NEGATIONS and words[at + 1].stem != "only":
            return False
        if stem == "out" and at + 1 == first and words[first].stem == "of":
            return False
        # "does not take bookings or offer parking" denies both.
        clause = takewhile(lambda each: each != "and" and each not in vocabulary.TURNS, reversed(earlier))
        governed = not vocabulary.NEGATIONS.isdisjoint(clause) or earlier[-1:] == ["or"]
        if stem in vocabulary.TURNS | {"with", "yet"} or (
            stem in vocabulary.AFFIRMING | BEING and not governed
        ):
            break
    return True


def _new_clause(text: str, words: list[Word]) -> bool:
    """Whether a denial further on is of something else: "has parking, and music is not offered"."""
    between = text[words[0].end : words[-1].start]
    return bool(_CLAUSE_END.search(between.removeprefix(":"))) or ", and " in between
