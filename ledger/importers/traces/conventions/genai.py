"""OpenTelemetry's GenAI conventions from 1.37 on, which keep the messages in attributes."""

from ledger.importers.items import Gap, Item
from ledger.importers.jsonvalues import as_list, as_object, first, word
from ledger.importers.messages import is_message
from ledger.importers.traces.conventions.convention import Convention, Kind, Use, kind_under
from ledger.importers.traces.payloads import (
    as_output,
    decoded,
    first_choice,
    instructed,
    request_items,
    response_items,
    unquoted,
)
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing
from projections.exactjson import Json

_ELSEWHERE = Gap(Missing.MESSAGE, "instructions that the tracer stored elsewhere")
_KINDS = {
    Kind.MODEL: "chat text_completion generate_content completion",
    Kind.TOOL: "execute_tool",
    Kind.RETRIEVAL: "retrieval",
    Kind.AGENT: "invoke_agent",
    Kind.CHAIN: "invoke_workflow",
    Kind.OTHER: "embeddings create_agent",
}


def _given(span: Span) -> list[Item]:
    attributes = span.attributes
    messages = decoded(first(attributes, "gen_ai.input.messages", "gen_ai.prompt"))
    given = request_items([*map(_plain, as_list(messages))] or messages)
    system = decoded(attributes.get("gen_ai.system_instructions"))
    if given and not system and "gen_ai.system_instructions_ref" in attributes:
        return [_ELSEWHERE, *given]
    return instructed(system, given)


def _answered(span: Span) -> list[Item]:
    output = decoded(first(span.attributes, "gen_ai.output.messages", "gen_ai.completion"))
    messages = [_plain(each) for each in as_list(output)]
    if not (messages and all(is_message(each) or "parts" in as_object(each) for each in messages)):
        return response_items(output)
    whole = [*map(as_output, messages)]
    return response_items(whole) if _kind(span) is Kind.AGENT else first_choice(whole)


def _plain(message: Json) -> Json:
    """A tool that the provider runs has its arguments under the name of the part's type."""
    parts = as_list(as_object(message).get("parts"))
    plain: list[Json] = [
        {"arguments": as_object(part)["server_tool_call"], **as_object(part)}
        if "server_tool_call" in as_object(part)
        else part
        for part in parts
    ]
    return as_object(message) | {"parts": plain} if parts else message


def _use(span: Span) -> Use:
    attributes = span.attributes
    return Use(
        word(attributes, "gen_ai.tool.name"),
        word(attributes, "gen_ai.tool.call.id"),
        unquoted(first(attributes, "gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text")),
        unquoted(first(attributes, "gen_ai.tool.call.result", "gen_ai.retrieval.documents")),
    )


def _unnamed_kind(span: Span) -> Kind | None:
    """Of a span that no convention has named."""
    marks = ("gen_ai.request.model", "gen_ai.input.", "gen_ai.output.m", "gen_ai.prompt", "gen_ai.completion")
    if "gen_ai.operation.name" in span.attributes:
        return None
    if "gen_ai.tool.name" in span.attributes:
        return Kind.TOOL
    spoke = any(key.startswith((*marks, "llm.input_m")) for key in span.attributes)
    logged = any((word(event, "name") or "").endswith((".choice", ".message")) for event in span.events)
    return Kind.MODEL if spoke or (logged and not span.arrived) else None


_kind = kind_under("gen_ai.operation.name", _KINDS)

CONVENTION = Convention(
    kind=_kind,
    given=_given,
    answered=_answered,
    use=_use,
    response=lambda span: word(span.attributes, "gen_ai.response.id"),
    previous=lambda span: word(span.attributes, "gen_ai.request.previous_response.id"),
    labels={
        "thread": ("gen_ai.conversation.id", "session.id"),
        "subject": ("user.id", "enduser.id", "enduser.pseudo.id"),
        "model": ("gen_ai.response.model", "gen_ai.request.model"),
        "agent": ("gen_ai.agent.name",),
        "environment": ("deployment.environment.name", "deployment.environment"),
    },
)
UNNAMED = Convention(kind=_unnamed_kind)
