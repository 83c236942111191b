"""`timestamp`."""

from typing import Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_writing
from ledger.cli.output import counted, one_line, print_result

OwnRootOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="Refuse a timestamp that does not lead to this root.")
]


def timestamp(
    tsa: Annotated[str, typer.Option(metavar="URL", help="The address of an RFC 3161 authority.")],
    tsa_root: OwnRootOption = None,
    timeout: Annotated[
        int, typer.Option(min=1, max=3600, metavar="SECONDS", help="How long to wait for its answer.")
    ] = 30,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have an authority sign that the latest checkpoint exists now. It is sent only a hash."""
    with for_writing(ledger) as log:
        stamp = log.timestamp(tsa, tsa_root=tsa_root, timeout=timeout)
    entries = counted(stamp.size, "entry", "entries")
    print_result(
        as_json, stamp, f"The log's {entries} existed by {stamp.time} ({one_line(stamp.authority)})."
    )
