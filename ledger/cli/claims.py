"""`claims`: the life of a claim that cites a source."""

from typing import Annotated

import typer

from ledger.cli.claims_assessment import advise, verify, withdraw
from ledger.cli.claims_display import print_claim, print_claims, print_claims_csv, tally
from ledger.cli.claims_options import (
    DEFAULT_RUN,
    ClaimArgument,
    ClaimArguments,
    ClaimsRun,
    StatusOption,
    statuses,
)
from ledger.cli.claims_reports import FormatOption, NameOption, print_submitted, report
from ledger.cli.claims_resolution import resolve
from ledger.cli.claims_review import review, score
from ledger.cli.options import (
    JsonOption,
    LedgerOption,
    for_reading,
    for_recording,
    text_argument,
)
from ledger.cli.output import counted, one_line, print_json, print_json_list, say, warn
from ledger.errors import InputError

app = typer.Typer(help="Submit, verify and resolve claims that cite a source.")


@app.command()
def submit(
    what: Annotated[
        str,
        typer.Argument(
            metavar="FILE|STATEMENT",
            help="A Markdown or HTML report, a JSON or CSV batch, or with --url one claim.",
        ),
    ],
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The source of one claim.")] = None,
    title: Annotated[str, typer.Option("--title", metavar="TEXT", help="That source's title.")] = "",
    by: Annotated[str | None, typer.Option("--by", metavar="NAME", help="The submitter.")] = None,
    name: NameOption = None,
    form: FormatOption = None,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record claims as unverified, and print their ids.

    Each cited sentence of a report is a claim. Submit it again when it is edited, and the rest are kept.
    """
    from ledger.api.lifecycle.reports import is_report

    if url is not None and (name or form):
        raise InputError("--name and --format are for a report, and --url is for one claim. Give either.")
    if url is None and not title and (name or form or is_report(what)):
        with for_recording(ledger) as log:
            submitted = log.claims.submit_report(what, name=name, format=form, by=by, run=run)
        (print_json if as_json else print_submitted)(submitted)
        return
    if url is None and (title or (" " in what and what.endswith((".", "!", '"')))):
        raise InputError("One claim needs its source. Give --url.")
    with for_recording(ledger) as log:
        if url is None:
            claims = log.claims.submit_file(what, by=by, run=run)
        else:
            claims = [log.claims.submit(text_argument(what), url, title, by=by, run=run)]
    if as_json:
        print_json_list(claims)
    else:
        say("\n".join(claim.id for claim in claims))
        warn(f"Submitted {counted(len(claims), 'claim')}. `claimledger claims verify` checks them.")


app.command()(verify)
app.command()(review)
app.command()(score)
app.command()(withdraw)


@app.command("list")
def list_claims(
    ids: ClaimArguments = None,
    status: StatusOption = None,
    by: Annotated[str | None, typer.Option("--by", metavar="NAME", help="Only this submitter's.")] = None,
    removed: Annotated[
        bool, typer.Option("--removed", help="Only those that their report no longer has.")
    ] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the claims as CSV.")] = False,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """List claims, worst first."""
    if as_csv and as_json:
        raise InputError("Give --csv or --json, and not both.")
    with for_reading(ledger) as log:
        claims = log.claims.list(
            *ids or (), status=statuses(status), submitted_by=by, removed=removed, run=run
        )
    if as_json:
        print_json_list(claims)
    elif as_csv:
        print_claims_csv(claims)
    elif claims:
        print_claims(claims)
        say(tally(claims))
    else:
        say(f"The run {one_line(run)} has no {'such ' if status or by or removed else ''}claims.")


@app.command()
def show(
    claim: ClaimArgument,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one claim with its excerpts, deviations, resolution and history."""
    with for_reading(ledger) as log:
        (print_json if as_json else print_claim)(log.claims.show(claim, run=run))


app.command()(resolve)
app.command()(report)


@app.command("import")
def import_folder(
    path: Annotated[str, typer.Argument(metavar="FOLDER", help="A cogni-claims folder, or its claims.json.")],
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a cogni-claims folder. Its statuses are marked as imported, and nothing is fetched."""
    with for_recording(ledger) as log:
        done = log.claims.import_folder(path, run=run)
    for warning in done.warnings:
        warn(f"warning: {warning}")
    if as_json:
        print_json(done)
    else:
        rest = f"{done.updated:,} updated, {done.skipped:,} already here"
        say(f"Imported {counted(done.added, 'new claim')}; {rest}.")


@app.command("export")
def export_folder(
    path: Annotated[str, typer.Argument(metavar="FOLDER", help="Where to write.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a claims.json that is there.")
    ] = False,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the claims, their histories and their sources as a cogni-claims folder."""
    with for_reading(ledger) as log:
        done = log.claims.export_folder(path, overwrite=overwrite, run=run)
    if as_json:
        print_json(done)
    else:
        say(f"Wrote {counted(done.claims, 'claim')} to {done.path}, in {counted(done.files, 'file')}.")


app.command()(advise)
