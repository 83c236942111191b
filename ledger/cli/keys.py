"""`key show`, `key rotate` and `key passphrase`."""

import os
import sys
from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_reading, for_writing
from ledger.cli.output import print_json, print_result, print_table, say, warn
from ledger.errors import InputError

NEW_PASSPHRASE = "CLAIMLEDGER_NEW_PASSPHRASE"

app = typer.Typer(help="Show, rotate or protect the signing key.")


@app.command()
def show(
    every: Annotated[bool, typer.Option("--all", help="List each key that the log has had.")] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the public key in force, which is all that a verifier needs."""
    with for_reading(ledger) as log:
        keys, origin = log.keys(), log.origin
    if as_json:
        print_json(
            {"origin": origin, "vkey": keys[-1].vkey, "fingerprint": keys[-1].fingerprint, "keys": keys}
        )
    elif every:
        print_table(
            ("EVENT", "SINCE", "VKEY", "FINGERPRINT"),
            ((k.index, k.time, k.vkey, k.fingerprint) for k in keys),
        )
    else:
        say(keys[-1].vkey)


@app.command()
def rotate(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """Hand signing over to a new key, and print it. What the old key signed still verifies."""
    with for_writing(ledger) as log:
        key = log.rotate_key()
    warn(f"Rotated at event {key.index}. Back up the new log.key, and give the new key to your witnesses.")
    print_result(as_json, key, key.vkey)


@app.command()
def passphrase(
    remove: Annotated[bool, typer.Option("--remove", help="Store the key without one.")] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Encrypt the key file. The new passphrase is asked for, or read from CLAIMLEDGER_NEW_PASSPHRASE."""
    with for_writing(ledger) as log:
        log.set_passphrase(None if remove else _new_passphrase())
    told = "The key file has no passphrase now." if remove else "The key file is encrypted."
    print_result(as_json, {"encrypted": not remove}, told)


def _new_passphrase() -> str:
    if given := os.environ.get(NEW_PASSPHRASE):
        return given
    if not sys.stdin.isatty():
        raise InputError(f"There is no terminal to ask at. Put the new passphrase in {NEW_PASSPHRASE}.")
    return str(typer.prompt("New passphrase", hide_input=True, confirmation_prompt=True, err=True))
