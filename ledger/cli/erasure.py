"""`erase`, `hold` and `release`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from ledger.api.disclosures import check_destination, write_disclosure
from ledger.api.ledger import Ledger, connection_of
from ledger.api.oversight.retention import ErasureReport
from ledger.audit.documents import document_bytes
from ledger.cli.choices import DatesOption, FromOption, ToOption, WhereOption
from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_writing
from ledger.cli.output import counted, one_line, print_json, print_result, print_table, say, warn
from ledger.errors import ConflictError, InputError
from ledger.explain.periods import Where, labels_in

Reason = Annotated[
    str, typer.Option(metavar="TEXT", help="Why. It is kept for good: leave personal data out.")
]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decided. Default: your login name.")]


def erase(
    run: Annotated[
        list[str] | None, typer.Argument(metavar="RUN", help="A run's name or id, or several.")
    ] = None,
    reason: Reason = "",
    by: By = None,
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    older_than: Annotated[
        int | None, typer.Option(metavar="DAYS", help="Only runs that ended longer ago.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would be erased.")] = False,
    certificate: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the signed record of it, which `verify` checks.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    wait: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="How long to wait for readers.")] = 30,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove runs' content for good. The log still verifies, and replay counts those runs as erased."""
    chosen = Where(labels_in(where or ()), from_date, to_date, dates)
    if bool(run) == bool(chosen or older_than is not None):
        raise InputError("Name the runs, or else choose them with --where, --older-than or dates.")
    if not (dry_run or reason.strip()):
        raise InputError(
            "Say why with --reason TEXT, and without personal data: the reason is kept for good."
        )
    with for_writing(ledger) as log:
        if certificate:
            check_destination(connection_of(log), certificate)
            if os.path.isfile(certificate) and os.path.getsize(certificate):
                raise ConflictError(
                    f"{certificate} exists, and a restore may need it. Name a new file for each erasure."
                )
        plan = log.erase_where(chosen, runs=run or None, older_than=older_than, dry_run=True)
        # A run that is named and must stay is an error. One that is erased already may be owed its scrub.
        runs = run or list(plan.erased)
        if dry_run or not runs:
            if certificate:
                warn("Nothing was erased, so no certificate was written.")
            _print_report(log, replace(plan, dry_run=dry_run), as_json)
            return
        _confirm(log, runs, yes)
        erased = log.erase_many(runs, reason, by=by, wait=wait)
        as_report = not run or len(run) > 1
        signed = log.certificate(erased) if certificate or (as_report and as_json) else None
        if certificate and signed:
            write_disclosure(connection_of(log), certificate, document_bytes(signed))
        if not erased[0].physical:
            warn('PostgreSQL keeps deleted bytes for a time. See "Erasing" in docs/reference/operations.md.')
        if as_report:
            ids = tuple(each.run for each in erased)
            _print_report(log, replace(plan, dry_run=False, erased=ids, certificate=signed), as_json)
            return
    _warn_of([other for each in erased for other in each.overlapping])
    told = "\n".join(f"Erased run {each.run} at event {each.index}." for each in erased)
    told += f" Export again to clear {'it' if len(erased) == 1 else 'them'} from any export."
    print_result(as_json, erased[0], told)


def _confirm(log: Ledger, runs: list[str], yes: bool) -> None:
    twins = {twin for each in runs for twin in log.twins(each).same} - {log.summary(each).id for each in runs}
    events = counted(sum(log.summary(each).events for each in (*runs, *twins)), "event")
    which = one_line(runs[0]) if len(runs) == 1 else counted(len(runs), "run")
    which += f" and {counted(len(twins), 'run')} with the same conversation" * bool(twins)
    warn("The reason and who gave it are permanent: they stay in the log and can never be erased.")
    if not yes and not sys.stdin.isatty():
        raise InputError("Erasing cannot be undone, and there is no terminal to ask at. Add --yes.")
    if not yes and not typer.confirm(f"Erase the content of {which} ({events})?", err=True):
        raise InputError("Nothing was erased.")


def _print_report(log: Ledger, report: ErasureReport, as_json: bool) -> None:
    _warn_of(report.overlapping)
    if report.unlabelled:
        warn(f"Runs that lack that label, which only `search` can find: {report.unlabelled:,}.")
    if as_json:
        print_json(report)
        return
    fates = {
        "to be erased" if report.dry_run else "erased": report.erased,
        "held": report.held,
        "too young": report.retained,
    }
    if rows := [(log.summary(run).name or run, fate) for fate, runs in fates.items() for run in runs]:
        print_table(("RUN", "IS"), rows)
    say(", ".join(f"{len(runs):,} {fate}" for fate, runs in fates.items()) + ".")
    if report.erased and not report.dry_run:
        warn("Export again to clear them from any export.")


def _warn_of(overlapping: Sequence[str]) -> None:
    if overlapping:
        warn(f"Not reached, but with part of the same conversation: {' '.join(sorted(set(overlapping)))}")


def hold(
    run: RunArgument, reason: Reason, by: By = None, ledger: LedgerOption = None, as_json: JsonOption = False
) -> None:
    """Keep a run from being erased until it is released."""
    with for_writing(ledger) as log:
        _report(log.hold(run, reason, by=by), log.summary(run).id, held=True, as_json=as_json)
        twins = log.twins(run)
    if twins.same:
        warn(f"Held too, as they hold the same conversation: {' '.join(twins.same)}")
    _warn_of(twins.overlapping)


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
