"""What a cogni-claims record says. Real ones lack keys and have extra ones, so any JSON can be read."""

from dataclasses import dataclass

from projections import exactjson
from projections.events.lifecycle import ClaimStatus
from projections.exactjson import Json

Fields = dict[str, Json]

_STATUSES = {each.value: each for each in ClaimStatus}


@dataclass(frozen=True, slots=True)
class ImportedClaim:
    fields: Fields
    status: ClaimStatus
    # These three are as the record's resolution left them.
    statement: str
    source_url: str
    source_title: str


def fields_of(value: Json) -> Fields:
    return value if isinstance(value, dict) else {}


def text_at(fields: Fields, key: str) -> str | None:
    value = fields.get(key)
    return value if isinstance(value, str) else None


def imported_claim(record: str) -> ImportedClaim:
    """A status that is missing or unknown is `unverified`."""
    fields = fields_of(exactjson.read(record))
    status = _STATUSES.get(text_at(fields, "status") or "", ClaimStatus.UNVERIFIED)
    resolution = fields_of(fields.get("resolution")) if status is ClaimStatus.RESOLVED else {}

    def current(key: str, action: str, replacement: str) -> str:
        # After a resolution, some files hold the old text and some the new.
        replaced = text_at(resolution, replacement) if resolution.get("action") == action else None
        return replaced or text_at(fields, key) or ""

    return ImportedClaim(
        fields,
        status,
        current("statement", "corrected", "corrected_statement"),
        current("source_url", "alternative_source", "alternative_source_url"),
        current("source_title", "alternative_source", "alternative_source_title"),
    )
