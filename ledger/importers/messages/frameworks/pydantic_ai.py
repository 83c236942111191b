"""Pydantic AI's messages. A request holds the words of several roles, so each of its parts is a message."""

from ledger.importers.items import OUTPUT_REFUSED
from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from ledger.importers.messages.frameworks import plain
from projections.exactjson import Json

_INSTRUCTIONS = ("system-prompt", "instruction-delta", "capability")


def reshaped(message: Object) -> list[Object] | None:
    if "role" in message or message.get("kind") not in ("request", "response") or "parts" not in message:
        return None
    parts = [as_object(part) for part in as_list(message["parts"])]
    if message["kind"] == "response":
        return [{"role": "assistant", "content": [block for part in parts for block in _blocks(part)]}]
    messages: list[Object] = [
        {
            "role": "system" if _kind(part) in _INSTRUCTIONS else "user",
            "content": _blocks(part),
            "timestamp": part.get("timestamp"),
        }
        for part in parts
    ]
    # Every request repeats the instructions, those that only return results too.
    if any(_kind(part) == "user-prompt" for part in parts):
        messages.insert(0, {"role": "system", "content": message.get("instructions")})
    return messages


def _kind(part: Object) -> str:
    return (word(part, "part_kind") or "").removeprefix("builtin-")


def _blocks(part: Object) -> list[Json]:
    kind, tool, body, call_id = _kind(part), *map(part.get, ("tool_name", "content", "tool_call_id"))
    if kind == "tool-call":
        return [plain.call(tool, part.get("args"), call_id)]
    if kind == "tool-return" or (kind == "retry-prompt" and tool):
        failed = kind == "retry-prompt" or word(part, "outcome") not in (None, "success")
        refused = failed and part.get("tool_kind") == "output"
        return [plain.result(tool, OUTPUT_REFUSED if refused else body, call_id, failed)]
    if kind in (*_INSTRUCTIONS, "user-prompt"):
        return [_content(each) for each in as_list(body)] or [body or part.get("rendering")]
    if kind == "speech":
        return [part.get("transcript") or {"type": "audio"}]
    return [{"type": kind, "content": body}]


def _content(given: Json) -> Json:
    if not isinstance(given, dict):
        return given
    kind = word(given, "kind") or "file"
    return first(given, "content", "value") if kind.endswith("-content") else {"type": kind}
