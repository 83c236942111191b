"""Citations and datasets that a stranger can check."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ledger.api.content import as_text
from ledger.api.disclosing import Bundled, Disclosing
from ledger.api.run import Run
from ledger.errors import ConflictError, InputError, NotFoundError
from ledger.files import StrPath

if TYPE_CHECKING:
    from ledger.api.evidence.results import Capture
    from ledger.sources.limits import CaptureLimits

_AT_ONCE = 8


@dataclass(frozen=True)
class DatasetRow:
    # Counted from 1.
    row: int
    source: str
    ok: bool
    # None for a file that could not be read. A failed fetch is recorded, and has an id.
    capture: str | None
    blocks: int
    complete: bool
    problem: str | None


@dataclass(frozen=True)
class Dataset:
    # Whether every row was captured.
    ok: bool
    rows: tuple[DatasetRow, ...]
    bundle: Bundled


class Citing(Disclosing):
    def source(self, capture: "Capture | str") -> "Capture":
        """An earlier capture, by its id."""
        return self.run_of_source(capture)._earlier_capture(str(capture))[0]

    def run_of_source(self, capture: "Capture | str") -> Run:
        """The run in which a source was captured."""
        from ledger.api.evidence.reading import reference_of
        from projections.events.evidence import SourceCaptured, capture_id

        wanted, index = reference_of(capture)
        event = self.event(index) if index < self.size else None
        if event is None or event.type != SourceCaptured.TYPE or capture_id(event.run, index) != wanted:
            raise NotFoundError(f"This ledger has no capture {wanted}. `source capture` prints the id.")
        return self._existing(self._run_row(event.run))

    def cite(self, capture: "Capture | str", block: int, path: StrPath | None = None) -> dict[str, Any]:
        """The proof that one block was in a signed capture, which discloses no other block.

        It is written to `path`, if one is given. Unless the ledger is read-only, the citing is recorded, so
        that a later capture reports whether the block has changed.
        """
        from ledger.audit.citation import citation_member
        from ledger.audit.documents import document_bytes
        from projections.events.evidence import SourceCited

        run = self.run_of_source(capture)
        handle, recorded = run._earlier_capture(capture)
        if type(block) is not int or not 0 <= block < handle.count:
            raise NotFoundError(
                f"Capture {handle.id} has no block {block!r}. It has {handle.count:,}, counted from 0."
            )
        citation = self.prove(handle.index) | {"citation": citation_member(recorded, block)}
        if path is not None:
            self._check_destination(path)
        if not self._connection.read_only:
            run._commit(SourceCited(capture=handle.index, block=block))
        if path is not None:
            self._write_disclosure(path, document_bytes(citation))
        return citation

    def dataset(
        self,
        name: str,
        sources: Iterable[StrPath],
        path: StrPath,
        *,
        limits: "CaptureLimits | None" = None,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Dataset:
        """Capture each source in the run `name`, and write that whole run as a bundle to `path`.

        A string is a URL, and a `pathlib.Path` a file. One that fails does not stop the others.
        """
        from ledger.api.evidence.wording import shortfall
        from ledger.sources.ahead import ahead
        from ledger.sources.capture_bodies import CaptureBodies, capture_file, capture_url

        if isinstance(sources, str | os.PathLike) or not (listed := list(sources)):
            raise InputError("A dataset needs a list of sources. Give at least one.")
        listed = [s if isinstance(s, os.PathLike) else as_text(s, "source").strip() for s in listed]
        run = self.run(name)
        self._check_destination(path)

        def fetch(source: StrPath) -> CaptureBodies | InputError:
            try:
                return (
                    capture_url(source, limits) if isinstance(source, str) else capture_file(source, limits)
                )
            except InputError as error:
                return error

        def record(row: int, source: StrPath, fetched: CaptureBodies | InputError) -> DatasetRow:
            if isinstance(fetched, InputError):
                return DatasetRow(row, os.fspath(source), False, None, 0, False, str(fetched))
            got = run._captured(fetched)
            shown = got.url or os.fspath(source)
            return DatasetRow(row, shown, not got.failure, got.id, got.count, got.complete, shortfall(got))

        rows: list[DatasetRow] = []
        with closing(ahead(fetch, listed, _AT_ONCE)) as results:
            for source, fetched in results:
                rows.append(record(len(rows) + 1, source, fetched))
                if progress:
                    progress(len(rows), len(listed))
        if not any(row.capture for row in rows):
            raise InputError(f"No source could be read. {rows[0].problem}")
        return Dataset(all(row.ok for row in rows), tuple(rows), self.bundle(run, path))

    def _check_destination(self, path: StrPath) -> None:
        """Before anything is recorded, since a refusal must leave nothing written."""
        folder = os.path.dirname(os.path.abspath(path))
        if path != "-" and (os.path.isdir(path) or not os.path.isdir(folder)):
            raise InputError(f"{os.fspath(path)} cannot be written. Name a file in a folder that exists.")
        if os.path.exists(path) and self.path.is_dir() and self.path.samefile(folder):
            raise ConflictError(f"{os.fspath(path)} is one of the ledger's own files. Name another.")
