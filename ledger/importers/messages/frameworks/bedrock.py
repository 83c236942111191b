"""Bedrock's Converse API, whose blocks are told apart by their one key."""

from ledger.importers.jsonvalues import Object, as_list, as_object, word
from ledger.importers.messages.frameworks import plain
from projections.exactjson import Json

_MEDIA = ("image", "document", "video", "audio")
_MARKS = {"toolUse", "toolResult", "reasoningContent", "cachePoint", "guardContent", "citationsContent"}
_MARKS |= {"searchResult", "toolAddition", "toolRemoval", *_MEDIA}


def reshaped(message: Object) -> list[Object] | None:
    blocks = as_list(message.get("content"))
    keys = [_key(block) for block in blocks]
    # A block of a kind that is yet to come is known by the text beside it.
    beside = any(keys) and any(isinstance(block, dict) and set(block) == {"text"} for block in blocks)
    if message.get("role") not in ("user", "assistant", "system") or not (beside or _MARKS & set(keys)):
        return None
    return [{**message, "content": [_block(block) for block in blocks if _key(block) != "cachePoint"]}]


def _key(block: Json) -> str | None:
    members = as_object(block)
    return (
        next((key for key, value in members.items() if isinstance(value, dict)), None)
        if len(members) == 1
        else None
    )


def _block(block: Json, *, served: bool = False) -> Json:
    members, key = as_object(block), _key(block)
    inner = as_object(members.get(key or ""))
    if key == "toolUse":
        return plain.call(inner.get("name"), inner.get("input"), inner.get("toolUseId"))
    if key == "toolResult" and not served:
        parts = as_list(inner.get("content"))
        only = as_object(parts[0]) if len(parts) == 1 else {}
        body = only["json"] if "json" in only else [_block(each, served=True) for each in parts] or ""
        return plain.result(None, body, inner.get("toolUseId"), inner.get("status") == "error")
    if key == "citationsContent":
        text = "".join([word(as_object(each), "text") or "" for each in as_list(inner.get("content"))])
        return {"type": "text", "text": text, "citations": True}
    if key == "guardContent":
        return {"type": "text", **as_object(inner["text"])} if "text" in inner else {"type": "image"}
    if key == "document" and (text := _words(as_object(inner.get("source")))):
        heading: Object = {"title": inner.get("name"), "context": inner.get("context")}
        return {"type": "document", **heading, "source": {"type": "text", "data": text}}
    if key in _MEDIA:
        return {"type": "image" if key == "image" else "file", "source": inner}
    if key is None or served or key == "searchResult":
        return {"type": "text", **members} if set(members) == {"text"} else block
    return {"type": "reasoning" if key == "reasoningContent" else key}


def _words(source: Object) -> str:
    parts = [source, *map(as_object, as_list(source.get("content")))]
    return "\n".join([text for part in parts if (text := word(part, "text"))])
