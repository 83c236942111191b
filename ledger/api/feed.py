"""Following the log: as an iterator, or as an application that the runners of `eventsourcing` can follow."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from eventsourcing.application import Application
from eventsourcing.persistence import ApplicationRecorder, InfrastructureFactory, Mapper
from eventsourcing.utils import Environment

from ledger.api import records
from ledger.api.connection import Connection, connect
from ledger.api.oversight import choice
from ledger.errors import InputError
from ledger.explain.periods import Where
from ledger.store.feed import LogMapper, LogRecorder, LogSubscription
from ledger.store.history import EventRecord
from ledger.store.views import RunRow
from projections.events import catalogue
from projections.events.base import VERDICT, Verdict


def follow(
    connection: Connection, after: int | None, types: Iterable[str] | str | None, timeout: float | None
) -> Iterator[EventRecord]:
    if after is not None and (not isinstance(after, int) or after < -1):
        raise InputError(f"after={after!r} is not an event's index. Leave it out to start at the first.")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout >= 0):
        raise InputError(f"timeout={timeout!r} is not a number of seconds. Leave it out to wait for ever.")
    topics = (types,) if isinstance(types, str) else tuple(types or ())
    known = sorted({VERDICT, *catalogue.inputs()})
    for topic in topics:
        if topic not in known:
            raise InputError(f"{topic!r} is not a type of event. The types are {', '.join(known)}.")
    subscription = LogSubscription(
        LogRecorder(connection.store),
        None if after is None else after + 1,
        topics,
        math.inf if timeout is None else timeout,
    )
    return map(LogMapper().to_domain_event, subscription)


def new_verdicts(
    connection: Connection, size: int, run: RunRow | None, wanted: Callable[[Verdict], bool], where: Where
) -> Iterator[records.VerdictRecord]:
    """Those from index `size` on, as they are committed."""
    for event in follow(connection, size - 1, VERDICT, None):
        if isinstance(event.body, Verdict) and wanted(event.body) and (run is None or run.id == event.run):
            row = records.run_row(connection, event.run)
            fits = connection.read(partial(choice.fits, connection, where, row))
            if fits and (opened := connection.read(partial(records.opening, run=row))):
                named = partial(records.verdict_record, event=event, run_name=opened.name, verdict=event.body)
                yield connection.read(named)


class LedgerApplication(Application[str]):
    """A ledger, read-only, as the `application_class` of an `eventsourcing` projection runner.

    It is the one that CLAIMLEDGER_DIR names in `env` or the environment, or else ./.claimledger. Its domain
    events are EventRecords, its topics their types, and a notification's id is the event's index plus one.
    """

    name = "claimledger"
    log_section_size = 1000

    def construct_factory(self, env: Environment) -> InfrastructureFactory:
        # PERSISTENCE_MODULE says where the follower keeps its view, and nothing about the ledger.
        return InfrastructureFactory.construct(Environment())

    def construct_mapper(self) -> Mapper[str]:
        return LogMapper()

    def construct_recorder(self) -> ApplicationRecorder:
        path = self.env.get("CLAIMLEDGER_DIR") or ".claimledger"
        self._connection = connect(path, False, None, None, None, None, read_only=True)
        return LogRecorder(self._connection.store)

    def close(self) -> None:
        super().close()
        self._connection.close()
