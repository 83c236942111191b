"""Holds a value against the field of the thing that it is said of."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from projections.events.quotes import ValueKind
from projections.values.v1 import numerals
from projections.values.v1.readings import EXACT, Quantity
from projections.values.v2 import vocabulary
from projections.values.v2.documents import Origin, Spot
from projections.values.v2.fields import Fields, Named
from projections.values.v2.mentions import Mention
from projections.values.v2.queries import Match
from projections.values.v2.records import Cell, Record
from projections.values.v2.scene import Rows, Scene
from projections.values.v2.statements import Statement
from projections.values.v2.words import is_digits, is_small_letters, parts, stems

MOST_PLACES = 200
_MOST_TWINS = 4
# A count below this follows from its neighbours too often by chance.
_COMMON = 200
# A record with so many whole numbers is the likely source of any that are said of it.
_FEWEST_FIGURES = 5


class Binding(NamedTuple):
    """With neither, the evidence says nothing of the value."""

    # The places that support it. The first few fit equally well, and better than the rest.
    matches: list[Match]
    tied: int = 0
    # The cells that hold something else.
    against: list[Cell] | None = None
    # The value counts what a field counts, so it is that field's and no sum that happens to fit.
    direct: bool = False
    # It is held against the whole record of those cells, and no one field.
    whole: bool = False


class _Field(NamedTuple):
    """What the words beside a value give it as."""

    # Every cell that they may mean, and those that they plainly do.
    cells: Collection[Cell]
    held: list[Cell]
    # They are its own noun or unit, and not a label before it.
    direct: bool


class Binder:
    def __init__(self, scene: Scene) -> None:
        self._scene, self.fields = scene, Fields(scene)
        # The cells whose values a statement has given. A further value there is of something else.
        self._given: dict[Statement, set[Cell]] = defaultdict(set)
        self._records: dict[Mention, set[Record]] = {}

    def bind(self, mention: Mention, matches: list[Match]) -> Binding:
        field = self._field(mention)
        if twins := self._twins(mention, matches):
            return Binding([], against=twins, direct=True)
        own = [each for each in matches if each.spot.cell in field.cells] or self._cut_short(
            mention, field.cells
        )
        if own:
            prose = [
                each for each in matches if not each.spot.cell.field and not (field.held or field.direct)
            ]
            return self._ranked(mention, own + prose)._replace(direct=field.direct)
        if not field.cells and (lacking := self._lacking(mention, matches)):
            return Binding([], against=lacking, whole=True)
        if mention.value.slight:
            return Binding(
                [], against=None if self._excused(mention, matches, field) else field.held, direct=True
            )
        if others := [each for each in matches[:MOST_PLACES] if self._may_be(mention, each, field)]:
            return self._ranked(mention, others)
        # Each place that has the value is another thing's.
        held = field.held or (self.rows(matches[0].spot.cell.column, mention).cells if matches else [])
        if matches and (len(matches) > MOST_PLACES or not self._given[mention.statement].isdisjoint(held)):
            return self._ranked(mention, matches[:MOST_PLACES])
        return Binding([], against=held, direct=field.direct and bool(field.held) and _is_common(mention))

    def _twins(self, mention: Mention, matches: list[Match]) -> list[Cell]:
        """The fields that it is given as, if it is only in their twins: `gross_pay` for the net pay."""
        twins: list[Cell] = []
        for match in matches if len(matches) <= _MOST_TWINS and not mention.value.slight else ():
            cell = match.spot.cell
            found = [
                other
                for other in (cell.record.cells if cell.column in self._scene.columns else ())
                if other.field
                and self.fields.is_twin_meant(cell.column, other.column, mention)
                and self._scene.shape(other) == self._scene.shape(cell)
                and not self._is_given(other, mention.statement)
            ]
            if not found:
                return []
            twins += found
        return twins

    def _is_given(self, cell: Cell, statement: Statement) -> bool:
        documents = [self._scene.document_of(cell)]
        queries = (each.query for each in self._scene.answer.mentions_in(statement))
        return any(match.spot.cell is cell for query in queries for match in query.matches(documents))

    def _field(self, mention: Mention) -> _Field:
        direct, named = self._named(mention)
        rows = {column: self.rows(column, mention) for column in named}
        sure = [column for column, how in named.items() if how >= Named.BY_NOUN and rows[column].known]
        if direct and mention.value.kind is not ValueKind.NUMBER and mention.noun:
            # A unit alone names no field: a percentage need not be `daily_change_percent`.
            spare = mention.statement.stems.difference(mention.noun[:1])
            sure = [
                each for each in sure if named[each] is Named.WHOLLY or self.fields.mentioned(each, spare)
            ]
        if (direct or mention.value.slight) and (
            wholly := [each for each in sure if named[each] is Named.WHOLLY]
        ):
            sure = wholly
            rows = {column: rows[column] for column in (wholly if mention.value.slight else rows)}
        sure.sort(key=lambda column: (not rows[column].bits, -named[column]))
        cells = dict.fromkeys(cell for each in rows.values() for cell in each.cells)
        return _Field(cells.keys(), [cell for column in sure for cell in rows[column].cells], direct)

    def rows(self, column: str, mention: Mention) -> Rows:
        return self._scene.rows(column, mention.statement, (mention.value.start, mention.value.end))

    def _named(self, mention: Mention) -> tuple[bool, dict[str, Named]]:
        """The columns that it is given as, and whether its own noun or unit names them."""
        number = mention.query.number
        if mention.compares and mention.value.slight:
            return False, {}
        ways = [(False, mention.label)] if not (mention.value.slight and mention.noun) else []
        if number and not mention.query.money:
            dimension = vocabulary.DIMENSIONS.get(number.unit)
            ways.insert(0, (True, (dimension,) if dimension else mention.noun))
            if fuller := self._named_in_full(mention):
                return True, fuller
        for direct, words in ways:
            named = self.fields.named_by(words, head_first=direct) if words else {}
            if named := {column: how for column, how in named.items() if self._is_like(mention, column)}:
                return direct, named
        return False, {}

    def _named_in_full(self, mention: Mention) -> dict[str, Named]:
        """The columns that its noun names with the words that go on from it: `shots_on_target`."""
        if not mention.complement:
            return {}
        named = self.fields.named_by((*mention.complement, *mention.noun), head_first=True)
        measured = mention.value.kind is ValueKind.MEASURE
        return {
            column: how
            for column, how in named.items()
            if how is Named.WHOLLY
            and (measured or self.fields.mentioned(column, frozenset(mention.noun)))
            and self._is_like(mention, column)
        }

    def _is_like(self, mention: Mention, column: str) -> bool:
        """Whether the column holds values of its kind."""
        cell, own = self._scene.columns[column][0], mention.value.readings[0]
        figures = self._scene.document_of(cell).figures[cell]
        # The 12 of "trailing 12 months" may be part of the field's name.
        if (
            isinstance(own, Quantity)
            and mention.value.slight
            and own.written().size in set(map(_number_of, parts(cell.field)))
        ):
            return False
        if len(figures) != 1 or not isinstance(own, Quantity):
            return any(type(own) is type(each.value.readings[0]) for each in figures) and not isinstance(
                own, Quantity
            )
        figure = figures[0]
        if mention.query.money and figure.currencies == frozenset():
            return False
        return isinstance(figure.value.readings[0], Quantity) and 2 * (figure.end - figure.start) >= len(
            cell.text
        )

    def _cut_short(self, mention: Mention, cells: Collection[Cell]) -> list[Match]:
        """People drop decimals as well as round them. That is allowed only of the field that they name."""
        number, cut = mention.query.number, []
        if number is None or mention.query.money or mention.value.slight:
            return []
        written = number.written()
        for cell in cells:
            document = self._scene.document_of(cell)
            for figure in document.figures[cell]:
                own = figure.value.readings[0]
                if (
                    not isinstance(own, Quantity)
                    or own.negative != number.negative
                    or own.unit
                    or figure.unit
                ):
                    continue
                if 0 < EXACT.subtract(own.size, written.size) < written.step <= 1:
                    cut.append(Match(Spot(document, cell, figure), EXACT.multiply(own.size, number.factor)))
        return cut

    def _lacking(self, mention: Mention, matches: list[Match]) -> list[Cell]:
        """The figures of the thing named just before "7 of 14" or "7-14", if this number is none of them."""
        first, last = mention.first or mention, mention.last or mention
        if first is last:
            return []
        statement, text = mention.statement, mention.statement.answer
        names = [name for name in self._scene.names[statement] if name.end <= first.value.start]
        # "5-7 days" is a range.
        ranged = text[first.value.end : last.value.start] not in (" of ", " for ") and (
            text[first.value.end] != "-" or is_small_letters(text[last.value.end + 1 : last.value.end + 2])
        )
        if (
            ranged
            or not names
            or statement.supposed
            or not ValueKind.NUMBER is first.value.kind is last.value.kind
        ):
            return []
        named = self._scene.named_in(statement)
        if any(not each.spot.cell.field or self._scene.fit(each.spot.cell) & named for each in matches):
            return []
        own = (thing for thing in self._scene.things(names[-1].bits) if thing.parent)
        figures = ([cell for cell in thing.cells if is_digits(cell.text)] for thing in own)
        return next((cells for cells in figures if len(cells) >= _FEWEST_FIGURES), [])

    def _excused(self, mention: Mention, matches: list[Match], field: _Field) -> bool:
        """A small number is too common to be held to a field, unless it is plainly given as that field's."""
        statement = mention.statement
        if statement.supposed or statement.proposed or statement.stems & vocabulary.PROPOSING:
            return True
        if mention.follows and self._records.get(mention.follows, set()).isdisjoint(
            cell.record for cell in field.held
        ):
            return True
        # "That one" counts nothing.
        if mention.words_before and mention.words_before[-1].stem in vocabulary.DETERMINERS - {"a", "an"}:
            return True
        # The 5 of "4 out of 5" is the scale, and the ends of "2 or 3" are not meant exactly.
        return bool(mention.first or mention.last) or any(self._said_so(mention, each) for each in matches)

    def _said_so(self, mention: Mention, match: Match) -> bool:
        """Whether prose has the value with one of the same words beside it."""
        cell, figure = match.spot.cell, match.spot.figure
        if cell.column in self._scene.columns and figure.end - figure.start == len(cell.text):
            return False
        beside = stems(cell.text[max(0, figure.start - 24) : figure.end + 24])
        asked = match.spot.document.source.origin is Origin.USER
        return asked or not {*mention.noun, *mention.label}.isdisjoint(beside)

    def _may_be(self, mention: Mention, match: Match, field: _Field) -> bool:
        """Whether the value may have come from this place, which is not the field that it is given as."""
        cell, held = match.spot.cell, field.held
        if cell.column not in self._scene.columns or match.spot.document.source.origin is not Origin.RESULT:
            return True
        # One identifier or date is often given beside another, and names its own record.
        names = self._scene.names[mention.statement]
        names_itself = mention.value.kind in (ValueKind.IDENTIFIER, ValueKind.DATE) or any(
            name.start <= mention.value.start < name.end for name in names
        )
        if names_itself and not any(cell.column == each.column for each in held):
            return True
        rows = self.rows(cell.column, mention)
        if cell not in rows.cells and self._are_rivals(mention, match, rows.cells):
            return names_itself and bool(rows.bits & self._scene.fit(cell))
        others = self._scene.answer.mentions_in(mention.statement)
        spare = mention.statement.stems.difference(*(each.noun for each in others if each is not mention))
        if not held or self.fields.mentioned(cell.column, spare):
            return True
        return not field.direct and not any(cell.record is each.record for each in held)

    def _are_rivals(self, mention: Mention, match: Match, cells: list[Cell]) -> bool:
        """Whether those cells give the same fact as this place does, of other things.

        In a list of names and values each row gives another fact: only the words beside a value say which.
        """
        cell, statement = match.spot.cell, mention.statement
        shape = self._scene.shape(cell)
        if not shape or not any(self._scene.shape(each) == shape for each in cells):
            return False
        if not vocabulary.ANY_FIELD.issuperset(parts(cell.field)) or statement.single:
            return True
        beside = {*mention.label, *mention.noun}
        return any(not beside.isdisjoint(stems(own.text)) for each in cells for own in each.record.cells)

    def _ranked(self, mention: Mention, matches: list[Match]) -> Binding:
        statement = mention.statement
        if len(matches) > 1:
            near = self._scene.named_in(statement)
            far = near
            for each in (*statement.above(), *statement.items[:12]):
                far |= self._scene.named_in(each)
            fits = [self._fit(mention, match, near, far) for match in matches[:MOST_PLACES]]
            order = sorted(range(len(fits)), key=lambda at: fits[at], reverse=True)
            matches, tied = [matches[at] for at in order], fits.count(max(fits))
        else:
            tied = 1
        self._given[statement].update(match.spot.cell for match in matches[:tied])
        self._records[mention] = {match.spot.cell.record for match in matches[:tied]}
        return Binding(matches, tied)

    def _fit(self, mention: Mention, match: Match, near: int, far: int) -> tuple[int, ...]:
        """How well a place fits: by the names that it answers to, then its words, then its kind."""
        cell, figure = match.spot.cell, match.spot.figure
        fit = self._scene.fit(cell)
        if cell.field:
            words = 2 * self.fields.mentioned(cell.column, mention.statement.stems)
        else:
            beside = set(stems(cell.text[max(0, figure.start - 60) : figure.end + 60])) - vocabulary.FUNCTION
            words = len(beside & mention.statement.stems)
        return (
            (fit & near).bit_count(),
            (fit & far).bit_count(),
            match.unrounded is None,
            words,
            match.spot.document.source.origin is not Origin.SYSTEM,
        )


def _is_common(mention: Mention) -> bool:
    number = mention.query.number
    return mention.value.kind is ValueKind.NUMBER and number is not None and number.size < _COMMON


def _number_of(part: str) -> Decimal:
    return Decimal(part if part.isdigit() else numerals.WORDS.get(part, -1))
