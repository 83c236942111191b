"""Runs the command, and turns each failure into one message and an exit code."""

import errno
import io
import os
import sys
from collections.abc import Sequence

import typer

from ledger.cli.commands import app
from ledger.cli.output import warn
from ledger.errors import InputError, LedgerError, MissingExtraError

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


def _run(arguments: list[str]) -> int:
    group = typer.main.get_command(app)
    try:
        with group.make_context("claimledger", arguments, help_option_names=["--help", "-h"]) as context:
            group.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except (typer.Abort, EOFError):
        raise InputError("Stopped before an answer was given.") from None
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "claimledger")
        problem = " ".join(error.format_message().split()).rstrip(".")
        raise InputError(f"{problem}{'' if problem.endswith('?') else '.'} See `{path} --help`.") from None
    except ModuleNotFoundError as error:
        for extra, modules in _EXTRAS.items():
            if (error.name or "").partition(".")[0] in modules:
                raise MissingExtraError(extra) from None
        raise
    return 0
