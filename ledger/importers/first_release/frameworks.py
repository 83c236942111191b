"""Frameworks' messages, as 1.0 turned them into the providers' forms."""

from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from projections.exactjson import Json

_LANGCHAIN_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "function",
}
_LANGCHAIN_SYSTEM = {"type", "content", "additional_kwargs", "response_metadata", "name", "id"}
_BEDROCK_KEYS = ("toolUse", "toolResult", "reasoningContent", "cachePoint")
_BEDROCK_MEDIA = ("image", "document", "video")
_VERCEL_TYPES = ("dynamic-tool", "step-start", "source-url", "source-document")


def translated(message: Object) -> list[Object] | None:
    for translate in (_langchain, _llamaindex, _pydantic_ai, _bedrock, _vercel, _openai_agents):
        if (messages := translate(message)) is not None:
            return messages
    return None


def _call(name: Json, arguments: Json, call_id: Json) -> Object:
    return {"type": "tool_use", "name": name, "input": arguments, "id": call_id}


def _result(name: Json, served: Json, call_id: Json) -> Object:
    return {"type": "tool_call_response", "name": name, "response": served, "id": call_id}


def _kind(part: Json) -> str:
    return word(as_object(part), "type") or ""


def _langchain(message: Object) -> list[Object] | None:
    if "role" in message:
        return None
    path = as_list(message.get("id")) if "lc" in message else []
    fields = as_object(first(message, "kwargs", "data")) or message
    kind = path[-1] if path and isinstance(path[-1], str) else _kind(message)
    role = _LANGCHAIN_ROLES.get(kind.removesuffix("Chunk").removesuffix("Message").lower())
    if not role or "content" not in fields or (role == "system" and not set(fields) <= _LANGCHAIN_SYSTEM):
        return None
    extra, body = as_object(fields.get("additional_kwargs")), fields["content"]
    calls = [*as_list(fields.get("tool_calls")), *as_list(fields.get("invalid_tool_calls"))]
    if calls and isinstance(body, list):
        body = [part for part in body if _kind(part) not in ("tool_use", "tool_call", "function_call")]
    plain: Object = {**fields, "role": role, "content": body, "tool_calls": calls or extra.get("tool_calls")}
    return [plain if calls else plain | {"function_call": extra.get("function_call")}]


def _llamaindex(message: Object) -> list[Object] | None:
    blocks = [as_object(block) for block in as_list(message.get("blocks"))]
    if "role" not in message or "content" in message or not any("block_type" in each for each in blocks):
        return None
    parts: list[Json] = []
    for block in blocks:
        kind = block.get("block_type")
        if kind == "tool_call":
            parts.append(_call(block.get("tool_name"), block.get("tool_kwargs"), block.get("tool_call_id")))
        elif kind != "cache":
            parts.append({"type": kind, "text": block.get("text")})
    extra = as_object(message.get("additional_kwargs"))
    calls = None if "tool_use" in map(_kind, parts) else extra.get("tool_calls")
    return [{**extra, **message, "content": parts, "tool_calls": calls}]


def _pydantic_ai(message: Object) -> list[Object] | None:
    if "role" in message or message.get("kind") not in ("request", "response") or "parts" not in message:
        return None
    messages: list[Object] = []
    parts = [as_object(part) for part in as_list(message["parts"])]
    if any(part.get("part_kind") == "user-prompt" for part in parts):
        messages.append({"role": "system", "content": message.get("instructions")})
    said: list[Json] = []
    for part in parts:
        kind = (word(part, "part_kind") or "").removeprefix("builtin-")
        tool, body, call_id = part.get("tool_name"), part.get("content"), part.get("tool_call_id")
        role, block = "user", body
        if kind == "tool-call":
            block = [_call(tool, part.get("args"), call_id)]
        elif kind == "tool-return" or (kind == "retry-prompt" and tool):
            block = [_result(tool, "" if body is None else body, call_id)]
        elif kind == "retry-prompt":
            block = [{"type": "retry_prompt"}]
        elif kind == "system-prompt":
            role = "system"
        elif kind == "user-prompt":
            block = [each if isinstance(each, str) else {"type": "file"} for each in as_list(body)] or body
        else:
            block = [{"type": kind, "text": body}]
        if message["kind"] == "response":
            said += as_list(block)
        else:
            messages.append({"role": role, "content": block, "timestamp": part.get("timestamp")})
    return [*messages, {"role": "assistant", "content": said}] if said else messages


