"""Which recorded answers a gate covers."""

from collections.abc import Iterable, Iterator
from functools import partial

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.gate import Gate, gate
from ledger.api.imports.report import ImportReport, covered_by
from ledger.store.tables import Session
from ledger.store.views import RunRow, Views
from projections.events.standing import AnswerVerdict


def of_ledger(
    connection: Connection, runs: Iterable[RunRow], fail_on: Iterable[str] | str, allow_unchecked: bool
) -> Gate:
    recorded = records.verdicts(connection, runs, lambda verdict: True)
    judged = ((each.run_name, each.verdict) for each in recorded if isinstance(each.verdict, AnswerVerdict))
    return gate(judged, fail_on, allow_unchecked)


def of_import(
    connection: Connection, report: ImportReport, fail_on: Iterable[str] | str, allow_unchecked: bool
) -> Gate:
    """What the import passed over fails the gate too, since its answers were not judged."""
    problems = [f"{each.file}, line {each.line}, was not judged: {each.problem}." for each in report.broken]
    problems += [f"Release 1.0 misread the run {name}. Import it afresh." for name in report.misread]
    if report.erased:
        problems.append(f"Conversations that had been erased were not judged: {report.erased:,}.")

    def judged() -> Iterator[tuple[str, AnswerVerdict]]:
        for run, answers in covered_by(report).items():
            yield from connection.read(partial(_verdicts, run, answers))

    return gate(judged(), fail_on, allow_unchecked, problems)


def _verdicts(run: str, most: int | None, session: Session) -> list[tuple[str, AnswerVerdict]]:
    row = records.find_run(session, run)
    opened = records.opening(session, row)
    answers = Views(session).indexes(row, ["answer.served"])[:most]
    verdicts = (records.read_event(session, index + 1).body for index in answers)
    return [(opened.name, each) for each in verdicts if opened and isinstance(each, AnswerVerdict)]
