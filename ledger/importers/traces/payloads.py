"""What went into a model or a tool and what came out, where a tracer kept it as the program had it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from ledger.importers.exchanges import exchange_of
from ledger.importers.items import Answer, Gap, Item, Omitted, Result, Said
from ledger.importers.jsonvalues import Malformed, Object, as_list, as_object, content, first, parsed, word
from ledger.importers.messages import is_message, items_of
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

ALTERNATIVE = Omitted("alternative choice")

_HISTORIES = ("messages", "input", "contents", "prompt", "prompts")
_INSTRUCTIONS = ("system", "instructions", "system_instruction", "systemInstruction")
_ROLES = ("system", "developer", "user", "human", "assistant", "ai")
_LEFT_OUT = re.compile(r"<[\w.]+ object at 0x\w+>|NOT_GIVEN")
# How a list or an object of messages opens. If it is not JSON, the tracer's limit on length cut it short.
_CUT = re.compile(r"""\s*"?(\[\s*\[?\s*\{\s*\\?["']|\{\s*\\?["'](messages|model|input|role|id|choices)\b)""")


def unquoted(value: Json) -> Json:
    """The text within a JSON string. Tracers encode what was text already, and exports may do so again."""
    if isinstance(value, str) and value.startswith('"') and value.endswith('"'):
        with suppress(ValueError):
            return str(json.loads(value))
    return value


def decoded(value: Json) -> Json:
    inner = parsed(unquoted(unquoted(value)))
    return inner if isinstance(inner, dict | list) else unquoted(value)


def said(messages: Iterable[Json], missing: Missing) -> list[Item]:
    """Nothing, if no message has content: with capture off, or masked, a tracer may still list the roles."""
    items: list[Item] = []
    hollow = False
    for message in messages:
        try:
            found = items_of([message])
        except Malformed:
            found = []
        hollow = hollow or (not found and first(as_object(message), "content", "parts") not in ("", []))
        items += found
    return [*items, Gap(missing, "a message whose content was not captured")] if items and hollow else items


def as_output(message: Json) -> Json:
    """A model's message, whose role a tracer or a provider may have left out, or null."""
    members = as_object(message)
    plain = "role" in members or not is_message(members)
    return members | {"role": word(members, "role") or "assistant"} if plain else message


def first_choice(messages: list[Json]) -> list[Item]:
    """A model's output. Messages that each have words are alternatives, and the rest are parts of one."""
    each = [said([message], Missing.ANSWER) for message in messages]
    if len(each) > 1 and all(any(isinstance(item, Answer) for item in items) for items in each):
        return [*each[0], *[ALTERNATIVE] * (len(each) - 1)]
    return said(messages, Missing.ANSWER)


def instructed(system: Json, given: list[Item]) -> list[Item]:
    """With the instructions that are kept beside the messages, unless they are among them too."""
    if not (system and given) or _is_left_out(system):
        return given
    instructions = said([{"role": "system", "content": system}], Missing.MESSAGE)
    return [item for item in instructions if item not in given] + given


def request_items(value: Json) -> list[Item]:
    """From a provider's request, a list of messages in any form, or plain words."""
    request = _request(value)
    holder = as_object(request)
    history = next((holder[key] for key in _HISTORIES if holder.get(key)), None)
    if history is None and "model" in holder:
        return []
    if history is None or is_message(holder):
        history = request
    elif not (isinstance(history, list) or holder.keys() & {"model", *_INSTRUCTIONS} or len(holder) == 1):
        # The values for a template, of which "input" is only one.
        history = request
    if (
        len(as_list(history)) == 1
        and isinstance(as_list(history)[0], list)
        and not _is_pair(as_list(history)[0])
    ):
        # LangChain passes a batch.
        history = as_list(history)[0]
    messages = [_message(each, "user") for each in _listed(history) if not _is_tool_listing(each)]
    system = first(holder, *_INSTRUCTIONS) or first(as_object(holder.get("config")), *_INSTRUCTIONS)
    return instructed(as_object(system).get("parts") or system, said(messages, Missing.MESSAGE))


def response_items(value: Json) -> list[Item]:
    """From a provider's response, a framework's, a message, or plain words."""
    response = decoded(value)
    holder = as_object(response)
    if generations := as_list(holder.get("generations")):
        choices = [as_object(each) for each in as_list(generations[0]) or generations]
        return _chosen([first(each, "message", "text") for each in choices])
    if choices := [as_object(each) for each in as_list(first(holder, "choices", "candidates"))]:
        return _chosen([first(each, "message", "content", "text") for each in choices])
    inner = first(holder, "output", "outputs", "message", "messages", "completion")
    if not is_message(holder) and (len(holder) == 1 or any(map(is_message, _listed(inner)))) and inner:
        return response_items(inner)
    if is_message(as_object(inner).get("message")):
        return response_items(inner)
    if "parts" in as_object(holder.get("content")) and not is_message(holder):
        return _chosen([holder["content"]])
    if called := _vercel_calls(response):
        spoken: Object = {"role": "assistant", "content": holder.get("text"), "tool_calls": called}
        return said([spoken], Missing.ANSWER)
    if holder.get("object") == "response" or "choices" in holder:
        return _provided(holder)
    blocks = [word(as_object(each), "type") for each in as_list(response)]
    if blocks and all(blocks) and {"text", "tool_use"} & {*blocks}:
        response = {"role": "assistant", "content": response}
    elif "content" in holder and not is_message(holder) and holder.keys() & {"tool_calls", "stop_reason"}:
        response = {"role": "assistant", **holder}
    elif not is_message(holder) and ("usage" in holder or {"id", "model"} <= holder.keys()):
        # A response with its content taken out.
        return []
    return said([_message(each, "assistant") for each in _listed(response)], Missing.ANSWER)


