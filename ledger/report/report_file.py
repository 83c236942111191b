"""The report as one file."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ledger.audit.audited_paths import Audit, audited
from ledger.audit.contents import VerifiedRow
from ledger.audit.results import Replay
from ledger.audit.selection import Selection
from ledger.audit.trust import trust_from
from ledger.audit.verification import Terms
from ledger.errors import InputError, LimitError, NotFoundError, StorageError
from ledger.explain.periods import Where, as_where
from ledger.files import StrPath, write_output
from ledger.progress import Progress, halves
from ledger.report import disclosure
from ledger.report.page import is_part, render, replayed, rows_of_part
from ledger.report.samples import sample_of


@dataclass(frozen=True)
class Reported:
    # Whether the audit passed. If not, the report was still written, and says so.
    ok: bool
    path: str
    # Those that the page shows.
    runs: int
    events: int
    replay: Replay


def write_report(
    file: StrPath,
    path: StrPath,
    key: StrPath | None = None,
    since: StrPath | bytes | None = None,
    *,
    runs: str | Iterable[str] = (),
    from_date: date | str | None = None,
    to_date: date | str | None = None,
    witnesses: Iterable[StrPath] = (),
    quorum: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    where: Where | Mapping[str, object] | None = None,
    reviewers: Iterable[StrPath] = (),
    sample: int | None = None,
    seed: str = "",
    at: int | None = None,
    tsa_roots: Iterable[StrPath] = (),
) -> Reported:
    """Replay the ledger, export or bundle at `path`, and write one HTML page to `file`.

    A proof, a citation or an extract is only verified, and its page says that it was not replayed.

    The whole of `path` is audited, as by `replay`. The page shows the `runs` named, or all, that have an
    event within the dates, which are days in UTC. Raises LimitError if they are too much for one page.
    `file` can be "-", for standard output. `where` is as for `Ledger.runs`, and `reviewers` and
    `tsa_roots` as for `verify`. With the size of a `sample` of the chosen runs, its `seed` and the size of
    the checkpoint that it was drawn `at`, the page gives its result.
    """
    chosen = as_where(where)
    days = {"from_date": from_date or chosen.from_date, "to_date": to_date or chosen.to_date}
    selection = Selection.parse(runs, Where(chosen.labels, dates=chosen.dates, **days))
    if len({bool(sample), bool(seed), bool(at)}) > 1:
        raise InputError(
            "Name a sample by all of its size, its seed and the checkpoint that it was drawn at."
        )
    terms = Terms(trust_from(key, since, witnesses, quorum, reviewers, tsa_roots))
    _check_destination(file, path)
    verifying, replaying = halves(progress)

    def use(audit: Audit) -> tuple[str, Reported]:
        if is_part(audit) and (selection != Selection() or sample):
            raise InputError(
                f"This {audit.verification.kind} holds no whole run, so there are none to choose."
            )
        shown = shown_runs(audit, selection, path)
        replay = replayed(audit, replaying)
        drawn = (
            sample_of(audit.contents, shown, sample, seed, at) if sample and at and audit.contents else None
        )
        result = Reported(replay.ok, os.fspath(file), len(shown), sum(map(len, shown)), replay)
        return render(path, audit, replay, selection, shown, sample=drawn), result

    html, result = audited(path, terms, use, jobs=jobs, progress=verifying)
    _write(file, html.encode())
    return result


def shown_runs(audit: Audit, selection: Selection, path: StrPath) -> list[list[VerifiedRow]]:
    if audit.contents is None:
        return []
    if is_part(audit):
        return rows_of_part(audit)
    chosen, room = selection.of(audit.contents, path), disclosure.Room(audit.contents)
    if not chosen and selection != Selection():
        raise NotFoundError(
            "No run that you chose has those labels, and an event within those dates (days in UTC)."
        )
    events = sum(len(run.indexes) for run in chosen)
    if events > disclosure.MAX_EVENTS or not all(map(room.take, chosen)):
        remedy = (
            "Choose fewer with --where, --run, --from and --to, or page through them under `serve`."
            if len(chosen) > 1
            else "This one run is larger: disclose it with `claimledger bundle`."
        )
        raise LimitError(
            f"A report holds up to {disclosure.MAX_EVENTS:,} events and {disclosure.MAX_BYTES >> 20} MiB of"
            f" content, and the {events:,} events chosen do not fit. {remedy}"
        )
    return room.runs


def _check_destination(file: StrPath, path: StrPath) -> None:
    if file == "-":
        return
    target = Path(file)
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(
            f"{target} cannot be written. Name the page first, as a file in a folder that exists:"
            " `claimledger report report.html PATH`."
        )
    if target.resolve().is_relative_to(Path(path).resolve()):
        raise InputError(f"{target} is part of what is being audited. Write the report somewhere else.")
    # With the two paths swapped or one left out, FILE would be someone's only copy of a bundle.
    if target.is_file() and target.stat().st_size and target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{target} exists and is not an .html file, so it was left alone. Name another.")


def _write(file: StrPath, data: bytes) -> None:
    if file == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        return
    try:
        write_output(Path(file), data)
    except OSError as error:
        raise StorageError(f"{Path(file)} could not be written: {error.strerror}.") from None
