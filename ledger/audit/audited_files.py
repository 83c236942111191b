"""Verifies one file: a bundle, a proof, a citation, an extract, a certificate or a report."""

import os
from dataclasses import replace

from ledger.audit.certificates import erasures_in
from ledger.audit.contents import ExcerptContents
from ledger.audit.documents import KINDS, MAX_DOCUMENT, Document, parse_document, parts_of
from ledger.audit.excerpt import Excerpt, check_excerpt
from ledger.audit.report_record import check_record, is_page, record_in
from ledger.audit.results import Verification
from ledger.audit.source import Kind
from ledger.audit.verification import Terms, damaged, of_certificate, of_excerpt
from ledger.errors import DamageError, InputError, NotFoundError
from ledger.files import StrPath, name_of, read_bytes

NOT_THE_PAGE = (
    "That the report's page shows these events truly. Only the signed record within it was checked."
)
_UNPAIRED = "That the passage bears on the claim. Both are signed, but whoever cited it put them together."


def require_key(path: StrPath, terms: Terms) -> None:
    if terms.trust.key is None:
        raise InputError(
            f"{name_of(path)} is not a ledger's own folder, so --key is needed. Give the log's vkey, which"
            " you should get from its operator by another route."
        )


def audit_file(path: StrPath, terms: Terms) -> tuple[Verification, ExcerptContents | None]:
    """There are contents only if the verification is ok."""
    if path != "-" and not os.path.lexists(path):
        raise NotFoundError(
            f"There is nothing at {name_of(path)}. Give a ledger, an export, a bundle or a proof."
        )
    data, kind, checkpoint = read_bytes(path, limit=MAX_DOCUMENT, unzip=False), None, None
    try:
        record = record_in(data, name_of(path)) if is_page(data) else None
        document = next(iter(record.documents), {}) if record else parse_document(data, name_of(path))
        require_key(path, terms)
        if record and not record.given.get("part"):
            kind, checkpoint = Kind.REPORT, record.given["checkpoint"].encode()
            excerpt = check_record(record, terms.quick)
            verification = of_excerpt(excerpt, terms)
            runs = verification.runs + record.erased_runs
            verification = replace(verification, runs=runs, erased=record.erased_runs)
        elif (kind := KINDS.get(str(document.get("format")))) is Kind.CERTIFICATE:
            erasures = erasures_in(document)
            excerpt, verification = erasures[0].excerpt, of_certificate(erasures, terms)
        else:
            parts = parts_of(document)
            checkpoint = parts.checkpoint
            excerpt = check_excerpt(parts, terms.quick)
            verification = _with_what_it_says(excerpt, document, terms)
    except DamageError as error:
        return damaged(kind, checkpoint, error, terms), None
    if record:
        verification = replace(verification, not_established=(NOT_THE_PAGE, *verification.not_established))
    documents = record.documents if record else [document]
    return verification, ExcerptContents(excerpt, documents, record) if verification.ok else None


def _with_what_it_says(excerpt: Excerpt, document: Document, terms: Terms) -> Verification:
    """What a file says is shown only once it is known who said it."""
    verification = of_excerpt(excerpt, terms)
    if excerpt.parts.kind is Kind.EXTRACT:
        from ledger.audit.extract import check_extract

        answer, limits = check_extract(excerpt), verification.not_established
        if answer.left_out:
            left_out = f"What is in the other events that the verdict cites ({len(answer.left_out):,})."
            limits = (left_out, *limits)
        return replace(verification, answer=answer if verification.ok else None, not_established=limits)
    if "citation" in document:
        from ledger.audit.citation import check_citation

        citation = check_citation(document["citation"], excerpt)
        limits = (_UNPAIRED,) * bool(citation.claim and not citation.finding) + verification.not_established
        return replace(verification, citation=citation if verification.ok else None, not_established=limits)
    return verification
