"""The options that commands share, and the ledger that they lead to.

The API is imported when a ledger is opened, so that `--help` and `verify` start without it.
"""

import os
import sys
from getpass import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.output import warn
from ledger.files import narrowed, read_bytes, read_text, verbatim_text

if TYPE_CHECKING:
    from ledger.api.connection import Creation
    from ledger.api.ledger import Ledger
    from ledger.api.run import Run

DEFAULT_RUN = "default"

LedgerOption = Annotated[
    str | None,
    typer.Option(
        "--ledger", metavar="DIR", help="The ledger. Default: $CLAIMLEDGER_DIR, else ./.claimledger."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
RunOption = Annotated[str, typer.Option("--run", metavar="NAME", help="The run to record in.")]
ScopeOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sub-agent to record it for. Nest them with /.")
]
DatabaseOption = Annotated[
    str | None, typer.Option(metavar="URL", help="Keep it in PostgreSQL: postgresql://user@host/name.")
]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's name or id.")]


def ledger_path(option: str | None) -> str:
    """No shell has read an MCP client's configuration or a service's environment, so `~` is expanded here."""
    return os.path.expanduser(option or os.environ.get("CLAIMLEDGER_DIR") or ".claimledger")


def for_reading(option: str | None) -> "Ledger":
    """It must exist. Nothing on disk changes, and no private key is needed."""
    return _ledger(option, read_only=True)


def for_searching(option: str | None) -> "Ledger":
    """A ledger's index is brought up to date where it is, so that the next search is quick."""
    from ledger.store.directory import Directory

    return _ledger(option, read_only=Directory(ledger_path(option)).is_export())


def for_writing(option: str | None) -> "Ledger":
    """It must exist."""
    return _ledger(option)


def for_recording(option: str | None) -> "Ledger":
    """A missing one is made when it is first used, so read the input before that."""
    from ledger.api.connection import Creation

    return _ledger(option, Creation(announce=lambda: warn(f"Created a new ledger in {ledger_path(option)}.")))


def _ledger(option: str | None, creation: "Creation | None" = None, *, read_only: bool = False) -> "Ledger":
    from ledger.api.connection import Connection, to_export
    from ledger.api.ledger import Ledger
    from ledger.store.directory import Directory

    ask = (lambda: getpass("Passphrase of the ledger's key: ")) if sys.stdin and sys.stdin.isatty() else None
    directory = Directory(ledger_path(option))
    if read_only and directory.is_export():
        return Ledger(to_export(directory))
    connection = Connection(directory, creation, read_only=read_only, passphrase=ask)
    if creation is None:
        connection.store()
    return Ledger(connection)


def within(run: "Run", scope: str | None) -> "Run":
    return run if scope is None else run.scope(scope)


def text_argument(text: str) -> str:
    """The words themselves, or standard input for "-", with any stray bytes as they came."""
    return verbatim_text(narrowed(read_bytes("-"))) if text == "-" else text


def json_option(option: str | None) -> str | None:
    """The JSON itself, or the file that holds it."""
    return option if option is None or option.lstrip().startswith(("{", "[")) else read_text(option)
