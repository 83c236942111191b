"""The items of OpenAI's Responses API that are not messages."""

from collections.abc import Iterator

from ledger.importers.items import COMPACTED, UNKNOWN_TOOL, Call, Gap, Item, Omitted, Result, Said
from ledger.importers.jsonvalues import Object, as_list, content, first, word
from ledger.importers.messages.kinds import ADMINISTRATIVE, REASONING, kind_of, not_text
from ledger.importers.messages.results import call_in, result_in
from ledger.importers.messages.texts import text_of
from projections.events.conversation import Missing, Role

REFERENCE = Gap(Missing.MESSAGE, "an item that only the provider holds")

_NAMED = {"reasoning", "item_reference", "compaction", "current_time_reminder", "agent_message"}
_NAMED |= {"program", "program_output", "tool_search_output", "mcp_list_tools", "tool_addition"}
_NAMED |= {"mcp_approval_request", "mcp_approval_response", "configuration_update"}
_NAMED |= {"reasoning_deadline", "compaction_trigger"}
# Tools that the provider runs: the one item holds the call and, under one of these keys, the result.
_HOSTED = {
    "mcp_call": "output",
    "hosted_tool_call": "output",
    "web_search_call": "results",
    "file_search_call": "results",
    "code_interpreter_call": "outputs",
}
_ARGUMENTS = ("action", "actions", "queries", "code", "operation", "file_id", "video_id")
_ARGUMENTS_TOO = ("start_seconds", "end_seconds")


def is_item(item: Object) -> bool:
    kind = kind_of(item)
    return kind == "additional_tools" or (
        "role" not in item and (kind in _NAMED or kind.endswith(("_call", "_call_output")))
    )


def item_of(item: Object) -> Iterator[Item]:
    kind, call_id = kind_of(item), word(item, "call_id", "id")
    if kind == "reasoning":
        yield REASONING
    elif kind == "item_reference":
        yield REFERENCE
    elif kind == "compaction":
        yield COMPACTED
    elif kind in ADMINISTRATIVE:
        yield Omitted(f"{kind} item")
    elif kind == "current_time_reminder":
        yield Said(Role.SYSTEM, content(item.get("current_time")))
    elif kind == "agent_message":
        yield Said(Role.ASSISTANT, "\n".join([text_of(part) or "" for part in as_list(item.get("content"))]))
    elif kind.endswith("_output"):
        agent = "agent" if kind == "multi_agent_call_output" else None
        yield from result_in(item, first(item, "output", "result", "tools"), call_id, agent)
    elif kind in ("function_call", "custom_tool_call"):
        yield call_in(item, call_id)
    else:
        yield from _hosted(item, kind, call_id)


def _hosted(item: Object, kind: str, call_id: str | None) -> Iterator[Item]:
    tool = word(item, "name") or kind.removesuffix("_call") or UNKNOWN_TOOL
    given: Object = {key: item[key] for key in (*_ARGUMENTS, *_ARGUMENTS_TOO) if key in item}
    yield Call(tool, content(item.get("arguments") or given), call_id)
    if error := item.get("error"):
        yield Result(content(error), call_id, tool, failed=True)
    elif kind == "image_generation_call":
        yield Result("", call_id, tool)
        yield Gap(Missing.RESULT, not_text("image"), tool)
    elif kind in _HOSTED:
        yield from result_in(item, item.get(_HOSTED[kind]), call_id)
    elif "call_id" not in item:
        # With no id for an output to name, it is another tool that the provider runs.
        yield from result_in(item, first(item, "output", "outputs", "result", "results"), call_id)
