"""OpenTelemetry's GenAI conventions up to 1.36: an event for each message, in the span or in the logs."""

import re

from ledger.importers.items import Item
from ledger.importers.jsonvalues import Object, as_list, as_object, parsed, word
from ledger.importers.traces.conventions.convention import Convention
from ledger.importers.traces.payloads import ALTERNATIVE, as_output, said
from ledger.importers.traces.spans import Span
from projections.events.conversation import Missing
from projections.exactjson import Json

_MESSAGE = re.compile(r"gen_ai\.(system|developer|user|assistant|tool|function)\.message")


def _given(span: Span) -> list[Item]:
    messages: list[Json] = []
    for name, fields in _events(span):
        if match := _MESSAGE.fullmatch(name):
            calls = as_list(parsed(fields.get("tool_calls")))
            messages.append(
                {"role": match[1], "tool_call_id": fields.get("id"), **fields, "tool_calls": calls}
            )
    return said(messages, Missing.MESSAGE)


def _answered(span: Span) -> list[Item]:
    choices = [fields for name, fields in _events(span) if name == "gen_ai.choice"]
    chosen = [each for each in choices if word(each, "index") in (None, "0")]
    messages: list[Json] = []
    for choice in chosen:
        message = parsed(choice.get("message"))
        calls = as_list(parsed(choice.get("tool_calls")))
        messages.append(as_output({"tool_calls": calls, **(as_object(message) or {"content": message})}))
    items = said(messages, Missing.ANSWER)
    return items + [ALTERNATIVE] * (len(choices) - len(chosen)) if items else []


def _events(span: Span) -> list[tuple[str, Object]]:
    """Pydantic AI kept them in an attribute."""
    kept = [as_object(each) for each in as_list(parsed(span.attributes.get("events")))]
    found = [(word(each, "event.name") or "", each) for each in kept]
    for event in span.events:
        fields = as_object(event.get("attributes"))
        body = as_object(parsed(fields.get("gen_ai.event.content")))
        found.append((word(event, "name") or "", body or fields))
    return found


CONVENTION = Convention(given=_given, answered=_answered)
