"""Passages, files and tools' results that are kept beside a message or a conversation, and not in it."""

import re

from ledger.importers.items import Call, Gap, Item, Result, Said
from ledger.importers.jsonvalues import Object, as_list, as_object, content, first, literal, parsed, word
from ledger.importers.messages.kinds import not_text
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

# In order of preference. DeepEval's `context` is the ideal one, so it counts only where there is no other.
PASSAGES = (
    *("retrieved_contexts", "retrieval_context", "retrievalContext", "retrieved_context", "contexts"),
    *("retrieved_documents", "retrieved_docs", "retrieved_chunks", "retrieved_passages", "source_documents"),
    *("source_nodes", "documents", "passages", "context"),
)
_MEDIA = ("image", "video", "audio")
_STRING = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\"""", re.DOTALL)
_STRINGS = re.compile(rf"\[(?:\s*+(?:{_STRING.pattern})\s*+,?)*+\s*+\]", re.DOTALL)


def passages_in(holder: Object) -> list[Item]:
    """As one result of a tool named `retrieval`. An object under `context` is a program's own state."""
    for key in PASSAGES:
        value = holder.get(key)
        value = as_object(value).get("citations") if isinstance(value, dict) else value
        if isinstance(value, str | list) and (passages := listed(value)):
            return [Result("\n\n".join(map(content, passages)), tool="retrieval")]
    return []


def tools_in(holder: Object) -> list[Item]:
    """As DeepEval keeps them: each call with its result."""
    items: list[Item] = []
    for used in map(as_object, listed(first(holder, "tools_called", "toolsCalled"))):
        if tool := word(used, "name"):
            given, served = first(used, "inputParameters", "input_parameters"), used.get("output")
            items += (
                Call(tool, content(given or {})),
                Result(None if served is None else content(served), tool=tool),
            )
    return items


def attached_to(message: Object, role: Role) -> list[Item]:
    """The files that came with a message. Some clients save the text that they took from each."""
    items: list[Item] = []
    for key in ("attachments", "experimental_attachments", "files"):
        for file in map(as_object, as_list(message.get(key))):
            text = word(file, "extracted_content", "text", "content")
            named = "\n".join(filter(None, (word(file, "file_name", "name"), text)))
            items.append(Said(role, named) if text else Gap(Missing.MESSAGE, not_text("file")))
    return items


def media_in(record: Object) -> list[Item]:
    """A training set keeps the pictures and the sounds of a conversation beside it."""
    kinds = [kind for kind in _MEDIA if record.get(kind) or record.get(f"{kind}s")]
    return [Gap(Missing.MESSAGE, not_text(kind)) for kind in kinds]


def listed(value: Json) -> list[Json]:
    """A list, as it is or as a cell holds one: in JSON, or as Python or NumPy prints it."""
    if isinstance(value, str) and _STRINGS.fullmatch(value.strip()) and not isinstance(parsed(value), list):
        # NumPy writes no commas, and Python would read its strings as one.
        value = "[" + ",".join(_STRING.findall(value)) + "]"
    inner = literal(value) if isinstance(value, str) else value
    each = inner if isinstance(inner, list) else [value]
    return [one for one in each if one is not None and (not isinstance(one, str) or one.strip())]
