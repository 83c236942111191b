"""The options of the gate for CI, which `import`, `verdicts` and others share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.output import counted, one_line, warn
from ledger.files import write_output

if TYPE_CHECKING:
    from ledger.api.gate import Gate

_SHOWN = 20

FailOnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="STANDING...",
        help="Exit 1 if an answer has one of these standings, or a value went unchecked, or none was judged.",
    ),
]
AllowUncheckedOption = Annotated[
    bool, typer.Option("--allow-unchecked", help="Let the gate pass values that could not be checked.")
]
JunitOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", dir_okay=False, help="Write the gate's report. Alone, it fails on ask and not-sure."
    ),
]


def barred(fail_on: list[str] | None, allow_unchecked: bool, junit: Path | None) -> frozenset[str] | None:
    """The standings that fail, or None if no gate was asked for. Call it before any work is done."""
    if not (fail_on or allow_unchecked or junit):
        return None
    from ledger.api.gate import DOUBTED, standings

    return standings([word.strip() for each in fail_on or DOUBTED for word in each.split(",")])


def enforce(gate: "Gate", junit: Path | None) -> None:
    """Tell the outcome on standard error, so that a listing stays whole, and exit 1 if it failed."""
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        write_output(junit, gate.junit().encode())
    total, failed = counted(len(gate.answers), "answer"), gate.failed
    if gate.passed:
        warn(f"The gate passed: {total}.")
        return
    for answer in failed[:_SHOWN]:
        warn(f"{one_line(answer.run_name)}, event {answer.index}: {one_line(' '.join(answer.faults), 400)}")
    if len(failed) > _SHOWN:
        warn(f"And {len(failed) - _SHOWN:,} more.")
    for problem in gate.problems:
        warn(one_line(problem, 1000))
    warn(f"The gate failed: {len(failed):,} of {total}." if failed else "The gate failed.")
    raise typer.Exit(1)


def spread(arguments: list[str]) -> list[str]:
    """Typer's options take one value, so each further standing is given a `--fail-on` of its own."""
    if "--fail-on" not in arguments:
        return arguments
    from projections.events.standing import AnswerStanding

    result: list[str] = []
    for word in arguments:
        if result[-2:-1] == ["--fail-on"] and word in tuple(AnswerStanding):
            result.append("--fail-on")
        result.append(word)
    return result
