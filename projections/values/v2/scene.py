"""The things that an answer names, and the rows of a column that each of its statements is about."""

import re
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import pairwise
from operator import and_, or_
from typing import NamedTuple

from projections.events.quotes import ValueKind
from projections.values.v1.readings import Day, Quantity
from projections.values.v2 import labels, vocabulary
from projections.values.v2.documents import Document
from projections.values.v2.labels import Label
from projections.values.v2.mentions import Answer
from projections.values.v2.records import Cell, Record
from projections.values.v2.statements import Span, Statement
from projections.values.v2.vocabulary import WEEKDAYS
from projections.values.v2.words import Word, is_capital, parts, words_in

_THROUGH = re.compile(r"s? ?- ?|s? (?:to|through|thru|until|till) ")
_PAUSE = re.compile(r"[,;—]|:(?![0-9])| - ")
_FOIL = re.compile(
    r"\b(?:unlike|than|compared (?:to|with)|instead of|except|besides) (?:the |your )?\Z", re.I | re.A
)
_FORMER = re.compile(r"\b(?:usual |(?:previous|earlier|prior|former) (?:[a-z]++ of )?)\Z", re.ASCII)
# What is named in such an opening clause does not own what is said next, unless a pronoun says so.
_ASIDE = re.compile(
    r"(?:Although|Though|Even though|While|Whereas|After|Before) (?:[^,]|,[0-9])*+, (?=you|I |we |there )",
    re.ASCII,
)
_FROM = re.compile(r"\b(?:from|between) \Z", re.ASCII | re.IGNORECASE)
_UNTIL = re.compile(r" ?- ?| (?:and|to|through|until) ")
_DATED = re.compile("|".join((r"\b(?:19|20)[0-9]{2}\b", *vocabulary.MONTHS)), re.ASCII | re.IGNORECASE)
_OPENS_FIGURES = re.compile(r"(?: [a-z]++)?[ *_]*+[:(][^()\n]{1,40}? (?:against|vs|versus)\b", re.ASCII)
_OPENS_REMARK = re.compile(r"[ *_]*+\(")
# How many sentences back a subject is looked for, and how many items round one that names nothing.
_RECALL = 3
_NEIGHBOURS = 12
# A longer column is cut, and nothing is held against it.
MOST_ROWS = 1000
# A step is one row or place that is looked at. Choosing among a column's rows costs this many more.
_CHOOSING = 30
_SHOWN = 64
# The characters between values that have one owner, and the words between them and it.
_BETWEEN_VALUES = 9
_BEFORE_OWNER = 4


class Name(NamedTuple):
    start: int
    end: int
    # A bit for each label. "Monday to Friday" has five.
    bits: int


class Rows(NamedTuple):
    cells: list[Cell]
    # The names that chose them, if any did.
    bits: int = 0

    @staticmethod
    def of(readings: "list[Rows]") -> "Rows":
        cells = list(dict.fromkeys(cell for rows in readings for cell in rows.cells))
        return Rows(cells, reduce(or_, (rows.bits for rows in readings)))

    @property
    def known(self) -> bool:
        """Whether the answer says which of the column's rows it means."""
        return bool(self.bits) or len(self.cells) == 1


class OutOfSteps(Exception):
    pass


