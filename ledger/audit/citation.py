"""A citation: one block, with its path to the root in a `source.captured`, and the claim held against it."""

from base64 import b64decode, b64encode
from dataclasses import dataclass

from ledger.audit.excerpt import Excerpt, body_in
from ledger.audit.source import Fault
from ledger.errors import DamageError
from ledger.store.bodies import sound_body
from projections.events.evidence import AttestVerdict, Block, BlockKind, SourceCaptured, SourceQueried
from projections.events.lifecycle import StatementSubmitted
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
    # Of a table's row: the row that heads the table, on the word of whoever cited it.
    headings: str | None = None
    # The claim, and the signed finding that ties it to this block. With none, only the citer paired them.
    claim: str | None = None
    finding: str | None = None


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


def check_citation(member: object, excerpt: Excerpt) -> CitedBlock:
    """The events of `excerpt` have been verified. Raises DamageError."""
    if excerpt.parts.events[0].body is None or excerpt.entries[0].type != SourceCaptured.TYPE:
        raise DamageError("The citation's event is not the capture of a source.")
    captured = sound_body(
        SourceCaptured.TYPE, excerpt.parts.events[0].body, "The citation's capture is malformed"
    )
    assert isinstance(captured, SourceCaptured)
    own = (
        {name: each for name, each in member.items() if name != "headings"}
        if isinstance(member, dict)
        else {}
    )
    (number, block), headings = _proved_block(own, captured), None
    if isinstance(member, dict) and "headings" in member:
        above, row = _proved_block(member["headings"], captured)
        if above >= number or {row.kind, block.kind} != {BlockKind.TABLE_ROW}:
            raise DamageError("The citation's headings are not an earlier row of a table.")
        headings = row.text
    claim, finding = _claim(excerpt, captured, number)
    return CitedBlock(block.text, block.place, captured.url, captured.name, headings, claim, finding)


def _claim(excerpt: Excerpt, captured: SourceCaptured, number: int) -> tuple[str | None, str | None]:
    """A query comes with its verdict. A sourced claim's would quote other blocks, so it comes alone."""
    capture, *others = excerpt.entries
    problem = "it is not of a claim about the cited block"
    if not others:
        return None, None
    if len(others) == 1:
        submitted = body_in(excerpt, 1, StatementSubmitted, problem)
        # A copy that a person supplied has no address.
        if captured.url not in (submitted.source_url, None):
            raise Fault(others[0].position, problem)
        return submitted.statement, None
    query, verdict = body_in(excerpt, 1, SourceQueried, problem), body_in(excerpt, 2, AttestVerdict, problem)
    if (query.capture, verdict.of, verdict.block, len(others)) != (
        capture.position,
        others[0].position,
        number,
        2,
    ):
        raise Fault(others[-1].position, problem)
    return query.claim, verdict.status.value


def _proved_block(member: object, captured: SourceCaptured) -> tuple[int, Block]:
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
    return member["block"], block


def _hash(text: object) -> bytes:
    try:
        data = b64decode(text, validate=True) if isinstance(text, str) else b""
    except ValueError:
        data = b""
    if len(data) != HASH_SIZE or b64encode(data).decode() != text:
        raise DamageError("The citation is malformed: its salt and path must be base64 of 32 bytes each.")
    return data
