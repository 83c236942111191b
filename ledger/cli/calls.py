"""`declare`, `call` and `approve`: the rules, and the calls that they gate."""

from typing import Annotated

import typer

from ledger.api.run import Run
from ledger.api.standing.calls import Call
from ledger.cli.choices import SignOption, reviewer
from ledger.cli.options import (
    DEFAULT_RUN,
    JsonOption,
    LedgerOption,
    RunArgument,
    RunOption,
    ScopeOption,
    for_reading,
    for_recording,
    for_writing,
    text_argument,
    within,
)
from ledger.cli.output import one_line, print_json, print_result, say
from ledger.errors import ConflictError, InputError
from projections import exactjson

_APPLIES = {
    "now": "They apply from now.",
    "next-turn": "They apply from the user's next message.",
    "unchanged": "They are the same as the last declared.",
}


def declare(
    rules: Annotated[str, typer.Argument(metavar="FILE", help="The rules, as JSON or TOML.")],
    run: RunOption = DEFAULT_RUN,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Declare the rules that a run is held to. A change applies from the next turn."""
    with for_recording(ledger) as log:
        declared = log.run(run).declare(rules)
    print_result(
        as_json, declared, f"Recorded the rules as event {declared.index}. {_APPLIES[declared.applies]}"
    )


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
    scope: ScopeOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask whether a tool call may run. If it may, give its result to `record --call INDEX`.

    Exits 1 if it is rejected, or waits for a person.
    """
    with for_recording(ledger) as log:
        decided = within(log.run(run), scope).call(tool, text_argument(arguments), why=why, sources=sources)
    (print_json if as_json else print_call)(decided)
    if decided.action != "run":
        raise typer.Exit(1)


def print_call(call: Call) -> None:
    line = one_line(f"{call.action}: call {call.index}, {call.tool} ") + " " + one_line(call.arguments)
    line += "" if call.scope is None else f" (sub-agent {one_line(call.scope)})"
    say(line, {"run": "good", "wait": "note", "reject": "bad"}[call.action])
    for reason in (*call.reasons, *call.notes):
        say(f"  {reason.code}: {one_line(reason.sentence)}")
    if call.question:
        say(f"  Ask the user: {one_line(call.question)}")


def approve(
    run: RunArgument,
    call: Annotated[
        int | None, typer.Argument(metavar="[CALL]", help="The call's index. Not needed if only one waits.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="The person who decides.")] = None,
    decline: Annotated[bool, typer.Option("--decline", help="Decline the call.")] = False,
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Answer a question. VALUE is JSON, or else text."),
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A remark to record.")] = "",
    sign: SignOption = None,
    listing: Annotated[bool, typer.Option("--list", help="Only list what the run waits for.")] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Approve or decline a call that waits for a person, or answer its question."""
    if listing:
        _list(run, ledger, as_json)
        return
    if by is None:
        raise InputError("Name the person who decides with --by NAME, or see what waits with --list.")
    if decline and answer:
        raise InputError("Give --decline or --answer, not both.")
    answers = dict(map(_answer, answer)) if answer else None
    with for_writing(ledger) as log:
        found = log.run(run, create=False)
        index = _only(found) if call is None else call
        if decline:
            decided = found.decline(index, by=reviewer(by, sign), note=note)
        else:
            decided = found.approve(index, by=reviewer(by, sign), answers=answers, note=note)
    (print_json if as_json else print_call)(decided)


def _list(run: str, ledger: str | None, as_json: bool) -> None:
    with for_reading(ledger) as log:
        waiting = log.run(run, create=False).waiting()
    if as_json:
        print_json(waiting)
        return
    for call in waiting:
        print_call(call)
    if not waiting:
        say("Nothing is waiting.")


def _only(run: Run) -> int:
    indexes = [call.index for call in run.waiting()]
    if not indexes:
        raise ConflictError(f"The run {run.name!r} is not waiting for anyone.")
    if len(indexes) > 1:
        raise InputError(f"Calls {', '.join(map(str, indexes))} are waiting. Name one; --list shows them.")
    return indexes[0]


def _answer(option: str) -> tuple[str, object]:
    name, equals, value = option.partition("=")
    if not name or not equals:
        raise InputError(f"--answer {option[:80]!r} names no argument. Write it as NAME=VALUE.")
    return name, exactjson.read(value)
