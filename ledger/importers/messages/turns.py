"""One message in a provider's form: who speaks, and what it holds."""

from collections.abc import Iterator

from ledger.importers.items import CITED, Call, Gap, Item, Omitted, Result
from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from ledger.importers.messages.blocks import content_of, is_result
from ledger.importers.messages.calls import calls_for_content, listed_calls
from ledger.importers.messages.kinds import ADMINISTRATIVE, REASONING, kind_of, not_text
from ledger.importers.messages.passages import attached_to, passages_in, tools_in
from ledger.importers.messages.responses import is_item, item_of
from ledger.importers.messages.results import result_in
from ledger.importers.messages.tags import is_tagged_result, tagged_results
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

ROLES = {
    **dict.fromkeys(("system", "developer"), Role.SYSTEM),
    **dict.fromkeys(("user", "human", "customer"), Role.USER),
    **dict.fromkeys(("assistant", "model", "ai", "chatbot", "bot", "agent", "gpt"), Role.ASSISTANT),
    "gemini": Role.ASSISTANT,
}
TOOL_ROLES = (
    "tool",
    "function",
    "ipython",
    "observation",
    "tool_result",
    "toolresult",
    "tool_response",
    "tool-response",
    "function_response",
)
# A message with none of these keeps its words, if it has any, where they are not read.
BODIES = {"content", "parts", "text", "refusal", "audio", "tool_calls", "toolCalls", "function_call"}


def turn_of(message: Object) -> Iterator[Item]:
    name, kind = (word(message, "role") or "").lower(), kind_of(message)
    body = first(message, "content", "parts")
    if is_item(message):
        yield from item_of(message)
    elif message.get("model") == "<synthetic>":
        yield Omitted("line that the client wrote in the model's place")
    elif message.get("channel") == "analysis" or message.get("isThought") is True:
        yield REASONING
    elif calls := calls_for_content(message, name, body):
        yield from calls
    elif name in TOOL_ROLES and not any(
        is_result(b) or kind_of(b).startswith("tool-appr") for b in as_list(body)
    ):
        yield from _served(message, body)
    elif name in ROLES or name in TOOL_ROLES:
        yield from _said(message, ROLES.get(name, Role.USER), body)
    elif name:
        yield Gap(Missing.MESSAGE, f"a message with an unknown role ({name[:40]})")
    elif kind in ADMINISTRATIVE:
        yield Omitted(f"{kind} item")
    elif kind:
        yield Gap(Missing.MESSAGE, f"an item of an unknown type ({kind[:40]})")
    else:
        yield Gap(Missing.MESSAGE, 'a message with no "role"')


def _served(message: Object, body: Json) -> Iterator[Item]:
    ids = as_list(message.get("tool_call_ids"))
    call_id = word(message, "tool_call_id", "call_id", "tool_use_id", "toolCallId")
    call_id = call_id or (ids[0] if len(ids) == 1 and isinstance(ids[0], str) else None)
    if isinstance(body, str) and is_tagged_result(body):
        return tagged_results(body, call_id)
    # A null is what a tool that returned nothing is given as. With no key at all, it was not captured.
    return result_in(message, body if body is not None else "" if "content" in message else None, call_id)


def _said(message: Object, role: Role, body: Json) -> Iterator[Item]:
    audio = as_object(message.get("audio"))
    beside = word(message, "refusal", "text", "message", "value") or word(audio, "transcript")
    words = beside if body is None else body
    items = list(content_of(role, words))
    if not any(isinstance(item, Result) for item in items):
        # Words that follow a call in one message were written before that call could have finished.
        items.sort(key=lambda item: isinstance(item, Call))
    finished, calls = listed_calls(message)
    if role is Role.ASSISTANT:
        yield from (*finished, *tools_in(message), *passages_in(message))
        annotated = any(kind_of(each) == "url_citation" for each in as_list(message.get("annotations")))
        if annotated or as_list(first(message, "sources", "citations")):
            yield CITED
        if first(message, "reasoning_content", "reasoning"):
            yield REASONING
    yield from (item for item in items if not (isinstance(item, Call) and _is_among(item, calls)))
    if role is not Role.ASSISTANT:
        yield from (*finished, *passages_in(message), *attached_to(message, role))
    missing = Missing.ANSWER if role is Role.ASSISTANT else Missing.MESSAGE
    if words is None and not message.keys() & BODIES:
        yield Gap(missing, 'a message with no "content"')
    elif (audio and words is None) or message.get("images"):
        yield Gap(missing, not_text("audio" if audio else "image"))
    yield from calls


def _is_among(call: Call, listed: list[Call]) -> bool:
    """A server or a framework that takes a call out of the content may leave it there as well."""
    return any(call.request == each.request and call.id in (None, each.id) for each in listed)
