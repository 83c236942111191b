"""Erasing by label, by age or by name, and passing over the runs that must stay."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from ledger.api import disclosures, erasure
from ledger.api.connection import Connection
from ledger.api.oversight import choice
from ledger.api.oversight.twins import twins_of
from ledger.audit.certificates import certificate_of
from ledger.errors import InputError
from ledger.explain.periods import Where
from ledger.store.tables import Session
from ledger.store.views import RunRow, Views


@dataclass(frozen=True)
class ErasureReport:
    """Each list has the ids of runs."""

    dry_run: bool
    # Those that were chosen, and their twins: erased, or to be.
    erased: tuple[str, ...]
    # Chosen and left: under a hold, or within the ledger's `retain_days`. A twin that must stay keeps its run
    # too.
    held: tuple[str, ...]
    retained: tuple[str, ...]
    # Not chosen, but they hold part of the same conversation as one that is erased.
    overlapping: tuple[str, ...]
    # How many runs lack a label that was chosen by, as all of release 1.0 do. `search` may find them.
    unlabelled: int
    # For `json.dump`, and then `verify`. None if nothing was erased.
    certificate: dict[str, Any] | None = None


def erase_where(
    connection: Connection,
    where: Where,
    named: Sequence[RunRow] | None,
    older_than: int | None,
    reason: str,
    by: str | None,
    dry_run: bool,
    wait: float,
) -> ErasureReport:
    if older_than is not None and (type(older_than) is not int or not 0 <= older_than < 365_000):
        raise InputError("Give the age as a whole number of days.")
    if not where and older_than is None and named is None:
        raise InputError("That would erase every run. Choose some by a label, by dates, by age or by name.")
    due: dict[str, RunRow] = {}
    held, retained, overlapping = list[str](), list[str](), set[str]()
    least = connection.directory.settings().retain_days

    def weigh(row: RunRow, session: Session) -> None:
        if row.erased is not None or (
            older_than is not None and choice.age_of(session, row) < timedelta(older_than)
        ):
            return
        twins = twins_of(session, row)
        family = [row, *filter(None, map(Views(session).run, twins.same))]
        if any(each.held is not None for each in family):
            held.append(row.id)
        elif least and any(choice.age_of(session, each) < timedelta(least) for each in family):
            retained.append(row.id)
        else:
            due.update({each.id: each for each in family})
            overlapping.update(twins.overlapping)

    for row in _chosen(connection, where, named):
        connection.read(partial(weigh, row))
    erased = [] if dry_run else erasure.erase(connection, list(due.values()), reason, by, wait)
    others = tuple(sorted(overlapping - due.keys()))
    return ErasureReport(
        dry_run,
        tuple(due),
        tuple(held),
        tuple(retained),
        others,
        choice.lacking(connection, where),
        certificate(connection, erased),
    )


def _chosen(connection: Connection, where: Where, named: Sequence[RunRow] | None) -> Iterable[RunRow]:
    """In the order opened. Runs that are only named are found without a walk over the rest."""
    by_id = {row.id: row for row in named or ()}
    if named is not None and not where:
        return sorted(by_id.values(), key=lambda row: row.first)
    return (row for row in choice.chosen(connection, where, surely=True) if named is None or row.id in by_id)


def certificate(connection: Connection, erased: list[erasure.Erasure]) -> dict[str, Any] | None:
    if not all(isinstance(each, erasure.Erasure) for each in erased):
        raise InputError("Give what `erase` or `erase_many` returned. `erase_where` gives its own.")
    return certificate_of(disclosures.prove(connection, each.index) for each in erased) if erased else None
