"""Choosing runs by the real value of a label that is stored as a token."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ledger.errors import InputError
from ledger.store import redaction_key
from projections.events.base import Body, Event
from projections.events.runs import RunLabelled
from projections.events.tokens import TOKEN

if TYPE_CHECKING:
    from ledger.redaction.redactor import Redactor


class Hidden(NamedTuple):
    token: str
    key_check: str | None


def hidden_in(events: Iterable[Event[Body]], key: str) -> list[Hidden]:
    return [
        Hidden(label.value, event.body.key_check)
        for event in events
        if isinstance(event.body, RunLabelled)
        for label in event.body.labels
        if label.key == key and TOKEN.search(label.value)
    ]


def redactor_of(folder: Path) -> "Redactor | None":
    """For comparing tokens. Only a ledger's own folder has the key."""
    if not redaction_key.exists(folder):
        return None
    from ledger.redaction.redactor import Redactor

    return Redactor((), lambda: redaction_key.read(folder))


def runs_with(
    folder: Path, key: str, value: str, held: Mapping[str, Sequence[Hidden]], *, surely: bool = False
) -> set[str]:
    """`held` has the label's tokens, by the id of each run.

    A run whose key is not at hand is left out with a warning or, with `surely`, is an error.
    """
    held = {run: hidden for run, hidden in held.items() if hidden}
    redactor, found, unknown = redactor_of(folder) if held else None, set[str](), list[str]()
    for run, hidden in held.items():
        tokens = redactor and redactor.tokens(run)
        if tokens and any(tokens.stands_for(each.token, value) for each in hidden):
            found.add(run)
        elif not tokens or any(each.key_check not in (None, tokens.key_check) for each in hidden):
            unknown.append(run)
    if unknown:
        needed = f"another {redaction_key.FILE} than this folder's" if redactor else redaction_key.FILE
        problem = f"The label {key!r} is redacted in some runs ({len(unknown):,}), which needs {needed}."
        if surely:
            raise InputError(
                f"{problem} Put it in the ledger's folder, or name the runs. One is {unknown[0]}."
            )
        logging.getLogger("claimledger").warning("%s They are left out.", problem)
    return found
