"""Retrieved passages, and tools' results, that are kept beside a message or a conversation, and not in it."""

import re

from ledger.importers.items import Call, Item, Result
from ledger.importers.jsonvalues import Object, as_object, content, first, literal, parsed, word
from projections.exactjson import Json

# In order of preference. DeepEval's `context` is the ideal one, so it counts only where there is no other.
PASSAGES = (
    *("retrieved_contexts", "retrieval_context", "retrievalContext", "retrieved_context", "contexts"),
    *("retrieved_documents", "source_documents", "documents", "passages", "context"),
)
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


def listed(value: Json) -> list[Json]:
    """A list, as it is or as a cell holds one: in JSON, or as Python or NumPy prints it."""
    if isinstance(value, str) and _STRINGS.fullmatch(value.strip()) and not isinstance(parsed(value), list):
        # NumPy writes no commas, and Python would read its strings as one.
        value = "[" + ",".join(_STRING.findall(value)) + "]"
    inner = literal(value) if isinstance(value, str) else value
    each = inner if isinstance(inner, list) else [value]
    return [one for one in each if one is not None and (not isinstance(one, str) or one.strip())]
