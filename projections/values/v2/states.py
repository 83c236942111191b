"""Holds what an answer says in words against yes-or-no fields."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from projections.values.v1.plain import BREAK
from projections.values.v2 import vocabulary
from projections.values.v2.records import Cell
from projections.values.v2.scene import Scene
from projections.values.v2.statements import Statement
from projections.values.v2.words import Word, is_capital, parts, stems

_LONGEST = 4
_JOINED = re.compile(r"[-_ ]")
_CLAUSE_END = re.compile(r"[;:()—]| - ")
_GIVEN_AS = re.compile(rf"[ *_\"]*+[-:|=({BREAK}][ *_\"]*+")
BEING = frozenset(stems("is are was were been be remains remain status state as"))
_COPULAS = frozenset(stems("is are isn aren was were"))
_GIVEN_A_VALUE = re.compile(rf"{_GIVEN_AS.pattern}(?:[A-Za-z]{{3,9}}+\.? )?[^ \n0-9]{{0,12}}+[0-9]")
_ANSWERS = vocabulary.TRUE | vocabulary.FALSE | {"none", "not"}
_SOUGHT = re.compile(rf"(?:{vocabulary.SOUGHT})(?: (?:the|an?|your))?[ *_]++\Z", re.ASCII | re.IGNORECASE)
_SWITCHED_OFF = re.compile(
    r"[ *_]++(?:is|are|was|were)(?: still| now| currently)?(?: turned| switched)? off\b(?!-)", re.ASCII
)
_YET_TO_BE = re.compile(
    r"\b(?:i|we)(?: will|'ll)\b|\b(?:for|in|on) (?:the|your|this) new\b", re.ASCII | re.IGNORECASE
)
_SUBJECTS = frozenset(stems("it they there we you which"))


class State(NamedTuple):
    start: int
    end: int
    cell: Cell
    agrees: bool


def _truth(cell: Cell) -> bool | None:
    """A field that may say "no" says yes by anything else, such as "free"."""
    text = cell.text.lower()
    return (
        None if text in vocabulary.NULL and cell.literal else text not in vocabulary.FALSE | vocabulary.NULL
    )


def flags(scene: Scene) -> Iterator[State]:
    phrases = _phrases(scene)
    openings = {phrase[:2] for phrase in phrases}
    for statement in scene.answer.statements if phrases else ():
        words, at = statement.words, 0
        while at < len(words):
            length, columns = (
                _phrase_at(statement, at, phrases) if words[at].stem[:2] in openings else (1, [])
            )
            if columns and (state := _flag(scene, statement, at, at + length, columns)):
                yield state
            at += length


def _phrases(scene: Scene) -> dict[str, list[str]]:
    """The yes-or-no columns, by their names without spaces, so that "Wi-Fi" finds `WiFi`."""
    spoken = vocabulary.TRUE | vocabulary.FALSE | vocabulary.NULL
    fields = {cells[0].field for cells in scene.columns.values()}
    # A word that opens the names of several fields is a prefix, and says nothing of any one.
    shared = Counter(named[0] for field in fields if len(named := parts(field)) > 1)
    phrases: dict[str, list[str]] = {}
    for column, cells in scene.columns.items():
        named = parts(cells[0].field)
        if not named or not any(cell.text.lower() in spoken for cell in cells[:50]):
            continue
        forms = {named}
        if len(named) > 1 and (named[0] in vocabulary.FLAG_PREFIXES or shared[named[0]] > 1):
            forms.add(named := named[1:])
        if len(named) > 1 and named[-1] in vocabulary.FLAG_SUFFIXES:
            forms.add(named[:-1])
        if len(named) > 2 and named[-2] == "for":
            forms.add(named[-2:])
        if named[0] == "in":
            forms.add(("of", *named[1:]))
        for form in sorted(forms):
            if len("".join(form)) > 2 and not vocabulary.NO_FLAGS.issuperset(form):
                phrases.setdefault("".join(form), []).append(column)
    return phrases


def _phrase_at(statement: Statement, at: int, phrases: dict[str, list[str]]) -> tuple[int, list[str]]:
    words, joined, longest = statement.words[at : at + _LONGEST], "", (1, list[str]())
    for length, word in enumerate(words, 1):
        if length > 1 and not _JOINED.fullmatch(statement.answer, words[length - 2].end, word.start):
            break
        joined += word.stem
        longest = (length, phrases[joined]) if joined in phrases else longest
    return longest


def _flag(scene: Scene, statement: Statement, first: int, last: int, columns: list[str]) -> State | None:
    words = statement.words
    span = words[first].start, words[last - 1].end
    if (
        statement.supposed
        or statement.proposed
        or statement.stems & (vocabulary.UNKNOWN | vocabulary.REPORTING)
    ):
        return None
    before = statement.answer[statement.start : span[0]]
    if _is_in_a_name(scene, statement, first, last) or _SOUGHT.search(before[-60:]):
        return None
    found = [scene.rows(column, statement, span) for column in columns]
    cells = [cell for rows in found for cell in rows.cells]
    if not any(rows.known for rows in found):
        return None
    said = _said(statement, first, last)
    if agreeing := [cell for cell in cells if _truth(cell) is said]:
        return State(*span, agreeing[0], True)
    # What is supposed ("Without insurance, it costs less"), planned or only named need not be as on record.
    if first == 1 and words[0].stem in ("with", "without"):
        return None
    if _YET_TO_BE.search(before) or (said and not _is_said_to_hold(statement, first, last)):
        return None
    # A field that says nothing leaves room for what the result's prose says.
    if all(_truth(cell) is None for cell in cells):
        # In "Date: 26 May" the name only labels a value, which is checked as any other.
        if _GIVEN_A_VALUE.match(statement.answer, span[1]):
            return None
        phrase = statement.answer[span[0] : span[1]].lower()
        prose = (cell.text for cell in scene.document_of(cells[0]).figures if not cell.field)
        if any(phrase in text.lower() for text in prose):
            return None
    return State(*span, cells[0], False)


def _is_said_to_hold(statement: Statement, first: int, last: int) -> bool:
    before, after = (
        [word.stem for word in part] for part in (statement.words[:first], statement.words[last:])
    )
    if before and before[-1] in vocabulary.UNHELD:
        return False
    listed = statement.single or (statement.items and len(before) + len(after) <= _LONGEST)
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


def _is_in_a_name(scene: Scene, statement: Statement, first: int, last: int) -> bool:
    """As the "Street" of "State Street" and the "lot" of "a lot" are."""
    words, text = statement.words, statement.answer
    if any(
        name.start <= words[first].start < name.end > words[last - 1].end for name in scene.names[statement]
    ):
        return True
    before = words[first - 1] if first else None
    if before is None or last - first > 1 or not _JOINED.fullmatch(text, before.end, words[first].start):
        return False
    proper = first > 1 and is_capital(text, before.start) and is_capital(text, words[first].start)
    return proper or f"{before.stem} {words[first].stem}" in vocabulary.IDIOMS


def _said(statement: Statement, first: int, last: int) -> bool:
    """Whether the statement affirms the words from `first` to `last`."""
    words, text = statement.words, statement.answer
    after = [word.stem for word in words[last : last + 8]]
    if after and after[0] in _ANSWERS and _GIVEN_AS.fullmatch(text, words[last - 1].end, words[last].start):
        return after[0] in vocabulary.TRUE
    if _SWITCHED_OFF.match(text, words[last - 1].end):
        return False
    for at, stem in enumerate(after):
        if stem in vocabulary.TURNS | vocabulary.AFFIRMING | _SUBJECTS:
            break
        if _new_clause(text, words[last - 1 : last + at + 1]):
            break
        if stem in vocabulary.DENIALS or (at and stem in ("not", "t") and after[at - 1] in _COPULAS):
            return False
        if at and after[at - 1] in _COPULAS and text.endswith(", ", 0, words[first].start):
            # It is the subject of a clause of its own, which no earlier "not" reaches.
            return True
    for at in range(first - 1, -1, -1):
        stem, earlier = words[at].stem, [word.stem for word in words[max(0, at - 3) : at]]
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
