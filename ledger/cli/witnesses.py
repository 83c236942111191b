"""`witness serve` and `witness cosign`."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_reading, for_writing
from ledger.cli.output import counted, print_json, print_result, say, warn
from ledger.errors import InputError
from ledger.log.witness import Witness
from ledger.log.witness_keys import read_vkeys
from ledger.log.witness_server import WitnessServer

app = typer.Typer(help="Run a witness, or have one cosign the log.")


@app.command()
def serve(
    logs: Annotated[
        list[str] | None,
        typer.Option(
            "--log", metavar="VKEY", help="A log's key, or a file with one a line. Repeat it for more keys."
        ),
    ] = None,
    state: Annotated[
        Path, typer.Option(metavar="DIR", help="The witness's own folder. A missing one is made.")
    ] = Path(".claimledger-witness"),
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="A new witness's name, as in example.org/w1.")
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 7380,
    ledger: Annotated[
        str | None, typer.Option("--ledger", metavar="DIR", help="Also trust this ledger's key in force.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a witness for the given logs, and print its address and its vkey."""
    sources = list(logs or ())
    if ledger:
        with for_reading(ledger) as log:
            sources.append(log.vkey)
    if not sources:
        raise InputError("Name a log to witness with --log VKEY. Its operator gets that from `key show`.")
    keys = [key for source in sources for key in read_vkeys(source)]
    # All that was acknowledged is on disk, so there is nothing to finish.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), WitnessServer(host, port, warn) as server:
        server.witness = witness = Witness(state, keys, name)
        told = f"Witnessing {counted(len(witness.origins), 'log')} at {server.url}. The witness's key is:"
        print_result(
            as_json,
            {"url": server.url, "vkey": str(witness.key), "origins": witness.origins},
            told,
            str(witness.key),
        )
        sys.stdout.flush()
        server.serve_forever()


@app.command()
def cosign(
    url: Annotated[str, typer.Argument(metavar="URL", help="The witness's address.")],
    witness: Annotated[
        str, typer.Option("--witness", "--key", metavar="VKEY", help="Its vkey, or a file that holds it.")
    ],
    timeout: Annotated[
        int, typer.Option(min=1, max=3600, metavar="SECONDS", help="How long to wait for a silent witness.")
    ] = 30,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a witness cosign the latest checkpoint. Exits 1 if the log has forked or gone back."""
    with for_writing(ledger) as log:
        cosigned = log.cosign(url, witness, timeout=timeout)
    if as_json:
        print_json(cosigned)
    else:
        entries = counted(cosigned.size, "entry", "entries")
        say(f"{cosigned.witness.partition('+')[0]} vouches for {entries}, as of {cosigned.time}.", "good")
