"""ShareGPT's turns, with the speakers that LLaMA-Factory, Hermes and Glaive add for tools."""

import re

from ledger.importers.jsonvalues import Object, as_list, as_object, first, literal, word
from ledger.importers.messages.frameworks import plain
from projections.exactjson import Json

_SPEAKERS = {
    **dict.fromkeys(("human", "user", "prompter"), "user"),
    **dict.fromkeys(("gpt", "assistant", "chatgpt", "bing", "bard", "model", "claude"), "assistant"),
    **dict.fromkeys(("function_call", "tool_call"), "call"),
    **dict.fromkeys(("observation", "tool", "function", "function_response", "tool_response"), "tool"),
    "system": "system",
}
_THOUGHT = re.compile(r"\s*+<think>.*?</think>", re.DOTALL)
# Glaive quotes the arguments' JSON in a way that is neither JSON nor Python.
_GLAIVE = re.compile(
    r"""<functioncall>\s*+\{"name":\s*+"([^"]++)"(?:,\s*+"arguments":\s*+'?(.*?)'?)?\s*+\}\s*+\Z""", re.DOTALL
)


def reshaped(message: Object) -> list[Object] | None:
    role = _SPEAKERS.get((word(message, "from") or "").lower().replace("-", "_"))
    if role is None or "role" in message or not message.keys() & {"value", "text", "content"}:
        return None
    said = first(message, "value", "text", "content")
    if role == "call":
        return [{"role": "assistant", "content": _calls(said)}]
    if role == "assistant" and isinstance(said, str):
        said = said.removesuffix("<|endoftext|>")
        words, mark, rest = said.partition("<functioncall>")
        if call := _GLAIVE.match(mark + rest):
            said = [words, plain.call(call[1], call[2], None)]
    return [{**message, "role": role, "content": said}]


def _calls(said: Json) -> list[Json]:
    thought = _THOUGHT.match(said) if isinstance(said, str) else None
    text = said[thought.end() :] if thought and isinstance(said, str) else said
    if isinstance(text, str) and "<tool_call>" in text:
        return [said]
    value = literal(text) if isinstance(text, str) else text
    calls = [
        as_object(as_object(each).get("function")) or as_object(each) for each in as_list(value) or [value]
    ]
    blocks: list[Json] = [
        plain.call(call.get("name"), first(call, "arguments", "parameters") if call else value, None)
        for call in calls
    ]
    return [{"type": "reasoning"}, *blocks] if thought else blocks
