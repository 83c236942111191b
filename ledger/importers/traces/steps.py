"""What one span stands for: a call to a model, a tool at work, something around them, or nothing of ours."""

from collections.abc import Iterator
from dataclasses import dataclass

from ledger.importers.authorship import is_acknowledgement
from ledger.importers.items import UNKNOWN_TOOL, Answer, Call, Gap, Item, Result, Said, timed
from ledger.importers.jsonvalues import as_list, as_object, content, first, parsed, word
from ledger.importers.traces.conventions.convention import Kind, Use
from ledger.importers.traces.conventions.table import CONVENTIONS, first_said, kind_of, metadata_of
from ledger.importers.traces.payloads import decoded, tool_message, turn_in
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

_PARTIAL = Gap(Missing.MESSAGE, "a span that holds only part of the model's input")
# Frameworks raise these to put a call off until a person has approved it. It has neither run nor failed.
_PAUSES = ("GraphInterrupt", "NodeInterrupt", "ApprovalRequired", "CallDeferred")


@dataclass(frozen=True, eq=False)
class Step:
    span: Span
    kind: Kind


@dataclass(frozen=True, eq=False)
class ModelStep(Step):
    """Of an agent or a chain, it shows what went in and came out, and not what a model saw in between."""

    # Each is empty where it was not captured.
    input: list[Item]
    output: list[Item]
    # As in `Convention`.
    response: str | None = None
    previous: str | None = None
    output_tools: tuple[str, ...] = ()
    goes_on: bool = False
    # It condenses the conversation so far.
    summarises: bool = False
    # What the framework told the model of its structured output, as the state of an agent shows it.
    acknowledgements: tuple[Result, ...] = ()


@dataclass(frozen=True, eq=False)
class ToolStep(Step):
    call: Call
    result: Result


def step_of(span: Span) -> Step | None:
    match kind := kind_of(span):
        case Kind.TOOL | Kind.RETRIEVAL | Kind.HANDOFF:
            return None if _paused(span) else _tool(span, kind)
        case Kind.MODEL:
            return _model(span)
        case Kind.AGENT | Kind.CHAIN:
            return _agent(span, kind)
    return kind and Step(span, kind)


def _model(span: Span) -> ModelStep:
    given, answered = _messages(span)
    partial = given and span.truncated and not any(each.whole(span) for each in CONVENTIONS)
    return ModelStep(
        span,
        Kind.MODEL,
        timed([*given, _PARTIAL] if partial else given, _time(span.start)),
        timed(answered, _time(span.end)),
        response=first_said(lambda each: each.response(span)),
        previous=first_said(lambda each: each.previous(span)),
        output_tools=tuple(first_said(lambda each: each.output_tools(span)) or ()),
        goes_on=any(each.goes_on(span) for each in CONVENTIONS),
        summarises=metadata_of(span).get("lc_source") == "summarization",
    )


def _agent(span: Span, kind: Kind) -> ModelStep:
    use = _use(span)
    # LangSmith keeps any run's state where others keep a model's messages.
    given, answered = ([], []) if "langsmith.span.kind" in span.attributes else _messages(span)
    if not answered and (kind is Kind.AGENT or span.parent is None):
        before, answered = turn_in(use.given, use.returned)
        given = given or before
    given = given or [Said(Role.USER, text) for text in _words(use.given, "input", "question", "query")]
    answered = answered or [Answer(text) for text in _words(use.returned, "output", "answer")]
    return ModelStep(
        span,
        kind,
        timed(given, _time(span.start)),
        timed(answered, _time(span.end)),
        acknowledgements=tuple(_acknowledgements(decoded(use.returned))),
    )


def _tool(span: Span, kind: Kind) -> ToolStep:
    use, attributes = _use(span), span.attributes
    tool = use.tool or span.name.removeprefix("execute_tool ") or UNKNOWN_TOOL
    message = tool_message(use.returned)
    result = message.text if message else use.returned
    call_id = use.id or (message.call_id if message else None)
    failed = span.error is not None or "error.type" in attributes or bool(message and message.failed)
    if failed and result is None:
        result = span.error or first(attributes, "exception.message", "error.type") or ""
    failed = failed or as_object(parsed(result)).get("isError") is True
    return ToolStep(
        span,
        kind,
        Call(tool, None if use.given is None else content(use.given), call_id, _time(span.start)),
        Result(None if result is None else content(result), call_id, tool, failed, _time(span.end)),
    )


def _messages(span: Span) -> tuple[list[Item], list[Item]]:
    return first_said(lambda each: each.given(span)) or [], first_said(lambda each: each.answered(span)) or []


def _use(span: Span) -> Use:
    uses = [each.use(span) for each in CONVENTIONS]
    return Use(
        next((use.tool for use in uses if use.tool), None),
        next((use.id for use in uses if use.id), None),
        next((use.given for use in uses if use.given is not None), None),
        next((use.returned for use in uses if use.returned is not None), None),
    )


def _paused(span: Span) -> bool:
    raised = f"{word(span.attributes, 'exception.type', 'error.type')} {(span.error or '')[:100]}"
    return any(name in raised for name in _PAUSES)


def _time(nanoseconds: int) -> str | None:
    return str(nanoseconds) if nanoseconds else None


def _words(value: Json, *keys: str) -> list[str]:
    """An agent's input or output, if it is words and not a framework's dump of its state."""
    inner = decoded(value)
    text = first(inner, *keys) if isinstance(inner, dict) else inner
    return [text] if isinstance(text, str) and text.strip() and text != "null" else []


def _acknowledgements(state: Json) -> Iterator[Result]:
    """LangGraph gives a graph's state, and a node's as a list of updates."""
    for holder in [as_object(as_object(each).get("update")) for each in as_list(state)] or [as_object(state)]:
        for message in as_list(holder.get("messages"))[-1:]:
            if (result := tool_message(message)) and is_acknowledgement(result):
                yield result
