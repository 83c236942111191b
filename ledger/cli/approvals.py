"""`approve`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.calls import print_call
from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_reading, for_writing
from ledger.cli.output import print_json, say
from ledger.errors import ConflictError, InputError
from projections import exactjson

if TYPE_CHECKING:
    from ledger.api.run import Run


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
            decided = found.decline(index, by=by, note=note)
        else:
            decided = found.approve(index, by=by, answers=answers, note=note)
    if as_json:
        print_json(decided)
    else:
        print_call(decided)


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


def _only(run: "Run") -> int:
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
