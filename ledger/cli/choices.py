"""The options by which commands choose runs, and by which a person signs a decision."""

import os
import sys
from getpass import getpass
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ledger.api.reviewer import Reviewer

PASSPHRASE_VARIABLE = "CLAIMLEDGER_REVIEWER_PASSPHRASE"

WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="KEY=VALUE", help="Only runs with this label. Repeatable."),
]
FromOption = Annotated[
    str | None, typer.Option("--from", metavar="DATE", help="Only runs active on or after this day (UTC).")
]
ToOption = Annotated[
    str | None, typer.Option("--to", metavar="DATE", help="Only runs active on or before this day (UTC).")
]
DatesOption = Annotated[
    str, typer.Option("--dates", metavar="WHICH", help="Go by when a run happened, was recorded, or either.")
]
SignOption = Annotated[
    str | None,
    typer.Option(
        "--sign", metavar="FILE", envvar="CLAIMLEDGER_REVIEWER_KEY", help="Sign with this key of your own."
    ),
]


def reviewer(name: str, key_file: str | None, *, create: bool = False) -> "Reviewer":
    from ledger.api.reviewer import Reviewer
    from ledger.log.keyfile import PassphraseError

    if key_file is None:
        return Reviewer(name)
    try:
        return Reviewer.open(name, key_file, create=create, passphrase=os.environ.get(PASSPHRASE_VARIABLE))
    except PassphraseError:
        if not sys.stdin.isatty():
            raise PassphraseError(
                f"{key_file} needs its passphrase. Put it in {PASSPHRASE_VARIABLE}."
            ) from None
        return Reviewer.open(name, key_file, passphrase=getpass(f"Passphrase of {key_file}: "))
