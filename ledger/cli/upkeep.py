"""`init`, `load`, `checkpoint`, `rebuild` and `raise-versions`: keeping a ledger."""

import sys
from base64 import b64encode
from typing import Annotated

import typer

from ledger.api.ledger import Ledger
from ledger.cli.audits import KeyOption
from ledger.cli.options import (
    DatabaseOption,
    JsonOption,
    LedgerOption,
    RunArgument,
    for_reading,
    for_writing,
    ledger_path,
)
from ledger.cli.output import counted, print_json, print_result, progress, warn
from ledger.errors import ConflictError
from ledger.log.checkpoint import parse_checkpoint
from ledger.store.directory import Directory


def init(
    origin: Annotated[
        str | None, typer.Option(metavar="NAME", help="The log's public name, such as example.com/support.")
    ] = None,
    database: DatabaseOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a new ledger, with a new key. Set CLAIMLEDGER_PASSPHRASE to encrypt the key file."""
    path = ledger_path(ledger)
    if Directory(path).exists():
        raise ConflictError(f"{path} is already a ledger. Name another folder with --ledger.")
    with Ledger.open(path, create=True, origin=origin, database=database) as log:
        told = f"The ledger {log.origin} is ready in {path}. Give its public key to whoever will check it:"
        print_result(as_json, {"ledger": path, "origin": log.origin, "vkey": log.vkey}, told, log.vkey)


def checkpoint(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """Print the latest signed checkpoint. Keep it elsewhere, and give it to `verify --since` later."""
    with for_reading(ledger) as log:
        note = log.checkpoint()
    parsed, _ = parse_checkpoint(note.encode())
    if as_json:
        root = b64encode(parsed.root).decode()
        print_json({"origin": parsed.origin, "size": parsed.size, "root": root, "checkpoint": note})
    else:
        # The bytes are signed, so they must not pass through the locale's encoding.
        sys.stdout.buffer.write(note.encode())


def rebuild(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """Make the read models again from the log. It needs no private key, and adds no event."""
    with for_writing(ledger) as log, progress("Rebuilding") as advance:
        size = log.rebuild(progress=advance)
    print_result(as_json, {"size": size}, f"Rebuilt the read models from {counted(size, 'event')}.")


def load(
    export: Annotated[str, typer.Argument(metavar="PATH", help="An export, with its bodies.")],
    key: KeyOption = None,
    erasures: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A certificate of erasures made since. Repeatable."),
    ] = None,
    database: DatabaseOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify an export and put it into an empty store, with the same checkpoint."""
    path = ledger_path(ledger)
    with (
        progress("Loading") as advance,
        Ledger.load(
            export, path, key=key, database=database, progress=advance, erasures=erasures or ()
        ) as log,
    ):
        loaded = {"ledger": path, "origin": log.origin, "vkey": log.vkey, "size": (size := log.size)}
    warn(f"To write to it, {path} needs the private key as log.key. Write to one copy of a log only.")
    warn("No export holds redaction.key, or `redact` and `retain_days` in ledger.toml. Put back any you had.")
    print_result(as_json, loaded, f"Loaded {counted(size, 'event')} into {path}.")


def raise_versions(run: RunArgument, ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """Judge the rest of a run under this release's latest rules. Its earlier verdicts stay as they are."""
    with for_writing(ledger) as log:
        target = log.run(run, create=False)
        raised = target.raise_versions()
    line = f"From here on: {', '.join(raised)}." if raised else "The run already has the latest rules."
    print_result(as_json, {"run": target.name, "raised": raised}, line)
