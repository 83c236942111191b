"""The Vercel AI SDK's `ai.*` attributes. Version 7 writes these only if it is asked for its legacy spans."""

from ledger.importers.items import Item
from ledger.importers.jsonvalues import as_list, as_object, first, parsed, word
from ledger.importers.traces.conventions.convention import Convention, Kind, Use
from ledger.importers.traces.payloads import request_items, said, unquoted
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing
from projections.exactjson import Json


def _kind(span: Span) -> Kind | None:
    operation = word(span.attributes, "ai.operationId") or ""
    if operation == "ai.toolCall":
        return Kind.TOOL
    if operation.startswith(("ai.generate", "ai.stream")):
        return Kind.MODEL if operation.endswith((".doGenerate", ".doStream")) else Kind.CHAIN
    return Kind.OTHER if operation else None


def _answered(span: Span) -> list[Item]:
    attributes = span.attributes
    text = first(attributes, "ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
    calls = as_list(parsed(first(attributes, "ai.response.toolCalls", "ai.result.toolCalls")))
    parts: list[Json] = [{"type": "text", "text": text}] if text else []
    parts += [{**as_object(call), "type": "tool-call"} for call in calls]
    return said([{"role": "assistant", "content": parts}], Missing.ANSWER)


def _use(span: Span) -> Use:
    attributes = span.attributes
    return Use(
        word(attributes, "ai.toolCall.name"),
        word(attributes, "ai.toolCall.id"),
        first(attributes, "ai.toolCall.args", "ai.toolCall.input"),
        unquoted(first(attributes, "ai.toolCall.result", "ai.toolCall.output")),
    )


CONVENTION = Convention(
    kind=_kind,
    given=lambda span: request_items(first(span.attributes, "ai.prompt.messages", "ai.prompt")),
    answered=_answered,
    use=_use,
    response=lambda span: word(span.attributes, "ai.response.id"),
    labels={"model": ("ai.response.model", "ai.model.id"), "agent": ("ai.telemetry.functionId",)},
    metadata=("ai.telemetry.metadata.", "ai.settings.context."),
)
