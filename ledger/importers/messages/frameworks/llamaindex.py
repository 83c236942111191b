"""LlamaIndex's chat messages."""

from ledger.importers.jsonvalues import Object, as_list, as_object, word
from ledger.importers.messages.frameworks import plain
from ledger.importers.messages.kinds import MEDIA, kind_of
from projections.exactjson import Json


def reshaped(message: Object) -> list[Object] | None:
    blocks = [as_object(block) for block in as_list(message.get("blocks"))]
    if "role" not in message or "content" in message or not any("block_type" in each for each in blocks):
        return None
    parts = [part for block in blocks for part in _parts(block)]
    extra = as_object(message.get("additional_kwargs"))
    calls = None if "tool_use" in map(kind_of, parts) else extra.get("tool_calls")
    return [{**extra, **message, "content": parts, "tool_calls": calls}]


def _parts(block: Object) -> list[Json]:
    kind = word(block, "block_type")
    if kind == "tool_call":
        return [plain.call(block.get("tool_name"), block.get("tool_kwargs"), block.get("tool_call_id"))]
    if kind == "citable":
        heading: list[Json] = [{"type": "text", "text": block.get(key)} for key in ("title", "source")]
        return heading + [_simple(as_object(each)) for each in as_list(block.get("content"))]
    if kind == "citation":
        # What the model wrote is the text beside it. This is the passage that it quotes.
        return [{"type": "data"}]
    return [] if kind == "cache" else [_simple(block)]


def _simple(block: Object) -> Json:
    kind = word(block, "block_type")
    if kind in MEDIA:
        return {"type": kind, "title": block.get("title"), "source": word(block, "url", "path") or "inline"}
    return {"type": kind, "text": block.get("text")}
