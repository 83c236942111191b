"""`check` and `quote`: claims or a sentence, against one result."""

from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_writing, text_argument
from ledger.cli.output import counted, one_line, print_json, print_table, say
from ledger.errors import InputError
from ledger.explain import findings
from ledger.explain.entailment.checked import Checked
from ledger.files import name_of, read_text
from ledger.jsonwrite import json_text
from projections.events.quotes import QuoteOutcome

_OUTCOMES = {
    QuoteOutcome.SUPPORTED: (
        "the result supports these values. That does not make the sentence true.",
        "good",
    ),
    QuoteOutcome.UNSUPPORTED: ("the result does not support {}.", "bad"),
    QuoteOutcome.NOTHING_TO_CHECK: ("the sentence has no value that this result could support.", "note"),
    QuoteOutcome.UNREACHABLE: ("the result or the sentence is too large to be read in full.", "bad"),
}


def check(
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="The id that `record` printed.")],
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="A JSON list of claims or one claim, or - for standard input."),
    ],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check formula claims against a recorded result. Exits 1 unless every claim is entailed.

    A claim looks like {"op": "<=", "left": "summary.error_pct", "right": 3, "scope": "marginal"}.
    """
    claims = read_text(file)
    with for_writing(ledger) as log:
        run = log.run_of(receipt)
        try:
            checked = run.check(receipt, claims)
        except InputError as error:
            raise type(error)(f"{name_of(file)}: {error}") from None
    (print_json if as_json else _print)(checked)
    if not checked.entailed:
        raise typer.Exit(1)


def _print(checked: Checked) -> None:
    width = len(str(len(checked.claims)))
    indent = " " * (width + 2)
    for number, claim in enumerate(checked.claims, 1):
        word = f"{claim.verdict} (wrong shape)" if claim.wrong_shape else claim.verdict
        style = "good" if claim.remedy is None else "note" if claim.wrong_shape else "bad"
        say(f"{number:>{width}}  {word}  {one_line(claim.formula, 200)}", style)
        if claim.remedy is not None:
            say(indent + one_line(claim.remedy.text))
            for suggestion in claim.remedy.claims:
                say(f"{indent}Would pass: {json_text(suggestion, ascii_only=True)}")
    passed = sum(claim.verdict == "entailed" for claim in checked.claims)
    say(f"{passed:,} of {counted(len(checked.claims), 'claim')} entailed. Recorded as event {checked.index}.")


def quote(
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="The id that `record` printed.")],
    sentence: Annotated[str, typer.Argument(metavar="SENTENCE", help="The words, or - for standard input.")],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that the figures, dates and identifiers of one sentence are in one result.

    Exits 1 if a value is unsupported or contradicted, or could not be checked.
    """
    with for_writing(ledger) as log:
        quoted = log.run_of(receipt).quote(receipt, text_argument(sentence))
    if as_json:
        print_json(quoted)
    else:
        meaning, style = _OUTCOMES[quoted.verdict]
        say(f"{quoted.verdict}: {meaning.format(one_line(', '.join(quoted.unsupported)))}", style)
        if quoted.values:
            rows = [(each.text, each.kind, each.status, findings.basis(each)) for each in quoted.values]
            print_table(("Value", "Kind", "Status", "Basis"), rows)
    if quoted.verdict in (QuoteOutcome.UNSUPPORTED, QuoteOutcome.UNREACHABLE):
        raise typer.Exit(1)
