"""The calls and results that Gemini CLI prints among its messages, with `--output-format stream-json`."""

from ledger.importers.jsonvalues import Object, as_object, word
from ledger.importers.messages.frameworks import plain


def reshaped(message: Object) -> list[Object] | None:
    if "tool_id" not in message or message.get("type") not in ("tool_use", "tool_result"):
        return None
    if message["type"] == "tool_use":
        call = plain.call(message.get("tool_name"), message.get("parameters"), message["tool_id"])
        return [{"role": "assistant", "content": [call]}]
    # It prints what it shows the user, which of some tools is nothing. The result is then not captured.
    served = word(message, "output") or word(as_object(message.get("error")), "message")
    result: Object = {"role": "tool", "tool_call_id": message["tool_id"], "status": message.get("status")}
    return [result | {"content": served} if served else result]
