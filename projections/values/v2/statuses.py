"""Holds the status that an answer gives a thing against the one on record."""

import re
from collections.abc import Iterator
from itertools import takewhile

from projections.values.v2 import vocabulary
from projections.values.v2.records import Cell
from projections.values.v2.scene import MOST_ROWS, Name, Scene
from projections.values.v2.statements import Statement
from projections.values.v2.states import State
from projections.values.v2.wording import BEING
from projections.values.v2.words import parts, stems

_ADVERBS = frozenset(stems("now already currently still successfully also fully marked"))
_IS_NOW = re.compile(
    r"(?:\b(?:is|are|has|remains)(?: still| now| currently)?(?: in| at)?(?: the| a)?|:)[ *_`]++\Z", re.ASCII
)
# It says when something is to be done, and not how it stands.
_SCHEDULED = re.compile(r"scheduled (?:to|for)\b", re.ASCII)
_JOINING = frozenset(stems("and but because so while since"))
# "1 is failed" is said of some of the rows.
_OF_SOME = re.compile(r"(?<![^ (])[0-9]{1,2} (?:is|are) \Z")
_MOST_BESIDE = 30
_CHANGES = frozenset(stems("will next when again"))
_CARRIED_OUT = frozenset(stems("completed complete processed done finished"))
_PAST = frozenset(stems("was were been"))
_STATUSES = (vocabulary.UNDER_WAY, vocabulary.LIVE, vocabulary.SENT, vocabulary.DONE, vocabulary.STOPPED)
_GROUPS = {word: group for group in _STATUSES for word in group}


def statuses(scene: Scene) -> Iterator[State]:
    columns, ranks = (
        [
            column
            for column, cells in scene.columns.items()
            if not fields.isdisjoint(parts(cells[0].field.removesuffix("Name"))[-1:])
        ]
        for fields in (vocabulary.STATUS_FIELDS, vocabulary.RANK_FIELDS)
    )
    for statement in scene.answer.statements if columns or ranks else ():
        if statement.supposed:
            continue
        for name in scene.names[statement]:
            if state := _another_rows(scene, statement, name, columns + ranks):
                yield state
        for at, word in enumerate(statement.words):
            if word.stem in _GROUPS and (state := _status(scene, statement, at, columns)):
                yield state


def _content(cell: Cell) -> list[str]:
    return [stem for stem in stems(cell.text) if stem not in ("in", "under")]


def _another_rows(scene: Scene, statement: Statement, name: Name, columns: list[str]) -> State | None:
    """A status that no list has is known for one by standing in the same column."""
    text, span = statement.answer, (name.start, name.end)
    said = stems(text[name.start : name.end])
    given = _IS_NOW.search(text, max(statement.start, name.start - 24), name.start)
    if not (given or statement.cells) or not statement.stems.isdisjoint(vocabulary.NEGATIONS | _CHANGES):
        return None
    for column in columns if not _GROUPS.keys() >= set(said) else ():
        if any(stems(cell.text) == said for cell in scene.columns[column][:MOST_ROWS]):
            rows = scene.rows(column, statement, span)
            if rows.bits and len(rows.cells) == 1:
                return State(*span, rows.cells[0], set(said) <= set(stems(rows.cells[0].text)))
    return None


def _status(scene: Scene, statement: Statement, at: int, columns: list[str]) -> State | None:
    word = statement.words[at]
    before = [each.stem for each in statement.words[max(0, at - 5) : at] if each.stem not in _ADVERBS]
    if not before or before[-1] not in BEING or not vocabulary.NOT_YET.isdisjoint(before):
        return None
    span = word.start, word.end
    found = [rows for column in columns if (rows := scene.rows(column, statement, span)).known]
    cells = [
        cell for rows in found for cell in rows.cells if rows.bits or _is_spoken_of(scene, cell, statement)
    ]
    held = [(cell, _GROUPS.get(stem)) for cell in cells for stem in _content(cell)]
    if agreeing := [cell for cell in cells if word.stem in stems(cell.text)]:
        return State(*span, agreeing[0], True)
    if not cells or _is_of_something_else(scene, statement, at, cells):
        return None
    # "The cancellation has been completed" is said of the act that led to the status.
    stopped = (stem for cell in cells for stem in _content(cell) if stem in vocabulary.STOPPED)
    acts = tuple(stem.removesuffix("ed")[:6] for stem in stopped)
    if word.stem in _CARRIED_OUT and any(each.stem.startswith(acts) for each in statement.words[:at]):
        return None
    # A status that the lists lack may mean anything.
    if not held or any(group is None or _may_follow(_GROUPS[word.stem], group) for _, group in held):
        return None
    # What was once open may be anything now.
    if before[-1] in _PAST and _GROUPS[word.stem] in (vocabulary.UNDER_WAY, vocabulary.LIVE):
        return None
    return State(*span, cells[0], False)


def _is_of_something_else(scene: Scene, statement: Statement, at: int, cells: list[Cell]) -> bool:
    """Whether the word is no rival to these statuses: "It is cancelled, and the refund is pending"."""
    word, text = statement.words[at], statement.answer
    held, own = {stem for cell in cells for stem in _content(cell)}, _nouns_for(scene, cells[0])
    if _OF_SOME.search(text, max(0, word.start - 8), word.start):
        return True
    if _SCHEDULED.match(text, word.start):
        return held.isdisjoint(vocabulary.STOPPED)
    if word.stem in vocabulary.PAYING and (held | own).isdisjoint(vocabulary.PAYING | vocabulary.PAYABLE):
        return True
    if word.stem in vocabulary.SETBACKS and held <= vocabulary.LIVE:
        return True
    earlier = (each.stem for each in reversed(statement.words[:at]))
    if not (vocabulary.PAYABLE | vocabulary.DEALINGS).isdisjoint(
        set(takewhile(lambda stem: stem not in _JOINING, earlier)) - own
    ):
        return True
    beside = (other for cell in cells[:_MOST_BESIDE] for other in cell.record.cells[:_MOST_BESIDE])
    return any(other.field and stems(other.text) == (word.stem,) for other in beside)


def _nouns_for(scene: Scene, cell: Cell) -> set[str]:
    nouns = (scene.document_of(cell).source.tool, cell.column, cell.record.cells[0].field)
    return {part for noun in nouns for part in parts(noun)} - vocabulary.STATUS_FIELDS


def _is_spoken_of(scene: Scene, cell: Cell, statement: Statement) -> bool:
    """Whether the statement has the noun for the one record that there is: "your order" for `get_order`."""
    return not statement.stems.isdisjoint(_nouns_for(scene, cell) - vocabulary.READING - vocabulary.FUNCTION)


def _may_follow(said: frozenset[str], held: frozenset[str]) -> bool:
    """What has been delivered has also been shipped."""
    if vocabulary.LIVE in (said, held):
        return vocabulary.STOPPED not in (said, held)
    return said is held or (said is vocabulary.SENT and held is vocabulary.DONE)
