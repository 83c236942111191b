"""All that a ledger holds on one person, for an access request."""

import io
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger.api import disclosures, records
from ledger.api.connection import Connection
from ledger.api.content import as_name
from ledger.api.ledger import Ledger, connection_of
from ledger.api.oversight import choice, search
from ledger.api.oversight.twins import twins_of
from ledger.audit.documents import document_bytes
from ledger.errors import DamageError, NotFoundError
from ledger.explain.periods import Where
from ledger.files import StrPath, write_output
from ledger.jsonwrite import json_text
from ledger.report.report_file import write_report
from ledger.store.words import words_of
from projections.events.encoding import bytes_of

_LEFT_OUT = "The runs with these ids may be about the same subject, or about someone else. They are left out."


@dataclass(frozen=True)
class Gathered:
    path: str
    # The ids of the runs that are labelled with the subject, and of their twins.
    runs: tuple[str, ...]
    # Of those that have the subject in their text, or part of the same conversation. They may be another's,
    # and are left out.
    mentions: tuple[str, ...]


def archive(connection: Connection, subject: str) -> tuple[bytes, tuple[str, ...], tuple[str, ...]]:
    """A zip file, the runs that it holds, and those that only mention the subject."""
    subject = as_name(subject, "subject")
    rows = list(choice.chosen(connection, Where({"subject": subject}), surely=True))
    twins = connection.read(lambda session: [twins_of(session, row) for row in rows])
    runs = tuple(dict.fromkeys([*(row.id for row in rows), *(run for each in twins for run in each.same)]))
    words = " ".join(words_of(subject))
    hits = search.search(connection, f'"{words}"', Where()) if words else ()
    near = [*(run for each in twins for run in each.overlapping), *(hit.run for hit in hits)]
    near += search.redacted_in(connection, subject)
    mentions = tuple(run for run in dict.fromkeys(near) if run not in runs)
    if not runs:
        raise NotFoundError(
            f"No run is labelled with the subject {subject!r}."
            + f" Runs whose text has it: {len(mentions):,}, such as {' '.join(mentions[:5])}. Label them."
            * bool(mentions)
        )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as zipped:
        for run in runs:
            row = records.run_row(connection, run)
            events = [
                {"time": each.time, "type": each.type, "body": each.body}
                for each in records.events(connection, row)
            ]
            told = {"run": records.summary_of(connection, row), "events": events}
            zipped.writestr(f"runs/{run}.json", bytes_of(json_text(told, ascii_only=True)))
            zipped.writestr(f"bundles/{run}.json", document_bytes(disclosures.bundle(connection, run)[0]))
        if mentions:
            zipped.writestr("left-out.txt", "\n".join((_LEFT_OUT, *mentions, "")))
        zipped.writestr("report.html", _report(connection, runs))
    return data.getvalue(), runs, mentions


def gather(log: Ledger, subject: str, path: StrPath) -> Gathered:
    """Write a zip file of the runs labelled with this subject: as a report, as JSON and as a bundle."""
    connection = connection_of(log)
    disclosures.check_destination(connection, path)
    data, runs, mentions = archive(connection, subject)
    write_output(Path(path), data)
    return Gathered(os.fspath(path), runs, mentions)


def _report(connection: Connection, runs: tuple[str, ...]) -> bytes:
    with TemporaryDirectory(prefix="claimledger-") as folder:
        page = Path(folder, "report.html")
        if failure := write_report(page, connection.directory.path, runs=runs).replay.failure:
            raise DamageError(f"Nothing was gathered. {failure.message}")
        return page.read_bytes()
