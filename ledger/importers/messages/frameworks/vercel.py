"""The Vercel AI SDK's messages for a model, and those for a user interface, where a call holds its result."""

from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from ledger.importers.messages.frameworks import plain
from ledger.importers.messages.kinds import kind_of
from projections.exactjson import Json

_MARKS = ("tool-", "data-", "source-", "dynamic-tool", "step-start")
_DENIED = "The call was not allowed."


def reshaped(message: Object) -> list[Object] | None:
    body, invocations = first(message, "parts", "content"), as_list(message.get("toolInvocations"))
    kinds = [kind_of(part) for part in as_list(body)]
    if "role" not in message or not (invocations or any(kind.startswith(_MARKS) for kind in kinds)):
        return None
    parts = body if isinstance(body, list) else [body]
    if "tool-invocation" not in kinds:
        parts = [*({"type": "tool-invocation", "toolInvocation": each} for each in invocations), *parts]
    # Sources are streamed before or after the text that rests on them.
    sources = [part for part in parts if kind_of(part).startswith("source")][:1]
    blocks = [block for part in parts if not kind_of(part).startswith("source") for block in _blocks(part)]
    last = max((at for at, block in enumerate(blocks) if kind_of(block) == "text"), default=0)
    aside = [block for block in blocks if kind_of(block) == "data"]
    blocks = [block for block in (*blocks[:last], *sources, *blocks[last:]) if kind_of(block) != "data"]
    return [{**message, "content": [*aside, *blocks]}]


def _blocks(part: Json) -> list[Json]:
    kind = kind_of(part)
    if kind.startswith("data-"):
        return [{"type": "data"}]
    if kind in ("tool-approval-request", "tool-approval-response"):
        return [part]
    if not kind.startswith("tool-") and kind != "dynamic-tool":
        return [] if kind == "step-start" else [part]
    use = as_object(as_object(part).get("toolInvocation")) or as_object(part)
    tool, call_id = word(use, "toolName") or kind.removeprefix("tool-"), use.get("toolCallId")
    if kind in ("tool-result", "tool-error"):
        return [_result(tool, use)]
    call = plain.call(tool, first(use, "input", "args", "rawInput"), call_id)
    if use.get("state") == "output-denied":
        return [call, _denied(tool, as_object(use.get("approval")), call_id)]
    served, failed = first(use, "errorText", "output", "result"), use.get("errorText") is not None
    finished = served is not None or use.get("state") in ("result", "output-available")
    return [call, plain.result(tool, served, call_id, failed)] if finished else [call]


def _result(tool: str, part: Object) -> Json:
    typed, call_id = as_object(part.get("output")), part.get("toolCallId")
    if kind_of(typed) == "execution-denied":
        return _denied(tool, typed, call_id)
    failed = part.get("isError") is True or "error" in part or kind_of(typed).startswith("error")
    served = (
        typed["value"] if "type" in typed and "value" in typed else first(part, "output", "result", "error")
    )
    return plain.result(tool, served, call_id, failed)


def _denied(tool: str, decision: Object, call_id: Json) -> Json:
    return plain.result(tool, word(decision, "reason") or _DENIED, call_id, failed=True)
