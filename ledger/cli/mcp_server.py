"""`mcp`."""

from typing import Annotated

import typer

from ledger.cli.mcp_options import IgnoredJsonOption, RulesOption
from ledger.cli.options import DEFAULT_RUN, LedgerOption, for_recording
from ledger.cli.output import warn
from ledger.mcp.check_tools import answer_tool, check_tools
from ledger.mcp.claim_tools import claim_tools
from ledger.mcp.folders import Folders
from ledger.mcp.session import Session
from ledger.mcp.source_tools import SourceTools
from ledger.mcp.wire import claim_stdio
from ledger.sources.limits import CaptureLimits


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
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Also fetch from loopback and private addresses.")
    ] = False,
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
