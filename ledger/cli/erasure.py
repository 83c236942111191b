"""`erase`, `hold` and `release`."""

import sys
from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_writing
from ledger.cli.output import counted, one_line, print_result, warn
from ledger.errors import InputError

Reason = Annotated[
    str, typer.Option(metavar="TEXT", help="Why. It is kept for good: leave personal data out.")
]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decided. Default: your login name.")]


def erase(
    run: Annotated[list[str], typer.Argument(metavar="RUN", help="A run's name or id, or several.")],
    reason: Reason,
    by: By = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    wait: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="How long to wait for readers.")] = 30,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a run's content for good. The log still verifies, and replay counts the run as erased."""
    with for_writing(ledger) as log:
        events = counted(sum(log.summary(each).events for each in run), "event")
        which = one_line(run[0]) if len(run) == 1 else counted(len(run), "run")
        warn("The reason and who gave it are permanent: they stay in the log and can never be erased.")
        if not yes and not sys.stdin.isatty():
            raise InputError("Erasing cannot be undone, and there is no terminal to ask at. Add --yes.")
        if not yes and not typer.confirm(f"Erase the content of {which} ({events})?", err=True):
            raise InputError("Nothing was erased.")
        erased = log.erase_many(run, reason, by=by, wait=wait)
    if not erased[0].physical:
        warn('PostgreSQL keeps deleted bytes for a time. See "Erasing" in docs/operations.md.')
    told = "\n".join(f"Erased run {each.run} at event {each.index}." for each in erased)
    told += f" Export again to clear {'it' if len(erased) == 1 else 'them'} from any export."
    print_result(as_json, erased[0] if len(run) == 1 else erased, told)


def hold(
    run: RunArgument, reason: Reason, by: By = None, ledger: LedgerOption = None, as_json: JsonOption = False
) -> None:
    """Keep a run from being erased until it is released."""
    with for_writing(ledger) as log:
        _report(log.hold(run, reason, by=by), log.summary(run).id, held=True, as_json=as_json)


def release(
    run: RunArgument,
    reason: Reason = "",
    by: By = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Lift a run's hold."""
    with for_writing(ledger) as log:
        _report(log.release(run, reason, by=by), log.summary(run).id, held=False, as_json=as_json)


def _report(index: int, run: str, *, held: bool, as_json: bool) -> None:
    told = f"Run {run} is {'held' if held else 'released'} from event {index}."
    print_result(as_json, {"run": run, "index": index, "held": held}, told)
