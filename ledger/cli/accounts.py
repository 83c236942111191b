"""`explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, RunArgument, for_reading
from ledger.cli.output import one_line, print_json_list, say
from ledger.errors import NotFoundError

if TYPE_CHECKING:
    from ledger.explain.accounts import Account

_WIDTH = 400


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


def _print(account: "Account") -> None:
    doubted = account.standing in ("ask", "not-sure")
    heading = f"Answer {account.index} at {account.time}: {account.standing} ({account.action})"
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
    }
    for title, statements in sections.items():
        if statements:
            say(f"  {title}")
        for each in statements:
            events = " ".join(f"#{index}" for index in each.events)
            say(f"    [{each.rests_on}] {one_line(each.text, _WIDTH)} {events}".rstrip())
    say()
