"""What is recorded of an MCP tool result, so that a claim's paths start at the tool's own JSON.

A result has `content`, a list of blocks, and may have `structuredContent`, which most servers repeat in a
text block. Such a repeat is recorded once. Everything else that was served is kept, under `_content`.

A result's `_meta` and a text block's annotations are not recorded.
"""

import json
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from ledger.jsonread import Malformed, RawObject, array_of, decode_at, elements, object_of
from ledger.jsonwrite import compact_json

REST = "_content"


def recorded_text(result: RawObject) -> str:
    blocks, structured = result.array("content"), result.raw("structuredContent")
    repeats = len(set(result.keys)) < len(result.keys)
    if repeats or (blocks is None and (structured is None or "content" in result)):
        return result.source
    blocks = blocks or []
    texts = [_text(block) for block in blocks]
    if len(texts) == 1 and texts[0] is not None and (structured is None or _wraps(structured, texts[0])):
        return texts[0]
    parts = [_part(block, text) for block, text in zip(blocks, texts, strict=True)]
    if structured is None:
        objects = [part for part, text in zip(parts, texts, strict=True) if text and part.startswith("{")]
        if len(objects) != 1:
            return array_of(parts) if parts else ""
        structured = objects[0]
    whole = _canonical(structured)
    rest = [part for part in parts if _canonical(part) != whole]
    # The Python SDK sends a list as one block for each element.
    if not rest or _canonical(f'{{"result":{array_of(rest)}}}') == whole:
        return structured
    if structured.startswith("{") and REST not in (members := RawObject(structured)).keys:
        return members.changed({REST: array_of(rest)})
    return f'{{"structuredContent":{structured},"{REST}":{array_of(rest)}}}'


def _text(block: str) -> str | None:
    members = object_of(block)
    return members.string("text") if members.string("type") == "text" else None


def _part(block: str, text: str | None) -> str:
    """A block as a JSON value: the object or array that its text holds, that text, or the block itself."""
    if text is None:
        return block
    inner = text.strip(" \t\r\n")
    with suppress(Malformed):
        _ = elements(inner) if inner.startswith("[") else RawObject(inner)
        return inner
    return json.dumps(text, ensure_ascii=False)


def _wraps(structured: str, text: str) -> bool:
    """Whether structured content only repeats the text, whose spelling is the one that a model reads.

    SDKs put a value that is not an object under one key, and pass its numbers through floats.
    """
    members = object_of(structured)
    only = members.keys[0] if len(members.keys) == 1 else None
    if only is not None and members.string(only) == text:
        return True
    try:
        said = _value(text)
        return said == _value(structured) or (
            only == "result" and said == _value(members.raw(only) or "null")
        )
    except (ValueError, RecursionError):
        return False


def _value(text: str) -> object:
    """Numbers are tagged, since Python takes true for 1."""

    def number(spelling: str) -> tuple[str, Decimal | str]:
        try:
            return "number", Decimal(spelling)
        except InvalidOperation:
            return "number", spelling

    return json.loads(text, parse_int=number, parse_float=number, parse_constant=lambda word: ("word", word))


def _canonical(raw: str) -> str:
    return compact_json(decode_at(raw, 0)[0], sort=True)
