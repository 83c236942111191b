"""Calls and results, from whichever block or item holds them."""

from collections.abc import Iterator

from ledger.importers.items import UNKNOWN_TOOL, Call, Gap, Item, Result
from ledger.importers.jsonvalues import Object, as_list, as_object, content, first, word
from ledger.importers.messages.kinds import MEDIA, TEXTS, kind_of, not_text
from ledger.importers.messages.texts import text_of
from projections.events.conversation import Missing
from projections.exactjson import Json

_PLAIN = {"type", "text", "content", "citations", "cache_control", "annotations"}
_PLAIN |= {"id", "providerData", "providerOptions", "prompt_cache_breakpoint"}
# A row of a tool's own may have the type "file" or "image" too, but has none of these.
_PAYLOADS = (
    "source",
    "image_url",
    "image",
    "data",
    "base64",
    "file",
    "file_data",
    "file_id",
    "fileId",
    "file_url",
)
_FAILED = ("error", "failed")


def call_in(call: Object, call_id: str | None) -> Call:
    arguments = first(call, "arguments", "input", "args", "parameters")
    tool = word(call, "name", "function", "toolName", "tool_name") or UNKNOWN_TOOL
    return Call(tool, "{}" if arguments is None else content(arguments), call_id)


def result_in(holder: Object, body: Json, call_id: str | None, agent: str | None = None) -> Iterator[Item]:
    """`body` is None if it was not captured. `agent` is the model whose reply it is, if it is one."""
    blocks = [as_object(block) for block in (body if isinstance(body, list) else [body])]
    if isinstance(body, list) and body and all(kind_of(b) in TEXTS and b.keys() <= _PLAIN for b in blocks):
        text: str | None = "\n".join([text_of(block) or "" for block in blocks])
    else:
        text = None if body is None else content(body)
    failed = (
        any(holder.get(key) is True for key in ("is_error", "isError", "error"))
        or word(holder, "status") in _FAILED
        or any(kind_of(block).endswith("tool_result_error") for block in blocks)
    )
    tool = word(holder, "name", "tool_name", "toolName")
    yield Result(text, call_id, tool, failed, from_scope=agent)
    if not agent and any(first(block, "encrypted_content", "encrypted_stdout") for block in blocks):
        yield Gap(Missing.RESULT, "a result that the provider encrypted", tool)
    if kind := _media(blocks) or _media([as_object(each) for each in as_list(holder.get("attached"))]):
        yield Gap(Missing.RESULT, not_text(kind), tool)


def _media(blocks: list[Object], depth: int = 0) -> str | None:
    """The type of the first picture, sound or file among the blocks, or within one, as a fetched PDF is."""
    for block in blocks:
        kind = word(block, "type", "kind") or ""
        linked = "url" in block and (len(block) == 2 or "mime_type" in block or kind.endswith("-url"))
        if (
            kind in MEDIA
            and (linked or first(block, *_PAYLOADS))
            and ("type" not in block or text_of(block) is None)
        ):
            return kind
        inner = block.get("content")
        within = [as_object(each) for each in as_list(inner) or [inner]] if inner and depth < 3 else []
        if found := _media(within, depth + 1):
            return found
    return None