def turn_in(given: Json, returned: Json) -> tuple[list[Item], list[Item]]:
    """What led up to an agent's turn, and the turn, if what it returned are messages that hold an answer.

    A graph returns its whole state, which begins with the messages that it was given.
    """
    after = said(_messages_in(returned), Missing.ANSWER)
    asked = [at for at, item in enumerate(after) if isinstance(item, Said) and item.role is Role.USER]
    start = asked[-1] + 1 if asked else 0
    if not any(isinstance(item, Answer) for item in after[start:]):
        return [], []
    return after[:start] or said(_messages_in(given), Missing.MESSAGE), after[start:]


def _messages_in(state: Json) -> list[Json]:
    value = _request(state)
    holder = as_object(value)
    choices = [as_object(each).get("message") for each in as_list(holder.get("choices"))[:1]]
    inner = value if is_message(value) else first(holder, "messages", "output", "input") or choices or value
    messages = as_list(inner) or [inner]
    return [_message(each, "user") for each in messages] if all(map(is_message, messages)) else []


def is_history(value: Json) -> bool:
    """Whether it is surely a request with its messages, and not a program's own values."""
    history = first(as_object(_request(value)), "messages", "input", "contents")
    messages = [each for batch in as_list(history) for each in as_list(batch) or [batch]]
    return bool(messages) and all(map(is_message, messages))


def previous_response(value: Json) -> str | None:
    """The response or the conversation that a request goes on from, if the provider keeps the history."""
    request = as_object(_request(value))
    named = word(request, "previous_response_id", "conversation")
    named = named or word(as_object(request.get("conversation")), "id")
    return None if _is_left_out(named) else named


def tool_message(value: Json) -> Result | None:
    """LangChain gives a tracer the whole message that it makes of a tool's result."""
    holder = as_object(decoded(value))
    message = as_object(holder.get("output")) or holder
    if "tool_call_id" not in (as_object(first(message, "kwargs", "data")) or message):
        return None
    return next((item for item in said([message], Missing.RESULT) if isinstance(item, Result)), None)


def unwrapped(value: Json, *keys: str) -> Json:
    """A tracer that wants an object puts any other value under one of these keys."""
    holder = as_object(decoded(value))
    return first(holder, *keys) if len(holder) == 1 and holder.keys() <= {*keys} else unquoted(value)


def keywords(value: Json) -> Json:
    """A decorator keeps a function's arguments as `args` and `kwargs`."""
    holder = as_object(decoded(value))
    return holder["kwargs"] if holder.keys() == {"args", "kwargs"} and not holder["args"] else unquoted(value)


def _request(value: Json) -> Json:
    request = decoded(value)
    holder = as_object(request)
    if "args" not in holder or not holder.keys() <= {"args", "kwargs"}:
        return request
    named = as_object(holder.get("kwargs"))
    match holder["args"]:
        case [] | None:
            return named
        case [list() as messages] if any(map(is_message, messages)):
            return {**named, "messages": messages}
        case [only] if not named:
            return only
    return request


def _vercel_calls(response: Json) -> list[Json]:
    """Langfuse shows them as the output of a span of the Vercel AI SDK."""
    listed = as_list(parsed(as_object(response).get("toolCalls")) or response)
    plain = all("toolName" in as_object(each) and not is_message(each) for each in listed)
    return listed if plain and not is_message(response) else []


def _provided(response: Object) -> list[Item]:
    try:
        return exchange_of({"request": {"model": None}, "response": response}).response
    except Malformed:
        return []


def _chosen(choices: list[Json]) -> list[Item]:
    message = as_object(choices[0])
    spoken = message.keys() & {"content", "parts", "tool_calls"}
    # Whatever role a wrapper gave it, a choice is the model's.
    own = as_output({**message, "role": None} if "role" in message else message) if spoken else choices[0]
    items = said([_message(own, "assistant")], Missing.ANSWER)
    return items + [ALTERNATIVE] * (len(choices) - 1) if items else []


def _listed(value: Json) -> list[Json]:
    if value in (None, {}, [], "", "null") or (isinstance(value, str) and _CUT.match(value)):
        return []
    elements = as_list(value)
    words = elements and all(isinstance(each, str) for each in elements)
    return elements if words or any(is_message(each) or _is_pair(each) for each in elements) else [value]


def _message(value: Json, role: str) -> Json:
    if _is_pair(value):
        return dict(zip(("role", "content"), as_list(value), strict=True))
    message = as_object(value)
    if "parts" in message and not is_message(message):
        return {"role": role, **message}
    if not is_message(message):
        return {"role": role, "content": None if value is None else content(value)}
    # Langfuse parses any JSON that it finds in a message, and leaves LangChain's calls where they were.
    body, calls = message.get("content"), as_object(message.get("additional_kwargs")).get("tool_calls")
    if "role" in message and isinstance(body, dict) and word(body, "type") != "text":
        message = message | {"content": content(body)}
    lost = "role" in message and calls and not (message.get("tool_calls") or "blocks" in message)
    return message | {"tool_calls": calls} if lost else message


def _is_left_out(argument: Json) -> bool:
    """A tracer may write the repr of what a client uses for an argument that was not given."""
    return isinstance(argument, str) and _LEFT_OUT.fullmatch(argument) is not None


def _is_pair(value: Json) -> bool:
    return isinstance(value, list) and len(value) == 2 and value[0] in _ROLES


def _is_tool_listing(value: Json) -> bool:
    """Langfuse adds the definition of each tool to LangChain's messages, as if it were a result."""
    message = as_object(value)
    defined = as_object(message.get("content"))
    listing = "function" in defined or ("name" in defined and defined.keys() & {"input_schema", "parameters"})
    return message.get("role") == "tool" and "tool_call_id" not in message and bool(listing)
