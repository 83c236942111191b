"""`claims verify | withdraw | advise`: what the assessor, a person or a model makes of a claim."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.claims_display import print_claims, print_outcome, tally
from ledger.cli.claims_options import (
    DEFAULT_RUN,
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
from ledger.cli.options import (
    JsonOption,
    LedgerOption,
    for_writing,
)
from ledger.cli.output import one_line, print_json, print_json_list, progress, say, warn
from ledger.cli.source_options import AllowPrivate, Timeout, limits_of

if TYPE_CHECKING:
    from ledger.explain.claim_records import SourcedClaim


# More outcomes than this are a table, and `show` gives the detail.
_IN_FULL = 25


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
    allow_private: AllowPrivate = False,
    timeout: Timeout = 30,
    workers: Annotated[int, typer.Option(metavar="N", help="How many sources to fetch at a time.")] = 8,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Capture the sources afresh, and assess the claims. Exits 1 unless each one comes out verified.

    By default it takes the claims that are unverified, or whose source was unavailable.
    """
    wanted = statuses(status)
    if everything:
        wanted = [*(wanted or ()), "deviated", "source_unavailable", "unverified", "verified"]
    assessor = endpoint(model, model_url, model_timeout) if model or model_url else None
    limits = limits_of(timeout, allow_private)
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


def withdraw(
    claim: ClaimArgument,
    by: Annotated[str, typer.Option("--by", metavar="NAME", help="The person who withdraws them.")],
    copy: CopyOption = None,
    allow_private: AllowPrivate = False,
    timeout: Timeout = 30,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Withdraw what people found of a claim, and verify it again. Exits 1 unless it comes out verified."""
    with for_writing(ledger) as log:
        left = log.claims.withdraw(claim, by=by, copy=copy, limits=limits_of(timeout, allow_private), run=run)
    (print_json if as_json else print_outcome)(left)
    raise typer.Exit(0 if left.status == "verified" else 1)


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
