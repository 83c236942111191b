"""Tool calls that carry a model's words: an answer in a schema, and work handed to a sub-agent."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ledger.importers.items import (
    CITED,
    COMPACTED,
    OUTPUT_REFUSED,
    OUTPUT_TAKEN,
    Answer,
    Call,
    Gap,
    Item,
    Omitted,
    Result,
    Said,
)
from ledger.importers.jsonvalues import as_object, content, parsed, word, written
from ledger.importers.thread import Thread
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

# What Pydantic AI and LangChain's ToolStrategy tell the model when they take its output, and when they don't.
_TAKEN = (OUTPUT_TAKEN, "Returning structured response:")
_TURNED_DOWN = (
    "Error: Failed to parse structured output",
    "Error: Model incorrectly returned multiple structured responses",
    OUTPUT_REFUSED,
)
_OUTPUT_TOOL = re.compile(r"final_result(_\w+)?")
# The tool through which smolagents and any-agent have a model answer. Its result only repeats the answer.
FINAL_ANSWER = "final_answer"
UNSEEN_WORK = "a sub-agent's work, of which there is only its reply"


def attributed(items: Sequence[Item]) -> list[Item]:
    """The same conversation, with each result tied to its call and the model's words marked as its own."""
    thread = Thread(_delegated(Thread(items)))
    scopes = {item.scope for item in thread.items if not isinstance(item, Gap | Omitted)}
    instead: dict[int, list[Item]] = {position: [] for position in _filled(items)}
    for position, call in thread.calls.items():
        result = thread.result_of(position)
        if (output := structured_output(call, result)) is not None:
            instead[position] = output
            if result:
                instead[thread.results[position]] = []
        elif result and result.text and not (result.failed or result.from_scope) and (agent := _agent(call)):
            scope = f"{call.scope}/{agent}" if call.scope else agent
            # Where a source shows the work of any sub-agent, its format has said which reply is whose.
            unseen: list[Item] = [] if scopes - {None} else [Gap(Missing.RESULT, UNSEEN_WORK, call.tool)]
            instead[thread.results[position]] = [replace(result, from_scope=scope), *unseen]
    if not instead:
        return thread.items
    kept: list[Item] = []
    moved: dict[int | None, int] = {}
    for position, item in enumerate(thread.items):
        moved[position] = len(kept)
        for each in instead.get(position, [item]):
            kept.append(replace(each, call=moved.get(each.call)) if isinstance(each, Result) else each)
    return kept


def with_output(items: list[Item], output: Json) -> list[Item]:
    """A record may keep the structured output beside its messages. The call that gave it is marked so."""
    if not isinstance(output, dict):
        return items
    thread, wanted = Thread(items), written(output, sort=True)
    for position, call in reversed(thread.calls.items()):
        if call.request[1] == wanted:
            taken = Result(OUTPUT_TAKEN, call.id, call.tool)
            at = thread.results.get(position, len(items))
            return [*items[:at], taken, *items[at + 1 :]]
    return items


def _delegated(thread: Thread) -> list[Item]:
    """A user's message that is the argument of a call which is still at work is a sub-agent's prompt."""
    items = list(thread.items)
    for position, end in thread.results.items():
        call, result = thread.calls[position], items[end]
        asked = [
            (at, item)
            for at in range(position, end)
            if isinstance(item := items[at], Said) and item.role is Role.USER and item.scope == call.scope
        ]
        given = as_object(parsed(call.arguments)).values() if asked else ()
        start = next((at for at, item in asked if item.text in given), None)
        if start is None or not isinstance(result, Result):
            continue
        scope = "/".join(filter(None, (call.scope, call.tool.replace("/", "-"))))
        for at in range(start, end):
            item = items[at]
            outer = isinstance(item, Result) and item.call is not None and item.call < start
            if not (outer or isinstance(item, Gap | Omitted)) and item.scope == call.scope:
                items[at] = replace(item, scope=scope)
        items[end] = replace(result, from_scope=scope)
    return items


def _filled(items: Sequence[Item]) -> Iterator[int]:
    """The gaps that are none, since the summarised turns or the cited results are there."""
    history = served = False
    for position, item in enumerate(items):
        if isinstance(item, Gap) and (
            (item.detail == COMPACTED.detail and history) or (item.detail == CITED.detail and served)
        ):
            yield position
        history = history or isinstance(item, Result | Answer)
        served = isinstance(item, Result) or (
            served and not (isinstance(item, Said) and item.role is Role.USER)
        )


def is_acknowledgement(result: Result) -> bool:
    """Whether it is a framework's word on structured output, and no tool's result."""
    return (result.text or "").lstrip('"').startswith((*_TAKEN, *_TURNED_DOWN))


def structured_output(call: Call, result: Result | None, *, declared: bool = False) -> list[Item] | None:
    """What stands for a call that is structured output. None for another call, unless `declared` one."""
    reply = (result.text or "").lstrip('"') if result else ""
    if call.tool == FINAL_ANSWER and call.arguments is not None and not (result and result.failed):
        answer = as_object(parsed(call.arguments)).get("answer", call.arguments)
        return [Answer(content(answer), call.time, call.scope)]
    named = declared or _OUTPUT_TOOL.fullmatch(call.tool)
    if reply.startswith(_TURNED_DOWN) or (named and result and (result.failed or "Fix the errors" in reply)):
        # The complaint quotes the output, and so must not become evidence.
        return [Omitted("structured output that the framework turned down")]
    if not (reply.startswith(_TAKEN) or (named and not reply)):
        return None
    if call.arguments is None:
        return [Gap(Missing.ANSWER, "structured output that was not captured", time=call.time)]
    return [Answer(call.arguments, call.time, call.scope)]


def _agent(call: Call) -> str | None:
    """The kind of sub-agent that a call starts, as Claude's agent SDK and LangChain's deep agents name it."""
    arguments = call.arguments or ""
    kind = word(as_object(parsed(arguments)), "subagent_type") if "subagent_type" in arguments else None
    return kind and kind.replace("/", "-")
