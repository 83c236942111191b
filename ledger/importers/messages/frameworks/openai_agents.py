"""The items of OpenAI's Agents SDK for JavaScript. Python's are those of the Responses API."""

from ledger.importers.jsonvalues import Object, as_object, word
from ledger.importers.messages.kinds import ADMINISTRATIVE, kind_of


def reshaped(message: Object) -> list[Object] | None:
    kind, provided = kind_of(message), as_object(message.get("providerData"))
    if kind == "hosted_tool_call":
        # The provider's own item is kept beside the SDK's account of it.
        own = kind_of(provided) or word(message, "name") or ""
        if own in ADMINISTRATIVE:
            return [{"type": own}]
        return [
            {**provided, "id": message.get("id")}
            if own.endswith("_call") and provided.keys() > {"type"} and message.get("output") is None
            else message
        ]
    if kind == "unknown" and kind_of(provided):
        return [provided]
    if "callId" not in message or "role" in message or not kind:
        return None
    output = message.get("output")
    served = [output] if kind_of(output) in ("text", "image") else output
    kind = kind.removesuffix("_result") + "_output" if kind.endswith("_call_result") else kind
    return [{**message, "type": kind, "call_id": message["callId"], "output": served}]
