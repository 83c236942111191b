"""What open models and their harnesses write into a message's text: reasoning, calls, results, summaries."""

import re
from collections.abc import Iterator

from ledger.importers.items import COMPACTED, UNKNOWN_TOOL, Answer, Call, Item, Result, Said
from ledger.importers.jsonvalues import as_object, literal, word, written
from ledger.importers.messages.kinds import REASONING
from ledger.importers.messages.results import call_in
from projections.events.conversation import Role

_THOUGHTS = ("think", "thinking", "scratch_pad", "scratchpad")
# A tag within code is being talked about, and so the first two alternatives pass over code.
_TAG = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*+`|<(/?)(think|thinking|scratch_?pad|tool_call)>", re.DOTALL)
_FUNCTION = re.compile(r"<function=([^>\n]++)>")
_PARAMETER = re.compile(r"<parameter=([^>\n]++)>\n?(.*?)\n?(?:</parameter>|\Z)", re.DOTALL)
_RESPONSE = re.compile(r"\s*+<tool_response>(.*?)(?:</tool_response>|\Z)", re.DOTALL)
# How a model's account of earlier turns is handed back to it: by LangChain, Claude's agent SDK, Codex, and
# OpenAI's Agents SDK on a handoff.
_SUMMARIES = (
    "Here is a summary of the conversation to date:",
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem and produced a summary",
    "For context, here is the conversation so far between the user and the previous agent:",
    "For context, here is the conversation so far:\n<CONVERSATION HISTORY>",
)


def spoken(role: Role, text: str) -> Iterator[Item]:
    if text.startswith(_SUMMARIES):
        yield from (Said(Role.ASSISTANT, text), COMPACTED)
    elif role is Role.ASSISTANT:
        yield from _answer(text)
    elif role is Role.USER and is_tagged_result(text):
        yield from tagged_results(text)
    elif text.strip():
        yield Said(role, text)


def is_tagged_result(text: str) -> bool:
    return text.lstrip().startswith("<tool_response>")


def tagged_results(text: str, call_id: str | None = None) -> Iterator[Item]:
    end = 0
    while response := _RESPONSE.match(text, end):
        served, end = response[1].strip(), response.end()
        members = as_object(literal(served))
        # Some harnesses wrap the result, and name its tool.
        about = members if "content" in members else {}
        yield Result(served, word(about, "tool_call_id") or call_id, word(about, "name"))
    if rest := text[end:].strip():
        yield Said(Role.USER, rest)


def _answer(text: str) -> Iterator[Item]:
    words: list[str] = []
    others: list[Item] = []
    unclosed: set[str] = set()
    start = at = 0
    while "<" in text and (tag := _TAG.search(text, at)):
        closing, name, at = tag[1], tag[2], tag.end()
        if name and not closing:
            end = -1 if name in unclosed else text.find(f"</{name}>", at)
            if end < 0 and text[max(start, tag.start() - 80) : tag.start()].rpartition("\n")[2].strip():
                unclosed.add(name)
                continue
            # With no closing tag, the model was cut off.
            inner = text[at:] if end < 0 else text[at:end]
            words.append(text[start : tag.start()])
            others.append(REASONING if name in _THOUGHTS else _call(inner.strip()))
            start = at = len(text) if end < 0 else end + len(name) + 3
        elif name == "think" and not others:
            # The chat template had opened it.
            others.append(REASONING)
            start = at
    said = "\n".join(filter(None, map(str.strip, [*words, text[start:]]))) if others else text
    if said.strip():
        yield Answer(said)
    yield from others


def _call(text: str) -> Call:
    if function := _FUNCTION.match(text):
        return Call(function[1], written(dict(_PARAMETER.findall(text))))
    call = as_object(literal(text))
    return call_in(call, word(call, "id")) if call else Call(UNKNOWN_TOOL, text)
