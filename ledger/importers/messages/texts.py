"""The words in a block."""

from ledger.importers.jsonvalues import Object, as_list, as_object, content, first, word, written
from ledger.importers.messages.kinds import TEXTS
from projections.exactjson import Json


def text_of(part: Json, depth: int = 0) -> str | None:
    """None for a block that is not words. An object with no type is structured content, given as JSON."""
    if not isinstance(part, dict) or depth > 4:
        return "" if part is None else content(part)
    kind = word(part, "type")
    if kind in TEXTS or (kind is None and "text" in part):
        text = first(part, "text", "content", "refusal")
        return word(text, "value") if isinstance(text, dict) else text_of(text, depth + 1)
    if kind in ("document", "text-plain"):
        body = _document(part, depth)
        return None if body is None else "\n".join([*heading_of(part), body])
    return written(part) if kind in ("search_result", None) else None


def heading_of(document: Object) -> list[str]:
    """The model is shown these along with a document."""
    return [text for key in ("title", "context") if (text := word(document, key))]


def _document(part: Object, depth: int) -> str | None:
    source = as_object(part.get("source"))
    if source.get("type") == "content":
        inner = source.get("content")
        texts = [text_of(each, depth + 1) for each in as_list(inner) or [inner]]
        return None if None in texts else "\n".join(filter(None, texts))
    return word(source, "data") if source.get("type") == "text" else word(part, "text")
