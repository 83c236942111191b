"""`quote`."""

from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_writing, text_argument
from ledger.cli.output import one_line, print_json, print_table, say
from projections.events.quotes import Finding, QuoteOutcome, ValueStatus

_OUTCOMES = {
    QuoteOutcome.SUPPORTED: (
        "the result supports these values. That does not make the sentence true.",
        "good",
    ),
    QuoteOutcome.UNSUPPORTED: ("the result does not support {}.", "bad"),
    QuoteOutcome.NOTHING_TO_CHECK: ("the sentence has no value that this result could support.", "note"),
    QuoteOutcome.UNREACHABLE: ("the result or the sentence is too large to be read in full.", "bad"),
}


def quote(
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="The id that `record` printed.")],
    sentence: Annotated[str, typer.Argument(metavar="SENTENCE", help="The words, or - for standard input.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that the figures, dates and identifiers of one sentence are in one result.

    Exits 1 if a value is unsupported, or could not be checked.
    """
    with for_writing(ledger) as log:
        quoted = log.run_of(receipt).quote(receipt, text_argument(sentence))
    if as_json:
        print_json(quoted)
    else:
        meaning, style = _OUTCOMES[quoted.verdict]
        say(f"{quoted.verdict}: {meaning.format(one_line(', '.join(quoted.unsupported)))}", style)
        if quoted.values:
            rows = [(each.text, each.kind, each.status, _basis(each)) for each in quoted.values]
            print_table(("Value", "Kind", "Status", "Basis"), rows)
    if quoted.verdict in (QuoteOutcome.UNSUPPORTED, QuoteOutcome.UNREACHABLE):
        raise typer.Exit(1)


def _basis(finding: Finding) -> str:
    if finding.status is ValueStatus.ECHOED:
        return "the result only repeats the call's arguments"
    if finding.source:
        return f"characters {finding.source.start} to {finding.source.end} of the result"
    return finding.formula or ""
