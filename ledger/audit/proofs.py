"""Makes proofs and bundles. Each is checked as a stranger would check it before it is handed over."""

from base64 import b64encode
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ledger.audit.checkpoints import Signed
from ledger.audit.documents import BUNDLE, EXTRACT, MAX_DOCUMENT, PROOF, Document, parts_of
from ledger.audit.excerpt import check_excerpt
from ledger.audit.source import Fault, Reader
from ledger.errors import LimitError
from ledger.log.manifest import Manifest
from ledger.log.note import TIMESTAMP, NoteSigner
from ledger.log.tlog_proof import TlogProof
from ledger.store.tables import Row
from projections import merkle


class Prover:
    """`keys` are the indexes of the key events, and `witnessed` is by rising size."""

    def __init__(
        self, reader: Reader, signed: Signed, keys: Sequence[int], witnessed: Sequence[Signed]
    ) -> None:
        self._reader, self._signed, self._keys, self._witnessed = reader, signed, keys, witnessed
        self._nodes = lru_cache(4096)(lambda level, n: reader.node(level, n, signed.size))

    def proof(self, index: int, erasure: int | None = None) -> Document:
        """`erasure` is the index of the `run.erased` that covers the event."""
        # The body of entry 0 holds the key under which names are looked up.
        (event,) = self._events([index], bodies=index > 0 and erasure is None)
        event.setdefault("body", None)
        document = self._document(PROOF, [index], event)
        if erasure is not None:
            (document["erasure"],) = self._events([erasure], bodies=False)
        check_excerpt(parts_of(document))
        return document

    def citation(self, capture: int, claim: Sequence[int], cited: Document) -> Document:
        """`claim` are the indexes of the events that give the claim, and `cited` is the `citation` member."""
        from ledger.audit.citation import check_citation

        event, *others = (self._events([index], bodies=True)[0] for index in (capture, *claim))
        members = event | {"citation": cited} | ({"claim": others} if others else {})
        document = self._document(PROOF, sorted((capture, *claim)), members)
        check_citation(cited, check_excerpt(parts_of(document)))
        return document

    def extract(self, indexes: Sequence[int]) -> Document:
        from ledger.audit.extract import check_extract

        document = self._document(EXTRACT, indexes, {"events": self._events(indexes, bodies=True)})
        check_extract(check_excerpt(parts_of(document)))
        return document

    def bundle(self, indexes: Sequence[int], signer: NoteSigner | None = None) -> Document:
        """Of one whole run. It has a manifest if there is a signer."""
        document = self._document(BUNDLE, indexes, {"events": self._events(indexes, bodies=True)})
        excerpt = check_excerpt(parts_of(document), quick=True)
        if signer:
            last = merkle.leaf_hash(excerpt.parts.events[-1].entry)
            manifest = Manifest(self._signed.checkpoint, excerpt.entries[0].run, len(indexes), last)
            document["manifest"] = signer.sign(manifest.text()).decode()
        return document

    def _document(self, layout: str, shown: Sequence[int], members: Document) -> Document:
        return {
            "format": layout,
            "checkpoint": self._signed.data.decode(),
            "keys": self._events(self._keys, bodies=False),
            "witnessed": [self._consistent(signed) for signed in _telling(self._witnessed, shown)],
            **members,
        }

    def _events(self, indexes: Sequence[int], bodies: bool) -> list[Document]:
        events, length = [], 0
        rows = self._reader.rows_at(indexes, self._signed.size)
        for index in indexes:
            row = next(rows, None)
            if row is None or row.position != index:
                raise Fault(index, "it is missing")
            events.append(self._event(row, bodies))
            length += sum(map(len, events[-1].values()))
            if length > MAX_DOCUMENT:
                raise too_large()
        return events

    def _event(self, row: Row, with_body: bool) -> Document:
        path = merkle.prove_inclusion(self._nodes, row.position, self._signed.size)
        members = {"entry": row.entry, "body": row.body if with_body else None}
        members["proof"] = TlogProof(row.position, tuple(path), self._signed.data).text()
        if with_body and row.body is None:
            raise Fault(row.position, "its body is missing")
        try:
            return {name: data.decode() for name, data in members.items() if data is not None}
        except UnicodeDecodeError:
            raise Fault(row.position, "it is not UTF-8") from None

    def _consistent(self, earlier: Signed) -> Document:
        if earlier.size > self._signed.size:
            raise Fault(self._signed.size, "it is missing, though a witness has seen it")
        proof = merkle.prove_consistency(self._nodes, earlier.size, self._signed.size)
        return {"checkpoint": earlier.data.decode(), "consistency": [b64encode(h).decode() for h in proof]}


def too_large() -> LimitError:
    return LimitError(
        f"A bundle can be up to {MAX_DOCUMENT >> 30} GiB, and this run is larger. Use an export."
    )


def _telling(witnessed: Iterable[Signed], shown: Sequence[int]) -> list[Signed]:
    """For each signer: the latest checkpoint that it signed, and the earliest that covers all that is shown.

    For a timestamp authority, also the earliest that covers each event.
    """
    latest: dict[object, Signed] = {}
    earliest: dict[object, Signed] = {}
    for signed in witnessed:
        covered = bisect_left(shown, signed.size)
        for signature in signed.note.signatures:
            latest[signature.name, signature.key_id] = signed
            if covered == len(shown) or (covered and signature.name == TIMESTAMP):
                earliest.setdefault((signature.name, signature.key_id, covered), signed)
    chosen = {signed.size: signed for signed in (*earliest.values(), *latest.values())}
    return [chosen[size] for size in sorted(chosen)]
