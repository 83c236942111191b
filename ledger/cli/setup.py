"""`init` and `checkpoint`."""

import sys
from base64 import b64encode
from typing import Annotated

import typer

from ledger.api.ledger import Ledger
from ledger.cli.options import DatabaseOption, JsonOption, LedgerOption, for_reading, ledger_path
from ledger.cli.output import print_json, say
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
        if as_json:
            print_json({"ledger": path, "origin": log.origin, "vkey": log.vkey})
        else:
            say(f"The ledger {log.origin} is ready in {path}. Give its public key to whoever will check it:")
            say(log.vkey)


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
