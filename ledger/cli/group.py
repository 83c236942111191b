"""`claimledger` itself: a Typer group that imports a command's module only when it is asked for."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from ledger.cli.commands import COMMANDS
from ledger.cli.options import JsonOption, LedgerOption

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
        name, command, rest = super().resolve_command(ctx, args)
        shared = ["--json"] if ctx.params["as_json"] else []
        shared += [] if ctx.params["ledger"] is None else ["--ledger", ctx.params["ledger"]]
        own = 1 if isinstance(command, TyperGroup) else 0
        return name, command, [*rest[:own], *shared, *rest[own:]]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, topic in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, (_, summary) in topic.items()])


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
