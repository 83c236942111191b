"""`report`."""

from typing import Annotated

import typer

from ledger.cli.audits import (
    JobsOption,
    KeyOption,
    QuorumOption,
    ReviewerOption,
    SinceOption,
    TsaRootOption,
    WitnessOption,
)
from ledger.cli.choices import DatesOption, FromOption, ToOption, WhereOption
from ledger.cli.options import JsonOption, LedgerOption, ledger_path
from ledger.cli.output import counted, one_line, print_json, progress, say, warn
from ledger.errors import InputError
from ledger.explain.periods import parse_where
from ledger.report.report_file import write_report


def report(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The page to write, such as report.html.")],
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", help="What `verify` takes. Default: the ledger."),
    ] = None,
    key: KeyOption = None,
    since: SinceOption = None,
    run: Annotated[
        list[str] | None,
        typer.Option("--run", metavar="NAME", help="Only this run, by name or id. Repeatable."),
    ] = None,
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Give the result of a sample of this size.")
    ] = None,
    seed: Annotated[str, typer.Option(metavar="TEXT", help="That sample's seed.")] = "",
    at: Annotated[
        int | None, typer.Option(metavar="SIZE", help="The size of that sample's checkpoint.")
    ] = None,
    reviewer: ReviewerOption = None,
    witness: WitnessOption = None,
    quorum: QuorumOption = None,
    tsa_root: TsaRootOption = None,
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
            where=parse_where(where or (), from_date, to_date, dates),
            sample=sample,
            seed=seed,
            at=at,
            reviewers=reviewer or (),
            witnesses=witness or (),
            quorum=quorum,
            tsa_roots=tsa_root or (),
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
    elif (kind := result.replay.verification.kind) and not kind.has_whole_runs:
        say(f"Wrote {one_line(file)}, which shows the {kind} and says that it was not replayed.", "good")
    else:
        say(
            f"Wrote {one_line(file)}: {counted(result.runs, 'run')}, {counted(result.events, 'event')}.",
            "good",
        )
        say("It holds the full content of those runs. Send the log's key by another route.")
    raise typer.Exit(0 if result.ok else 1)
