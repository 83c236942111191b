"""Messages as items: OpenAI chat and Responses, Anthropic, and the `parts` of GenAI spans and Gemini.

The formats share no type name, and gateways mix them, so one reader takes them all.
"""

from collections.abc import Iterator
from itertools import groupby

from ledger.importers.frameworks import translated
from ledger.importers.items import UNKNOWN_TOOL, Answer, Call, Gap, Item, Omitted, Result, Said, timed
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
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

TIMES = ("timestamp", "created_at", "created", "create_time", "createdAt", "time")
REASONING = Omitted("reasoning block")
REFERENCE = Gap(Missing.MESSAGE, "an item that only the provider holds")

_ROLES = {
    "system": Role.SYSTEM,
    "developer": Role.SYSTEM,
    "user": Role.USER,
    "human": Role.USER,
    "assistant": Role.ASSISTANT,
    "model": Role.ASSISTANT,
    "ai": Role.ASSISTANT,
}
_TOOL_ROLES = ("tool", "function")
_TEXTS = ("text", "input_text", "output_text", "refusal")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_MEDIA = frozenset(
    ("image", "image_url", "input_image", "audio", "input_audio", "file", "input_file", "document")
) | {"blob", "uri", "container_upload", "computer_screenshot", "compaction"}
# These tell the model which tools there are, or whether it may use one.
_ADMINISTRATIVE = ("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "tool_addition")
# A message with none of these keeps its words, if it has any, where they are not read.
_BODIES = {"content", "parts", "text", "refusal", "audio", "tool_calls", "function_call"}
# Tools that OpenAI runs: the one item holds the call and, under one of these keys, the result.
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
    return "role" in inner or _is_responses_item(inner) or translated(inner) is not None


def format_of(messages: list[Json], holder: Object) -> str:
    members = [_unwrapped(message) for message in messages if isinstance(message, dict)]
    if framework := next(filter(None, map(translated, members)), None):
        return framework[0]
    kinds = {word(as_object(part), "type") or "" for each in members for part in as_list(each.get("content"))}
    if any(map(_is_responses_item, members)) or kinds & {"input_text", "output_text"} or "input" in holder:
        return "openai-responses"
    if "system" in holder or any(kind.endswith(("tool_use", "tool_result", "thinking")) for kind in kinds):
        return "anthropic-messages"
    return "openai-chat"


def items_of(messages: list[Json], time: str | None = None) -> list[Item]:
    """`time` is for the messages that give none of their own."""
    items: list[Item] = []
    for number, message in enumerate(messages, 1):
        try:
            if not isinstance(message, dict):
                raise Malformed("it is not an object")
            inner = _unwrapped(message)
            own = word(inner, *TIMES) or word(message, *TIMES) or time
            for plain in framework[1] if (framework := translated(inner)) else [inner]:
                items += timed(_message(plain), word(plain, *TIMES) or own)
        except Malformed as error:
            raise Malformed(f"message {number}: {error}") from None
    return items


def _unwrapped(message: Object) -> Object:
    """Session logs and chat choices put each message in an envelope."""
    if word(message, "type") == "response_item":
        return as_object(message.get("payload")) or message
    inner = message.get("message")
    return inner if "role" not in message and isinstance(inner, dict) and "role" in inner else message


def _is_responses_item(item: Object) -> bool:
    kind = word(item, "type") or ""
    named = kind in ("reasoning", "item_reference", "compaction", *_ADMINISTRATIVE)
    return "role" not in item and (named or kind.endswith(("_call", "_call_output")))


def _message(message: Object) -> Iterator[Item]:
    name = (word(message, "role") or "").lower()
    body = first(message, "content", "parts")
    if _is_responses_item(message):
        yield from _responses_item(message)
    elif name in _TOOL_ROLES and not any(_is_result(as_object(part)) for part in as_list(body)):
        # A null is what a tool that returned nothing is given as. With no key at all, it was not captured.
        served = body if body is not None else "" if "content" in message else None
        yield from _result(message, served, word(message, "tool_call_id", "call_id", "tool_use_id"))
    elif name in _ROLES or name in _TOOL_ROLES:
        role = _ROLES.get(name, Role.USER)
        items = list(_content(role, body if body is not None else _spoken(message)))
        if not any(isinstance(item, Result) for item in items):
            # Words that follow a call in one message were written before that call could have finished.
            items.sort(key=lambda item: isinstance(item, Call))
        yield from items
        if not message.keys() & _BODIES:
            missing = Missing.ANSWER if role is Role.ASSISTANT else Missing.MESSAGE
            yield Gap(missing, 'a message with no "content"')
        for call in objects(message.get("tool_calls"), '"tool_calls"'):
            yield _call(as_object(first(call, "function", "custom")) or call, word(call, "id"))
        if call := as_object(message.get("function_call")):
            yield _call(call, None)
    elif name:
        raise Malformed(f"{name[:40]!r} is not a role: use system, developer, user, assistant or tool")
    else:
        raise Malformed('it has no "role"')


def _spoken(message: Object) -> Json:
    return word(message, "refusal", "text") or word(as_object(message.get("audio")), "transcript")


def _content(role: Role, body: Json) -> Iterator[Item]:
    parts = body if isinstance(body, list) else [] if body is None else [body]
    for textual, group in groupby(parts, lambda part: _text(part) is not None):
        adjacent = list(group)
        if not textual:
            for part in adjacent:
                yield from _part(role, as_object(part))
            continue
        # Citations cut one text into blocks, even within a sentence.
        cited = any(as_object(part).get("citations") for part in adjacent)
        text = ("" if cited else "\n").join([_text(part) or "" for part in adjacent])
        if text.strip():
            yield Answer(text) if role is Role.ASSISTANT else Said(role, text)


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
    gemini = ("function_call", "functionCall", "function_response", "functionResponse", "thought")
    media = ("inline_data", "inlineData", "file_data", "fileData")
    if kind == "search_result" or (kind is None and not any(key in part for key in gemini + media)):
        return written(part)
    return None


def _is_result(part: Object) -> bool:
    kind = word(part, "type") or ""
    return kind.endswith(("tool_result", "tool_call_response")) or bool(_gemini_result(part))


def _gemini_result(part: Object) -> Object:
    return as_object(first(part, "function_response", "functionResponse"))


def _part(role: Role, part: Object) -> Iterator[Item]:
    kind = word(part, "type") or "file"
    if kind in _THOUGHTS or part.get("thought"):
        yield REASONING
    elif kind.endswith(("tool_use", "tool_call")):
        yield _call(part, word(part, "id"))
    elif call := as_object(first(part, "function_call", "functionCall")):
        yield _call(call, word(call, "id"))
    elif result := _gemini_result(part):
        yield from _result(result, result.get("response"), word(result, "id"))
    elif kind.endswith("tool_result"):
        yield from _result(part, first(part, "content") or _blank(part), word(part, "tool_use_id"))
    elif kind.endswith("tool_call_response"):
        yield from _result(part, first(part, "response", "result", kind), word(part, "id"))
    elif kind in _ADMINISTRATIVE or kind == "retry_prompt":
        yield Omitted(f"{kind} block")
    else:
        yield Gap(Missing.ANSWER if role is Role.ASSISTANT else Missing.MESSAGE, _not_text(kind))


def _blank(part: Object) -> Json:
    """In a client's result, an empty list of blocks is no content. From a search, it is an empty finding."""
    body = part.get("content")
    return "" if body is None or (body == [] and part.get("type") == "tool_result") else body


def _not_text(kind: str) -> str:
    return f"content that is not text ({kind[:40]})"


def _call(call: Object, call_id: str | None) -> Call:
    tool = word(call, "name")
    if tool is None:
        raise Malformed('a tool call has no "name"')
    arguments = first(call, "arguments", "input", "args")
    return Call(tool, "{}" if arguments is None else content(arguments), call_id)


def _result(holder: Object, body: Json, call_id: str | None) -> Iterator[Item]:
    blocks = [as_object(block) for block in (body if isinstance(body, list) else [body])]
    kinds = [word(block, "type") or "" for block in blocks]
    plain = {"type", "text", "content", "citations", "cache_control", "annotations"}
    if isinstance(body, list) and body and set(kinds) <= set(_TEXTS) and all(set(b) <= plain for b in blocks):
        text: str | None = "\n".join([_text(block) or "" for block in blocks])
    else:
        text = None if body is None else content(body)
    failed = (
        first(holder, "is_error", "isError") is True
        or word(holder, "status") in ("error", "failed")
        or any(kind.endswith("tool_result_error") for kind in kinds)
    )
    tool = word(holder, "name", "tool_name")
    yield Result(text, call_id, tool, failed)
    if any("encrypted_content" in block or "encrypted_stdout" in block for block in blocks):
        yield Gap(Missing.RESULT, "a result that the provider encrypted", tool)
    for kind, block in zip(kinds, blocks, strict=True):
        # A row of a tool's own may have the type "file" too, but has no such payload.
        payload = first(block, "source", "image_url", "data", "file_data", "file_id", "file_url")
        if kind in _MEDIA and payload and _text(block) is None:
            yield Gap(Missing.RESULT, _not_text(kind), tool)
            break


def _responses_item(item: Object) -> Iterator[Item]:
    kind, call_id = word(item, "type") or "", word(item, "call_id", "id")
    if kind == "reasoning":
        yield REASONING
    elif kind in ("item_reference", "compaction"):
        yield REFERENCE
    elif kind in _ADMINISTRATIVE:
        yield Omitted(f"{kind} item")
    elif kind.endswith("_call_output"):
        yield from _result(item, item.get("output"), call_id)
    elif kind in ("function_call", "custom_tool_call"):
        yield _call(item, call_id)
    else:
        tool = word(item, "name") or kind.removesuffix("_call") or UNKNOWN_TOOL
        given: Object = {key: item[key] for key in ("action", "queries", "code", "operation") if key in item}
        yield Call(tool, content(item.get("arguments") or given), call_id)
        if error := item.get("error"):
            yield Result(content(error), call_id, tool, failed=True)
        elif kind in _HOSTED:
            yield from _result(item, item.get(_HOSTED[kind]), call_id)
