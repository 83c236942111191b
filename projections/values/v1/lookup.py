"""Finding one value of an answer in an index: as it is, or as what a figure there rounds to."""

from decimal import Decimal
from typing import NamedTuple

from projections.events.quotes import ValueStatus
from projections.values.v1.hedges import rounding_ranges, signed_forms
from projections.values.v1.index import Index
from projections.values.v1.readings import EXACT, Quantity, Value, size_of


class Match(NamedTuple):
    status: ValueStatus
    place: int
    # What a rounded value was rounded from, in the value's own unit.
    figure: Decimal | None = None


def same(index: Index, value: Value) -> int | None:
    """The place of the same value, however it is spelled."""
    place = index.first_of(value.needs())
    if place is None:
        for keys in value.assembled():
            if all(key in index for key in keys):
                return index.first_of(keys)
    return place


def look_up(index: Index, text: str, value: Value) -> Match | None:
    place = same(index, value)
    if place is None:
        place = index.first_of(form.key() for form in signed_forms(text, value))
    if place is not None:
        return Match(ValueStatus.QUOTED, place)
    for form, low, high in () if value.slight else rounding_ranges(text, value):
        if key := index.between(low, high):
            first, figure = value.readings[0], None
            if isinstance(first, Quantity) and form.size:
                figure = EXACT.divide(EXACT.multiply(size_of(key), first.size), form.size)
            return Match(ValueStatus.ROUNDED, index[key], figure)
    return None


def taken_as(index: Index, text: str, value: Value) -> tuple[Value, ...]:
    """The value itself, or its parts where the index has each of them and not the whole."""
    if not value.readings:
        return ()
    if not value.parts or value.slight or look_up(index, text, value):
        return (value,)
    all_found = all(part.slight or look_up(index, text, part) for part in value.parts)
    return value.parts if all_found else (value,)
