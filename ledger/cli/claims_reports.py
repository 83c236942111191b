"""`claims report`, and what `claims submit` says of a report."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.claims_options import DEFAULT_RUN, ClaimsRun
from ledger.cli.options import JsonOption, LedgerOption, for_writing
from ledger.cli.output import counted, one_line, print_json, print_table, say, warn

if TYPE_CHECKING:
    from ledger.api.lifecycle.reports import SubmittedReport

NameOption = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="The report's name. Default: its file's.")
]
FormatOption = Annotated[
    str | None,
    typer.Option("--format", metavar="FORMAT", help="markdown or html, where the file's name does not say."),
]


def report(
    path: Annotated[str, typer.Argument(metavar="FILE", help="The copy to write: a .md or .html file.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Which report, if the run has several.")
    ] = None,
    form: FormatOption = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a file that is no earlier copy.")
    ] = False,
    run: ClaimsRun = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a submitted report back, with each claim's status, excerpt, resolution and citation file."""
    with for_writing(ledger) as log:
        done = log.claims.write_report(path, name=name, format=form, overwrite=overwrite, run=run)
    if as_json:
        print_json(done)
        return
    counts = ", ".join(f"{count:,} {status}" for status, count in done.statuses.items()) or "none"
    say(f"Wrote {one_line(done.path)} and {counted(len(done.citations), 'citation file')}.")
    say(f"Claims: {counts}. Not checked: {counted(len(done.unchecked), 'passage')}.")


def print_submitted(submitted: "SubmittedReport") -> None:
    from ledger.api.lifecycle.report_notes import LACKS

    added = set(submitted.added)
    rows = [
        (
            each.place.line,
            each.id,
            "new" if each.id in added else each.status,
            one_line(each.place.statement, 70),
        )
        for each in submitted.claims
        if each.place
    ]
    if rows:
        print_table(("LINE", "ID", "STATUS", "STATEMENT"), rows)
    if submitted.removed:
        say("\nNo longer in the report. Each keeps its history, and is no longer verified or listed:", "bold")
    for removed in submitted.removed:
        claim = removed.claim
        fate = f"replaced by {removed.replaced_by}" if removed.replaced_by else "taken out"
        say(f"  {one_line(claim.id)}  was {claim.status}, {fate}\n    {one_line(claim.statement, 100)}")
    for lack, words in LACKS.items():
        if found := [each for each in submitted.unchecked if each.lack is lack]:
            say(f"\nNot checked, as {words}:", "note")
        for each in found:
            say(f"  line {each.line}: {one_line(each.text, 100)}")
    counts = f"{len(added):,} new, {len(rows) - len(added):,} kept, {len(submitted.removed):,} removed"
    title = f"{one_line(submitted.name)}, edition {submitted.edition}"
    say(f"\n{title}: {counted(len(rows), 'claim')} ({counts}).")
    if added:
        warn("`claimledger claims verify` checks the new ones.")
