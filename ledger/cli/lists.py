"""`runs` and `verdicts`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.options import JsonOption, LedgerOption, for_reading
from ledger.cli.output import one_line, print_csv, print_json_list, print_table

if TYPE_CHECKING:
    from ledger.api.records import RunSummary

_CSV_COLUMNS = (
    "index",
    "time",
    "run",
    "run_name",
    "rules",
    "kind",
    "outcome",
    "adverse",
    "asserted",
    "detail",
)


class Layout(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def runs(ledger: LedgerOption = None, as_json: JsonOption = False) -> None:
    """List the runs, in the order opened. ADVERSE counts the verdicts that a person should look at."""
    with for_reading(ledger) as log:
        if as_json:
            print_json_list(log.runs())
        else:
            print_table(
                ("RUN", "OPENED", "EVENTS", "RESULTS", "ANSWERS", "ADVERSE", ""), map(_run_row, log.runs())
            )


def _run_row(run: "RunSummary") -> tuple[object, ...]:
    marks = ", ".join(mark for mark in ("imported", "erased", "held") if getattr(run, mark))
    return (
        run.name or run.id,
        run.opened[:19] + "Z",
        run.events,
        run.results,
        run.answers,
        run.adverse,
        marks,
    )


def verdicts(
    run: Annotated[str | None, typer.Option(metavar="NAME", help="Only this run's.")] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Only these, as in not-sure.")
    ] = None,
    adverse: Annotated[bool, typer.Option("--adverse", help="Only those a person should look at.")] = False,
    layout: Annotated[Layout, typer.Option("--format", help="How to print them.")] = Layout.TABLE,
    as_csv: Annotated[bool, typer.Option("--csv", help="The same as --format csv.")] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the verdicts as they were recorded, run by run. `replay` is what recomputes them."""
    with for_reading(ledger) as log:
        chosen = log.verdicts(run, outcome=outcome, adverse=adverse)
        if as_json or layout is Layout.JSON:
            print_json_list(chosen)
        elif as_csv or layout is Layout.CSV:
            print_csv(
                _CSV_COLUMNS, ([getattr(verdict, column) for column in _CSV_COLUMNS] for verdict in chosen)
            )
        else:
            rows = ((v.index, v.run_name, v.kind, v.outcome, one_line(v.detail, 100)) for v in chosen)
            print_table(("INDEX", "RUN", "KIND", "OUTCOME", "DETAIL"), rows)
