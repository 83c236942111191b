"""`message` and `record`."""

from typing import Annotated, Any

import typer

from ledger.api.content import as_json as checked_json
from ledger.cli.options import (
    DEFAULT_RUN,
    JsonOption,
    LedgerOption,
    RunOption,
    ScopeOption,
    for_recording,
    for_writing,
    json_option,
    text_argument,
    within,
)
from ledger.cli.output import print_result, warn
from ledger.errors import InputError
from ledger.files import narrowed, read_bytes


def message(
    role: Annotated[str, typer.Argument(metavar="ROLE", help="user, system or assistant.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The words, or - for standard input.")],
    run: RunOption = DEFAULT_RUN,
    scope: ScopeOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record what the user or the system said. Later answers may repeat its values."""
    with for_recording(ledger) as log:
        target = within(log.run(run), scope)
        index = target.message(role, text_argument(text))
    print_result(as_json, {"run": target.name, "index": index}, f"Recorded as event {index}.")


def record(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="The tool's name.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The result, as the model was given it.")],
    arguments: Annotated[
        str | None, typer.Option("--args", metavar="JSON", help="The call's arguments.")
    ] = None,
    run: RunOption = DEFAULT_RUN,
    failed: Annotated[bool, typer.Option("--failed", help="The result is an error.")] = False,
    declare: Annotated[
        str | None,
        typer.Option(metavar="JSON|FILE", help="Precision, labels, segments, cases and relations."),
    ] = None,
    marks: Annotated[
        str | None, typer.Option(metavar="JSON|FILE", help="Facts, absent, coverage, period.")
    ] = None,
    call: Annotated[
        int | None,
        typer.Option(metavar="INDEX", help="The `call` that this answers, which has the arguments."),
    ] = None,
    read_only: Annotated[
        bool | None, typer.Option("--read-only/--not-read-only", help="Whether the tool changes nothing.")
    ] = None,
    scope: ScopeOption = None,
    from_scope: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The result is this sub-agent's reply, and no evidence."),
    ] = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a tool's result, and print its receipt."""
    if arguments is not None and call is not None:
        raise InputError("A call has its own arguments. Give --call or --args, not both.")
    if scope is not None and call is not None:
        raise InputError("A call has its own scope. Give --call or --scope, not both.")
    if arguments is not None:
        checked_json(arguments, "--args option")
    result = narrowed(read_bytes(file, unzip=False))
    options: dict[str, Any] = {"declare": json_option(declare), "marks": json_option(marks)}
    options |= {"failed": failed, "read_only": read_only, "from_scope": from_scope}
    with for_recording(ledger) if call is None else for_writing(ledger) as log:
        target = within(log.run(run), scope)
        if call is None:
            receipt = target.record(tool, arguments, result, **options)
        elif (decision := target.decision(call)).tool == tool:
            receipt = target.finish(decision, result, **options)
        else:
            raise InputError(f"Call {call} was to {decision.tool!r}, not to {tool!r}.")
    if receipt.held_back:
        warn("The run's rules hold these rows back: do not show them to the model.")
    facts = {"receipt": receipt.id, "run": target.name, "index": receipt.index}
    print_result(as_json, facts | {"held_back": receipt.held_back}, receipt.id)
