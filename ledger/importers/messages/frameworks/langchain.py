"""LangChain's messages, as `model_dump`, `messages_to_dict` and `dumpd` write them, and those of Ragas."""

from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from ledger.importers.messages.kinds import kind_of
from projections.exactjson import Json

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function"}
_SYSTEM_FIELDS = {"type", "content", "additional_kwargs", "response_metadata", "name", "id"}
# The provider's own blocks repeat the calls.
_CALLS = (
    "tool_use",
    "tool_call",
    "function_call",
    "custom_tool_call",
    "tool_call_chunk",
    "invalid_tool_call",
)


def reshaped(message: Object) -> list[Object] | None:
    if "role" in message:
        return None
    path = as_list(message.get("id")) if "lc" in message else []
    fields = as_object(first(message, "kwargs", "data")) or message
    kind = path[-1] if path and isinstance(path[-1], str) else kind_of(message)
    name = kind.removesuffix("Chunk").removesuffix("Message").lower()
    if name == "remove" and "id" in fields:
        return [{"type": "remove"}]
    role = word(fields, "role") if name in ("chat", "generic") else _ROLES.get(name)
    # Session logs have notes of the type "system" too, which no model saw.
    if not role or "content" not in fields or (name == "system" and not set(fields) <= _SYSTEM_FIELDS):
        return None
    extra, body = as_object(fields.get("additional_kwargs")), fields["content"]
    calls = [*as_list(fields.get("tool_calls")), *as_list(fields.get("invalid_tool_calls"))]
    if isinstance(body, list):
        body = [_block(part) for part in body]
        body = [part for part in body if not (calls and kind_of(part) in _CALLS)]
    plain: Object = {**fields, "role": role, "content": body or extra.get("refusal") or body}
    plain |= {"tool_calls": calls or extra.get("tool_calls"), "piece": kind.endswith("Chunk")}
    if not calls:
        plain["function_call"] = extra.get("function_call")
    if extra.get("lc_source") == "summarization":
        plain["content"] = [{"type": "compaction", "content": body}]
    hosted = [as_object(each) for each in as_list(extra.get("tool_outputs"))]
    artifact: list[Object] = [] if fields.get("artifact") is None else [{"type": "artifact"}]
    return [*hosted, *artifact, plain]


def _block(part: Json) -> Json:
    kind, block = kind_of(part), as_object(part)
    if kind in ("server_tool_call_chunk", "tool_call_chunk", "invalid_tool_call"):
        return {**block, "type": "server_tool_call" if kind.startswith("server") else "tool_call"}
    if kind == "server_tool_result" and block.get("output") is None:
        # The provider kept what its tool found.
        return {**block, "type": "tool_call_response", "id": block.get("tool_call_id")}
    return block.get("value") if kind == "non_standard" and kind_of(block.get("value")) else part
