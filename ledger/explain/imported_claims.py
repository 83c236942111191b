"""The record of a claim that came from a cogni-claims folder.

An import keeps every key of the registry, `history/` and `sources/`, known or not. A cached source is kept
only for export, and is never assessed. An export writes a record as it came, but for the fields that later
moves changed.
"""

from ledger.explain.claim_records import Deviation, Move, Resolution, SourcedClaim
from projections import exactjson
from projections.events.base import Event
from projections.events.lifecycle import (
    StatementImported,
)
from projections.lifecycle.v1 import Fields, fields_of, imported_claim, text_at


def as_imported(event: Event[StatementImported]) -> SourcedClaim:
    claim, record = event.body.claim, imported_claim(event.body.record)
    fields = record.fields
    listed, resolution = fields.get("deviations"), fields_of(fields.get("resolution"))
    deviations = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    arrival = Move("imported", event.time, {"status": record.status}, event.index, imported=True)
    return SourcedClaim(
        id=claim,
        statement=record.statement,
        source_url=record.source_url,
        source_title=record.source_title,
        submitted_by=text_at(fields, "submitted_by") or "",
        submitted_at=text_at(fields, "submitted_at"),
        index=event.index,
        status=record.status,
        verified_at=text_at(fields, "verified_at"),
        deviations=tuple(_imported_deviation(claim, each) for each in deviations),
        resolution=_imported_resolution(claim, resolution) if resolution else None,
        source_excerpt=text_at(fields, "source_excerpt"),
        verification_notes=text_at(fields, "verification_notes"),
        imported=True,
        asserted=True,
        history=(*_imported_moves(event), arrival),
    )


def _imported_deviation(claim: str, fields: Fields) -> Deviation:
    names = ("id", "type", "severity", "source_excerpt", "explanation")
    own, kind, severity, excerpt, explanation = (text_at(fields, name) or "" for name in names)
    return Deviation(
        own, claim, kind, severity, excerpt, explanation, text_at(fields, "detected_at"), "imported"
    )


def _imported_resolution(claim: str, fields: Fields) -> Resolution:
    return Resolution(
        id=text_at(fields, "id") or "",
        claim_id=claim,
        action=text_at(fields, "action") or "",
        original_statement=text_at(fields, "original_statement"),
        corrected_statement=text_at(fields, "corrected_statement"),
        alternative_source_url=text_at(fields, "alternative_source_url"),
        alternative_source_title=text_at(fields, "alternative_source_title"),
        rationale=text_at(fields, "rationale") or "",
        resolved_by=text_at(fields, "resolved_by") or "",
        resolved_at=text_at(fields, "resolved_at"),
    )


def _imported_moves(event: Event[StatementImported]) -> list[Move]:
    """In order of time, which a history file need not be."""
    history = exactjson.read(event.body.history or "null")
    listed = history if isinstance(history, list) else fields_of(history).get("events")
    moves = [
        Move(
            text_at(each, "event") or "",
            text_at(each, "timestamp"),
            fields_of(each.get("data")),
            event.index,
            True,
        )
        for each in (listed if isinstance(listed, list) else [])
        if isinstance(each, dict)
    ]
    return sorted(moves, key=lambda move: move.timestamp or "")
