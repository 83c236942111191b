"""`runs`, `verdicts` and `show`: the record as it is stored."""

import re
import sys
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, islice
from typing import Annotated

import typer

from ledger.api.ledger import Ledger
from ledger.api.receipts import index_or_receipt
from ledger.api.records import EventRecord, RunSummary, VerdictRecord
from ledger.cli.choices import DatesOption, FromOption, ToOption, WhereOption
from ledger.cli.gate import AllowUncheckedOption, FailOnOption, JunitOption, barred, enforce
from ledger.cli.options import JsonOption, LedgerOption, for_reading
from ledger.cli.output import (
    counted,
    one_line,
    print_csv,
    print_json,
    print_json_list,
    print_table,
    say,
    warn,
)
from ledger.errors import InputError, NotFoundError
from ledger.explain import reasons
from ledger.explain.decisions import ATTRIBUTED, DECISIONS, attribution
from ledger.explain.periods import parse_where
from ledger.jsonwrite import json_text
from projections.events.base import Verdict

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
    "scope",
)


class Layout(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def runs(
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the runs, in the order opened. ADVERSE counts the verdicts that a person should look at."""
    with for_reading(ledger) as log:
        wanted = parse_where(where or (), from_date, to_date, dates)
        chosen = log.runs(where=wanted)
        if as_json:
            print_json_list(chosen)
            return
        first = list(islice(chosen, 1))
        rows = map(_run_row, chain(first, chosen))
        print_table(("RUN", "OPENED", "EVENTS", "RESULTS", "ANSWERS", "ADVERSE", ""), rows)
        if wanted.labels and not first:
            warn("No run has those labels. One that was never labelled can be found with `search`.")


def _run_row(run: RunSummary) -> tuple[object, ...]:
    marks = [mark for mark in ("imported", "erased", "held") if getattr(run, mark)]
    if run.scrub_owed:
        marks.append("scrub owed")
    if run.sub_agent_answers:
        marks.append(f"{counted(run.sub_agent_answers, 'answer')} of sub-agents")
    return (
        run.name or run.id,
        run.opened[:19] + "Z",
        run.events,
        run.results,
        run.answers,
        run.adverse,
        ", ".join(marks),
    )


def verdicts(
    run: Annotated[str | None, typer.Option(metavar="NAME", help="Only this run's.")] = None,
    outcome: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Only these, as in not-sure.")
    ] = None,
    adverse: Annotated[bool, typer.Option("--adverse", help="Only those a person should look at.")] = False,
    layout: Annotated[Layout, typer.Option("--format", help="How to print them.")] = Layout.TABLE,
    as_csv: Annotated[bool, typer.Option("--csv", help="The same as --format csv.")] = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="Print new ones as they come, one a line, until interrupted.")
    ] = False,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="Only those that no one has reviewed.")
    ] = False,
    where: WhereOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    dates: DatesOption = "either",
    fail_on: FailOnOption = None,
    allow_unchecked: AllowUncheckedOption = False,
    junit: JunitOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the verdicts as they were recorded, run by run. `replay` is what recomputes them.

    The gate covers every answer of the runs chosen, whatever --outcome, --adverse and --unreviewed leave out.
    """
    standings = barred(fail_on, allow_unchecked, junit)
    among = parse_where(where or (), from_date, to_date, dates)
    if follow and (standings or as_csv or layout is Layout.CSV):
        raise InputError("--follow never ends, so it has no gate and no CSV. Use it alone, or with --json.")
    with for_reading(ledger) as log:
        if follow:
            coming = log.verdicts(run, outcome=outcome, adverse=adverse, follow=True, where=among)
            warn("Waiting for new verdicts.")
            _print_each(coming, as_json or layout is Layout.JSON)
            return
        chosen = log.verdicts(run, outcome=outcome, adverse=adverse, where=among, unreviewed=unreviewed)
        if as_json or layout is Layout.JSON:
            print_json_list(chosen)
        elif as_csv or layout is Layout.CSV:
            cells = (
                [*(getattr(each, column) for column in _CSV_COLUMNS), _reviewed(each)] for each in chosen
            )
            print_csv((*_CSV_COLUMNS, "review"), cells)
        else:
            rows = (
                (v.index, v.run_name, _kind(v), v.outcome, f"{one_line(v.detail, 100)}  {_reviewed(v)}")
                for v in chosen
            )
            print_table(("INDEX", "RUN", "KIND", "OUTCOME", "DETAIL"), rows)
        if standings:
            enforce(log.gate(run, fail_on=standings, allow_unchecked=allow_unchecked, where=among), junit)


def _print_each(coming: Iterable[VerdictRecord], as_json: bool) -> None:
    for each in coming:
        if as_json:
            print_json(each)
        else:
            told = (str(each.index), each.run_name, _kind(each), each.outcome, each.detail)
            say("  ".join(one_line(part, 100) for part in told))
        sys.stdout.flush()


def _reviewed(verdict: VerdictRecord) -> str:
    return "".join(
        f"{last.outcome}, by {last.by} ({ATTRIBUTED[last.attribution]})" for last in verdict.reviews[-1:]
    )


def _kind(verdict: VerdictRecord) -> str:
    return (
        verdict.kind
        if verdict.scope is None
        else f"{verdict.kind} of sub-agent {one_line(verdict.scope, 40)}"
    )


def show(
    what: Annotated[str, typer.Argument(metavar="RUN|INDEX|RECEIPT", help="A run, or one of its events.")],
    event: Annotated[
        bool, typer.Option("--event", help="It is an index, though a run has that name.")
    ] = False,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a run's events, or one event in full."""
    with for_reading(ledger) as log:
        record = log.event(index_or_receipt(what)) if event or not _is_run(log, what) else None
        if record and as_json:
            print_json(record)
        elif record:
            _show_event(record)
        elif as_json:
            print_json({"run": log.summary(what), "events": list(log.events(what))})
        else:
            _show_run(log, what)


def _is_run(log: Ledger, what: str) -> bool:
    try:
        log.events(what)
    except NotFoundError:
        if not re.fullmatch(r"[0-9]+|r[0-9]+-[0-9a-f]+", what):
            raise
        return False
    return True


def _show_run(log: Ledger, name: str) -> None:
    run = log.summary(name)
    say(f"Run {one_line(run.name or '(erased)')}, id {run.id}: {counted(run.events, 'event')}", "bold")
    if run.scrub_owed:
        say("Its erasure is unfinished: the bytes may still be on disk. Erase it again.", "note")
    if run.imported:
        say("Imported: its signatures and times date from the import.", "note")
    rows = ((event.index, event.time[:19] + "Z", event.type, _gist(event)) for event in log.events(name))
    print_table(("INDEX", "TIME", "TYPE", ""), rows)


def _gist(event: EventRecord) -> str:
    if event.body is None:
        return "(erased)"
    if isinstance(event.body, Verdict):
        return one_line(f"{event.body.outcome} {reasons.detail(event.body)}", 110)
    fields = event.body.model_dump(
        exclude_defaults=True,
        exclude={"once", "redacted", "source_time", "call_id", "call", "signed", "token"},
    )
    whose = f"[sub-agent {fields.pop('scope')}]" if "scope" in fields else ""
    whose += f"[reply of {fields.pop('from_scope')}]" if "from_scope" in fields else ""
    whose += f"[{ATTRIBUTED[attribution(event.body)]}]" if isinstance(event.body, DECISIONS) else ""
    if "read_only" in fields:
        fields["read_only"] = "(read-only)" if fields["read_only"] else "(not read-only)"
    parts = [one_line(value if isinstance(value, str) else json_text(value), 80) for value in fields.values()]
    return one_line(" ".join([event.receipt or "", whose, *parts]), 110)


def _show_event(event: EventRecord) -> None:
    say(event.entry, "dim")
    if event.body is None:
        say("The body was erased.", "note")
        return
    fields = {"receipt": event.receipt} if event.receipt else {}
    for name, value in (fields | event.body.model_dump(exclude_defaults=True)).items():
        text = value if isinstance(value, str) else json_text(value)
        say(
            f"{name}:\n{textwrap.indent(text, '    ', lambda _: True)}" if "\n" in text else f"{name}: {text}"
        )
