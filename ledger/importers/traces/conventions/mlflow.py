"""MLflow, which keeps the arguments and the return value of each traced function, every attribute as JSON."""

from ledger.importers.items import Item
from ledger.importers.jsonvalues import as_list, as_object, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, kind_under
from ledger.importers.traces.payloads import (
    decoded,
    instructed,
    previous_response,
    request_items,
    response_items,
    unquoted,
)
from ledger.importers.traces.spans import Span
from projections.exactjson import Json

_KINDS = {
    Kind.MODEL: "llm chat_model",
    Kind.TOOL: "tool",
    Kind.RETRIEVAL: "retriever",
    Kind.AGENT: "agent",
    Kind.CHAIN: "chain workflow task",
    Kind.CHECK: "guardrail evaluator",
    Kind.OTHER: "embedding reranker parser memory",
}
_named = kind_under("mlflow.spanType", _KINDS)
_untyped = kind_under("mlflow.spanType", {Kind.CHAIN: "unknown"})


def _kind(span: Span) -> Kind | None:
    """A function that is traced with no type is the program as a whole, if it is the root."""
    return _named(span) or (_untyped(span) if span.parent is None else None)


def _value(span: Span, key: str) -> Json:
    value = span.attributes.get(key)
    return None if value == "null" else unquoted(value)


def _given(span: Span) -> list[Item]:
    if _kind(span) is not Kind.MODEL:
        return []
    # For OpenAI's Agents SDK, the other members of the response are attributes of their own.
    return instructed(_value(span, "instructions"), request_items(_value(span, "mlflow.spanInputs")))


def _answered(span: Span) -> list[Item]:
    return response_items(_value(span, "mlflow.spanOutputs")) if _kind(span) is Kind.MODEL else []


def _use(span: Span) -> Use:
    return Use(given=_value(span, "mlflow.spanInputs"), returned=_value(span, "mlflow.spanOutputs"))


def _previous(span: Span) -> str | None:
    own = {key: _value(span, key) for key in ("previous_response_id", "conversation")}
    return (
        previous_response(_value(span, "mlflow.spanInputs")) or previous_response(own)
        if _kind(span)
        else None
    )


def _response(span: Span) -> str | None:
    own = {"id": _value(span, "id")} if _kind(span) else {}
    return word(own | as_object(decoded(_value(span, "mlflow.spanOutputs"))), "id")


def _output_tools(span: Span) -> list[str]:
    request = as_object(decoded(_value(span, "mlflow.spanInputs")))
    offered = as_list(as_object(request.get("model_request_parameters")).get("output_tools"))
    return [name for tool in offered if (name := word(as_object(tool), "name"))]


CONVENTION = Convention(
    kind=_kind,
    given=_given,
    answered=_answered,
    use=_use,
    response=_response,
    previous=_previous,
    output_tools=_output_tools,
    labels={
        "thread": ("mlflow.trace.session",),
        "subject": ("mlflow.trace.user",),
        "model": ("mlflow.llm.model",),
    },
)
