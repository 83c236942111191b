"""`answer` and `explain`: an answer's standing, and the account of it."""

from typing import Annotated

import typer

from ledger.cli.options import (
    DEFAULT_RUN,
    JsonOption,
    LedgerOption,
    RunArgument,
    RunOption,
    ScopeOption,
    for_reading,
    for_recording,
    json_option,
    text_argument,
    within,
)
from ledger.cli.output import one_line, print_json, print_json_list, say
from ledger.errors import InputError, NotFoundError
from ledger.explain import findings
from ledger.explain.accounts import Account

_WIDTH = 400


def answer(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Prose or JSON, or - for standard input.")],
    run: RunOption = DEFAULT_RUN,
    claims: Annotated[
        str | None, typer.Option(metavar="JSON|FILE", help='Claims by receipt: {"r12-3fa9": [...]}.')
    ] = None,
    passed: Annotated[
        list[str] | None, typer.Option("--passed", metavar="RULE", help="A callback rule that passed.")
    ] = None,
    failed: Annotated[
        list[str] | None, typer.Option("--failed", metavar="RULE", help="A callback rule that failed.")
    ] = None,
    none_found: Annotated[bool, typer.Option("--none-found", help="It reports finding nothing.")] = False,
    streamed: Annotated[bool, typer.Option("--streamed", help="The user already has it.")] = False,
    scope: ScopeOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record an answer, and print its standing.

    Exits 1 if the standing is not-sure or ask, or the answer is not to be delivered.
    """
    words = text_argument(text)
    if not words.strip():
        raise InputError("The answer is empty. Give its text, or - to read it from standard input.")
    with for_recording(ledger) as log:
        judged = within(log.run(run), scope).answer(
            words,
            claims=json_option(claims),
            callbacks=dict.fromkeys(passed or (), True) | dict.fromkeys(failed or (), False),
            none_found=none_found,
            streamed=streamed,
            raises=False,
        )
    if as_json:
        print_json(judged)
    else:
        say(f"{judged.standing} ({judged.action})", "bad" if judged.adverse else "good")
        say(one_line(judged.line))
        for reason in judged.reasons:
            say(f"  {reason.code}: {one_line(reason.sentence)}")
        for note in judged.notes:
            say(f"  note: {one_line(note.sentence)}", "dim")
        if judged.compared:
            say(f"  {findings.extent(judged.compared)}.", "dim")
        if judged.correction:
            say(f"Tell the model: {one_line(judged.correction)}")
    if judged.adverse:
        raise typer.Exit(1)


def explain(
    run: RunArgument,
    answer: Annotated[
        int | None, typer.Option(metavar="INDEX", help="Only the answer at this index.")
    ] = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give the account of each answer: what was asked, checked, not checked and found, and on whose word."""
    with for_reading(ledger) as log:
        accounts = [each for each in log.run(run, create=False).explain() if answer in (None, each.index)]
    if answer is not None and not accounts:
        raise NotFoundError(
            f"Event {answer} is not an answer in this run. Leave out --answer to see them all."
        )
    if as_json:
        print_json_list(accounts)
        return
    for account in accounts:
        _print(account)
    say(f"Templates: {accounts[0].templates}." if accounts else "The run has no answers.", "dim")


def _print(account: Account) -> None:
    doubted = account.standing in ("ask", "not-sure")
    whose = "" if account.scope is None else f" of the sub-agent {one_line(account.scope)}"
    heading = f"Answer {account.index}{whose} at {account.time}: {account.standing} ({account.action})"
    say(heading, "bad" if doubted else "bold")
    say(f"  {one_line(account.line)}")
    say(f"  Said\n    [model] {one_line(account.text, _WIDTH)}")
    sections = {
        "Asked": account.asked,
        "Rules": account.rules,
        "Done": account.done,
        "Checked": account.checked,
        "Not checked": account.not_checked,
        "Found": account.found,
        "Second opinions": account.opinions,
    }
    for title, statements in sections.items():
        if statements:
            say(f"  {title}")
        for each in statements:
            events = " ".join(f"#{index}" for index in each.events)
            say(f"    [{each.rests_on}] {one_line(each.text, _WIDTH)} {events}".rstrip())
    say()
