"""Every command, and the Typer group that imports a command's module only when it is asked for."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from ledger.cli.gate import spread
from ledger.cli.options import JsonOption, LedgerOption

# By topic: where each command's code is, and its line in `--help`.
COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Everyday": {
        "demo": ("demo:demo", "Record a small agent, audit it, then catch a forgery."),
        "import": ("imports:import_files", "Record transcripts or traces, and judge each answer."),
        "verdicts": ("history:verdicts", "List the verdicts, as a table, JSON or CSV."),
        "explain": ("answers:explain", "Give the account of a run's answers."),
        "report": ("report:report", "Write one HTML page for an auditor."),
        "replay": ("audits:replay", "Verify, then recompute every verdict."),
    },
    "Record and check": {
        "init": ("upkeep:init", "Make a new ledger."),
        "message": ("records:message", "Record what the user or the system said."),
        "record": ("records:record", "Record a tool's result, and print its receipt."),
        "check": ("checks:check", "Check formula claims against a result."),
        "quote": ("checks:quote", "Check the values of one sentence against one result."),
        "declare": ("calls:declare", "Declare the rules that a run is held to."),
        "call": ("calls:call", "Ask whether a tool call may run."),
        "answer": ("answers:answer", "Record an answer, and print its standing."),
        "judge-answer": (
            "opinions:judge_answer",
            "File a second opinion on an answer, or ask a model.",
        ),
        "approve": ("calls:approve", "Approve, decline or answer what a run is waiting for."),
        "source": ("sources:app", "Capture sources, search them and cite them."),
        "claims": ("claims:app", "Submit, verify and resolve sourced claims."),
        "lint-tools": ("tool_lint:lint_tools", "Check that tools' results carry the caveats they need."),
    },
    "Connect": {
        "mcp": ("mcp:mcp", "Serve the checks as MCP tools over stdio."),
        "proxy": ("mcp:proxy", "Record all that a stdio MCP server serves."),
        "serve": ("http_server:serve", "Serve the ledger over HTTP."),
        "token": ("tokens:app", "Make, list and revoke tokens for `serve`."),
    },
    "Audit": {
        "runs": ("history:runs", "List the runs."),
        "show": ("history:show", "Show a run, an event or a receipt."),
        "verify": ("audits:verify", "Check signatures, hashes and proofs."),
        "monitor": ("monitor:monitor", "Check what a published log has added since the last look."),
        "rejudge": ("rejudging:rejudge", "List the verdicts that today's rules, or others, would change."),
        "search": ("oversight:search", "Find runs by what was said in them."),
        "label": ("oversight:label", "Add labels to a run, such as its subject."),
        "review": ("oversight:review", "Record what a person made of a verdict."),
        "reviewer-key": ("oversight:reviewer_key", "Make a key with which a person signs decisions."),
        "sample": ("oversight:sample", "Draw answers to review, and give the error rate."),
        "stats": ("oversight:stats", "Compare rates by month or by model."),
        "gather": ("oversight:gather", "Gather one person's runs for an access request."),
    },
    "Operate": {
        "export": ("disclosures:export", "Write the log as static files."),
        "bundle": ("disclosures:bundle", "Write one run, with its proofs, to a file."),
        "extract": ("disclosures:extract", "Write one answer, its verdict and its results to a file."),
        "prove": ("disclosures:prove", "Write the proof of one event."),
        "checkpoint": ("upkeep:checkpoint", "Print the latest signed checkpoint."),
        "key": ("keys:app", "Show, rotate or protect the signing key."),
        "erase": ("erasure:erase", "Remove runs' content for good: by name, label or age."),
        "hold": ("erasure:hold", "Keep a run from being erased."),
        "release": ("erasure:release", "Lift a hold."),
        "witness": ("witnesses:app", "Run a witness, or have one cosign the log."),
        "timestamp": ("timestamp:timestamp", "Have an RFC 3161 authority date the log."),
        "load": ("upkeep:load", "Fill a new ledger from an export."),
        "raise-versions": ("upkeep:raise_versions", "Judge the rest of a run under the latest rules."),
        "rebuild": ("upkeep:rebuild", "Make the read models again from the log."),
    },
}
_PLACES = {name: place for topic in COMMANDS.values() for name, (place, _) in topic.items()}


class LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        # Typer takes the names from here, to list them and to suggest one for a misspelling.
        settings["commands"] = dict.fromkeys(_PLACES)
        super().__init__(**settings)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _PLACES:
            return None
        module, _, attribute = _PLACES[cmd_name].partition(":")
        found = getattr(import_module(f"ledger.cli.{module}"), attribute)
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=cmd_name)
        else:
            holder.command(cmd_name)(found)
        return typer.main.get_group(holder).commands[cmd_name]

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        """Options that came before the command's name are handed on to it."""
        name, command, rest = super().resolve_command(ctx, spread(args))
        shared = ["--json"] if ctx.params["as_json"] else []
        shared += [] if ctx.params["ledger"] is None else ["--ledger", ctx.params["ledger"]]
        own = 1 if isinstance(command, TyperGroup) else 0
        return name, command, [*rest[:own], *shared, *rest[own:]]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, topic in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(14), summary) for name, (_, summary) in topic.items()])


app = typer.Typer(
    cls=LazyGroup,
    add_completion=False,
    rich_markup_mode=None,
    epilog="Each command takes --help, and - for standard input.\n\n"
    "Exit: 0 done or passed, 1 a check failed, 2 bad usage or input, 3 the machine failed.",
)


@app.callback(invoke_without_command=True)
def claimledger(
    context: typer.Context,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
    version: bool = typer.Option(False, "--version", help="Print the release."),
) -> None:
    """A signed audit ledger for AI agents, whose verdicts anyone can recompute."""
    if version:
        from importlib import metadata

        print(f"claimledger {metadata.version('claimledger')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(2)
