"""`rejudge`."""

from pathlib import Path
from typing import Annotated

import typer

from ledger.api import rejudging
from ledger.audit.rejudging import Gist
from ledger.cli.audits import KeyOption
from ledger.cli.choices import DatesOption, FromOption, ToOption, WhereOption
from ledger.cli.gate import AllowUncheckedOption, FailOnOption, JunitOption, barred, enforce
from ledger.cli.options import JsonOption, LedgerOption, ledger_path
from ledger.cli.output import counted, one_line, print_json, print_table, progress, say
from ledger.explain.periods import parse_where


def rejudge(
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", help="A ledger, an export or a bundle. Default: the ledger."),
    ] = None,
    key: KeyOption = None,
    rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rules to stand in for those that were declared.")
    ] = None,
    run: Annotated[
        list[str] | None, typer.Option("--run", metavar="NAME", help="Only this run. Repeatable.")
    ] = None,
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
    """List each verdict that today's rule versions, or other rules, would change. It writes nothing."""
    standings, chosen = (
        barred(fail_on, allow_unchecked, junit),
        parse_where(where or (), from_date, to_date, dates),
    )
    with progress("Judging again") as advance:
        result = rejudging.rejudge(
            path or ledger_path(ledger),
            key,
            rules=rules and Path(rules),
            runs=run or (),
            where=chosen,
            progress=advance,
        )
    (print_json if as_json else _print)(result)
    if standings:
        enforce(result.gate(fail_on=standings, allow_unchecked=allow_unchecked), junit)


def _print(result: rejudging.Rejudged) -> None:
    if result.changes:
        rows = ((c.index, c.run_name, c.kind, *_both(c.before, c.after)) for c in result.changes)
        print_table(("EVENT", "RUN", "KIND", "RECORDED", "WOULD BE"), rows)
        say()
    for title, shifts in (("REASON", result.by_reason), ("FLAGS BY LABEL", result.by_label)):
        if shifts:
            print_table(
                (title, "GAINED", "LOST"), ((name, each.gained, each.lost) for name, each in shifts.items())
            )
            say()
    say(
        f"{len(result.changes):,} of {counted(result.verdicts, 'verdict')} in {counted(result.runs, 'run')}"
        f" would change. Flags gained: {result.flags.gained:,}. Flags lost: {result.flags.lost:,}."
    )
    if result.lapsed_decisions:
        say(f"Decisions on calls that would not have waited: {result.lapsed_decisions:,}.", "note")
    if result.erased:
        say(f"Erased, and so not judged: {counted(result.erased, 'run')}.", "note")
    for refusal in result.refused:
        say(one_line(refusal, 400), "note")


def _both(before: Gist | None, after: Gist | None) -> tuple[str, str]:
    """By their values, unless only their reasons differ."""
    by_values = not (before and after and before.values == after.values)
    return _told(before, by_values), _told(after, by_values)


def _told(gist: Gist | None, by_values: bool) -> str:
    if gist is None:
        return "(none)"
    named = gist.values if by_values and gist.values else gist.reasons
    why = ", ".join([*named, *(f"{each} unreachable" for each in gist.unreachable)])
    return one_line(f"{gist.outcome}: {why}" if why else gist.outcome, 60)
