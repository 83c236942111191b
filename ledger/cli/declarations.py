"""`declare`."""

from typing import Annotated

import typer

from ledger.cli.options import DEFAULT_RUN, JsonOption, LedgerOption, RunOption, for_recording
from ledger.cli.output import print_json, say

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
    if as_json:
        print_json(declared)
    else:
        say(f"Recorded the rules as event {declared.index}. {_APPLIES[declared.applies]}")
