"""`rebuild` and `load`."""

from ledger.cli.options import JsonOption, LedgerOption, for_writing
from ledger.cli.output import counted, print_json, progress, say


def rebuild(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """Make the read models again from the log. It needs no private key, and adds no event."""
    with for_writing(ledger) as log, progress("Rebuilding") as advance:
        size = log.rebuild(progress=advance)
    if as_json:
        print_json({"size": size})
    else:
        say(f"Rebuilt the read models from {counted(size, 'event')}.")
