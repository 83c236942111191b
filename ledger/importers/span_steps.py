"""What one span stands for: a call to a model, a tool at work, an agent around them, or nothing of ours."""

from dataclasses import dataclass

from ledger.importers.items import UNKNOWN_TOOL, Answer, Call, Gap, Item, Result, Said, timed
from ledger.importers.jsonvalues import Object, as_list, as_object, content, first, parsed, word
from ledger.importers.span_messages import listed, messages_of
from projections.events.conversation import Missing, Role
from projections.events.traces import SpanReceived
from projections.exactjson import Json

_REDACTED = "__REDACTED__"
_KINDS = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content", "completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool", "retriever", "retrieval"), "tool"),
    **dict.fromkeys(("agent", "chain", "invoke_agent", "invoke_workflow", "workflow"), "agent"),
}
_KIND_KEYS = ("openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
_MODEL_KEYS = (
    "gen_ai.request.model",
    "gen_ai.input.",
    "gen_ai.output.m",
    "gen_ai.prompt",
    "gen_ai.completion",
)
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "traceloop.entity.name")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "input.value",
    "traceloop.entity.input",
    "tool_arguments",
    "gen_ai.retrieval.query.text",
)
_RESULTS = (
    "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_response",
    "output.value",
    "traceloop.entity.output",
    "tool_response",
    "gen_ai.retrieval.documents",
)


@dataclass(frozen=True, eq=False)
class Step:
    span: SpanReceived

    @property
    def start(self) -> int:
        return int(self.span.start)

    @property
    def end(self) -> int:
        return max(self.start, int(self.span.end))


@dataclass(frozen=True, eq=False)
class ModelStep(Step):
    # Each is empty where it was not captured.
    input: list[Item]
    output: list[Item]
    response_id: str | None = None
    # The span is an agent's, so it shows what went in and came out and not what a model saw in between.
    agent: bool = False


@dataclass(frozen=True, eq=False)
class ToolStep(Step):
    call: Call
    result: Result


def step_of(span: SpanReceived) -> Step | None:
    events = [as_object(event) for event in as_list(parsed(span.events))]
    attributes = {
        key: value
        for holder in (*(event.get("attributes") for event in events), parsed(span.attributes))
        for key, value in as_object(holder).items()
        if value != _REDACTED
    }
    kind = _kind(attributes)
    if kind == "tool":
        return _tool(span, attributes)
    if kind is None:
        return None
    given, answered = messages_of(attributes, events)
    if kind == "agent":
        given = given or [Said(Role.USER, text) for text in _plain(attributes.get("input.value"), "input")]
        answered = answered or [Answer(text) for text in _plain(attributes.get("output.value"), "output")]
    elif given and (span.truncated or _points_back(attributes)):
        given.append(Gap(Missing.MESSAGE, "a span that holds only part of the model's input"))
    start, end = _times(span)
    return ModelStep(
        span,
        timed(given, start),
        timed(answered, end),
        word(attributes, "gen_ai.response.id"),
        agent=kind == "agent",
    )


def _times(span: SpanReceived) -> list[str | None]:
    return [None if time == "0" else time for time in (span.start, span.end)]


def _kind(attributes: Object) -> str | None:
    if named := word(attributes, *_KIND_KEYS):
        return _KINDS.get(named.lower())
    if "gen_ai.tool.name" in attributes:
        return "tool"
    return "model" if any(key.startswith((*_MODEL_KEYS, "llm.input_m")) for key in attributes) else None


def _points_back(attributes: Object) -> bool:
    request = as_object(parsed(attributes.get("llm.invocation_parameters")))
    return bool(first(request, "previous_response_id", "conversation"))


def _tool(span: SpanReceived, attributes: Object) -> ToolStep:
    tool = word(attributes, *_TOOL_NAMES) or span.name.removeprefix("execute_tool ") or UNKNOWN_TOOL
    call_id = word(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id")
    arguments = first(attributes, *_ARGUMENTS)
    documents: list[Json] = [*listed(attributes, "retrieval.documents")]
    result = documents or first(attributes, *_RESULTS)
    if result == "{}" and "gcp.vertex.agent.tool_response" in attributes:
        # What this framework writes in place of content when capture is off.
        arguments = result = None
    failed = span.error is not None or "error.type" in attributes
    if failed and result is None:
        result = span.error or first(attributes, "exception.message", "error.type") or ""
    failed = failed or as_object(parsed(result)).get("isError") is True
    start, end = _times(span)
    return ToolStep(
        span,
        Call(tool, None if arguments is None else content(arguments), call_id, start),
        Result(None if result is None else content(result), call_id, tool, failed, end),
    )


def _plain(value: Json, key: str) -> list[str]:
    """An agent's input or output, if it is words and not a framework's dump of its state."""
    inner = parsed(value)
    text = inner.get(key) if isinstance(inner, dict) else inner
    return [text] if isinstance(text, str) and text.strip() else []
