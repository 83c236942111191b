"""Sends numbered parcels to their places, in rounds, so that no task has many inputs or a large result."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from ledger.audit.cluster.tasks import Parcel

Pending = TypeVar("Pending")

# Each round joins this many results, and cuts the places into this many ranges.
FAN = 16


def regrouped(
    submit: Callable[..., Pending], held: Sequence[Pending], places: Sequence[int]
) -> Iterator[Pending]:
    """`held` are pending lists of parcels for the rising `places`. Gives such a list for each place."""
    if not places:
        return
    joined = [submit(_joined, *held[at : at + FAN]) for at in range(0, len(held), FAN)]
    if len(places) == 1:
        yield from joined if len(joined) == 1 else regrouped(submit, joined, places)
        return
    step = -(-len(places) // FAN)
    for some in (places[at : at + step] for at in range(0, len(places), step)):
        yield from regrouped(submit, [submit(_bound_for, each, some[0], some[-1]) for each in joined], some)


def _joined(*lists: list[Parcel]) -> list[Parcel]:
    return list(chain.from_iterable(lists))


def _bound_for(parcels: list[Parcel], first: int, last: int) -> list[Parcel]:
    return [parcel for parcel in parcels if first <= parcel[0] <= last]
