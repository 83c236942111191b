"""Writes docs/test-vectors.json: a small log in which every key, salt and time is fixed.

Run: python -m scripts.vectors. The file's bytes are part of the format, so after a release they never change.
"""

import hmac
import json
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ledger.log import tiles
from ledger.log.checkpoint import Checkpoint
from ledger.log.cosignature import cosignature_line, cosigner_key
from ledger.log.entry import LOG_RUN, NO_HASH, Entry
from ledger.log.keyfile import LocalKey
from ledger.log.manifest import Manifest
from ledger.log.note import NoteSigner
from ledger.log.tlog_proof import TlogProof
from projections import merkle
from projections.events.base import Body
from projections.events.claims import ClaimsJudged, ClaimsSubmitted, ClaimVerdict, Ruling
from projections.events.conversation import MessageRecorded, ResultServed, Role, receipt_id
from projections.events.encoding import encode, salted, text_of
from projections.events.log import HoldPlaced, HoldReleased, KeyRotated, LogOpened, RunErased
from projections.events.runs import RunOpened

FILE = Path(__file__).parent.parent / "docs/test-vectors.json"

ORIGIN, WITNESS_NAME = "example.com/test-vectors", "example.org/test-witness"
SEEDS = {"first": b"\x01" * 32, "second": b"\x02" * 32, "witness": b"\x03" * 32}
KEYS = {name: LocalKey(Ed25519PrivateKey.from_private_bytes(seed)) for name, seed in SEEDS.items()}
FIRST, SECOND = (NoteSigner.named(ORIGIN, KEYS[name]) for name in ("first", "second"))
RUN, ERASED_RUN = "a1" * 16, "b2" * 16

_LOOKUP_KEY = b"\x04" * 32
_LOOKUP = hmac.digest(_LOOKUP_KEY, b"run\nticket-2", "sha256")[:16].hex()
_VERSIONS = ("entailment/1", "evidence/1", "lifecycle/1", "standing/1", "values/1")
_CLAIMS = '[{"op": "<=", "left": "sd", "right": 12, "scope": "marginal"}]'
_VERDICT = ClaimsJudged(
    rules="entailment/1", kind="claims", of=7, claims=(Ruling(verdict=ClaimVerdict.ENTAILED),)
)
_ROTATION = 5
_EVENTS: list[tuple[str, Body]] = [
    (LOG_RUN, LogOpened(format=1, key=str(FIRST.key), lookup_key=_LOOKUP_KEY.hex())),
    (RUN, RunOpened(name="ticket-1", versions=_VERSIONS)),
    (ERASED_RUN, RunOpened(name="ticket-2", versions=_VERSIONS)),
    (RUN, MessageRecorded(role=Role.USER, text='Wie laut ist "Linie 3"?\n\x1f\x7f\u2028é/😀')),
    (RUN, ResultServed(tool="noise_report", arguments='{"line": 3}', result='{"sd": 11.40}')),
    (LOG_RUN, KeyRotated(key=str(SECOND.key))),
    (RUN, ResultServed(tool="read", arguments="{}", result=text_of(b"\xff\x00"), failed=True)),
    (RUN, ClaimsSubmitted(receipt=receipt_id(RUN, 4), claims=_CLAIMS)),
    (RUN, _VERDICT),
    (LOG_RUN, HoldPlaced(target=ERASED_RUN, by="operator", reason="A dispute")),
    (LOG_RUN, HoldReleased(target=ERASED_RUN, by="operator")),
    (LOG_RUN, RunErased(target=ERASED_RUN, by="operator", reason="On request", lookups=(_LOOKUP,))),
]


