"""A certificate of erasure: the proof of each of some `run.erased` events.

One may lie beside a log that ends before those events, as `erased-since.json`. It then accounts for the
bodies that were left out when that older copy was loaded.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ledger.audit.documents import (
    CERTIFICATE,
    MAX_DOCUMENT,
    Document,
    document_bytes,
    parse_document,
    parts_of,
    read_document,
)
from ledger.audit.excerpt import Excerpt, check_excerpt
from ledger.audit.export_files import Files
from ledger.audit.source import Kind
from ledger.errors import DamageError, InputError
from ledger.files import StrPath, name_of
from ledger.log.keychain import KeyChain
from ledger.store.bodies import sound_body
from projections.events.log import RunErased

ERASED_SINCE = "erased-since.json"


@dataclass(frozen=True)
class CertifiedErasure:
    proof: Document
    excerpt: Excerpt
    index: int
    order: RunErased


def certificate_of(proofs: Iterable[Document]) -> Document:
    return {"format": CERTIFICATE, "proofs": list(proofs)}


def certificate_bytes(erasures: Iterable[CertifiedErasure]) -> bytes:
    return document_bytes(certificate_of(each.proof for each in erasures))


def erasures_in(document: Document) -> list[CertifiedErasure]:
    """Each agrees with itself. Whose log it is of is for the caller to check. Raises DamageError."""
    proofs = document.get("proofs")
    if set(document) != {"format", "proofs"} or not isinstance(proofs, list) or not proofs:
        raise DamageError('A certificate has a "format" and a list of "proofs", and nothing else.')
    erasures = []
    for number, proof in enumerate(proofs):
        parts = parts_of(proof if isinstance(proof, dict) else {})
        excerpt, problem = check_excerpt(parts), f"proofs[{number}] is not that of an erasure"
        if parts.kind is not Kind.PROOF or excerpt.entries[0].type != RunErased.TYPE:
            raise DamageError(f"{problem}.")
        order = sound_body(RunErased.TYPE, parts.events[0].body, problem)
        assert isinstance(order, RunErased)
        erasures.append(CertifiedErasure(proof, excerpt, excerpt.entries[0].position, order))
    return erasures


def read_certificate(path: StrPath) -> list[CertifiedErasure]:
    document = read_document(path)
    if document.get("format") != CERTIFICATE:
        raise InputError(
            f"{name_of(path)} is not a certificate of erasure. `erase --certificate` writes one."
        )
    return erasures_in(document)


def erased_since(files: Files) -> list[CertifiedErasure]:
    if not files.exists(ERASED_SINCE):
        return []
    try:
        with files.open(ERASED_SINCE, -1, MAX_DOCUMENT) as file:
            return erasures_in(parse_document(file.read(), ERASED_SINCE))
    except InputError as error:
        raise DamageError(str(error)) from None


def check_of_log(erasures: Iterable[CertifiedErasure], chain: KeyChain) -> None:
    """They must be signed by the log's last key, or by one to which that handed over."""
    for each in erasures:
        if each.excerpt.chain.keys[: len(chain.keys)] != chain.keys:
            raise DamageError(
                f"The certificate's erasure of run {each.order.target} is not signed by this log."
            )
