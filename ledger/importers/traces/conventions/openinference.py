"""OpenInference, which flattens each message into attributes, and keeps the provider's bodies beside them."""

from ledger.importers.items import Gap, Item, Omitted, Said
from ledger.importers.jsonvalues import Object, as_object, first, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, indexed, kind_under, listed
from ledger.importers.traces.payloads import (
    decoded,
    is_history,
    previous_response,
    request_items,
    response_items,
    said,
)
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

_KINDS = {
    Kind.MODEL: "llm",
    Kind.TOOL: "tool",
    Kind.RETRIEVAL: "retriever",
    Kind.AGENT: "agent",
    Kind.CHAIN: "chain",
    Kind.CHECK: "guardrail evaluator",
    Kind.OTHER: "embedding reranker prompt",
}
_named = kind_under("openinference.span.kind", _KINDS)


def _kind(span: Span) -> Kind | None:
    handoff = span.name.startswith("handoff") and "tool.name" not in span.attributes
    return Kind.HANDOFF if handoff and _named(span) is Kind.TOOL else _named(span)


def _given(span: Span) -> list[Item]:
    """The flat messages leave out files, and all of a hosted tool but its name."""
    flat = _flat(span, "llm.input_messages", "user", Missing.MESSAGE)
    body = span.attributes.get("input.value")
    if not flat:
        prompts = [each.get("prompt.text") for each in listed(span.attributes, "llm.prompts")]
        prompted = prompts or span.attributes.get("llm.prompts") or body
        return request_items(prompted) if _named(span) is Kind.MODEL else []
    whole = request_items(body) if is_history(body) or is_history({"input": decoded(body)}) else []
    if not (_fuller(whole, flat) or (whole and span.truncated)):
        return flat
    return whole if any(map(_is_system, whole)) else [*filter(_is_system, flat), *whole]


def _answered(span: Span) -> list[Item]:
    flat = _flat(span, "llm.output_messages", "assistant", Missing.ANSWER)
    body = span.attributes.get("output.value")
    if not flat:
        return response_items(body) if _named(span) is Kind.MODEL else []
    holder = as_object(decoded(body))
    known = holder.keys() & {"choices", "candidates", "generations", "output"} or "stop_reason" in holder
    whole = response_items(body) if known else []
    alternatives = any(isinstance(item, Omitted) for item in whole) and _size(whole)
    return whole if alternatives or _fuller(whole, flat) or (span.truncated and _size(whole)) else flat


def _flat(span: Span, prefix: str, role: str, missing: Missing) -> list[Item]:
    return said([_message(each, role) for each in listed(span.attributes, prefix)], missing)


def _message(flat: Object, role: str) -> Json:
    contents = indexed(flat, "message.contents")
    called = listed(flat, "message.tool_calls") or [
        each for each in contents.values() if "tool_call.id" in each
    ]
    calls: list[Json] = [
        {key: call.get(f"tool_call.function.{key}") for key in ("name", "arguments")}
        | {"id": call.get("tool_call.id")}
        for call in called
    ]
    if name := flat.get("message.function_call_name"):
        calls.append({"name": name, "arguments": flat.get("message.function_call_arguments_json")})
    parts: list[Json] = [
        {key: part.get(f"message_content.{key}") for key in ("type", "text")}
        for _, part in sorted(contents.items())
        # Anthropic's calls are listed both here and with the calls.
        if part.get("message_content.type") != "tool_use"
    ]
    if role == "user" and contents and max(contents) >= len(contents) and word(flat, "message.role") == role:
        # A number is missing where a part could not be flattened.
        parts.append({"type": "file"})
    members = {key.removeprefix("message."): value for key, value in flat.items()}
    # A result that Anthropic's API carries in a user's message keeps that role here.
    role = "tool" if "tool_call_id" in members else word(members, "role") or role
    return members | ({"content": parts} if parts else {}) | {"role": role, "tool_calls": calls}


def _fuller(whole: list[Item], flat: list[Item]) -> bool:
    if not _size(whole):
        return False
    mended = _size(flat) > _size(flat, gaps=False) and _size(whole) == _size(whole, gaps=False)
    return _size(whole) > _size(flat) or (mended and _size(whole) >= _size(flat, gaps=False))


def _size(items: list[Item], gaps: bool = True) -> int:
    counted = [item for item in items if not (isinstance(item, Omitted) or _is_system(item))]
    return sum(gaps or not isinstance(item, Gap) for item in counted)


def _is_system(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.SYSTEM


def _use(span: Span) -> Use:
    attributes = span.attributes
    documents: list[Json] = [*listed(attributes, "retrieval.documents")]
    return Use(
        word(attributes, "tool.name"),
        word(attributes, "tool_call.id", "tool.id"),
        attributes.get("input.value"),
        documents or attributes.get("output.value"),
    )


CONVENTION = Convention(
    kind=_kind,
    given=_given,
    answered=_answered,
    use=_use,
    response=lambda span: word(as_object(decoded(span.attributes.get("output.value"))), "id"),
    previous=lambda span: previous_response(first(span.attributes, "llm.invocation_parameters")),
    # A long history flattens into more attributes than OpenTelemetry's limit of 128.
    whole=lambda span: is_history(span.attributes.get("input.value")),
    labels={"model": ("llm.model_name",), "agent": ("agent.name",)},
)
