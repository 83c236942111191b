"""`lint-tools`."""

from typing import Annotated

import typer

from ledger.api.standing import lint
from ledger.cli.options import JsonOption, LedgerOption
from ledger.cli.output import counted, one_line, print_json, say


def lint_tools(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="The rules file, with each tool's class.")],
    samples: Annotated[
        list[str], typer.Argument(metavar="SAMPLES...", help="JSON or JSON Lines of {tool, result, marks}.")
    ],
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that sample results carry the coverage, provenance and grain that their tools' classes need.

    It uses no ledger. Exits 1 on an error, and with --strict on a warning.
    """
    linted = lint.lint_tools(rules, samples, strict=strict)
    if as_json:
        print_json(linted)
    else:
        for each in linted.findings:
            where = f" ({each.place})" if each.place else ""
            line = one_line(f"{each.severity}: {each.tool}{where}: {each.message} [{each.code}]")
            say(line, "bad" if each.severity == "error" else "note")
        errors = sum(each.severity == "error" for each in linted.findings)
        counts = f"{counted(errors, 'error')}, {counted(len(linted.findings) - errors, 'warning')}"
        say(f"{counted(linted.samples, 'sample')}: {counts}.", "good" if linted.ok else "bad")
    if not linted.ok:
        raise typer.Exit(1)
