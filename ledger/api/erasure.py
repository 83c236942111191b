"""Erasing runs: the commits that end them, then one scrub of the database's files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ledger.api.connection import Connection
from ledger.api.operations import current_row, person, stated
from ledger.api.oversight.choice import age_of
from ledger.api.oversight.twins import Twins, twins_of
from ledger.errors import ConflictError, StorageError
from ledger.store import owed_scrub
from ledger.store.directory import SETTINGS
from ledger.store.tables import Session
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow, Views

# Other writers get their turn between commits.
_RUNS_PER_COMMIT = 200


@dataclass(frozen=True)
class Erasure:
    run: str
    # The `run.erased` event.
    index: int
    # False on PostgreSQL, where the rows are deleted and their bytes are the server's to clear.
    physical: bool
    # The ids of the runs that were erased with it, as they held the same conversation; and of those that hold
    # a longer or a shorter one, which were left.
    twins: tuple[str, ...] = ()
    overlapping: tuple[str, ...] = ()


def erase(
    connection: Connection, targets: Sequence[RunRow], reason: str, by: str | None, wait: float
) -> list[Erasure]:
    physical = connection.directory.settings().database is None
    end = partial(_end, by=person(by), reason=stated(reason), physical=physical)
    least, store = connection.directory.settings().retain_days, connection.store()
    twins = {run.id: connection.read(partial(_checked, run, least)) for run in targets}
    runs = list(dict.fromkeys([*twins, *(other for each in twins.values() for other in each.same)]))
    if not runs:
        return []
    try:
        store.check_room_to_scrub()
    except StorageError as error:
        raise StorageError(f"Nothing was erased. {error}") from None
    erased: list[Erasure] = []
    for start in range(0, len(runs), _RUNS_PER_COMMIT):
        erased += connection.commit(partial(end, runs=runs[start : start + _RUNS_PER_COMMIT]))
    connection.drop_scratch()
    try:
        store.scrub(wait)
    except StorageError as error:
        raise StorageError(
            f"The erasure is recorded, but the erased bytes are not gone yet. {error}"
            " Then erase again, or the next writer that opens the ledger will finish the job."
        ) from None
    found = ((each, twins.get(each.run, Twins())) for each in erased)
    return [
        replace(each, twins=kin.same, overlapping=tuple(run for run in kin.overlapping if run not in runs))
        for each, kin in found
    ]


def _checked(run: RunRow, least: int, session: Session) -> Twins:
    twins = twins_of(session, run)
    for each in (run, *filter(None, map(Views(session).run, twins.same))):
        _refuse_if_held(each)
        if least and each.erased is None and (age := age_of(session, each).days) < least:
            raise ConflictError(
                f"Run {each.id} ended {max(age, 0):,} days ago, and this ledger keeps runs for {least:,}"
                f" (retain_days in {SETTINGS})."
            )
    return twins


def _end(
    transaction: Transaction, runs: Sequence[str], by: str, reason: str, physical: bool
) -> list[Erasure]:
    erased = []
    for run in runs:
        row = current_row(transaction, run)
        _refuse_if_held(row)
        index = transaction.erase(row, by, reason) if row.erased is None else row.erased
        erased.append(Erasure(run, index, physical))
    if physical:
        owed_scrub.owe(transaction.session(), [each.index for each in erased])
    return erased


def _refuse_if_held(run: RunRow) -> None:
    if run.held is not None:
        raise ConflictError(f"Run {run.id} is under the hold of event {run.held}. Release it first.")