def vectors() -> dict[str, Any]:
    events: list[dict[str, Any]] = []
    leaves: list[bytes] = []
    heads: dict[str, bytes] = {}
    for index, (run, model) in enumerate(_EVENTS):
        body = salted(encode(model), bytes([index]) * 16)
        prev, time = leaves[-1] if leaves else NO_HASH, f"2026-01-01T00:00:{index:02}.000000Z"
        last = getattr(model, "key", None), getattr(model, "target", None)
        entry = Entry(
            ORIGIN, index, prev, run, heads.get(run, NO_HASH), time, model.TYPE, sha256(body).digest(), *last
        )
        note = (FIRST if index <= _ROTATION else SECOND).sign(entry.text())
        heads[run] = merkle.leaf_hash(note)
        leaves.append(heads[run])
        shown = None if run == ERASED_RUN else body.decode()
        events.append({"entry": note.decode(), "body": shown, "leaf_hash": _base64(heads[run])})
    nodes, size = merkle.nodes_of(leaves), len(leaves)
    trees = {n: Checkpoint(ORIGIN, n, merkle.root(nodes, n)) for n in range(1, size + 1)}
    checkpoints = {n: _signed(tree) for n, tree in trees.items()}
    cosigned = checkpoints[9] + cosignature_line(
        trees[9].text(), 1_767_225_700, WITNESS_NAME, KEYS["witness"]
    )

    def proved(index: int, *names: str) -> dict[str, str]:
        proof = TlogProof(index, tuple(merkle.prove_inclusion(nodes, index, size)), checkpoints[size])
        return {name: events[index][name] for name in names} | {"proof": proof.text().decode()}

    own = [index for index, (run, _) in enumerate(_EVENTS) if run == RUN]
    consistency = [*map(_base64, merkle.prove_consistency(nodes, 9, size))]
    return {
        "warning": "These private keys are public. Use them only in tests.",
        "private_key_seeds": {name: seed.hex() for name, seed in SEEDS.items()},
        "vkeys": {
            "first": str(FIRST.key),
            "second": str(SECOND.key),
            "witness": str(cosigner_key(WITNESS_NAME, KEYS["witness"])),
        },
        "events": events,
        "checkpoints": {str(n): note.decode() for n, note in checkpoints.items()},
        "witnessed": {"9": cosigned.decode()},
        "receipt": {"run": RUN, "index": 4, "id": receipt_id(RUN, 4)},
        "lookup": {"purpose": "run", "value": "ticket-2", "hash": _LOOKUP},
        "replay_digest": sha256((8).to_bytes(8, "big") + sha256(encode(_VERDICT)).digest()).hexdigest(),
        "bundle": {
            "format": "claimledger/bundle/v1",
            "checkpoint": checkpoints[size].decode(),
            "keys": [proved(index, "entry") for index in (0, _ROTATION)],
            "witnessed": [{"checkpoint": cosigned.decode(), "consistency": consistency}],
            "events": [proved(index, "entry", "body") for index in own],
            "manifest": SECOND.sign(Manifest(trees[size], RUN, len(own), heads[RUN]).text()).decode(),
        },
    }


def export_of(published: dict[str, Any]) -> dict[str, bytes]:
    """The files of the vectors' log as an export, by path."""
    entries = [event["entry"].encode() for event in published["events"]]
    size = len(entries)
    return {
        "checkpoint": published["checkpoints"][str(size)].encode(),
        f"tile/entries/000.p/{size}": tiles.pack_entries(entries),
        f"tile/0/000.p/{size}": b"".join(map(merkle.leaf_hash, entries)),
        f"bodies/000.p/{size}": "".join(f"{event['body'] or ''}\n" for event in published["events"]).encode(),
    } | {f"witnessed/{n}": note.encode() for n, note in published["witnessed"].items()}


def _signed(tree: Checkpoint) -> bytes:
    signers = [FIRST] * (tree.size <= _ROTATION + 1) + [SECOND] * (tree.size > _ROTATION)
    return tree.text() + b"\n" + b"".join(signer.line(tree.text()) for signer in signers)


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


if __name__ == "__main__":
    FILE.write_text(json.dumps(vectors(), indent=2) + "\n", encoding="utf-8")
