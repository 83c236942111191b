"""What must hold for any bytes given to each of our parsers. Hypothesis and atheris both drive these.

A target returns if all is well. It may catch only the errors that its parser is meant to raise. The seeds
come from the test vectors, and a mutator cannot sign, so whatever verifies must be genuine.
"""

import io
import json
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ledger.errors import LedgerError
from ledger.log.checkpoint import parse_checkpoint
from ledger.log.cosignature import cosigned_at
from ledger.log.entry import entry_signed_by, parse_entry
from ledger.log.manifest import parse_manifest
from ledger.log.note import FormatError, Note, VerifierKey
from ledger.log.tlog_proof import TlogProof
from ledger.log.witness_protocol import Submission
from projections import exactjson, merkle, versions
from projections.events.base import Body, Event, Input
from projections.events.catalogue import NewerRelease
from projections.events.claims import ClaimsSubmitted
from projections.events.conversation import ResultServed, receipt_id
from projections.events.encoding import BadBody, decode, encode, salted, text_of
from projections.events.runs import RunOpened
from projections.fold import Fold
from projections.history import ListHistory
from projections.ruleset import Refused
from scripts import vectors, verify_standalone

_VECTORS = json.loads(vectors.FILE.read_bytes())
_FIRST, _SECOND, _WITNESS = map(VerifierKey.parse, _VECTORS["vkeys"].values())
_ENTRIES = [event["entry"].encode() for event in _VECTORS["events"]]
_CHECKPOINTS = [
    note.encode() for note in (*_VECTORS["checkpoints"].values(), *_VECTORS["witnessed"].values())
]
_BUNDLE = _VECTORS["bundle"]
_PROOF = {name: _BUNDLE[name] for name in ("checkpoint", "keys", "witnessed")} | _BUNDLE["events"][2]
_PROOF["format"] = "claimledger/proof/v1"
_EXPORT = vectors.export_of(_VECTORS)
_NOTES = [*_ENTRIES, *_CHECKPOINTS, _BUNDLE["manifest"].encode()]
_SIGNED = {Note.parse(note).text for note in _NOTES}
_ROOT = parse_checkpoint(_BUNDLE["checkpoint"].encode())[0].root

_RESULT = (
    '{"sd": 11.40, "n": 120, "ok": true, "range": {"lower_end": 1, "upper_end": null}, "eu": {"n": 7},'
    ' "rows": [{"n": 1.5, "state": "open"}, {"n": 2e3, "state": "shut"}], "edges": [["a", "b"], ["b", "c"]]}'
)
_DECLARE = (
    '{"labels": ["rows[*].state"], "segments": {"eu": "eu"}, "cases": "rows", "relations": {"r": "edges"}}'
)
_CLAIMS = [
    b'[{"op": "<=", "left": "sd", "right": 12, "scope": "marginal", "sentence": "It is low."}]',
    b'{"op": ">", "left": {"op": "/", "left": "rows[1].n", "right": "n"}, "right": 1.1, "scope": "marginal"}',
    b'{"op": "!=", "left": {"op": "*", "left": "range", "right": "sd"}, "right": "sd", "scope": "marginal"}',
    b'{"claims": [{"op": "in", "left": "state", "right": ["open"], "scope": "per_case"}]}',
    b'{"op": "==", "left": "ok", "right": true, "scope": {"per_segment": "eu"}}',
    b'{"rel": "r", "reaches": ["a", "c"], "scope": "marginal"}',
]
# Pieces that have a meaning to some parser, for mutators to splice in.
TOKENS = [
    *(b"\n", b"\n\n", b"\r", b" ", b"+", b"=", b"\0", b"\xff", b"\xed\xa0\x80", "— ".encode(), "٣".encode()),
    *(b"0", b"-", b"9" * 19, b"1e999", b"1e-999", b"NaN", b"null", b"true", b"[]", b"{}", b'""', b"[" * 300),
    *(b'"', b",", b"\\", b"\\n", b"\\ud800", b"\\u0000", b'{"base64":"/w=="}', b"*", b"/", b"$"),
]


def _note(data: bytes) -> None:
    with suppress(FormatError):
        note = Note.parse(data)
        assert data.startswith(note.text + b"\n")
        if note.signed_by(_FIRST) or note.signed_by(_SECOND) or cosigned_at(note, _WITNESS) is not None:
            assert note.text in _SIGNED and cosigned_at(note, _WITNESS) in (None, 1_767_225_700)


def _vkey(data: bytes) -> None:
    with suppress(FormatError):
        assert str(VerifierKey.parse(text_of(data))) == text_of(data)


def _entry(data: bytes) -> None:
    with suppress(FormatError):
        assert data.startswith(parse_entry(data).text() + b"\n")
        assert (entry_signed_by(data, _FIRST) or entry_signed_by(data, _SECOND)) == (data in _ENTRIES)


def _checkpoint(data: bytes) -> None:
    with suppress(FormatError):
        assert data.startswith(parse_checkpoint(data)[0].text())
    with suppress(FormatError):
        assert data.startswith(parse_manifest(data)[0].text() + b"\n")


def _tlog_proof(data: bytes) -> None:
    with suppress(FormatError):
        proof = TlogProof.parse(data)
        assert proof.text() == data
        if merkle.check_inclusion(proof.path, merkle.leaf_hash(_ENTRIES[4]), proof.index, 12, _ROOT):
            assert data.startswith(_PROOF["proof"].partition("\n\n")[0].encode() + b"\n\n")


