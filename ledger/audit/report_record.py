"""The signed record within a report's page, made into the bundles and proofs that it stands for.

Nothing else in the page is read. `ledger/report/disclosure.py` writes the record, and gives its layout.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ledger.audit.checkpoints import Signed
from ledger.audit.documents import BUNDLE, EXTRACT, PROOF, Document, parts_of
from ledger.audit.excerpt import Excerpt, check_excerpt
from ledger.audit.source import Fault, Kind
from ledger.errors import DamageError, InputError
from ledger.log.entry import TARGET_TYPES, parse_entry
from ledger.log.note import FormatError, parse_base64
from ledger.log.tlog_proof import TlogProof
from projections import merkle

_RECORD = re.compile(r'<script type="application/json" id="disclosure">([^<]*)</script>')


@dataclass(frozen=True)
class Record:
    # As the page has it.
    given: dict[str, Any]
    # One for each whole run or, if the page was made from less than a run, the file that it was made from.
    documents: list[Document]
    # One for each hold and erasure, and for each event of an erased run.
    proofs: list[Document]
    erased_runs: int
    # Whether it has every event of the log, so that no run can have been cut short.
    is_whole_log: bool


def is_page(data: bytes) -> bool:
    return data[:64].decode(json.detect_encoding(data), "ignore").lstrip().startswith("<")


def record_in(page: bytes, name: str) -> Record:
    found = _RECORD.findall(page.decode(json.detect_encoding(page), "replace"))
    if not found:
        raise InputError(f"{name} is not a report with a signed record. Give a bundle, a proof or a report.")
    try:
        (text,) = found
        return _record(json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, FormatError):
        raise DamageError("The report's signed record is malformed.") from None


def check_record(record: Record, quick: bool) -> Excerpt:
    """Its whole runs, as one excerpt. Raises DamageError."""
    bundles = [check_excerpt(parts_of(each), quick) for each in record.documents]
    others = [check_excerpt(parts_of(each), quick) for each in record.proofs]
    if not bundles:
        raise InputError("This report has no run with its content, so there is nothing in it to replay.")
    if len({each.entries[0].run for each in bundles}) < len(bundles):
        raise DamageError("The report has one run twice.")
    pairs = [pair for each in bundles for pair in zip(each.entries, each.parts.events, strict=True)]
    pairs.sort(key=lambda pair: pair[0].position)
    witnessed = {signed.data: signed for each in (*bundles, *others) for signed in each.witnessed}
    first, ended = bundles[0], record.is_whole_log or all(each.parts.manifest for each in bundles)
    parts = replace(first.parts, kind=Kind.REPORT, events=[event for _, event in pairs], manifest=None)
    by_size = sorted(witnessed.values(), key=lambda signed: signed.size)
    return Excerpt(first.signed, first.chain, by_size, parts, [entry for entry, _ in pairs], None, ended)


def _record(given: dict[str, Any]) -> Record:
    runs, checkpoint = given["runs"], Signed.parse(given["checkpoint"].encode())
    if not given["has_bodies"] and not given.get("part"):
        raise InputError("This report is of an export without bodies. `verify` can check that export.")
    notes = [*given["keys"], *(note for note, _ in given["orders"])]
    notes += (note for run in runs for note, _ in run["events"])
    entries = {note: parse_entry(note.encode()) for note in notes}
    leaves = sorted((entries[note].position, merkle.leaf_hash(note.encode())) for note in notes)
    paths = _paths(leaves, checkpoint.size, iter(given["hashes"]))

    def proved(note: str, *body: str | None) -> Document:
        index = entries[note].position
        proof = TlogProof(index, tuple(paths[index]), checkpoint.data).text().decode()
        return {"entry": note, "proof": proof} | ({"body": body[0]} if body else {})

    shared = {"checkpoint": given["checkpoint"], "keys": list(map(proved, given["keys"])), "witnessed": []}
    orders = {entries[note].target: note for note, _ in given["orders"] if entries[note].type == "run.erased"}
    documents, proofs, erased = list[Document](), list[Document](), 0
    for run in runs:
        events = [proved(*pair) for pair in run["events"]]
        own = shared | {"witnessed": [given["witnessed"][place] for place in run["witnessed"]]}
        erasure = orders.get(entries[events[0]["entry"]].run)
        covering = {"erasure": proved(erasure)} if erasure else {}
        if part := given.get("part"):
            documents.append(
                own | covering | _part(part, events, [entries[e["entry"]].position for e in events])
            )
        elif erasure:
            proofs += (own | covering | event | {"format": PROOF} for event in events)
            erased += 1
        else:
            documents.append(own | {"format": BUNDLE, "events": events, "manifest": run["manifest"]})
    if given.get("part"):
        (document,) = documents
        if len(given["orders"]) != ("erasure" in document):
            raise ValueError
        return Record(given, documents, [], 0, False)
    for note, body in given["orders"]:
        if entries[note].type not in TARGET_TYPES:
            raise Fault(entries[note].position, "it is listed as a hold or an erasure, and is not one")
        proofs.append(shared | proved(note, body) | {"format": PROOF})
    return Record(given, documents, proofs, erased, len(leaves) == checkpoint.size)


def _part(part: dict[str, Any], events: list[Document], indexes: list[int]) -> Document:
    if part["kind"] == Kind.EXTRACT:
        return {"format": EXTRACT, "events": events}
    own = events.pop(indexes.index(part["event"]))
    citation = {"citation": part["citation"]} if part["citation"] else {}
    return own | {"format": PROOF} | citation | ({"claim": events} if events else {})


def _paths(leaves: list[tuple[int, bytes]], size: int, gaps: Iterator[str]) -> dict[int, list[bytes]]:
    """Each leaf's inclusion path. `gaps` are the hashes of the subtrees between them, from left to right."""
    indexes = [index for index, _ in leaves]
    paths: dict[int, list[bytes]] = {index: [] for index in indexes}
    if len(paths) < len(indexes) or indexes[-1] >= size:
        raise ValueError

    def subtree(low: int, high: int, first: int, stop: int) -> bytes:
        if first == stop:
            return parse_base64(next(gaps, "").encode(), merkle.HASH_SIZE)
        if high - low == 1:
            return leaves[first][1]
        middle = low + (1 << (high - low - 1).bit_length() - 1)
        cut = bisect_left(indexes, middle, first, stop)
        left, right = subtree(low, middle, first, cut), subtree(middle, high, cut, stop)
        for at in range(first, stop):
            paths[indexes[at]].append(right if at < cut else left)
        return merkle.node_hash(left, right)

    subtree(0, size, 0, len(leaves))
    return paths
