"""A message's content, block by block."""

from collections.abc import Iterator
from itertools import groupby

from ledger.importers.items import CITED, COMPACTED, Gap, Item, Omitted, Said
from ledger.importers.jsonvalues import Object, as_object, first, word
from ledger.importers.messages.kinds import ADMINISTRATIVE, MEDIA, REASONING, THOUGHTS, kind_of, not_text
from ledger.importers.messages.responses import is_item, item_of
from ledger.importers.messages.results import call_in, result_in
from ledger.importers.messages.tags import spoken
from ledger.importers.messages.texts import heading_of, text_of
from projections.events.conversation import Missing, Role
from projections.exactjson import Json


def content_of(role: Role, body: Json) -> Iterator[Item]:
    parts = body if isinstance(body, list) else [] if body is None else [body]
    for textual, group in groupby(parts, lambda part: text_of(part) is not None):
        adjacent = list(group)
        if textual:
            # Citations cut one text into blocks, even within a sentence.
            cited = any(as_object(part).get("citations") for part in adjacent)
            yield from spoken(role, ("" if cited else "\n").join([text_of(part) or "" for part in adjacent]))
        else:
            for part in adjacent:
                yield from _block(role, as_object(part))


def is_result(part: Json) -> bool:
    return kind_of(part).endswith(("tool_result", "tool_call_response"))


def _block(role: Role, part: Object) -> Iterator[Item]:
    kind = kind_of(part) or "file"
    if kind in THOUGHTS:
        yield REASONING
    elif kind in ADMINISTRATIVE:
        yield Omitted(f"{kind} block")
    elif kind.endswith(("tool_use", "tool_call", "toolCall")):
        # OpenTelemetry keeps what a provider's own tool was asked under the block's type.
        yield call_in({"arguments": part.get(kind)} | part, word(part, "call_id", "id"))
    elif kind.endswith("tool_result"):
        body = first(part, "content", "output")
        # In a client's result, an empty list of blocks is no content. From a search, it is an empty finding.
        blank = body is None or (body == [] and kind == "tool_result")
        agent = "advisor" if kind == "advisor_tool_result" else None
        yield from result_in(part, "" if blank else body, word(part, "tool_use_id", "tool_call_id"), agent)
    elif kind.endswith("tool_call_response"):
        yield from result_in(part, first(part, "response", "result", kind), word(part, "id"))
    elif kind == "compaction":
        if summary := word(part, "content"):
            yield Said(Role.ASSISTANT, summary)
        yield COMPACTED
    elif kind in ("source-url", "source-document", "source"):
        yield CITED
    elif is_item(part):
        yield from item_of(part)
    else:
        if role is not Role.ASSISTANT and kind == "document" and (heading := heading_of(part)):
            yield Said(role, "\n".join(heading))
        if kind in MEDIA:
            yield Gap(Missing.ANSWER if role is Role.ASSISTANT else Missing.MESSAGE, not_text(kind))
        else:
            # In the model's own turn it may be what a hosted tool served.
            yield Gap(Missing.MESSAGE, f"a block of an unknown type ({kind[:40]})")
