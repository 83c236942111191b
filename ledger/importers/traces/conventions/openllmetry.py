"""Traceloop's OpenLLMetry. Its newer releases write a model's messages as the GenAI conventions do."""

from ledger.importers.items import Item
from ledger.importers.jsonvalues import Object, as_object, first, parsed, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, kind_under, listed
from ledger.importers.traces.payloads import decoded, first_choice, keywords, said, unquoted
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing
from projections.exactjson import Json

_NAMERS = (
    kind_under("llm.request.type", {Kind.MODEL: "chat completion", Kind.OTHER: "embedding rerank"}),
    kind_under(
        "gen_ai.operation.name", {Kind.RETRIEVAL: "vector_db_retrieve", Kind.HANDOFF: "agent_handoff"}
    ),
    kind_under(
        "traceloop.span.kind",
        {Kind.TOOL: "tool", Kind.AGENT: "agent", Kind.CHAIN: "workflow task", Kind.HANDOFF: "handoff"},
    ),
)


def _messages(span: Span, prefix: str, role: str) -> list[Json]:
    def message(flat: Object) -> Json:
        calls: list[Json] = [
            {key.removeprefix("function."): value for key, value in call.items()}
            for call in listed(flat, "tool_calls")
        ]
        blocks = parsed(flat.get("content")) if flat.get("role") != "tool" else None
        typed = isinstance(blocks, list) and blocks and all("type" in as_object(each) for each in blocks)
        if flat.get("role") == "thinking":
            return {"role": "assistant", "content": [{"type": "thinking"}]}
        return {"role": role} | flat | ({"content": blocks} if typed else {}) | {"tool_calls": calls}

    return [message(flat) for flat in listed(span.attributes, prefix)]


def _given(span: Span) -> list[Item]:
    return said(_messages(span, "gen_ai.prompt", "user"), Missing.MESSAGE)


def _use(span: Span) -> Use:
    """Of LangChain's runs it keeps all that the callback was given, tags and metadata too."""
    given, returned = (span.attributes.get(f"traceloop.entity.{side}") for side in ("input", "output"))
    inputs, outputs = as_object(decoded(given)), as_object(decoded(returned))
    if {"tags", "metadata"} <= inputs.keys():
        given = first(inputs, "inputs", "input_str", "query")
    if "kwargs" in outputs and outputs.keys() & {"output", "outputs"}:
        returned = first(outputs, "output", "outputs")
    return Use(word(span.attributes, "traceloop.entity.name"), None, keywords(given), unquoted(returned))


CONVENTION = Convention(
    kind=lambda span: next(filter(None, (named(span) for named in _NAMERS)), None),
    given=_given,
    answered=lambda span: first_choice(_messages(span, "gen_ai.completion", "assistant")),
    use=_use,
    metadata=("traceloop.association.properties.",),
)
