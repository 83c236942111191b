"""The JSON of a proof, a bundle and an extract, read strictly. Nothing is verified here."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

from ledger.audit.source import Kind
from ledger.errors import DamageError, InputError
from ledger.files import StrPath, name_of, read_bytes

PROOF = "claimledger/proof/v1"
BUNDLE = "claimledger/bundle/v1"
EXTRACT = "claimledger/extract/v1"
CERTIFICATE = "claimledger/erasure-certificate/v1"
KINDS = {PROOF: Kind.PROOF, BUNDLE: Kind.BUNDLE, EXTRACT: Kind.EXTRACT, CERTIFICATE: Kind.CERTIFICATE}
MAX_DOCUMENT = 1 << 30

# A proof or a bundle, as `json` reads and writes it.
Document: TypeAlias = dict[str, Any]

_SHARED = {"format", "checkpoint", "keys", "witnessed"}
_EVENT = {"entry", "body", "proof"}
_OURS = re.compile(r"claimledger\\?/(?:proof|bundle|extract|event)\\?/v1")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)


@dataclass(frozen=True, slots=True)
class Proved:
    entry: bytes
    proof: bytes
    body: bytes | None = None


@dataclass(frozen=True)
class Parts:
    kind: Kind
    checkpoint: bytes
    keys: list[Proved]
    # Each checkpoint with its consistency proof.
    witnessed: list[tuple[bytes, list[bytes]]]
    # In a proof, its own event comes first, and then those of a citation's claim.
    events: list[Proved]
    manifest: bytes | None
    erasure: Proved | None


def read_document(path: StrPath) -> Document:
    return parse_document(read_bytes(path, limit=MAX_DOCUMENT, unzip=False), name_of(path))


def parse_document(data: bytes, name: str) -> Document:
    """InputError if the file is nothing of ours, and DamageError if it was."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
        # Honest files are nearly all strings. A crowd of tiny values would take many times its size to hold.
        if next(islice(_TOKEN.finditer(text), 10_000 + len(text) // 16, None), None):
            raise ValueError("it has too many values")
        document = json.loads(text, object_pairs_hook=_object, parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        start = data[: 1 << 16].decode(encoding, "replace").lstrip()
        if start.startswith("{") and _OURS.search(start):
            raise DamageError(f"The file is not well-formed JSON: {error}.") from None
        document = None
    named = document.get("format") if isinstance(document, dict) else None
    if isinstance(named, str) and re.fullmatch(
        "claimledger/(proof|bundle|extract)/v([2-9]|[1-9][0-9]{1,5})", named
    ):
        raise InputError(f"{name} is in the format {named}, which needs a newer release of claimledger.")
    if named not in tuple(KINDS) and not (isinstance(document, dict) and len(_SHARED & set(document)) > 2):
        raise InputError(
            f"{name} is not a proof or a bundle. Give the folder of a ledger or of an export, or a file"
            " that `bundle` or `prove` wrote."
        )
    assert isinstance(document, dict)
    return document


def parts_of(document: Document) -> Parts:
    named = document.get("format")
    if named in (BUNDLE, EXTRACT):
        optional = {"manifest"} if named == BUNDLE else set()
        _members(document, f"The {KINDS[named]}", _SHARED | {"events"}, optional)
        events = [_proved(each, place, _EVENT) for place, each in _listed(document["events"], "events")]
    elif named == PROOF:
        optional = {"erasure", "citation", "claim"} if "citation" in document else {"erasure"}
        _members(document, "The proof", _SHARED | _EVENT, optional)
        events = [_proved({name: document[name] for name in _EVENT}, "The proof", _EVENT)]
        events += [
            _proved(each, place, _EVENT) for place, each in _listed(document.get("claim", []), "claim")
        ]
    else:
        raise DamageError(f'The file\'s "format" is neither {PROOF} nor {BUNDLE}.')
    manifest = document.get("manifest")
    return Parts(
        KINDS[named],
        _bytes(document["checkpoint"], "checkpoint"),
        [_proved(each, place, _EVENT - {"body"}) for place, each in _listed(document["keys"], "keys")],
        [_witnessed(each, place) for place, each in _listed(document["witnessed"], "witnessed")],
        events,
        None if manifest is None else _bytes(manifest, "manifest"),
        _proved(document["erasure"], "erasure", _EVENT - {"body"}) if "erasure" in document else None,
    )


def document_bytes(document: Document) -> bytes:
    """ASCII, so that it survives any editor, terminal or mail program."""
    return json.dumps(document, indent=1).encode() + b"\n"


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError("an object repeats a member")
    return members


def _no_constant(name: str) -> None:
    raise ValueError(f"it holds {name}")


def _members(value: object, place: str, required: set[str], optional: set[str] | None = None) -> Document:
    if not isinstance(value, dict):
        raise DamageError(f"{place} is not an object.")
    if missing := required - set(value):
        raise DamageError(f'{place} has no "{min(missing)}".')
    if unknown := set(value) - required - (optional or set()):
        raise DamageError(f"{place} has the unknown member {min(unknown)[:40]!a}.")
    return value


def _listed(value: object, place: str) -> list[tuple[str, object]]:
    if not isinstance(value, list):
        raise DamageError(f"{place} is not a list.")
    return [(f"{place}[{number}]", each) for number, each in enumerate(value)]


def _bytes(value: object, place: str) -> bytes:
    try:
        if isinstance(value, str):
            return value.encode()
    except UnicodeEncodeError:
        pass
    raise DamageError(f"{place} is not a string of Unicode text.")


def _proved(value: object, place: str, names: set[str]) -> Proved:
    members = _members(value, place, names)
    entry, proof = (_bytes(members[name], f"{place}: its {name}") for name in ("entry", "proof"))
    body = members.get("body")
    return Proved(entry, proof, None if body is None else _bytes(body, f"{place}: its body"))


def _witnessed(value: object, place: str) -> tuple[bytes, list[bytes]]:
    members = _members(value, place, {"checkpoint", "consistency"})
    hashes = [_bytes(each, at) for at, each in _listed(members["consistency"], f"{place}.consistency")]
    return _bytes(members["checkpoint"], f"{place}.checkpoint"), hashes
