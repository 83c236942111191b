"""Writes docs/reference/commands.md from the commands themselves. Run: python -m scripts.command_reference"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from ledger.cli.commands import COMMANDS, app

FILE = Path(__file__).parent.parent / "docs/reference/commands.md"
# Nearly every command takes these, so no synopsis repeats them.
_EVERYWHERE = ("--ledger", "--json")
_HEAD = """# Commands

`python -m scripts.command_reference` writes this page from `--help`. An option in brackets is explained under
[Shared options](#shared-options), and nearly every command also takes `--ledger` and `--json`. A file may be
`-`, for standard input. The exit code is 0 for done or passed, 1 for a failed check, 2 for bad usage or
input, and 3 if the machine failed.
"""


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for part, below in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {part}", below)


def _shown(command: Any) -> list[Any]:
    return [each for each in command.params if not getattr(each, "hidden", False)]


def _is_option(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "option")


def _word(parameter: Any) -> str:
    if not _is_option(parameter):
        name: str = (parameter.metavar or parameter.name).upper().strip("[].")
        return f"{name}..." if parameter.nargs == -1 else name
    return "/".join((parameter.opts[0], *parameter.secondary_opts))


def _prose(text: str) -> str:
    return " ".join(text.split()).replace("<", r"\<")


def _line(parameter: Any) -> str:
    valued = _is_option(parameter) and not parameter.is_flag
    default = f" Default: {parameter.default}." if valued and parameter.default not in (None, "") else ""
    value = f" {parameter.metavar}" if valued and parameter.metavar else ""
    return f"- `{_word(parameter)}{value}` {_prose(parameter.help or '')}{default}"


def page() -> str:
    group: Any = typer.main.get_command(app)
    topics = {
        title: [leaf for name in names for leaf in _leaves(name, group.get_command(None, name))]
        for title, names in COMMANDS.items()
    }
    uses = Counter(_line(each) for topic in topics.values() for _, one in topic for each in _shown(one))
    shared = sorted(line for line, count in uses.items() if count > 1 and line.startswith("- `--"))
    parts = [_HEAD]
    for title, topic in topics.items():
        parts.append(f"## {title}\n")
        for name, command in topic:
            given = [each for each in _shown(command) if each.opts[0] not in _EVERYWHERE]
            own = [each for each in given if uses[_line(each)] == 1 and each.help]
            listed = [each for each in given if each.required or not _is_option(each) or each not in own]
            words = [_word(each) if each.required else f"[{_word(each)}]" for each in listed]
            parts.append(f"**`{' '.join([name, *words])}`** {_prose(command.help)}\n")
            parts += ["\n".join(map(_line, own)) + "\n"] * bool(own)
    return "\n".join([*parts, "## Shared options\n", "\n".join(shared) + "\n"])


if __name__ == "__main__":
    FILE.write_text(page(), encoding="utf-8")
