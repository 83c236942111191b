"""Holds what an answer says in words against yes-or-no fields."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from projections.values.v2 import vocabulary, wording
from projections.values.v2.records import Cell
from projections.values.v2.scene import Scene
from projections.values.v2.statements import Statement
from projections.values.v2.words import is_capital, parts

_LONGEST = 4
_JOINED = re.compile(r"[-_ ]")
_GIVEN_A_VALUE = re.compile(rf"{wording.GIVEN_AS.pattern}(?:[A-Za-z]{{3,9}}+\.? )?[^ \n0-9]{{0,12}}+[0-9]")
_COUNTED = re.compile(r"[0-9][kKmM]?[ *]++(?:in |of )?\Z")
_SPOKEN = vocabulary.TRUE | vocabulary.FALSE | vocabulary.NULL
_DIGIT = re.compile("[0-9]")
# So many fields make a list of features, and it is known by no more than so many.
_FEWEST_FEATURES, _MOST_FEATURES = 3, 50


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
        words, at, named = statement.words, 0, False
        while at < len(words):
            length, columns = (
                _phrase_at(statement, at, phrases) if words[at].stem[:2] in openings else (1, [])
            )
            # In "the wiki is disabled" the last word is said of the wiki, whatever `disabled` holds.
            is_said_of_another = named and words[at].stem in vocabulary.DENIALS | vocabulary.HELD
            if columns and not is_said_of_another:
                named = True
                yield from filter(None, [_flag(scene, statement, at, at + length, columns)])
            at += length


def _phrases(scene: Scene) -> dict[str, list[str]]:
    """The yes-or-no columns, by their names without spaces, so that "Wi-Fi" finds `WiFi`."""
    fields = {cells[0].field for cells in scene.columns.values()}
    # A word that opens the names of several fields is a prefix, and says nothing of any one.
    shared = Counter(named[0] for field in fields if len(named := parts(field)) > 1)
    phrases: dict[str, list[str]] = {}
    for column, cells in scene.columns.items():
        named = parts(cells[0].field)
        if not named or not any(cell.text.lower() in _SPOKEN for cell in cells[:50]):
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
    if _is_in_a_name(scene, statement, first, last) or wording.is_unsaid(statement, first):
        return None
    found = [scene.rows(column, statement, span) for column in columns]
    cells = [cell for rows in found for cell in rows.cells]
    if not any(rows.known for rows in found):
        return None
    said = wording.affirms(statement, first, last)
    if agreeing := [cell for cell in cells if _truth(cell) is said]:
        return State(*span, agreeing[0], True)
    if wording.is_planned(statement, first) or (said and not wording.is_said_to_hold(statement, first, last)):
        return None
    if said and _is_of_a_figure(scene, statement, first, last):
        return None
    # A field that says nothing leaves room for what the result's prose says.
    if all(_truth(cell) is None for cell in cells):
        # Among features null is "not known". Elsewhere there is none, though one may be known of otherwise.
        taken_as_known = first > 0 and words[first - 1].stem in ("the", "your", "this", "their")
        if (not said or taken_as_known) and not _is_a_feature(scene, cells[0]):
            return None
        # In "Date: 26 May" the name only labels a value, which is checked as any other.
        if _GIVEN_A_VALUE.match(statement.answer, span[1]):
            return None
        phrase = statement.answer[span[0] : span[1]].lower()
        prose = (cell.text for cell in scene.document_of(cells[0]).figures if not cell.field)
        if any(phrase in text.lower() for text in prose):
            return None
    return State(*span, cells[0], False)


def _is_a_feature(scene: Scene, cell: Cell) -> bool:
    """Whether it is yes or no in other rows, or most fields beside it are."""
    own = scene.columns[cell.column][:_MOST_FEATURES]
    if any(each.text.lower() in vocabulary.TRUE | vocabulary.FALSE for each in own):
        return True
    texts = [each.text.lower() for each in cell.record.cells[:_MOST_FEATURES]]
    spoken = sum(text in _SPOKEN for text in texts)
    return spoken >= _FEWEST_FEATURES and 3 * spoken >= 2 * len(texts) and not any(map(_DIGIT.search, texts))


def _is_of_a_figure(scene: Scene, statement: Statement, first: int, last: int) -> bool:
    """As "forks" is in "7,104 forks", beside `fork: false`. The figure is checked as any other."""
    words = statement.words
    if _COUNTED.search(statement.answer, max(statement.start, words[first].start - 12), words[first].start):
        return True
    if not scene.answer.mentions_in(statement):
        return False
    named = {word.stem for word in words[first:last]}
    scene.spend(len(scene.columns))
    firsts = (cells[0] for cells in scene.columns.values())
    return any(named <= set(parts(cell.field)) and scene.shape(cell) for cell in firsts)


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
