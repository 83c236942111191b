"""`claims`: the life of a claim that cites a source."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.claims_display import print_claim, print_claims, print_claims_csv, print_outcome, tally
from ledger.cli.claims_options import (
    DEFAULT_RUN,
    AllowPrivateOption,
    ClaimArgument,
    ClaimArguments,
    ClaimsRun,
    CopyOption,
    ModelOption,
    ModelTimeoutOption,
    ModelUrlOption,
    StatusOption,
    endpoint,
    statuses,
)
from ledger.cli.claims_resolving import resolve
from ledger.cli.options import (
    JsonOption,
    LedgerOption,
    for_reading,
    for_recording,
    for_writing,
    text_argument,
)
from ledger.cli.output import counted, one_line, print_json, print_json_list, progress, say, warn
from ledger.errors import InputError

if TYPE_CHECKING:
    from projections.lifecycle.records import SourcedClaim

app = typer.Typer(help="Submit, verify and resolve claims that cite a source.")

# More outcomes than this are a table, and `show` gives the detail.
_IN_FULL = 25


@app.command()
def submit(
    what: Annotated[
        str, typer.Argument(metavar="FILE|STATEMENT", help="A JSON or CSV batch, or with --url one claim.")
    ],
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The source of one claim.")] = None,
    title: Annotated[str, typer.Option("--title", metavar="TEXT", help="That source's title.")] = "",
    by: Annotated[str | None, typer.Option("--by", metavar="NAME", help="The submitter.")] = None,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record claims as unverified, and print their ids."""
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


@app.command()
def verify(
    ids: ClaimArguments = None,
    status: StatusOption = None,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Every claim that is not resolved. Add --status resolved for those too."),
    ] = False,
    model: ModelOption = None,
    model_url: ModelUrlOption = None,
    model_timeout: ModelTimeoutOption = 120,
    copy: CopyOption = None,
    allow_private: AllowPrivateOption = False,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long one fetch may take.")] = 30,
    workers: Annotated[int, typer.Option(metavar="N", help="How many sources to fetch at a time.")] = 8,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Capture the sources afresh, and assess the claims. Exits 1 unless each one comes out verified.

    By default it takes the claims that are unverified, or whose source was unavailable.
    """
    from ledger.sources.limits import CaptureLimits

    wanted = statuses(status)
    if everything:
        wanted = [*(wanted or ()), "deviated", "source_unavailable", "unverified", "verified"]
    assessor = endpoint(model, model_url, model_timeout) if model or model_url else None
    limits = CaptureLimits(timeout=timeout, allow_private=allow_private or None)
    with for_writing(ledger) as log, progress("Verifying") as report:
        claims = log.claims.verify(
            *ids or (),
            status=wanted,
            model=assessor,
            copy=copy,
            limits=limits,
            workers=workers,
            progress=report,
            run=run,
        )
    _report(claims, as_json)


@app.command()
def review(
    claim: ClaimArgument,
    by: Annotated[str, typer.Option("--by", metavar="NAME", help="The person who read the source.")],
    excerpt: Annotated[str, typer.Option(metavar="TEXT", help="The source's own words.")],
    supports: Annotated[bool, typer.Option("--supports", help="They support the claim.")] = False,
    kind: Annotated[
        str | None,
        typer.Option(
            "--type",
            metavar="TYPE",
            help="misquotation, unsupported_conclusion, selective_omission, data_staleness"
            " or source_contradiction.",
        ),
    ] = None,
    severity: Annotated[
        str | None, typer.Option(metavar="WORD", help="low, medium, high or critical.")
    ] = None,
    explanation: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Hedged, with "appears to" or "may".')
    ] = None,
    copy: CopyOption = None,
    allow_private: AllowPrivateOption = False,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Verify a claim with what a person found in its source. Exits 1 unless it comes out verified."""
    from ledger.sources.limits import CaptureLimits

    if any((kind, severity, explanation)) if supports else not all((kind, severity, explanation)):
        raise InputError("Give either --supports, or --type with --severity and --explanation.")
    words = text_argument(excerpt)
    finding = {
        "type": kind or "",
        "severity": severity or "",
        "explanation": explanation or "",
        "excerpt": words,
    }
    with for_writing(ledger) as log:
        reviewed = log.claims.review(
            claim,
            by=by,
            findings=[] if supports else [finding],
            support=words if supports else None,
            copy=copy,
            limits=CaptureLimits(allow_private=allow_private or None),
            run=run,
        )
    (print_json if as_json else print_outcome)(reviewed)
    raise typer.Exit(0 if reviewed.status == "verified" else 1)


@app.command("list")
def list_claims(
    ids: ClaimArguments = None,
    status: StatusOption = None,
    by: Annotated[str | None, typer.Option("--by", metavar="NAME", help="Only this submitter's.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the claims as CSV.")] = False,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """List claims, worst first."""
    if as_csv and as_json:
        raise InputError("Give --csv or --json, and not both.")
    with for_reading(ledger) as log:
        claims = log.claims.list(*ids or (), status=statuses(status), submitted_by=by, run=run)
    if as_json:
        print_json_list(claims)
    elif as_csv:
        print_claims_csv(claims)
    elif claims:
        print_claims(claims)
        say(tally(claims))
    else:
        say(f"The run {one_line(run)} has no {'such ' if status or by else ''}claims.")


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


@app.command()
def advise(
    check: Annotated[
        str,
        typer.Argument(metavar="RECEIPT|INDEX", help="A receipt, for its latest check, or a check's event."),
    ],
    model: ModelOption = None,
    model_url: ModelUrlOption = None,
    model_timeout: ModelTimeoutOption = 120,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask a model whether each sentence given to `check` fits its formula. Exits 1 unless it says all do.

    The advice is recorded. It changes no verdict, and licenses nothing.
    """
    adviser = endpoint(model, model_url, model_timeout)
    with for_writing(ledger) as log:
        is_index = check.isascii() and check.isdigit() and len(check) < 19
        advice = log.claims.advise(int(check) if is_index else check, adviser)
    if as_json:
        print_json_list(advice)
    else:
        for each in advice:
            say(f"{each.claim + 1}. {each.fit}: {one_line(each.sentence)}")
            say(f"   {one_line(each.explanation)}", "dim")
        say("This is a model's advice. It changes no verdict.")
    raise typer.Exit(0 if all(each.fit == "fits" for each in advice) else 1)


def _report(claims: list["SourcedClaim"], as_json: bool) -> None:
    adverse = [claim for claim in claims if claim.status != "verified"]
    if as_json:
        print_json_list(claims)
    elif claims:
        shown = claims if len(claims) <= _IN_FULL else adverse
        if len(shown) > _IN_FULL:
            print_claims(shown)
        for claim in shown if len(shown) <= _IN_FULL else ():
            print_outcome(claim)
        say(tally(claims))
    if not claims:
        warn("No claim was waiting to be verified. Name some, or give --all to verify them again.")
    raise typer.Exit(1 if adverse else 0)
