"""Puts a streamed response back together, from its server-sent events or from a list of its chunks."""

from collections import defaultdict

from ledger.importers import gemini_bodies
from ledger.importers.jsonvalues import Object, as_list, as_object, parsed, word
from projections.exactjson import Json


def reassembled(stream: Json) -> Object:
    """The body that would have been sent without streaming. It is empty if this is no stream."""
    if isinstance(stream, str):
        stream = [parsed(line[5:]) for line in stream.split("\n") if line.startswith("data:")]
    chunks = [chunk for chunk in as_list(stream) if isinstance(chunk, dict)]
    if any("choices" in chunk for chunk in chunks):
        return _chat(chunks)
    if any(map(gemini_bodies.is_generation, chunks)):
        return gemini_bodies.gathered(chunks)
    if any(chunk.get("type") == "message_start" for chunk in chunks):
        return _anthropic(chunks)
    # In OpenAI's Responses, the last event that has the response has all of it.
    return next((as_object(chunk["response"]) for chunk in reversed(chunks) if "response" in chunk), {})


def _chat(chunks: list[Object]) -> Object:
    text: list[str] = []
    calls: dict[str | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for choice in (as_object(choice) for chunk in chunks for choice in as_list(chunk.get("choices"))):
        if word(choice, "index") in ("0", None):
            delta = as_object(choice.get("delta"))
            text.append(word(delta, "content", "refusal") or "")
            for call in map(as_object, as_list(delta.get("tool_calls"))):
                for key in ("id", "name", "arguments"):
                    if piece := word(call | as_object(call.get("function")), key):
                        calls[word(call, "index")][key].append(piece)
    made: list[Json] = [
        {key: "".join(pieces) if key == "arguments" else pieces[0] for key, pieces in call.items()}
        for call in calls.values()
    ]
    message: Object = {"role": "assistant", "content": "".join(text), "tool_calls": made}
    return chunks[-1] | {"choices": [{"message": message}]}


def _anthropic(chunks: list[Object]) -> Object:
    blocks: dict[str | None, Object] = {}
    pieces: dict[str | None, list[str]] = defaultdict(list)
    for chunk in chunks:
        index, delta = word(chunk, "index"), as_object(chunk.get("delta"))
        if "content_block" in chunk:
            blocks[index] = dict(as_object(chunk["content_block"]))
        elif "citation" in delta and index in blocks:
            blocks[index]["citations"] = [delta["citation"]]
        elif piece := word(delta, "text", "partial_json"):
            pieces[index].append(piece)
    for index, block in blocks.items():
        if index in pieces:
            block["text" if block.get("type") == "text" else "input"] = "".join(pieces[index])
    return {"role": "assistant", "content": list(blocks.values())}
