"""Erasing runs: the commits that end them, then one scrub of the database's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ledger.api.connection import Connection
from ledger.api.operations import current_row, person, stated
from ledger.errors import ConflictError, StorageError
from ledger.store import owed_scrub
from ledger.store.transaction import Transaction
from ledger.store.views import RunRow

# Other writers get their turn between commits.
_RUNS_PER_COMMIT = 200


@dataclass(frozen=True)
class Erasure:
    run: str
    # The `run.erased` event.
    index: int
    # False on PostgreSQL, where the rows are deleted and their bytes are the server's to clear.
    physical: bool


def erase(
    connection: Connection, targets: Sequence[RunRow], reason: str, by: str | None, wait: float
) -> list[Erasure]:
    physical = connection.directory.settings().database is None
    end = partial(_end, by=person(by), reason=stated(reason), physical=physical)
    runs, store = list(dict.fromkeys(run.id for run in targets)), connection.store()
    for run in targets:
        _refuse_if_held(run)
    if not runs:
        return []
    try:
        store.check_room_to_scrub()
    except StorageError as error:
        raise StorageError(f"Nothing was erased. {error}") from None
    erased: list[Erasure] = []
    for start in range(0, len(runs), _RUNS_PER_COMMIT):
        erased += connection.commit(partial(end, runs=runs[start : start + _RUNS_PER_COMMIT]))
    try:
        store.scrub(wait)
    except StorageError as error:
        raise StorageError(
            f"The erasure is recorded, but the erased bytes are not gone yet. {error}"
            " Then erase again, or the next writer that opens the ledger will finish the job."
        ) from None
    return erased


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
