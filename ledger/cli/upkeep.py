"""`rebuild` and `load`."""

from typing import Annotated

import typer

from ledger.api.ledger import Ledger
from ledger.cli.audits import KeyOption
from ledger.cli.options import DatabaseOption, JsonOption, LedgerOption, for_writing, ledger_path
from ledger.cli.output import counted, print_json, progress, say, warn


def rebuild(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """Make the read models again from the log. It needs no private key, and adds no event."""
    with for_writing(ledger) as log, progress("Rebuilding") as advance:
        size = log.rebuild(progress=advance)
    if as_json:
        print_json({"size": size})
    else:
        say(f"Rebuilt the read models from {counted(size, 'event')}.")


def load(
    export: Annotated[str, typer.Argument(metavar="PATH", help="An export, with its bodies.")],
    key: KeyOption = None,
    database: DatabaseOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify an export and put it into an empty store, with the same checkpoint."""
    path = ledger_path(ledger)
    with (
        progress("Loading") as advance,
        Ledger.load(export, path, key=key, database=database, progress=advance) as log,
    ):
        loaded = {"ledger": path, "origin": log.origin, "vkey": log.vkey, "size": (size := log.size)}
    warn(f"To write to it, {path} needs the private key as log.key. Write to one copy of a log only.")
    if as_json:
        print_json(loaded)
    else:
        say(f"Loaded {counted(size, 'event')} into {path}.")
