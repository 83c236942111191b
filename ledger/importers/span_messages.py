"""What a model was given and gave back, under each convention by which a span can say so."""

import re
from collections.abc import Callable

from ledger.importers.exchanges import exchange_of
from ledger.importers.items import Gap, Item, Omitted
from ledger.importers.jsonvalues import Malformed, Object, as_list, as_object, first, parsed, word
from ledger.importers.messages import items_of
from projections.events.conversation import Missing
from projections.exactjson import Json

# Input and output. An empty side is one that the convention does not show.
_Sides = tuple[list[Json], list[Json]]
_INDEXED = re.compile(r"([0-9]{1,9})\.(.+)", re.DOTALL)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")


def messages_of(attributes: Object, events: list[Object]) -> tuple[list[Item], list[Item]]:
    """The input and the output, each by the first convention that has its content. Either may be empty."""
    found: list[list[Item]] = [[], []]
    for convention in _CONVENTIONS:
        for side, messages in enumerate(convention(attributes, events)):
            found[side] = found[side] or _items(messages, Missing.ANSWER if side else Missing.MESSAGE)
    if not all(found):
        raw = _raw_bodies(attributes)
        found = [found[0] or raw[0], found[1] or raw[1]]
    return found[0], found[1]


def listed(members: Object, prefix: str) -> list[Object]:
    """Undoes the flattening of a list: `prefix.0.role` becomes the `role` of the first object."""
    elements: dict[int, Object] = {}
    for key, value in members.items():
        if key.startswith(prefix + ".") and (match := _INDEXED.fullmatch(key, len(prefix) + 1)):
            elements.setdefault(int(match[1]), {})[match[2]] = value
    return [elements[index] for index in sorted(elements)]


def _items(messages: list[Json], missing: Missing) -> list[Item]:
    items: list[Item] = []
    hollow = False
    for message in messages:
        try:
            said = items_of([message])
        except Malformed:
            said = []
        # With capture off, or masked, a tracer may still list each message's role.
        hollow = hollow or (not said and first(as_object(message), "content") != "")
        items += said
    return [*items, Gap(missing, "a message whose content was not captured")] if items and hollow else items


def _structured(attributes: Object, events: list[Object]) -> _Sides:
    """OpenTelemetry's GenAI conventions from 1.37 on."""
    system = parsed(attributes.get("gen_ai.system_instructions"))
    given = _messages(first(attributes, "gen_ai.input.messages", "gen_ai.prompt"), "user")
    answered = _messages(first(attributes, "gen_ai.output.messages", "gen_ai.completion"), "assistant")
    instructions: list[Json] = [{"role": "system", "content": system}] if system and given else []
    return instructions + given, answered


def _messages(value: Json, role: str) -> list[Json]:
    inner = parsed(value)
    inner = as_object(inner).get("messages") or inner
    many = inner if isinstance(inner, list) else [inner]
    if all(isinstance(each, dict) and ("role" in each or "parts" in each or "type" in each) for each in many):
        return [{"role": role, **each} if "parts" in each else each for each in map(as_object, many)]
    # A list that the tracer's length limit cut short is no message.
    cut = isinstance(inner, str) and inner.lstrip().startswith(('[{"', "[{'", "[\n", "[ {"))
    return [] if value is None or cut else [{"role": role, "content": value}]


def _openinference(attributes: Object, events: list[Object]) -> _Sides:
    def message(flat: Object, role: str) -> Json:
        calls: list[Json] = [
            {key: call.get(f"tool_call.function.{key}") for key in ("name", "arguments")}
            | {"id": call.get("tool_call.id")}
            for call in listed(flat, "message.tool_calls")
        ]
        if name := flat.get("message.function_call_name"):
            calls.append({"name": name, "arguments": flat.get("message.function_call_arguments_json")})
        parts: list[Json] = [
            {key: part.get(f"message_content.{key}") for key in ("type", "text")}
            for part in listed(flat, "message.contents")
        ]
        members = {key.removeprefix("message."): value for key, value in flat.items()}
        # A result that Anthropic's API carries in a user's message keeps that role here.
        role = "tool" if "tool_call_id" in members else word(members, "role") or role
        return members | ({"content": parts} if parts else {}) | {"role": role, "tool_calls": calls}

    return (
        [message(flat, "user") for flat in listed(attributes, "llm.input_messages")],
        [message(flat, "assistant") for flat in listed(attributes, "llm.output_messages")],
    )


def _indexed(attributes: Object, events: list[Object]) -> _Sides:
    """`gen_ai.prompt.0.content` and the like, which OpenLLMetry writes."""

    def message(flat: Object, role: str) -> Json:
        calls: list[Json] = [
            {key.removeprefix("function."): value for key, value in call.items()}
            for call in listed(flat, "tool_calls")
        ]
        blocks = parsed(flat.get("content")) if flat.get("role") != "tool" else None
        typed = isinstance(blocks, list) and blocks and all("type" in as_object(each) for each in blocks)
        return {"role": role} | flat | ({"content": blocks} if typed else {}) | {"tool_calls": calls}

    return (
        [message(flat, "user") for flat in listed(attributes, "gen_ai.prompt")],
        [message(flat, "assistant") for flat in listed(attributes, "gen_ai.completion")],
    )


def _events(attributes: Object, events: list[Object]) -> _Sides:
    """One span event for each message, as in the GenAI conventions up to 1.36."""
    given: list[Json] = []
    answered: list[Json] = []
    for event in events:
        fields = as_object(event.get("attributes"))
        fields = as_object(parsed(fields.get("gen_ai.event.content"))) or fields
        if match := _MESSAGE_EVENT.fullmatch(word(event, "name") or ""):
            calls = as_list(parsed(fields.get("tool_calls")))
            given.append(
                {"role": match[1], "tool_call_id": fields.get("id")} | fields | {"tool_calls": calls}
            )
        elif event.get("name") == "gen_ai.choice":
            message = parsed(fields.get("message"))
            answered.append({"role": "assistant", **(as_object(message) or {"content": message})})
    return given, answered


def _adk(attributes: Object, events: list[Object]) -> _Sides:
    """Google's Agent Development Kit."""
    request = as_object(parsed(attributes.get("gcp.vertex.agent.llm_request")))
    answer = as_object(parsed(attributes.get("gcp.vertex.agent.llm_response"))).get("content")
    system = as_object(request.get("config")).get("system_instruction")
    instructions: list[Json] = [{"role": "system", "content": system}] if system else []
    return instructions + as_list(request.get("contents")), [answer] if answer else []


def _raw_bodies(attributes: Object) -> tuple[list[Item], list[Item]]:
    """OpenInference also keeps the bodies of the request and the response."""
    try:
        request = as_object(parsed(attributes.get("input.value"))) | {"model": None}
        exchange = exchange_of({"request": request, "response": attributes.get("output.value")})
    except Malformed:
        return [], []
    return exchange.request, [item for item in exchange.response if not isinstance(item, Gap | Omitted)]


_CONVENTIONS: tuple[Callable[[Object, list[Object]], _Sides], ...] = (
    _structured,
    _openinference,
    _indexed,
    _events,
    _adk,
)