class Scene:
    def __init__(self, answer: Answer, documents: list[Document]) -> None:
        self.answer = answer
        self.documents = [each for each in documents if each.columns]
        self.columns: dict[str, list[Cell]] = {}
        self.home: dict[Record, Document] = {}
        for document in self.documents:
            self.home[document.root] = document
            for column, cells in document.columns.items():
                self.columns.setdefault(column, []).extend(cells)
        self._labels = set[Label]().union(*(document.labels for document in self.documents))
        self._openings = {label[0] for label in self._labels if len(label) > 1}
        self.bits: dict[Label, int] = {}
        self._named: dict[Record, int] = {}
        self._values: dict[Statement, list[Span]] = {}
        self._paired: set[int] = set()
        dates: dict[Statement, list[Name]] = {}
        for mention in answer.mentions:
            value = mention.value
            if isinstance(day := value.readings[0], Day):
                name = Name(value.start, value.end, self._bit((day.key(),)))
                dates.setdefault(mention.statement, []).append(name)
            if (
                other := mention.first or mention.last
            ) and ValueKind.NUMBER is value.kind is other.value.kind:
                self._paired.add(value.start)
            self._values.setdefault(mention.statement, []).append((value.start, value.end))
        self.names = {
            each: sorted(name for name in (*self._names(each.words), *dates.get(each, ())) if name.bits)
            for each in answer.statements
        }
        self._fits: dict[str, list[int]] = {}
        # The last that `rows` gave. Each of a value's places asks for the same.
        self._last: tuple[object, Rows] = None, Rows([])
        # None for no limit.
        self.steps_left: int | None = None

    def spend(self, steps: int) -> None:
        if self.steps_left is not None:
            self.steps_left -= steps
            if self.steps_left < 0:
                raise OutOfSteps

    @cached_property
    def named_again(self) -> int:
        """The names that the answer has more than once."""
        once = again = 0
        for names in self.names.values():
            for name in names:
                once, again = once | name.bits, again | once & name.bits
        return again

    def document_of(self, cell: Cell) -> Document:
        *_, root = cell.record.things()
        return self.home[root]

    def described(self, cell: Cell) -> str | None:
        """Its field, with what the answer calls its record: "price of Lamp"."""
        texts = (text for thing in cell.record.things() for text in _texts_of(thing, cell))
        owner = next(
            (text for text in texts if not self.bits.keys().isdisjoint(labels.labels_of(text))), None
        )
        return (
            (f"{cell.field[:_SHOWN]} of {owner[:_SHOWN]}" if owner else cell.field[:_SHOWN])
            if cell.field
            else None
        )

    def shape(self, cell: Cell) -> tuple[object, ...]:
        """The kinds and units of its values, if they are most of it."""
        figures = self.document_of(cell).figures[cell]
        if 2 * sum(each.end - each.start for each in figures) < len(cell.text):
            return ()
        readings = (each.value.readings[0] for each in figures)
        return tuple(each.unit if isinstance(each, Quantity) else type(each) for each in readings)

    def things(self, bits: int) -> list[Record]:
        return [thing for thing, own in self._named.items() if own & bits]

    def fit(self, cell: Cell) -> int:
        """The names that its record answers to."""
        return reduce(or_, (self._named.get(thing, 0) for thing in cell.record.things()))

    def rows(self, column: str, statement: Statement, span: Span) -> Rows:
        """Those that the words at `span` are said of: all that no other row fits better."""
        if self._last[0] != (column, statement, span):
            self._last = (column, statement, span), Rows.of(self.readings(column, statement, span))
        return self._last[1]

    def readings(self, column: str, statement: Statement, span: Span) -> list[Rows]:
        """The rows under each way of taking the statement."""
        cells = self.columns[column]
        self.spend(_CHOOSING + len(cells))
        if len(cells) > MOST_ROWS:
            return [Rows(cells)]
        if column not in self._fits:
            self._fits[column] = list(map(self.fit, cells))
        rows = list(zip(cells, self._fits[column], strict=True))
        known = reduce(or_, self._fits[column])
        # A name that every row answers to chooses none, so any other goes before it.
        telling = known & ~reduce(and_, self._fits[column])
        owning = telling if telling & self.named_in(statement) else known
        readings = []
        for owners in self._owners(statement, span, owning, cells[0].field) if known else [0]:
            chosen, bits = rows, 0
            for names in (owners, *map(self.named_in, statement.above())):
                if fits := {fit & names for _, fit in chosen} - {0}:
                    best = {fit for fit in fits if not any(fit != other == fit | other for other in fits)}
                    chosen, bits = [row for row in chosen if row[1] & names in best], bits | names & known
            readings.append(Rows([cell for cell, _ in chosen], bits))
        return readings

    def named_in(self, statement: Statement) -> int:
        return _all(self.names[statement])

    def _owners(self, statement: Statement, span: Span, known: int, field: str) -> list[int]:
        """The names that may own what is at `span`, in each way of taking the statement."""
        others = [name for name in self.names[statement] if name.end <= span[0] or name.start >= span[1]]
        if statement.single:
            heading = statement.heading_of(span[0])
            return [_all([*others, *self._names(words_in(self.answer.text, *heading or (0, 0)))])]
        names = [name for name in others if name.bits & known and not self._is_foil(statement, name)]
        if (ends := self._period(statement, names)) and not (names := [n for n in names if n not in ends]):
            return [0]
        if self._is_former(statement, span):
            return [0]
        if names and (span[0] in self._paired or self._sums_up(statement, names, span)):
            # The two numbers of "A against B, 3-1" may each be either's.
            return [name.bits for name in names]
        starts = {name.start for name in others}
        values = [each for each in self._values.get(statement, ()) if each[0] not in starts]
        turn = max(
            (w.end for w in statement.words if w.stem in vocabulary.TURNS and w.end < span[0]), default=0
        )
        if (clause := _ASIDE.match(self.answer.text, statement.start, span[0])) and not any(
            word.stem in vocabulary.PRONOUNS
            for word in statement.words
            if clause.end() <= word.start < span[0]
        ):
            turn = max(turn, clause.end())
        before = _run([name for name in reversed(names) if turn <= name.end <= span[0]], values)
        after = _run([name for name in names if name.start >= span[1]], values)
        linked = bool(after) and self._linked(statement, span, after[0], values)
        if not before:
            if linked:
                return [_all(after)]
            about_another = any(name.end <= span[0] for name in others)
            return [
                0 if about_another else self._context(statement, field),
                *([_all(after)] if after else ()),
            ]
        if not linked:
            return [_all(before)]
        taken = [value for value in values if value[1] <= before[-1].start]
        if taken and self._linked(statement, taken[-1], before[-1], values):
            return [_all(after)]
        return [_all(before), _all(after)]

    def _is_foil(self, statement: Statement, name: Name) -> bool:
        """Whether it is named only for contrast, as in "Unlike the lamp, ..."."""
        text = self.answer.text
        return text.startswith(",", name.end) and bool(
            _FOIL.search(text, max(statement.start, name.start - 24), name.start)
        )

    def _is_former(self, statement: Statement, span: Span) -> bool:
        """Whether it is what a figure changed from, which need not be the named row's."""
        text = self.answer.text
        return bool(_FORMER.search(text, max(statement.start, span[0] - 32), span[0])) or (
            not statement.stems.isdisjoint(vocabulary.CHANGE)
            and text.endswith(" from ", 0, span[0])
            and text.startswith(" to ", span[1])
        )

    def _sums_up(self, statement: Statement, names: list[Name], span: Span) -> bool:
        """Whether it is in the figures after a comparison: "A is dearer than B: $31 against $27"."""
        text, last = self.answer.text, names[-1]
        return (
            len(names) > 1
            and last.end <= span[0]
            and bool(_OPENS_FIGURES.match(text, last.end))
            and bool(_FOIL.search(text, max(statement.start, last.start - 24), last.start))
        )

    def _period(self, statement: Statement, names: list[Name]) -> tuple[Name, ...]:
        """The ends of "from 2021 to 2023", which stand for all that lies between."""
        text = self.answer.text
        for first, last in pairwise(names):
            if (
                _UNTIL.fullmatch(text, first.end, last.start)
                and _FROM.search(text, max(statement.start, first.start - 9), first.start)
                and _DATED.search(text, last.start, last.end)
            ):
                return tuple(name for name in names if first.start <= name.start <= last.start)
        return ()

    def _linked(self, statement: Statement, span: Span, name: Name, values: list[Span]) -> bool:
        """Whether the name owns the values before it, as in "$42 for the lamp" and "9 to 5 on Mondays"."""
        text, end = self.answer.text, span[1]
        for start, stop in values:
            if end <= start <= end + _BETWEEN_VALUES and stop <= name.start:
                end = stop
        between = [word.stem for word in statement.words if end <= word.start < name.start]
        if _PAUSE.search(text, span[1], name.start) or len(between) > _BEFORE_OWNER:
            return False
        if not between or _OPENS_REMARK.match(text, end):
            return True
        owning = [word for word in between if word not in vocabulary.DETERMINERS][-1:]
        return not vocabulary.OWNED_BY.isdisjoint(owning) and "and" not in between

    def _context(self, statement: Statement, field: str) -> int:
        """What a statement that names nothing is about: its pronoun's, or what the lines beside it name."""
        earlier = statement
        for _ in range(_RECALL):
            if earlier.previous is None or earlier.stems.isdisjoint(vocabulary.PRONOUNS):
                break
            earlier = earlier.previous
            if self.names[earlier]:
                return self.named_in(earlier)
        if len(statement.items) > _NEIGHBOURS or statement.stems.isdisjoint(parts(field)):
            return 0
        return reduce(or_, map(self.named_in, statement.items), 0)

    def _names(self, words: list[Word]) -> Iterator[Name]:
        at, stems = 0, [word.stem for word in words]
        while self._labels and at < len(words):
            length, found = self._label_at(words, stems, at)
            if bits := reduce(or_, map(self._bit, found), 0):
                yield Name(words[at].start, words[at + length - 1].end, bits)
            at += length

    def _label_at(self, words: list[Word], stems: list[str], at: int) -> tuple[int, list[Label]]:
        """The longest that opens at this word, and how many words it takes."""
        stem = stems[at]
        for length in range(min(labels.LONGEST, len(words) - at), 1, -1) if stem in self._openings else ():
            if (label := tuple(stems[at : at + length])) in self._labels:
                return length, [label]
        for length in (2, 3) if stem in WEEKDAYS else ():
            last = words[min(at + length, len(words)) - 1]
            if last.stem in WEEKDAYS and _THROUGH.fullmatch(self.answer.text, words[at].end, last.start):
                first = WEEKDAYS.index(stem)
                count = (WEEKDAYS.index(last.stem) - first) % 7 + 1
                return length, [(day,) for day in (WEEKDAYS * 2)[first : first + count]]
        if stem in vocabulary.DAY_GROUPS:
            return 1, [(day,) for day in vocabulary.DAY_GROUPS[stem]]
        if (stem,) in self._labels or stem in WEEKDAYS:
            return 1, [(stem,)]
        if self.answer.text.endswith("#", 0, words[at].start) and (labels.NUMBERED, stem) in self._labels:
            return 1, [(labels.NUMBERED, stem)]
        part = (labels.PROPER if is_capital(self.answer.text, words[at].start) else labels.COMMON, stem)
        return 1, [part] if part in self._labels else []

    def _bit(self, label: Label) -> int:
        if label not in self.bits:
            self.bits[label] = bit = 1 << len(self.bits)
            for document in self.documents:
                for thing in document.labels.get(label, ()):
                    self._named[thing] = self._named.get(thing, 0) | bit
        return self.bits[label]


def _texts_of(thing: Record, but: Cell) -> list[str]:
    return [
        thing.key,
        *(cell.text for cell in thing.cells if cell.field and not cell.literal and cell is not but),
    ]


def _all(names: list[Name]) -> int:
    return reduce(or_, (name.bits for name in names), 0)


def _run(names: list[Name], values: list[Span]) -> list[Name]:
    """The first of these names, and those that follow it with no value between."""
    run = names[:1]
    for name in names[1:]:
        low, high = sorted((run[-1].start, name.start))
        if any(low < start < high for start, _ in values):
            break
        run.append(name)
    return run
