"""Reading a cogni-claims folder: `claims.json`, `history/<id>.json` and `sources/<h>.json`.

Each record is kept as JSON text with its keys in order and its numbers as spelled, so none loses a field.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ledger.errors import InputError, LimitError
from ledger.explain.claim_records import derived_id
from ledger.files import StrPath, name_of, read_text
from projections import exactjson
from projections.events.evidence import MAX_CLAIM
from projections.events.lifecycle import FileImported, StatementImported
from projections.exactjson import Json
from projections.lifecycle.v1 import Fields, fields_of, imported_claim, text_at

REGISTRY = "claims.json"

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class CogniFolder:
    claims: list[StatementImported]
    # What the registry holds besides its claims, the cached sources, and histories of no listed claim.
    files: list[FileImported]
    warnings: list[str]


def compact(value: Json) -> str:
    """JSON text that is valid UTF-8 even where a string holds half of a surrogate pair."""
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", exactjson.dumps(value))


def read_folder(path: StrPath) -> CogniFolder:
    """`path` is the folder, the project that holds it, a registry file, or one claim with its history."""
    registry = _registry_file(path)
    name, top = name_of(registry), _json_file(registry)
    head, records, histories = _parts(top, name)
    by_id: dict[str, Fields] = {}
    for number, record in enumerate(records, 1):
        claim, fields = _identified(record, f"{name}, claim {number}")
        if claim in by_id:
            raise InputError(
                f"{name}, claim {number}: an earlier claim is also {claim[:80]!r}. Change one id."
            )
        by_id[claim] = fields
    if histories is not None:
        pasts = {claim: compact({"claim_id": claim, "events": histories}) for claim in by_id}
    else:
        pasts = {}
    files = [FileImported(path=REGISTRY, content=compact(head))]
    for file in _beside(registry):
        value, place = _json_file(file), f"{file.parent.name}/{file.name}"
        claim = text_at(fields_of(value), "claim_id") or file.stem
        if file.parent.name == "history" and claim in by_id and claim not in pasts:
            pasts[claim] = compact(value)
        else:
            files.append(FileImported(path=place, content=compact(value)))
    claims = [
        StatementImported(claim=claim, record=compact(fields), history=pasts.get(claim))
        for claim, fields in by_id.items()
    ]
    warnings = [
        f"{name}, claim {number}: its status is missing or unknown, so it counts as unverified."
        for number, (each, fields) in enumerate(zip(claims, by_id.values(), strict=True), 1)
        if imported_claim(each.record).status != fields.get("status")
    ]
    return CogniFolder(claims, files, warnings)


def _registry_file(path: StrPath) -> StrPath:
    if path == "-" or not Path(path).is_dir():
        return path
    for folder in ("", "cogni-claims", ".claims"):
        if (found := Path(path, folder, REGISTRY)).is_file():
            return found
    raise InputError(f"{name_of(path)} has no {REGISTRY}. Give a cogni-claims folder, or its registry file.")


def _beside(registry: StrPath) -> Iterator[Path]:
    for folder in ("history", "sources") if registry != "-" else ():
        for file in sorted(Path(registry).parent.joinpath(folder).glob("*.json")):
            if not file.name.startswith("."):
                yield file


def _json_file(path: StrPath) -> Json:
    try:
        value = exactjson.loads(read_text(path))
    except exactjson.NotJson as error:
        raise InputError(f"{name_of(path)}, {error}. Mend the file.") from None
    for steps, node in exactjson.walk(value):
        if isinstance(node, exactjson.Unreadable):
            raise InputError(
                f"{name_of(path)}, at {'.'.join(map(str, steps))[:200]}: the key is repeated, or its value is"
                " not standard JSON, so it could not be kept as it is. Mend it."
            )
    return value


def _parts(top: Json, name: str) -> tuple[Fields, list[Json], list[Json] | None]:
    """The registry without its claims, the claims, and the history that came with a single one."""
    fields: Fields = {"claims": top} if isinstance(top, list) else fields_of(top)
    claims, history = fields.get("claims"), fields.get("history")
    if isinstance(claims, list):
        return fields | {"claims": []}, claims, None
    if not isinstance(fields.get("claim"), dict):
        raise InputError(f'{name} has no list of "claims". Give the claims.json of a cogni-claims folder.')
    events = history if isinstance(history, list) else None
    taken = ("claim",) if events is None else ("claim", "history")
    rest = {key: value for key, value in fields.items() if key not in taken}
    return {"version": "1.0.0"} | rest | {"claims": []}, [fields["claim"]], events


def _identified(record: Json, place: str) -> tuple[str, Fields]:
    def refuse(problem: str) -> NoReturn:
        raise InputError(f"{place}: {problem}")

    if not isinstance(record, dict):
        refuse('this is not a claim. Give an object with "id" and "statement".')
    statement, claim = text_at(record, "statement"), record.get("id")
    if not statement or statement.isspace():
        refuse('"statement" is empty. Give the words of each claim.')
    if len(statement) > MAX_CLAIM:
        raise LimitError(f'{place}: "statement" is over the limit of {MAX_CLAIM:,} characters. Shorten it.')
    if isinstance(claim, exactjson.Number):
        return claim.text, record
    if not isinstance(claim, str | None) or _SURROGATE.search(claim or ""):
        refuse('"id" is not text. Give each claim an id.')
    return claim or derived_id("claim", compact([statement, record.get("source_url")])), record
