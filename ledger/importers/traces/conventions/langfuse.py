"""Langfuse's observations, as its SDKs send them. Its exports are stored in the same attributes."""

from ledger.importers.items import Item
from ledger.importers.jsonvalues import as_object, first, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, kind_under
from ledger.importers.traces.payloads import (
    decoded,
    instructed,
    keywords,
    previous_response,
    request_items,
    response_items,
    tool_message,
    unquoted,
)
from ledger.importers.traces.spans import Span

INPUT, OUTPUT = "langfuse.observation.input", "langfuse.observation.output"

_KINDS = {
    Kind.MODEL: "generation",
    Kind.TOOL: "tool",
    Kind.RETRIEVAL: "retriever",
    Kind.AGENT: "agent",
    Kind.CHAIN: "chain",
    Kind.CHECK: "guardrail evaluator",
    Kind.OTHER: "embedding",
}
_named = kind_under("langfuse.observation.type", _KINDS)


def _kind(span: Span) -> Kind | None:
    """Before there were types for them, tools and chains were plain spans."""
    if word(span.attributes, "langfuse.observation.type") != "span":
        return _named(span)
    if tool_message(span.attributes.get(OUTPUT)):
        return Kind.TOOL
    return Kind.CHAIN if OUTPUT in span.attributes and "gen_ai.request.model" not in span.attributes else None


def _given(span: Span) -> list[Item]:
    if _named(span) is not Kind.MODEL:
        return []
    # The Responses API repeats the instructions, which a tracer may have left out of the input.
    echoed = as_object(decoded(span.attributes.get(OUTPUT)))
    system = echoed.get("instructions") if echoed.get("object") == "response" else None
    return instructed(system, request_items(span.attributes.get(INPUT)))


def _use(span: Span) -> Use:
    return Use(given=keywords(span.attributes.get(INPUT)), returned=unquoted(span.attributes.get(OUTPUT)))


def _previous(span: Span) -> str | None:
    holders = (INPUT, OUTPUT, "langfuse.observation.model.parameters")
    return next(filter(None, (previous_response(first(span.attributes, key)) for key in holders)), None)


CONVENTION = Convention(
    kind=_kind,
    given=_given,
    answered=lambda span: response_items(span.attributes.get(OUTPUT)) if _named(span) is Kind.MODEL else [],
    use=_use,
    response=lambda span: word(as_object(decoded(span.attributes.get(OUTPUT))), "id"),
    previous=_previous,
    labels={
        "thread": ("langfuse.session.id",),
        "subject": ("langfuse.user.id",),
        "model": ("langfuse.observation.model.name",),
        "environment": ("langfuse.environment",),
    },
    metadata=("langfuse.trace.metadata.", "langfuse.observation.metadata."),
)
