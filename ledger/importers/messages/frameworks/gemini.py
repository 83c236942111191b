"""Gemini's contents, whose parts have no type: in the API's spelling or the Python library's."""

from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from ledger.importers.messages.frameworks import plain
from projections.exactjson import Json

_ABOUT = ("metadata", "signature", "resolution", "processing")
_MARKS = {"functioncall", "functionresponse", "inlinedata", "filedata", "thought"}


def reshaped(message: Object) -> list[Object] | None:
    key = "content" if "content" in message else "parts"
    given = as_list(message.get(key))
    if not given or not all(isinstance(part, dict) and "type" not in part for part in given):
        return None
    parts = [_spelled(as_object(part)) for part in given]
    if ("role" not in message and set(message) != {"parts"}) or (
        key == "content" and not any(map(_MARKS.intersection, parts))
    ):
        return None
    role = word(message, "role") or "user"
    # The libraries keep a streamed reply in a chat's history as one content for each chunk.
    return [{**message, "role": role, key: [_block(part) for part in parts], "piece": role == "model"}]


def _spelled(part: Object) -> Object:
    return {key.replace("_", "").lower(): value for key, value in part.items() if value is not None}


def _block(part: Object) -> Json:
    if part.get("thought"):
        return {"type": "reasoning"}
    if call := as_object(first(part, "functioncall", "toolcall")):
        return plain.call(_tool(call), call.get("args"), call.get("id"))
    if result := as_object(first(part, "functionresponse", "toolresponse")):
        attached: list[Json] = [{"type": "file", "source": each} for each in as_list(result.get("parts"))]
        made = plain.result(word(result, "name"), None, result.get("id"))
        return made | {"response": result.get("response"), "attached": attached}
    if code := as_object(part.get("executablecode")):
        return plain.call(
            "code_execution", {key: code.get(key) for key in ("language", "code")}, code.get("id")
        )
    if ran := as_object(part.get("codeexecutionresult")):
        failed = word(ran, "outcome") not in (None, "OUTCOME_OK")
        return plain.result("code_execution", ran.get("output"), ran.get("id"), failed)
    if "inlinedata" in part or "filedata" in part:
        return {"type": "file"}
    if "text" in part or "audiotranscription" in part:
        return {"type": "text", "text": (as_object(part.get("audiotranscription")) or part).get("text")}
    return {
        "type": next((key for key in part if not key.endswith((*_ABOUT, "thought"))), "thought_signature")
    }


def _tool(call: Object) -> str | None:
    return word(call, "name", "tool_name", "toolName", "tool_type", "toolType")
