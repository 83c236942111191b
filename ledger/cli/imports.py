"""`import`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli.gate import AllowUncheckedOption, FailOnOption, JunitOption, barred, enforce
from ledger.cli.options import JsonOption, LedgerOption, for_recording
from ledger.cli.output import counted, one_line, print_json, progress, say, warn
from ledger.errors import InputError
from ledger.files import read_text

if TYPE_CHECKING:
    from ledger.api.imports.report import ImportReport


def import_files(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Transcripts, logs, traces, or folders of them; - for standard input."
        ),
    ],
    rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rules to hold each conversation to, after the fact.")
    ] = None,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Report broken records, and import the rest.")
    ] = False,
    system: Annotated[
        str | None, typer.Option(metavar="FILE", help="The system prompt, where the files do not hold it.")
    ] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Make a new run of each conversation that release 1.0 misread.")
    ] = False,
    fail_on: FailOnOption = None,
    allow_unchecked: AllowUncheckedOption = False,
    junit: JunitOption = None,
    ledger: LedgerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record transcripts or traces, and judge each answer on what had been served by then.

    The format is detected: providers' and frameworks' messages, logs of requests or of coding agents, rows
    of an evaluation, and traces. Only what the ledger lacks is added, so it is safe to run again.
    """
    if [*files, rules, system].count("-") > 1:
        raise InputError("Standard input can be read only once. Give - for one file at most.")
    standings = barred(fail_on, allow_unchecked, junit)
    prompt = None if system is None else read_text(system)
    with for_recording(ledger) as log, progress("Importing") as tell:
        report = log.import_files(
            *files, rules=rules, keep_going=keep_going, progress=tell, system=prompt, afresh=afresh
        )
        gate = log.gate(report, fail_on=standings, allow_unchecked=allow_unchecked) if standings else None
    _print_remarks(report)
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    if gate is not None:
        enforce(gate, junit)


def _print_remarks(report: "ImportReport") -> None:
    for record in report.broken:
        place = f"{record.file}, line {record.line}" if record.line else record.file
        warn(f"Skipped {one_line(place, 1000)}: {one_line(record.problem, 1000)}.")
    if report.misread:
        names = one_line(", ".join(report.misread), 200)
        warn(
            f"Release 1.0 misread what it recorded as {counted(len(report.misread), 'run')}: {names}."
            " Nothing was added there. Pass --afresh to import each again as a new run, linked to the old."
        )
    if report.unanswered and not report.answers:
        warn("No answer was judged: these conversations hold no words of the model to its user.")
    elif report.unanswered:
        warn(f"No answer was judged in {counted(report.unanswered, 'run')}, for want of any.")
    if report.erased:
        warn(f"Skipped {counted(report.erased, 'conversation')} that had been erased from this ledger.")
    for what, count in report.skipped.items():
        warn(f"Skipped: {one_line(what)} ({count:,}).")
    for what, count in report.gaps.items():
        warn(f"Not in the source: {one_line(what)} ({count:,}).")
    if report.gaps:
        warn(
            "Checks that need what is missing are marked unreachable. Turn content capture on, if it is off."
        )


def _print_report(report: "ImportReport") -> None:
    if report.unsupported:
        say("Answers with values that the record does not support:\n", "bold")
        for answer in report.unsupported:
            values = one_line(", ".join(answer.values), 200)
            whose = "" if answer.scope is None else f" (sub-agent {one_line(answer.scope, 80)})"
            say(f"{one_line(answer.run)}, event {answer.index}{whose}: {values}", "bad")
            say(f"    {one_line(answer.context, 200)}")
            say(f"    {one_line(' '.join(answer.sentences), 400)}", "dim")
        say()
    counts = ((report.runs, "run"), (report.results, "tool result"), (report.answers, "answer"))
    say("Recorded {}, {} and {}.".format(*(counted(*each) for each in counts)), "bold")
    if report.sub_agent_answers:
        say(f"Sub-agents gave {report.sub_agent_answers:,} of the answers, which reached no user.")
    if report.extended:
        say(f"Added the new turns of {counted(report.extended, 'conversation')}.")
    if report.unchanged:
        say(f"The ledger already held {counted(report.unchanged, 'conversation')}.")
    if report.standings:
        say("Standings: " + ", ".join(f"{count:,} {word}" for word, count in report.standings.items()) + ".")
    if report.unsupported:
        example = one_line(report.unsupported[0].run)
        say(f"Unsupported values in {counted(len(report.unsupported), 'answer')}.", "note")
        say(f"For the account of a run: claimledger explain {example}")
    if report.standings.get("not-sure"):
        say("For every reason, such as a failed call: claimledger verdicts --adverse")
