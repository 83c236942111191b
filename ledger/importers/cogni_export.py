"""Writing a cogni-claims folder. What was imported goes out as it came, but for what has changed since."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ledger.explain.claim_records import SourcedClaim
from ledger.explain.imported_claims import as_imported
from ledger.files import write_atomically
from ledger.importers.cogni import REGISTRY, compact
from ledger.jsonwrite import json_text
from projections import exactjson
from projections.events.base import Body, Event
from projections.events.encoding import bytes_of
from projections.events.lifecycle import FileImported, StatementImported
from projections.exactjson import Json
from projections.lifecycle.v1 import Fields, fields_of

_FIELDS = (
    *("id", "statement", "source_url", "source_title", "submitted_by", "submitted_at", "status"),
    *("verified_at", "deviations", "resolution", "source_excerpt", "verification_notes"),
)
_DEVIATION_FIELDS = ["id", "claim_id", "type", "severity", "source_excerpt", "explanation", "detected_at"]
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9._-]{0,199}")


@dataclass(frozen=True, slots=True)
class Fetched:
    """The latest fetch of an address. It has content or an error."""

    url: str
    time: str
    content: str | None
    error: str | None
    supplied: bool


def source_path(url: str) -> str:
    return f"sources/{sha256(bytes_of(url)).hexdigest()[:16]}.json"


def folder_files(
    claims: Sequence[SourcedClaim], events: Iterable[Event[Body]], fetches: Iterable[Fetched]
) -> Iterator[tuple[str, Json]]:
    """Each file's path and content, the registry last."""
    imports: dict[str, Event[StatementImported]] = {}
    kept: dict[str, Json] = {}
    for event in events:
        if isinstance(body := event.body, StatementImported):
            imports[body.claim] = Event(event.index, event.time, body)
        elif isinstance(body, FileImported) and body.path == REGISTRY:
            kept[REGISTRY] = fields_of(kept.get(REGISTRY)) | fields_of(exactjson.read(body.content))
        elif isinstance(body, FileImported):
            kept[body.path] = exactjson.read(body.content)
    head = fields_of(kept.pop(REGISTRY, None))
    for fetched in fetches:
        path = source_path(fetched.url)
        yield path, fields_of(kept.pop(path, None)) | _source(fetched)
    for path, content in kept.items():
        folder, _, name = path.partition("/")
        yield _path("history" if folder == "history" else "sources", name.removesuffix(".json")), content
    for claim in claims:
        if (history := _history(claim, imports.get(claim.id))) is not None:
            yield _path("history", claim.id), history
    changes = [move.timestamp for claim in claims for move in claim.history if not move.imported]
    if changes:
        head = {"version": "1.0.0"} | head | {"updated_at": max(filter(None, changes))}
    yield REGISTRY, head | {"claims": [_record(claim, imports.get(claim.id)) for claim in claims]}


def write_folder(folder: Path, files: Iterable[tuple[str, Json]]) -> int:
    count = 0
    for name in ("history", "sources"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for path, content in files:
        write_atomically(folder / path, (_indented(content, "\n") + "\n").encode(), sync=path == REGISTRY)
        count += 1
    return count


def _path(folder: str, name: str) -> str:
    """An id is outside text, so it names a file only if it is a plain name."""
    return f"{folder}/{name if _PLAIN_NAME.fullmatch(name) else sha256(bytes_of(name)).hexdigest()[:32]}.json"


def _as_json(value: Mapping[str, object]) -> Fields:
    return fields_of(exactjson.loads(json_text(value, ascii_only=True)))


def _fields(claim: SourcedClaim) -> Fields:
    fields = {name: getattr(claim, name) for name in _FIELDS}
    fields["deviations"] = [
        {key: getattr(each, key) for key in _DEVIATION_FIELDS} for each in claim.deviations
    ]
    return _as_json(fields)


def _record(claim: SourcedClaim, imported: Event[StatementImported] | None) -> Fields:
    if imported is None:
        return _fields(claim)
    record = fields_of(exactjson.read(imported.body.record))
    if claim.index == imported.index:
        return record
    now, then = _fields(claim), _fields(as_imported(imported))
    # These three may still hold what a resolution, since superseded, had replaced.
    replaced = ("statement", "source_url", "source_title") if then["resolution"] else ()
    return record | {name: value for name, value in now.items() if value != then[name] or name in replaced}


def _history(claim: SourcedClaim, imported: Event[StatementImported] | None) -> Json:
    past = exactjson.read(imported.body.history) if imported and imported.body.history else None
    own: list[Json] = [
        _as_json({"event": move.event, "timestamp": move.timestamp, "data": move.data})
        for move in claim.history
        if not move.imported
    ]
    if not own:
        return past
    if isinstance(past, list):
        return past + own
    earlier = fields_of(past).get("events")
    events = (earlier if isinstance(earlier, list) else []) + own
    return {"claim_id": claim.id} | fields_of(past) | {"events": events}


def _source(fetched: Fetched) -> Fields:
    return _as_json(
        {
            "url": fetched.url,
            "fetched_at": fetched.time,
            "fetch_method": "direct" if fetched.supplied else "webfetch",
            "status": "failed" if fetched.content is None else "success",
            "content": fetched.content,
            "content_length": len(fetched.content or ""),
            "error": fetched.error,
        }
    )


def _indented(value: Json, margin: str) -> str:
    inner = margin + "  "
    if isinstance(value, dict) and value:
        members = [f"{inner}{compact(key)}: {_indented(member, inner)}" for key, member in value.items()]
        return "{" + ",".join(members) + margin + "}"
    if isinstance(value, list) and value:
        return "[" + ",".join([inner + _indented(element, inner) for element in value]) + margin + "]"
    return compact(value)
