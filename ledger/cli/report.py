"""`report`."""

from typing import Annotated

import typer

from ledger.cli.audits import JobsOption, KeyOption, QuorumOption, SinceOption, WitnessOption
from ledger.cli.options import JsonOption, LedgerOption, ledger_path
from ledger.cli.output import counted, one_line, print_json, progress, say, warn
from ledger.errors import InputError
from ledger.report.report_file import write_report


def report(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The page to write, such as report.html.")],
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", help="A ledger, an export or a bundle. Default: the ledger."),
    ] = None,
    key: KeyOption = None,
    since: SinceOption = None,
    run: Annotated[
        list[str] | None,
        typer.Option("--run", metavar="NAME", help="Only this run, by name or id. Repeatable."),
    ] = None,
    from_date: Annotated[
        str | None,
        typer.Option("--from", metavar="DATE", help="Only runs active on or after this day (UTC)."),
    ] = None,
    to_date: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="Only runs active on or before this day (UTC).")
    ] = None,
    witness: WitnessOption = None,
    quorum: QuorumOption = None,
    jobs: JobsOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Replay, then write one HTML page that an auditor reads offline and that checks its own signatures."""
    if file == "-" and as_json:
        raise InputError("The page and --json cannot both go to standard output. Name a file.")
    with progress("Auditing") as advance:
        result = write_report(
            file,
            ledger_path(ledger) if path is None else path,
            key,
            since,
            runs=run or (),
            from_date=from_date,
            to_date=to_date,
            witnesses=witness or (),
            quorum=quorum,
            jobs=jobs,
            progress=advance,
        )
    failure = result.replay.failure and f"The audit FAILED. {one_line(result.replay.failure.message)}"
    if as_json:
        print_json(result)
    elif file == "-":
        if failure:
            warn(failure)
    elif failure:
        say(failure, "bad")
        say(f"Wrote {one_line(file)}, which says so.")
    else:
        say(
            f"Wrote {one_line(file)}: {counted(result.runs, 'run')}, {counted(result.events, 'event')}.",
            "good",
        )
        say("It holds the full content of those runs. Send the log's key by another route.")
    raise typer.Exit(0 if result.ok else 1)
