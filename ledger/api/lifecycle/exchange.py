"""Importing a cogni-claims folder into a run, and exporting a run as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ledger.api.lifecycle.claim_set import ClaimSet
from ledger.errors import ConflictError, InputError, NotFoundError
from ledger.explain import claim_sentences
from ledger.explain.claim_history import apply_events
from ledger.explain.claim_records import SourcedClaim
from ledger.files import StrPath
from ledger.importers.cogni import REGISTRY, read_folder
from ledger.importers.cogni_export import Fetched, folder_files, source_path, write_folder
from projections.events.base import Body, Event
from projections.events.lifecycle import FileImported, StatementImported, StatusGiven
from projections.evidence.v1 import RecordedCapture, read_capture


@dataclass(frozen=True)
class ClaimsImported:
    run: str
    # Claims that were new, and imported ones that the folder has changed since.
    added: int
    updated: int
    # Claims that the run already had, or that have made a move in it since, which an import never undoes.
    skipped: int
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class ClaimsExported:
    path: Path
    claims: int
    files: int


def import_folder(recorded: ClaimSet, path: StrPath) -> ClaimsImported:
    folder = read_folder(path)
    events = recorded.read(FileImported.TYPE)
    claims = recorded.claims
    earlier = [event.body for event in events if isinstance(event.body, StatementImported | FileImported)]
    known = {_identity(body) for body in earlier}
    histories = {body.claim: body.history for body in earlier if isinstance(body, StatementImported)}

    def is_new(body: StatementImported | FileImported) -> bool:
        return tuple(each and recorded.run.as_recorded(each) for each in _identity(body)) not in known

    # A registry that comes without its folder takes no history away.
    offered = [
        each if each.history else each.model_copy(update={"history": histories.get(each.claim)})
        for each in folder.claims
    ]
    fresh = [
        each for each in offered if each.claim not in claims or (claims[each.claim].imported and is_new(each))
    ]
    # What an export of this run wrote itself is no news, and neither is a registry's bare timestamp.
    own = {source_path(url) for url in _latest_captures(recorded, events)} | (set() if fresh else {REGISTRY})
    files = [each for each in folder.files if is_new(each) and each.path not in own]
    updated = sum(each.claim in claims for each in fresh)
    if not recorded.commit([*fresh, *files]):
        recorded.run.connection.await_standby()
    skipped = len(folder.claims) - len(fresh)
    return ClaimsImported(recorded.run.name, len(fresh) - updated, updated, skipped, tuple(folder.warnings))


def export_folder(recorded: ClaimSet, path: StrPath, overwrite: bool) -> ClaimsExported:
    if path == "-":
        raise InputError("An export is a folder, so it cannot go to standard output. Give a path.")
    folder, events = Path(path), recorded.read(FileImported.TYPE)
    if not recorded.claims:
        raise NotFoundError(f"The run {recorded.run.name!r} has no claims to export.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder.")
    if (folder / REGISTRY).exists() and not overwrite:
        raise ConflictError(f"{folder / REGISTRY} exists. Give another folder, or ask to overwrite it.")
    claims = list(recorded.claims.values())
    written = write_folder(folder, folder_files(claims, events, _fetches(recorded, events)))
    return ClaimsExported(folder, len(claims), written)


def _identity(body: StatementImported | FileImported) -> tuple[str | None, ...]:
    if isinstance(body, FileImported):
        return body.path, body.content
    return body.claim, body.record, body.history


def _latest_captures(recorded: ClaimSet, events: Sequence[Event[Body]]) -> dict[str, int]:
    """For each address that a claim had when it was assessed, the index of the latest capture read for it."""
    claims: dict[str, SourcedClaim] = {}
    latest: dict[str, int] = {}
    start = 0
    for end, event in enumerate(events, 1):
        if isinstance(verdict := event.body, StatusGiven):
            apply_events(claims, events[start:end], recorded.run.id)
            start = end
            if verdict.source is not None and verdict.claim in claims:
                latest[claims[verdict.claim].source_url] = verdict.source
    return latest


def _fetches(recorded: ClaimSet, events: Sequence[Event[Body]]) -> Iterator[Fetched]:
    for url, index in _latest_captures(recorded, events).items():
        if capture := _capture(recorded, index):
            captured, text = capture.captured, "\n\n".join(block.text for block in capture.blocks)
            error = claim_sentences.failure(captured) if captured.failure else None
            yield Fetched(url, capture.time, None if error else text, error, supplied=captured.url is None)


def _capture(recorded: ClaimSet, index: int) -> RecordedCapture | None:
    return recorded.run.read(lambda history: read_capture(history.event, index))
