"""`proxy`."""

import shutil
from typing import Annotated

import typer

from ledger.cli.mcp_options import IgnoredJsonOption, RulesOption
from ledger.cli.options import LedgerOption, for_recording
from ledger.cli.output import warn
from ledger.errors import InputError
from ledger.mcp.proxy import run_proxy
from ledger.mcp.session import Session, fresh_name
from ledger.mcp.wire import claim_stdio


def proxy(
    command: Annotated[
        list[str], typer.Argument(metavar="CMD", help="After --, the command that starts the server.")
    ],
    run: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Record in this run, and reach no other. Default: a new run."),
    ] = None,
    rules: RulesOption = None,
    ledger: LedgerOption = None,
    as_json: IgnoredJsonOption = False,
) -> None:
    """Stand in front of a stdio MCP server, and record each tool call and result.

    Each result gets its receipt, and claim_check and quote_check are offered beside the server's tools. A
    call that cannot be recorded fails. Exits with the server's code.
    """
    if not shutil.which(command[0]):
        raise InputError(f"{command[0]}: there is no such program. Give the server's command after --.")
    with for_recording(ledger) as log:
        name = fresh_name("mcp") if run is None else run
        session = Session(log, name, confined=run is not None, rules=rules, warn=warn)
        warn(f"claimledger: recording in the run {name} of {log.path.absolute()}.")
        code = run_proxy(session, command, *claim_stdio())
    raise typer.Exit(code)
