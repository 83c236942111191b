"""What Codex's client showed: each message, command and tool, in any of its three spellings."""

from ledger.importers.items import Call, Gap, Item, Result
from ledger.importers.jsonvalues import Object, as_list, as_object, first, word, written
from ledger.importers.messages import items_of
from ledger.importers.messages.kinds import not_text
from ledger.importers.messages.results import call_in, result_in
from projections.events.conversation import Missing
from projections.exactjson import Json


def items_told(event: Object) -> list[Item]:
    """Nothing for an event that only tells of progress, settings or an error of the client's."""
    if event.get("type") in ("item_completed", "item.completed"):
        event = as_object(event.get("item"))
    call_id = word(event, "call_id", "id")
    match (word(event, "type") or "").replace("_", "").lower():
        case "usermessage":
            kinds = {word(as_object(part), "type") for part in as_list(event.get("content"))}
            pictured = event.get("images") or event.get("local_images") or kinds & {"image", "local_image"}
            return [*_said("user", event), *([Gap(Missing.MESSAGE, not_text("image"))] if pictured else [])]
        case "agentmessage":
            return _said("assistant", event)
        case "execcommandend" | "commandexecution":
            output = word(event, "formatted_output", "aggregated_output", "stdout", "stderr") or ""
            return _used("shell", {"command": event.get("command")}, output, event, call_id)
        case "patchapplyend" | "filechange":
            output = word(event, "stdout", "stderr", "status") or ""
            return _used("apply_patch", {"changes": event.get("changes")}, output, event, call_id)
        case "mcptoolcallend" | "mcptoolcall":
            asked, outcome = as_object(event.get("invocation")) or event, as_object(event.get("result"))
            served = as_object(outcome.get("Ok")) or outcome
            error = outcome.get("Err") or event.get("error")
            about: Object = {"isError": served.get("isError") or bool(error)}
            return _used(
                word(asked, "tool"), asked.get("arguments"), error or served.get("content"), about, call_id
            )
        case "websearchend" | "websearch":
            return _used("web_search", {"query": event.get("query")}, None, event, call_id)
        case "collabtoolcall" | "collabagenttoolcall":
            return _collaboration(event, call_id)
    return []


def _said(role: str, event: Object) -> list[Item]:
    parts = [word(as_object(part), "text") for part in as_list(event.get("content"))]
    return items_of(
        [{"role": role, "content": word(event, "message", "text") or "\n".join(filter(None, parts))}]
    )


def _used(tool: str | None, arguments: Json, served: Json, about: Object, call_id: str | None) -> list[Item]:
    call = call_in({"name": tool, "arguments": arguments}, call_id)
    return [call, *result_in({**about, "name": call.tool}, served, call_id)]


def _collaboration(event: Object, call_id: str | None) -> list[Item]:
    """Spelled as the tools themselves answer, so that a sub-agent's words are found in the same way."""
    states: Object = {}
    for agent, state in as_object(event.get("agents_states")).items():
        words = first(as_object(state), "message")
        states[agent] = {"completed": words} if words else state
    call = Call(word(event, "tool") or "agent", written({"prompt": event.get("prompt")}), call_id)
    return [call, Result(written({"status": states}), call_id, call.tool)]
