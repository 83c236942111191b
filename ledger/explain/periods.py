"""Choosing runs by their labels, and by when they happened or were recorded."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import StrEnum

from ledger.errors import InputError
from projections.events.base import Body, Event
from projections.events.runs import HAPPENED

# The events that tell when a conversation happened.
_IMPORTED = ("import.marked", "trace.settled")
TOLD = ("message.recorded", "answer.served", *_IMPORTED)
_EPOCH = re.compile(r"[0-9]{9,19}(\.[0-9]{1,12})?")


class Dates(StrEnum):
    EITHER = "either"
    HAPPENED = "happened"
    RECORDED = "recorded"


@dataclass(frozen=True)
class Where:
    """Which runs. A run must have every one of `labels`, and be active within the days, which are in UTC.

    `dates` says whether that is by when it "happened", when it was "recorded", or "either". They differ only
    for a run that was imported, or labelled with when it happened.
    """

    labels: Mapping[str, object] = field(default_factory=dict)
    from_date: date | str | None = None
    to_date: date | str | None = None
    dates: Dates | str = Dates.EITHER

    def __post_init__(self) -> None:
        first, last = day_of(self.from_date, "from"), day_of(self.to_date, "to")
        if first and last and first > last:
            raise InputError(f'The "from" date, {first}, is after the "to" date, {last}. Swap them.')
        if self.dates not in tuple(Dates):
            raise InputError(f"Dates are by {', '.join(Dates)}, and not by {str(self.dates)[:40]!r}.")
        # A value that is missing must not widen the choice, least of all for an erasure.
        if not isinstance(self.labels, Mapping) or any(
            not (values := _listed(each)) or any(value in (None, "") for value in values)
            for each in self.labels.values()
        ):
            raise InputError('Give a value for each label to choose by, as in {"subject": "customer-4417"}.')

    def __bool__(self) -> bool:
        return bool(self.labels or self.from_date or self.to_date)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(key, str(value)) for key, each in self.labels.items() for value in _listed(each)]

    def covers(self, first: str, last: str) -> bool:
        """Whether the days overlap those from one time to another."""
        return first[:10] <= str(self.to_date or date.max) and last[:10] >= str(self.from_date or date.min)


def _listed(given: object) -> list[object]:
    return list(given) if isinstance(given, list | tuple | set | frozenset) else [given]


def as_where(given: Where | Mapping[str, object] | None) -> Where:
    return given if isinstance(given, Where) else Where({} if given is None else given)


def parse_where(pairs: Iterable[str], first: str | None, last: str | None, dates: str) -> Where:
    return Where(labels_in(pairs), first or None, last or None, dates)


def labels_in(pairs: Iterable[str]) -> dict[str, list[str]]:
    """From texts such as "subject=customer-4417"."""
    labels: dict[str, list[str]] = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        if not key or not value:
            raise InputError(
                f"{pair[:80]!r} is not a label. Write it as KEY=VALUE, as in subject=customer-4417."
            )
        labels.setdefault(key, []).append(value)
    return labels


def day_of(given: date | str | None, name: str) -> date | None:
    if given is None or (isinstance(given, date) and not isinstance(given, datetime)):
        return given
    if isinstance(given, str) and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", given):
        with suppress(ValueError):
            return date.fromisoformat(given)
    raise InputError(f'The "{name}" date, {str(given)[:40]!r}, is not a day. Write it as in 2031-03-04.')


def time_in(text: str | None) -> str | None:
    """A source's time in RFC 3339, from ISO 8601, a mail date, or seconds to nanoseconds since 1970.

    A time with no zone is taken as UTC. One that cannot be read gives None.
    """
    if text is None:
        return None
    try:
        if _EPOCH.fullmatch(text):
            seconds = Decimal(text)
            while seconds > 10**11:
                seconds /= 1000
            moment = datetime.fromtimestamp(int(seconds), UTC)
        elif text[:4].isdigit():
            moment = datetime.fromisoformat(text)
        else:
            from email.utils import parsedate_to_datetime  # Every start would pay for it.

            moment = parsedate_to_datetime(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def happened(labels: Mapping[str, Sequence[str]], told: Iterable[Event[Body]]) -> tuple[str, str] | None:
    """From when to when, by its source's clock. `told` are the run's events of the types in TOLD.

    What was said after the last import is dated by the ledger's own clock.
    """
    times, since, imported = list(labels.get(HAPPENED, ())), list[str](), False
    for event in told:
        if event.body.TYPE in _IMPORTED:
            since, imported = [], True
        elif given := time_in(getattr(event.body, "source_time", None)):
            times.append(given)
        else:
            since.append(event.time[:19] + "Z")
    return (min(times), max(times + since * imported)) if times else None
