"""A run's labels: whose conversation it is, with which model, and whatever else it should be found by."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import TypeAlias
from uuid import UUID

from ledger.api.content import as_name
from ledger.api.journal import Journal
from ledger.errors import ConflictError, InputError, NotFoundError
from ledger.store.history import labels_of
from ledger.store.transaction import Transaction
from ledger.store.views import Views
from projections.events.runs import HAPPENED, Label, RunLabelled

# For each key a text, an integer or a UUID, or a list of those. None is no value.
Labels: TypeAlias = Mapping[str, object]


def pairs_of(labels: Labels | None) -> list[tuple[str, str]]:
    """Each key with each of its values, once."""
    if not isinstance(labels, Mapping | None):
        raise InputError('Give labels as a mapping, as in {"subject": "customer-4417"}.')
    pairs = []
    for given, values in (labels or {}).items():
        key = as_name(given, "label's key")
        if "=" in key:
            raise InputError(f'The label\'s key {key[:80]!r} holds "=", which parts a key from its value.')
        several: Iterable[object] = values if isinstance(values, list | tuple | set | frozenset) else [values]
        pairs += [(key, _value(key, each)) for each in several if each is not None]
    return list(dict.fromkeys(pairs))


def add(journal: Journal, labels: Labels | None) -> None:
    """Record those that the run lacks. If it has them all, no lock is taken."""
    pairs = pairs_of(labels)
    if pairs and (redactor := journal.redactor()):
        redacted = (redactor.label(journal.id, Label(key=key, value=value)) for key, value in pairs)
        pairs = [(each.key, each.value) for each in redacted]

    def work(transaction: Transaction) -> None:
        run = journal.opened(transaction)
        row = Views(transaction.session()).run(run)
        assert row is not None
        if lacking := _lacking(pairs, labels_of(transaction.session(), row)):
            transaction.append(run, RunLabelled(labels=lacking))

    if pairs and _lacking(pairs, held(journal)):
        journal.connection.commit(work)
    elif pairs:
        journal.connection.await_standby()


def held(journal: Journal) -> dict[str, list[str]]:
    with suppress(NotFoundError):
        return journal.connection.read(
            lambda session: labels_of(session, row) if (row := journal.row(session)) else {}
        )
    return {}


def _lacking(pairs: list[tuple[str, str]], held: dict[str, list[str]]) -> tuple[Label, ...]:
    lacking = tuple(Label(key=key, value=value) for key, value in pairs if value not in held.get(key, ()))
    times = [*held.get(HAPPENED, ()), *(label.value for label in lacking if label.key == HAPPENED)]
    if len(times) > 1:
        raise ConflictError(f"A run happened once: at {times[0]}, and so not at {times[1]}.")
    return lacking


def _value(key: str, value: object) -> str:
    if key == HAPPENED:
        try:
            moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else str(value))
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            raise InputError(
                f'The label "happened" is {str(value)[:80]!r}. Give a time such as 2026-07-14T09:30:00Z.'
            ) from None
        return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
    whole = isinstance(value, int | UUID) and not isinstance(value, bool)
    return as_name(str(value) if whole else value, f"value of the label {key[:80]!r}")