def _submission(data: bytes) -> None:
    with suppress(FormatError):
        assert bytes(Submission.parse(data)) == data


def _export(data: bytes) -> None:
    """The first line names a file of the export, and the rest takes its place."""
    name, _, content = data.partition(b"\n")
    if (path := text_of(name)) not in _EXPORT:
        return
    with tempfile.TemporaryDirectory() as folder:
        for each, held in (_EXPORT | {path: content}).items():
            Path(folder, each).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, each).write_bytes(held)
        outcomes = _product_passes(Path(folder)), _script_passes(Path(folder))
    if content == _EXPORT[path]:
        assert all(outcomes)
    elif any(outcomes):
        # Only the lines of other keys on a checkpoint are outside every signature.
        assert _text(text_of(content)) == _text(text_of(_EXPORT[path])) and not path.startswith(
            ("tile", "bod")
        )


def _proof_file(data: bytes) -> None:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        product, script = _product_passes(Path(file.name)), _script_passes(Path(file.name))
    if product or script:
        assert _vouched(json.loads(data)) in (_vouched(_BUNDLE), _vouched(_PROOF))
    if data in TARGETS["proof-file"].seeds:
        assert product and script == (b"manifest" in data)


def _vouched(file: dict[str, Any]) -> dict[str, Any]:
    """Anyone can take cosignatures away, or spoil them for a verifier that was not asked to check them."""
    assert all(_text(each["checkpoint"]).encode() in _SIGNED for each in file["witnessed"])
    return file | {"witnessed": None}


def _text(note: str) -> str:
    return note.rpartition("\n\n")[0] + "\n"


def _product_passes(path: Path) -> bool:
    from ledger.api.audits import verify

    try:
        return verify(path, key=str(_FIRST), strict=True).ok
    except LedgerError:
        return False


def _script_passes(path: Path) -> bool:
    with redirect_stdout(io.StringIO()):
        return verify_standalone.main([str(path), "--key", str(_FIRST), "--strict"]) == 0


def _body(data: bytes) -> None:
    """The first line is the type. A dishonest operator can sign any body, and replay has to fold it."""
    event_type, _, stored = data.partition(b"\n")
    with suppress(BadBody, NewerRelease):
        body = decode(text_of(event_type), stored)
        encoding = encode(body)
        assert b"\n" not in encoding
        decode(body.TYPE, salted(encoding, bytes(16)))
        if isinstance(body, Input):
            _judge(body)


def _claims(data: bytes) -> None:
    _judge(ClaimsSubmitted(receipt=receipt_id(vectors.RUN, 4), claims=text_of(data)))


def _judge(body: Body) -> None:
    history = ListHistory()
    fold = Fold(vectors.RUN, history)
    opened = RunOpened(name="fuzz", versions=versions.latest())
    served = ResultServed(tool="report", arguments='{"line": 3}', result=_RESULT, declare=_DECLARE)
    with suppress(Refused):
        for index, each in enumerate((opened, served, body), 3):
            event = Event(index, "2026-01-01T00:00:00.000000Z", each)
            if verdict := fold.step(event):
                decode(verdict.TYPE, salted(encode(verdict), bytes(16)))
            history.append(event)


def _exact_json(data: bytes) -> None:
    text = text_of(data).removeprefix("\ufeff")
    try:
        value = exactjson.loads(text)
    except exactjson.NotJson:
        with suppress(ValueError, RecursionError):
            json.loads(text)
            raise AssertionError("JSON was refused") from None
        return
    nodes = [node for _, node in exactjson.walk(value)]
    assert all(node.value is not None for node in nodes if isinstance(node, exactjson.Number))
    if not any(isinstance(node, exactjson.Unreadable) for node in nodes):
        spelled: dict[str, Any] = {"parse_int": exactjson.Number, "parse_float": exactjson.Number}
        assert value == json.loads(text, **spelled) == exactjson.loads(exactjson.dumps(value))


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]


_BODIES = [
    f"{parse_entry(event['entry'].encode()).type}\n{event['body']}".encode()
    for event in _VECTORS["events"]
    if event["body"]
]
_ANSWER = b'answer.served\n{"salt":"","text":"It is 11.4 over 120 samples, $2,000 or 5% on 3 May 2026."}'
TARGETS = {
    "note": Target(_note, _NOTES),
    "vkey": Target(_vkey, [vkey.encode() for vkey in _VECTORS["vkeys"].values()]),
    "entry": Target(_entry, _ENTRIES),
    "checkpoint": Target(_checkpoint, _NOTES[-3:]),
    "tlog-proof": Target(_tlog_proof, [_PROOF["proof"].encode()]),
    "submission": Target(_submission, [bytes(Submission(9, (_ROOT, _ROOT), _CHECKPOINTS[11]))]),
    "export": Target(_export, [f"{path}\n".encode() + content for path, content in _EXPORT.items()]),
    "proof-file": Target(_proof_file, [json.dumps(file).encode() for file in (_BUNDLE, _PROOF)]),
    "body": Target(_body, [*_BODIES, _ANSWER]),
    "claims": Target(_claims, _CLAIMS),
    "exact-json": Target(_exact_json, [_RESULT.encode(), *_CLAIMS]),
}