def _bedrock(message: Object) -> list[Object] | None:
    blocks = as_list(message.get("content"))
    keyed = [block for block in blocks if isinstance(block, dict) and len(block) == 1]
    if message.get("role") not in ("user", "assistant", "system") or not any(
        isinstance(block.get(key), dict) for block in keyed for key in _BEDROCK_KEYS + _BEDROCK_MEDIA
    ):
        return None
    kept = [block for block in blocks if "cachePoint" not in as_object(block)]
    return [{**message, "content": [_bedrock_block(block) for block in kept]}]


def _bedrock_block(block: Json) -> Json:
    members = as_object(block)
    if use := as_object(members.get("toolUse")):
        return _call(use.get("name"), use.get("input"), use.get("toolUseId"))
    if result := as_object(members.get("toolResult")):
        inner = as_list(result.get("content"))
        only = as_object(inner[0]) if len(inner) == 1 else {}
        served = only["json"] if "json" in only else [_bedrock_block(each) for each in inner] or ""
        return _result(None, served, result.get("toolUseId"))
    if "reasoningContent" in members:
        return {"type": "reasoning"}
    for kind in _BEDROCK_MEDIA:
        if kind in members:
            return {"type": "image" if kind == "image" else "file", "source": members[kind]}
    return {"type": "text", **members} if set(members) == {"text"} else block


def _vercel(message: Object) -> list[Object] | None:
    body, invocations = first(message, "parts", "content"), as_list(message.get("toolInvocations"))
    kinds = [_kind(part) for part in as_list(body)]
    if "role" not in message or not (
        invocations or any(kind.startswith("tool-") or kind in _VERCEL_TYPES for kind in kinds)
    ):
        return None
    parts = body if isinstance(body, list) else [body]
    if "tool-invocation" not in kinds:
        parts = [*({"type": "tool-invocation", "toolInvocation": each} for each in invocations), *parts]
    return [{**message, "content": [plain for part in parts for plain in _vercel_parts(part)]}]


def _vercel_parts(part: Json) -> list[Json]:
    kind = _kind(part)
    if not kind.startswith("tool-") and kind != "dynamic-tool":
        return [] if kind in _VERCEL_TYPES or kind.startswith("data-") else [part]
    if kind in ("tool-approval-request", "tool-approval-response"):
        return [{"type": "mcp_" + kind.removeprefix("tool-").replace("-", "_")}]
    use = as_object(as_object(part).get("toolInvocation")) or as_object(part)
    tool, call_id = word(use, "toolName") or kind.removeprefix("tool-"), use.get("toolCallId")
    served = first(use, "errorText", "output", "result")
    if kind == "tool-result":
        typed = as_object(use.get("output"))
        served = typed["value"] if "type" in typed and "value" in typed else served
        return [_result(tool, "" if served is None else served, call_id)]
    call = _call(tool, first(use, "input", "args"), call_id)
    finished = served is not None or use.get("state") in ("result", "output-available")
    return [call, _result(tool, "" if served is None else served, call_id)] if finished else [call]


def _openai_agents(message: Object) -> list[Object] | None:
    if "callId" not in message or _kind(message) not in ("function_call", "function_call_result"):
        return None
    if _kind(message) == "function_call":
        return [{**message, "call_id": message["callId"]}]
    output = message.get("output")
    served: Json = [output] if _kind(output) in ("text", "image") else output
    return [{**message, "type": "function_call_output", "call_id": message["callId"], "output": served}]
