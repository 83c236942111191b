"""What to redact, as `Ledger.open` and `ledger.toml` say it."""

import re
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import entry_points
from typing import TypeAlias

from ledger.errors import InputError
from ledger.redaction import finders
from ledger.redaction.finders import Finder

Choice: TypeAlias = str | Mapping[str, str] | re.Pattern[str] | Callable[[str], Iterable[tuple[int, int]]]

# A file names only a function that its package offers for this, since a ledger may come from anyone.
_ENTRY_POINTS = "claimledger.redactors"


def finders_of(choices: object, where: str) -> list[Finder]:
    if not isinstance(choices, list | tuple):
        raise InputError(f'{where} is a list, such as ["emails", "cards", "credentials"].')
    return [_finder(choice, where) for choice in choices]


def _finder(choice: object, where: str) -> Finder:
    match choice:
        case "emails":
            return finders.emails
        case "cards":
            return finders.cards
        case "credentials":
            return finders.credentials()
        case {"key": str(name), **others} if name and not others:
            return finders.under_key(re.escape(name))
        case {"pattern": str(pattern), **others} if not others:
            try:
                return finders.matching(re.compile(pattern))
            except re.error as error:
                raise InputError(f"{where}: the pattern {pattern!r} cannot be read: {error}.") from None
        case {"function": str(name), **others} if not others:
            for entry in entry_points(group=_ENTRY_POINTS, name=name):
                return finders.given_by(entry.load())
            raise InputError(
                f"{where}: no installed package has the entry point {name!r} in {_ENTRY_POINTS}."
            )
        case re.Pattern():
            return finders.matching(choice)
        case _ if callable(choice):
            return finders.given_by(choice)
    raise InputError(
        f'{where}: {choice!r} is not "emails", "cards" or "credentials",'
        ' nor one "key", "pattern" or "function".'
    )
