"""The `citation` member of a proof: one block, and its path to the root in a `source.captured`."""

from base64 import b64decode, b64encode
from dataclasses import dataclass

from ledger.errors import DamageError
from ledger.store.bodies import sound_body
from projections.events.evidence import Block, BlockKind, SourceCaptured
from projections.evidence.v1 import RecordedCapture, block_leaf
from projections.merkle import HASH_SIZE, check_inclusion

_MEMBERS = {"block": int, "kind": str, "place": str, "text": str, "salt": str, "path": list}


@dataclass(frozen=True)
class CitedBlock:
    text: str
    place: str
    url: str | None
    # A file's name, or the label of a text.
    name: str | None


def citation_member(capture: RecordedCapture, number: int) -> dict[str, object]:
    block = capture.blocks[number]
    return {
        "block": number,
        "kind": block.kind.value,
        "place": block.place,
        "text": block.text,
        "salt": b64encode(capture.tree.salt(number)).decode(),
        "path": [b64encode(node).decode() for node in capture.tree.path(number)],
    }


def check_citation(member: object, body: bytes) -> CitedBlock:
    """`body` is that of a `source.captured` whose proof has been verified. Raises DamageError."""
    captured = sound_body(SourceCaptured.TYPE, body, "The citation's capture is malformed")
    assert isinstance(captured, SourceCaptured)
    if not isinstance(member, dict) or {key: type(value) for key, value in member.items()} != _MEMBERS:
        raise DamageError(f"The citation is malformed: it must have exactly {', '.join(_MEMBERS)}.")
    try:
        # Text has one spelling: surrogate escapes could stand for the same bytes as other characters.
        (member["place"] + member["text"]).encode()
        block = Block(kind=BlockKind(member["kind"]), place=member["place"], text=member["text"])
    except ValueError:
        raise DamageError(
            "The citation is malformed: its kind is unknown or its text is not UTF-8."
        ) from None
    # The leaf has a line break between the two, so the start of the text could be moved into the place.
    if "\n" in block.place:
        raise DamageError("The citation is malformed: its place has a line break.")
    leaf, path = block_leaf(block, _hash(member["salt"])), [_hash(node) for node in member["path"]]
    if not check_inclusion(path, leaf, member["block"], captured.count, bytes.fromhex(captured.root)):
        raise DamageError("The cited block is not in the signed capture: it or its path was altered.")
    return CitedBlock(block.text, block.place, captured.url, captured.name)


def _hash(text: object) -> bytes:
    try:
        data = b64decode(text, validate=True) if isinstance(text, str) else b""
    except ValueError:
        data = b""
    if len(data) != HASH_SIZE or b64encode(data).decode() != text:
        raise DamageError("The citation is malformed: its salt and path must be base64 of 32 bytes each.")
    return data
