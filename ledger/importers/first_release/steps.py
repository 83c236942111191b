"""Messages as 1.0 parsed them, down to what went into a conversation's hashes."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ledger.importers.first_release.frameworks import translated
from ledger.importers.jsonvalues import (
    Malformed,
    Object,
    as_list,
    as_object,
    content,
    first,
    objects,
    word,
    written,
)
from projections.exactjson import Json

TIMES = ("timestamp", "created_at", "created", "create_time", "createdAt", "time")


class Step(NamedTuple):
    # "system", "user", "answer", "call", "result", "gap", or "omitted" for what was not recorded.
    kind: str
    # The words, a call's arguments, or what a gap lacks.
    text: str | None = None
    tool: str | None = None
    # A call's id or, for a gap, what tells it from others.
    id: str | None = None
    time: str | None = None


OMITTED, REFERENCE = Step("omitted"), Step("gap", "message", id="reference")

_ROLES = {"system": "system", "developer": "system", "user": "user", "human": "user"} | dict.fromkeys(
    ("assistant", "model", "ai"), "answer"
)
_TOOL_ROLES = ("tool", "function")
_TEXTS = ("text", "input_text", "output_text", "refusal")
_MEDIA = frozenset(
    ("image", "image_url", "input_image", "audio", "input_audio", "file", "input_file", "document")
) | {"blob", "uri", "container_upload", "computer_screenshot", "compaction"}
_ADMINISTRATIVE = ("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "tool_addition")
_BODIES = {"content", "parts", "text", "refusal", "audio", "tool_calls", "function_call"}
_GEMINI = {"function_call", "functionCall", "function_response", "functionResponse", "thought"}
_GEMINI |= {"inline_data", "inlineData", "file_data", "fileData"}
_HOSTED = {
    "mcp_call": "output",
    "web_search_call": "results",
    "file_search_call": "results",
    "code_interpreter_call": "outputs",
    "image_generation_call": "result",
}


def is_message(value: Json) -> bool:
    if not isinstance(value, dict) or isinstance(value.get("messages"), list):
        return False
    inner = _unwrapped(value)
    return "role" in inner or _is_item(inner) or translated(inner) is not None


def steps_of(messages: list[Json], time: str | None = None) -> list[Step]:
    """Raises Malformed where 1.0 refused them."""
    steps: list[Step] = []
    for message in messages:
        if not isinstance(message, dict):
            raise Malformed
        inner = _unwrapped(message)
        own = word(inner, *TIMES) or word(message, *TIMES) or time
        for plain in [inner] if (plains := translated(inner)) is None else plains:
            steps += [step._replace(time=word(plain, *TIMES) or own) for step in _message(plain)]
    return steps


def instructions_of(request: Object) -> list[Step]:
    return steps_of([{"role": "system", "content": first(request, "system", "instructions")}])


def _unwrapped(message: Object) -> Object:
    if word(message, "type") == "response_item":
        return as_object(message.get("payload")) or message
    inner = message.get("message")
    return inner if "role" not in message and isinstance(inner, dict) and "role" in inner else message


def _is_item(item: Object) -> bool:
    kind = word(item, "type") or ""
    named = kind in ("reasoning", "item_reference", "compaction", *_ADMINISTRATIVE)
    return "role" not in item and (named or kind.endswith(("_call", "_call_output")))


def _message(message: Object) -> Iterator[Step]:
    name = (word(message, "role") or "").lower()
    body = first(message, "content", "parts")
    if _is_item(message):
        yield from _item(message)
    elif name in _TOOL_ROLES and not any(_is_result(as_object(part)) for part in as_list(body)):
        served = body if body is not None else "" if "content" in message else None
        yield from _result(message, served, word(message, "tool_call_id", "call_id", "tool_use_id"))
    elif name in _ROLES or name in _TOOL_ROLES:
        role = _ROLES.get(name, "user")
        spoken = word(message, "refusal", "text") or word(as_object(message.get("audio")), "transcript")
        steps = list(_content(role, body if body is not None else spoken))
        if not any(step.kind == "result" for step in steps):
            steps.sort(key=lambda step: step.kind == "call")
        yield from steps
        if not message.keys() & _BODIES:
            yield _gap(role, "no content")
        for call in objects(message.get("tool_calls"), ""):
            yield _call(as_object(first(call, "function", "custom")) or call, word(call, "id"))
        if call := as_object(message.get("function_call")):
            yield _call(call, None)
    else:
        raise Malformed


def _gap(role: str, why: str) -> Step:
    return Step("gap", "answer" if role == "answer" else "message", id=why[:40])


def _content(role: str, body: Json) -> Iterator[Step]:
    parts = body if isinstance(body, list) else [] if body is None else [body]
    for textual, group in groupby(parts, lambda part: _text(part) is not None):
        adjacent = list(group)
        if not textual:
            for part in adjacent:
                yield from _part(role, as_object(part))
            continue
        cited = any(as_object(part).get("citations") for part in adjacent)
        text = ("" if cited else "\n").join([_text(part) or "" for part in adjacent])
        if text.strip():
            yield Step(role, text)


def _text(part: Json) -> str | None:
    if not isinstance(part, dict):
        return "" if part is None else content(part)
    kind = word(part, "type")
    if kind in _TEXTS or (kind is None and "text" in part and not part.get("thought")):
        text = first(part, "text", "content", "refusal")
        return word(text, "value") if isinstance(text, dict) else _text(text)
    source = as_object(part.get("source"))
    if kind == "document" and source.get("type") == "text":
        return word(source, "data")
    return written(part) if kind == "search_result" or (kind is None and not part.keys() & _GEMINI) else None


def _is_result(part: Object) -> bool:
    kind = word(part, "type") or ""
    return kind.endswith(("tool_result", "tool_call_response")) or bool(_gemini_result(part))


def _gemini_result(part: Object) -> Object:
    return as_object(first(part, "function_response", "functionResponse"))


def _part(role: str, part: Object) -> Iterator[Step]:
    kind = word(part, "type") or "file"
    if kind in ("thinking", "redacted_thinking", "reasoning") or part.get("thought"):
        yield OMITTED
    elif kind.endswith(("tool_use", "tool_call")):
        yield _call(part, word(part, "id"))
    elif call := as_object(first(part, "function_call", "functionCall")):
        yield _call(call, word(call, "id"))
    elif result := _gemini_result(part):
        yield from _result(result, result.get("response"), word(result, "id"))
    elif kind.endswith("tool_result"):
        body = part.get("content")
        blank = body is None or (body == [] and kind == "tool_result")
        yield from _result(part, "" if blank else body, word(part, "tool_use_id"))
    elif kind.endswith("tool_call_response"):
        yield from _result(part, first(part, "response", "result", kind), word(part, "id"))
    else:
        yield OMITTED if kind in (*_ADMINISTRATIVE, "retry_prompt") else _gap(role, kind)


def _call(call: Object, call_id: str | None) -> Step:
    if (tool := word(call, "name")) is None:
        raise Malformed
    arguments = first(call, "arguments", "input", "args")
    return Step("call", "{}" if arguments is None else content(arguments), tool, call_id)


def _result(holder: Object, body: Json, call_id: str | None) -> Iterator[Step]:
    blocks = [as_object(block) for block in (body if isinstance(body, list) else [body])]
    kinds = [word(block, "type") or "" for block in blocks]
    plain = {"type", "text", "content", "citations", "cache_control", "annotations"}
    if isinstance(body, list) and body and set(kinds) <= set(_TEXTS) and all(set(b) <= plain for b in blocks):
        text: str | None = "\n".join([_text(block) or "" for block in blocks])
    else:
        text = None if body is None else content(body)
    tool = word(holder, "name", "tool_name")
    yield Step("result", text, tool, call_id)
    if any("encrypted_content" in block or "encrypted_stdout" in block for block in blocks):
        yield Step("gap", "result", tool, "encrypted")
    for kind, block in zip(kinds, blocks, strict=True):
        payload = first(block, "source", "image_url", "data", "file_data", "file_id", "file_url")
        if kind in _MEDIA and payload and _text(block) is None:
            yield Step("gap", "result", tool, kind)
            break


def _item(item: Object) -> Iterator[Step]:
    kind, call_id = word(item, "type") or "", word(item, "call_id", "id")
    if kind in ("reasoning", *_ADMINISTRATIVE):
        yield OMITTED
    elif kind in ("item_reference", "compaction"):
        yield REFERENCE
    elif kind.endswith("_call_output"):
        yield from _result(item, item.get("output"), call_id)
    elif kind in ("function_call", "custom_tool_call"):
        yield _call(item, call_id)
    else:
        tool = word(item, "name") or kind.removesuffix("_call") or "unknown"
        given: Object = {key: item[key] for key in ("action", "queries", "code", "operation") if key in item}
        yield Step("call", content(item.get("arguments") or given), tool, call_id)
        if error := item.get("error"):
            yield Step("result", content(error), tool, call_id)
        elif kind in _HOSTED:
            yield from _result(item, item.get(_HOSTED[kind]), call_id)
