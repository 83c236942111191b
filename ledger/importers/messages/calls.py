"""The calls that a message keeps beside its content, or in place of it."""

from ledger.importers.items import Call, Item
from ledger.importers.jsonvalues import Object, as_list, as_object, first, literal, parsed, word
from ledger.importers.messages.results import call_in, result_in
from ledger.importers.messages.texts import text_of
from projections.exactjson import Json


def listed_calls(message: Object) -> tuple[list[Item], list[Call]]:
    """Those that a client saved along with their results, and those whose results are yet to come."""
    listed = parsed(first(message, "tool_calls", "toolCalls"))
    finished: list[Item] = []
    waiting: list[Call] = []
    for each in map(as_object, as_list(listed) or ([listed] if isinstance(listed, dict) and listed else [])):
        call, served = _call(each), first(each, "result", "output")
        if served is None:
            waiting.append(call)
        else:
            finished += (call, *result_in({**each, "name": call.tool}, served, call.id))
    if older := as_object(message.get("function_call")):
        waiting.append(call_in(older, None))
    return finished, waiting


def calls_for_content(message: Object, role: str, body: Json) -> list[Call]:
    """Harmony addresses a message to a tool. Koog and smolagents make a message of a list of calls."""
    recipient = word(message, "recipient") or ""
    if role == "assistant" and "channel" in message and recipient not in ("", "all", "user"):
        return [Call(recipient.removeprefix("functions."), _words(body) or "{}")]
    if role == "tool-call":
        body = literal(_words(body).removeprefix("Calling tools:"))
    elif role not in ("tool", "assistant") or message.get("tool_call_id") or message.get("tool_calls"):
        return []
    elif isinstance(body, str) and '"function"' in body:
        body = parsed(body)
    listed = [as_object(each) for each in as_list(body)]
    calls = all("id" in each and "arguments" in as_object(each.get("function")) for each in listed)
    return list(map(_call, listed)) if calls else []


def _call(listed: Object) -> Call:
    return call_in(as_object(first(listed, "function", "custom")) or listed, word(listed, "id", "toolCallId"))


def _words(body: Json) -> str:
    return "".join([text_of(part) or "" for part in as_list(body) or [body]])
