"""`call`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.options import DEFAULT_RUN, JsonOption, LedgerOption, RunOption, for_recording, text_argument
from ledger.cli.output import one_line, print_json, say

if TYPE_CHECKING:
    from ledger.api.standing.calls import Call


def call(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="The tool's name.")],
    arguments: Annotated[
        str, typer.Option("--args", metavar="JSON", help="The arguments as the model gave them, or -.")
    ] = "{}",
    run: RunOption = DEFAULT_RUN,
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="The model's reason for the call.")] = None,
    sources: Annotated[
        str | None, typer.Option(metavar="JSON", help="Where the model says each argument came from.")
    ] = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask whether a tool call may run. If it may, give its result to `record --call INDEX`.

    Exits 1 if it is rejected, or waits for a person.
    """
    with for_recording(ledger) as log:
        decided = log.run(run).call(tool, text_argument(arguments), why=why, sources=sources)
    if as_json:
        print_json(decided)
    else:
        print_call(decided)
    if decided.action != "run":
        raise typer.Exit(1)


def print_call(call: "Call") -> None:
    line = one_line(f"{call.action}: call {call.index}, {call.tool} ") + " " + one_line(call.arguments)
    say(line, {"run": "good", "wait": "note", "reject": "bad"}[call.action])
    for reason in (*call.reasons, *call.notes):
        say(f"  {reason.code}: {one_line(reason.sentence)}")
    if call.question:
        say(f"  Ask the user: {one_line(call.question)}")
