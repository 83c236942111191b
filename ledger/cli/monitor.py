"""`monitor`."""

from typing import Annotated

import typer

from ledger.api import monitoring
from ledger.cli.options import JsonOption, LedgerOption
from ledger.cli.output import counted, one_line, print_json, progress, say


def monitor(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="An export: at http(s)://, at s3:// or in a folder.")
    ],
    key: Annotated[str, typer.Option(metavar="VKEY|FILE", help="The log's public key.")],
    state: Annotated[
        str, typer.Option(metavar="FILE", help="Where the last good checkpoint is kept.")
    ] = monitoring.DEFAULT_STATE,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check what a published log has added since the last look. Exits 1 if it has forked or shrunk."""
    with progress("Checking") as advance:
        result = monitoring.monitor(url, key, state=state, progress=advance)
    if as_json:
        print_json(result)
    elif result.failure:
        say(f"FAILED. {one_line(result.failure.message)}", "bad")
        if evidence := result.evidence:
            for label, note in (("Kept", evidence.kept), ("Offered now", evidence.offered)):
                say("\n  ".join([f"\n{label}:", *note.splitlines()]))
            say(f"\nThe log's key signed both. They are saved in {result.evidence_path}.")
    else:
        entries = counted(result.size, "entry", "entries")
        say(f"{one_line(result.origin, 255)} has {entries}, of which {result.new:,} are new.", "good")
        if not result.bodies:
            say("No content was checked: its bodies are not published, or were refused.", "note")
    raise typer.Exit(0 if result.ok else 1)
