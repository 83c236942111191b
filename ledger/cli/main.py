"""Finds the command, runs it, and turns each failure into one message and an exit code."""

import difflib
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ledger.cli.commands import COMMANDS
from ledger.cli.output import warn
from ledger.errors import InputError, LedgerError, MissingExtraError

if TYPE_CHECKING:
    import typer

_PLACES = {name: place for group in COMMANDS.values() for name, (place, _) in group.items()}
_EXTRAS = {
    "postgres": ("psycopg", "psycopg_pool"),
    "server": ("fastapi", "starlette", "uvicorn", "opentelemetry", "google"),
    "mcp": ("mcp", "mcp_types", "anyio"),
    "sources": ("httpx", "httpcore", "lxml", "pypdf"),
}
_USERS_FAULT = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.EACCES)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return code
    except LedgerError as error:
        warn(f"error: {error}")
        return error.exit_code
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushed at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        warn(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")
        return 2 if error.errno in _USERS_FAULT else 3
    except MemoryError:
        warn("error: out of memory.")
        return 3
    except KeyboardInterrupt:
        return 130


def application(name: str) -> "typer.Typer":
    """One command, or one group of them."""
    import typer

    module, _, attribute = _PLACES[name].partition(":")
    found = getattr(import_module(f"ledger.cli.{module}"), attribute)
    app = found if isinstance(found, typer.Typer) else typer.Typer()
    if app is not found:
        app.command(name)(found)
    app.rich_markup_mode = None
    app._add_completion = False
    return app


def _run(arguments: list[str]) -> int:
    # The options that every command takes may also come before its name.
    shared: list[str] = []
    while arguments and arguments[0].partition("=")[0] in ("--ledger", "--json"):
        count = 2 if arguments[0] == "--ledger" else 1
        shared, arguments = shared + arguments[:count], arguments[count:]
    name, *rest = arguments or ["--help"]
    if name in ("--help", "-h"):
        print(_overview(), file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else 2
    if name == "--version":
        from importlib.metadata import version

        print(f"claimledger {version('claimledger')}")
        return 0
    if name not in _PLACES:
        near = difflib.get_close_matches(name, _PLACES, 1)
        raise InputError(f"There is no command {name!r}. Try `claimledger {near[0] if near else '--help'}`.")
    own = 1 if _PLACES[name].endswith(":app") else 0
    try:
        return _invoke(name, [*rest[:own], *shared, *rest[own:]])
    except ModuleNotFoundError as error:
        for extra, modules in _EXTRAS.items():
            if (error.name or "").partition(".")[0] in modules:
                raise MissingExtraError(extra) from None
        raise


def _invoke(name: str, arguments: list[str]) -> int:
    import typer

    command = typer.main.get_command(application(name))
    try:
        with command.make_context(
            f"claimledger {name}", arguments, help_option_names=["--help", "-h"]
        ) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except (typer.Abort, EOFError):
        raise InputError("Stopped before an answer was given.") from None
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", f"claimledger {name}")
        problem = " ".join(error.format_message().split()).rstrip(".")
        raise InputError(f"{problem}. See `{path} --help`.") from None
    return 0


def _overview() -> str:
    lines = [
        "Usage: claimledger COMMAND [OPTIONS]",
        "",
        "A signed audit ledger for AI agents, whose verdicts anyone can recompute.",
    ]
    for title, group in COMMANDS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{summary}" for name, (_, summary) in group.items())]
    lines += [
        "",
        "The ledger is --ledger DIR, else $CLAIMLEDGER_DIR, else ./.claimledger. Each command takes --json",
        "and --help, and - for standard input.",
        "Exit: 0 done or passed, 1 a check failed, 2 bad usage or input, 3 the machine failed.",
    ]
    return "\n".join(lines)
