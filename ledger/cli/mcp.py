"""`mcp` and `proxy`."""

import shutil
from typing import Annotated

import typer

from ledger.cli.options import DEFAULT_RUN, LedgerOption, for_recording
from ledger.cli.output import warn
from ledger.cli.source_options import AllowPrivate
from ledger.errors import InputError
from ledger.mcp.check_tools import answer_tool, check_tools
from ledger.mcp.claim_tools import claim_tools
from ledger.mcp.folders import Folders
from ledger.mcp.proxy import run_proxy
from ledger.mcp.session import Session, fresh_name
from ledger.mcp.source_tools import SourceTools
from ledger.mcp.wire import claim_stdio
from ledger.sources.limits import CaptureLimits

RulesOption = Annotated[
    str | None, typer.Option("--rules", metavar="FILE", help="Hold the run to these rules, JSON or TOML.")
]

# Every command takes it, and these two print nothing but JSON.
IgnoredJsonOption = Annotated[bool, typer.Option("--json", hidden=True)]


def mcp(
    run: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Record in this run, and reach no other. Default: default."),
    ] = None,
    rules: RulesOption = None,
    allow_dir: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="Let the agent capture files in this folder. It can be repeated."),
    ] = None,
    output: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write citations and bundles in this folder.")
    ] = None,
    allow_private: AllowPrivate = False,
    ledger: LedgerOption = None,
    as_json: IgnoredJsonOption = False,
) -> None:
    """Serve the checks as MCP tools, on standard input and output.

    No tool resolves, approves or erases, and none reads a file outside the folders named here.
    """
    from ledger.mcp.server import serve

    folders, limits = Folders(allow_dir or (), output), CaptureLimits(allow_private=allow_private or None)
    with for_recording(ledger) as log:
        name = DEFAULT_RUN if run is None else run
        session = Session(log, name, confined=run is not None, rules=rules, warn=warn)
        sources = SourceTools(session, folders, limits).tools()
        tools = [*check_tools(session), answer_tool(session), *sources, *claim_tools(session)]
        serve(tools, *claim_stdio(), warn)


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
