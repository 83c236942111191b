"""`export`, `bundle`, `extract` and `prove`."""

import sys
from typing import Annotated

import typer

from ledger.api.receipts import index_or_receipt
from ledger.audit.documents import document_bytes
from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_reading
from ledger.cli.output import counted, print_result, progress, warn

_BODIES = "Its bodies/ folder holds all content. Leave that out to publish the entries alone."
_KEY = "Whoever checks it needs this key, and should get it by another route:"
_NO_MANIFEST = (
    "The private key is missing or locked, so the bundle has no manifest to vouch for the run's end."
)


def export(
    folder: Annotated[
        str, typer.Argument(metavar="DIR", help="A new folder, an earlier export, or s3://BUCKET/PREFIX.")
    ],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the log as static files. Exporting again adds what is new and removes what was erased."""
    with for_reading(ledger) as log, progress("Exporting") as advance:
        exported = log.export(folder, progress=advance)
    files = f"{counted(exported.written, 'file')} written, {exported.removed:,} removed"
    done = f"Exported {counted(exported.size, 'event')} to {folder} ({files})."
    print_result(as_json, exported, done, _BODIES, _KEY, exported.vkey)


def bundle(
    run: RunArgument,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where to write it, or - for standard output.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one run, with its proofs, to a file that an outsider can verify and replay."""
    with for_reading(ledger) as log:
        bundled = log.bundle(run, file)
    if not bundled.manifest:
        warn(_NO_MANIFEST)
    if file != "-":
        done = f"Wrote the run's {counted(bundled.events, 'event')} to {file}."
        print_result(as_json, bundled, done, _KEY, bundled.vkey)


def extract(
    answer: Annotated[
        int, typer.Argument(metavar="INDEX", help="The index of an answer, or of its verdict.")
    ],
    file: Annotated[str, typer.Argument(metavar="FILE", help="Where to write it, or - for standard output.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write one answer, with its verdict and the results that it cites. It can be verified, not replayed."""
    with for_reading(ledger) as log:
        results, vkey = len(log.extract(answer, file)["events"]) - 2, log.vkey
    if file != "-":
        done = f"Wrote the answer, its verdict and the whole of {counted(results, 'result')} to {file}."
        print_result(as_json, {"path": file, "results": results, "vkey": vkey}, done, _KEY, vkey)


def prove(
    event: Annotated[str, typer.Argument(metavar="INDEX", help="The event's index, or a receipt.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the proof of one event, as JSON. Save it to a file that an outsider can verify."""
    with for_reading(ledger) as log:
        proof = log.prove(index_or_receipt(event))
    sys.stdout.write(document_bytes(proof).decode())
