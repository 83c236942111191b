"""`check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_writing
from ledger.cli.output import counted, one_line, print_json, say
from ledger.errors import InputError
from ledger.files import name_of, read_text
from ledger.jsonwrite import json_text

if TYPE_CHECKING:
    from ledger.api.entailment.checked import Checked


def check(
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="The id that `record` printed.")],
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="A JSON list of claims or one claim, or - for standard input."),
    ],
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check claims against a recorded result. Exits 1 unless every claim is entailed.

    A claim looks like {"op": "<=", "left": "summary.error_pct", "right": 3, "scope": "marginal"}.
    """
    claims = read_text(file)
    with for_writing(ledger) as log:
        run = log.run_of(receipt)
        try:
            checked = run.check(receipt, claims)
        except InputError as error:
            raise type(error)(f"{name_of(file)}: {error}") from None
    if as_json:
        print_json(checked)
    else:
        _print(checked)
    if not checked.entailed:
        raise typer.Exit(1)


def _print(checked: "Checked") -> None:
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
