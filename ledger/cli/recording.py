"""`message` and `record`."""

from typing import Annotated

import typer

from ledger.cli.options import (
    DEFAULT_RUN,
    JsonOption,
    LedgerOption,
    RunOption,
    content_of,
    for_recording,
    text_argument,
)
from ledger.cli.output import print_json, say, warn
from ledger.files import read_text


def message(
    role: Annotated[str, typer.Argument(metavar="ROLE", help="user, system or assistant.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The words, or - for standard input.")],
    run: RunOption = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record what the user or the system said. Later answers may repeat its values."""
    with for_recording(ledger) as log:
        index = log.run(run).message(role, text_argument(text))
    if as_json:
        print_json({"run": run, "index": index})
    else:
        say(f"Recorded as event {index}.")


def record(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="The tool's name.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The result, as the model was given it.")],
    arguments: Annotated[str, typer.Option("--args", metavar="JSON", help="The call's arguments.")] = "{}",
    run: RunOption = DEFAULT_RUN,
    failed: Annotated[bool, typer.Option("--failed", help="The result is an error.")] = False,
    declare: Annotated[
        str | None,
        typer.Option(metavar="JSON|FILE", help="Precision, labels, segments, cases and relations."),
    ] = None,
    marks: Annotated[
        str | None, typer.Option(metavar="JSON|FILE", help="Facts, absent, coverage, period.")
    ] = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a tool's result, and print its receipt."""
    from ledger.api.content import as_json as checked_json

    checked_json(arguments, "--args option")
    with for_recording(ledger) as log:
        receipt = log.run(run).record(
            tool, arguments, content_of(file), failed=failed, declare=_inline(declare), marks=_inline(marks)
        )
    if receipt.held_back:
        warn("The run's rules hold these rows back: do not show them to the model.")
    if as_json:
        print_json(
            {"receipt": receipt.id, "run": run, "index": receipt.index, "held_back": receipt.held_back}
        )
    else:
        say(receipt.id)


def _inline(option: str | None) -> str | None:
    return option if option is None or option.lstrip().startswith("{") else read_text(option)
