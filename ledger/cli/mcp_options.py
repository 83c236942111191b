"""The options that `mcp` and `proxy` share."""

from typing import Annotated

import typer

RulesOption = Annotated[
    str | None, typer.Option("--rules", metavar="FILE", help="Hold the run to these rules, JSON or TOML.")
]
# Every command takes it, and these two print nothing but JSON.
IgnoredJsonOption = Annotated[bool, typer.Option("--json", hidden=True)]
