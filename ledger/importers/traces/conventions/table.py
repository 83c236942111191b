"""Every convention by which a span can be read."""

from collections.abc import Callable
from typing import TypeVar

from ledger.importers.jsonvalues import Object, as_object, word
from ledger.importers.labels import Labels, label, labelled, labels_in
from ledger.importers.traces.conventions import (
    adk,
    any_agent,
    genai,
    genai_events,
    langfuse,
    langsmith,
    mlflow,
    openinference,
    openllmetry,
    pydantic_ai,
    vercel_ai,
)
from ledger.importers.traces.conventions.convention import Convention, Kind
from ledger.importers.traces.payloads import decoded, unquoted
from ledger.importers.traces.spans import Span

# The first that says a thing is believed, so a tracer's own attributes come before those that many write.
CONVENTIONS: tuple[Convention, ...] = (
    adk.CONVENTION,
    openinference.CONVENTION,
    vercel_ai.CONVENTION,
    langsmith.CONVENTION,
    mlflow.CONVENTION,
    openllmetry.CONVENTION,
    genai.CONVENTION,
    genai_events.CONVENTION,
    pydantic_ai.CONVENTION,
    any_agent.CONVENTION,
    langfuse.CONVENTION,
    genai.UNNAMED,
)

_PREFIXES = tuple(prefix for each in CONVENTIONS for prefix in each.metadata)
_T = TypeVar("_T")


def first_said(ask: Callable[[Convention], _T | None]) -> _T | None:
    return next(filter(None, map(ask, CONVENTIONS)), None)


def kind_of(span: Span) -> Kind | None:
    kind = first_said(lambda each: each.kind(span))
    return None if kind is Kind.OTHER else kind


def metadata_of(span: Span) -> Object:
    """What the program attached to the span, such as LangGraph's `thread_id`."""
    found = dict(as_object(decoded(span.attributes.get("metadata"))))
    for key, value in span.attributes.items():
        if key.startswith(_PREFIXES):
            found[key.rpartition(".")[2]] = unquoted(value)
    return found


def labels_of(span: Span) -> Labels:
    """At most one value for each key."""
    own = labels_in(metadata_of(span))

    def value(key: str) -> str | None:
        named = first_said(lambda each: word(span.attributes, *each.labels.get(key, ())))
        text = str(unquoted(named)) if named else label(own, key)
        return None if text in ("None", "null", "undefined") else text

    return labelled(**{key: value(key) for key in ("thread", "subject", "model", "agent", "environment")})
