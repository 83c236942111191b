"""`claims review | score`: what a person finds in a source, and the order in which they read."""

from typing import Annotated

import typer

from ledger.cli.claims_display import print_outcome
from ledger.cli.claims_options import DEFAULT_RUN, ClaimArguments, ClaimsRun, CopyOption
from ledger.cli.claims_reading import step_through, warn_of_unassessed
from ledger.cli.options import JsonOption, LedgerOption, for_writing, text_argument
from ledger.cli.output import counted, one_line, print_json, print_json_list, print_table, progress, say
from ledger.cli.source_options import AllowPrivate, Timeout, limits_of
from ledger.errors import InputError
from ledger.sources.local_model import DEFAULT_MODEL, LocalModel


def review(
    claim: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Without one, each unverified claim in turn.")
    ] = None,
    by: Annotated[
        str | None, typer.Option("--by", metavar="NAME", help="The person who read the source.")
    ] = None,
    excerpt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The source's own words. Without them, it asks.")
    ] = None,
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
        str | None, typer.Option(metavar="TEXT", help="What is wrong with the claim.")
    ] = None,
    copy: CopyOption = None,
    allow_private: AllowPrivate = False,
    timeout: Timeout = 30,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Step through the unverified claims with their best passages, and decide each by reading.

    With --excerpt, record what a person found for one claim, and exit 1 unless it comes out verified.
    """
    if excerpt is None and not any((supports, kind, severity, explanation, copy, as_json)):
        with for_writing(ledger) as log:
            named = [] if claim is None else [log.claims.show(claim, run=run)]
            if named and named[0].status != "unverified":
                raise InputError(f"{named[0].id} is {named[0].status}. Give --excerpt with what you found.")
            step_through(log.claims.queue(*named, limits=limits_of(timeout, allow_private), run=run), by)
        return
    if claim is None or by is None or excerpt is None:
        raise InputError("To record a finding without being asked, give the claim's id, --by and --excerpt.")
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
            limits=limits_of(timeout, allow_private),
            run=run,
        )
    (print_json if as_json else print_outcome)(reviewed)
    raise typer.Exit(0 if reviewed.status == "verified" else 1)


def score(
    ids: ClaimArguments = None,
    model: Annotated[
        str, typer.Option("--model", metavar="NAME|FOLDER", help="On the Hugging Face hub, or on this disk.")
    ] = DEFAULT_MODEL,
    revision: Annotated[
        str | None, typer.Option("--revision", metavar="COMMIT", help="Its commit, tag or branch on the hub.")
    ] = None,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Order the unverified claims with a local model, likely contradictions first. It changes no status."""
    with for_writing(ledger) as log:
        queue = log.claims.queue(*ids or (), run=run)
        if queue.claims:
            loaded = LocalModel(model, revision=revision)
            with progress("Scoring") as report:
                queue.score(loaded, progress=report)
    if as_json:
        print_json_list(queue.claims)
    elif queue.claims:
        rows = [(each.id, queue.leaning(each) or "-", one_line(each.statement, 70)) for each in queue.claims]
        print_table(("ID", "MAY BE", "STATEMENT"), rows)
        say(f"{counted(len(rows), 'claim')}, still unverified. `claimledger claims review` takes this order.")
    else:
        say("No claim is waiting for a reader.")
    warn_of_unassessed(queue)
