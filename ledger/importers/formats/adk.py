"""The sessions of Google's Agent Development Kit, and the events that its runner and its server give.

State that no event wrote is evidence. The instruction is not saved. An `AgentTool` leaves no mark in a
session, and so passes for a tool.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ledger.importers.exchanges import instructions_of
from ledger.importers.format import Conversation, Format, Found, Line
from ledger.importers.gemini_bodies import grounding_in
from ledger.importers.items import ABANDONED, COMPACTED, Call, Gap, Item, Omitted, Result, Said, scoped, timed
from ledger.importers.jsonvalues import Object, as_list, as_object, first, objects, word, written
from ledger.importers.labels import labelled, labels_in, merged
from ledger.importers.messages import items_of
from projections.events.conversation import Role
from projections.exactjson import Json

# The kit's own calls, which it keeps from the model, and one whose result only repeats the answer.
_OWN = ("adk_request_confirmation", "adk_request_credential", "adk_request_input", "set_model_response")


def _is_event(record: Object) -> bool:
    return "author" in record and (
        bool(record.keys() & {"invocation_id", "invocationId"})
        or ("actions" in record and "parts" in as_object(record.get("content")))
    )


def _recognises(record: Object) -> bool:
    events = record.get("events")
    if not isinstance(events, list):
        return _is_event(record)
    return bool(record.keys() & {"app_name", "appName"}) or any(
        _is_event(as_object(each)) for each in events[:3]
    )


def _read(record: Object) -> Iterator[Found]:
    if "events" not in record:
        yield Line(record, word(record, "session_id", "sessionId"))
        return
    events, session = objects(record["events"], '"events"'), word(record, "id")
    labels = merged(labelled(thread=session, agent=word(record, "app_name", "appName")), labels_in(record))
    told = _conversation(events)
    items = [*_given(record, events), *told.items] if events else []
    yield Conversation(items, session, labels=merged(labels, told.labels))


def _join(lines: Iterator[Object | Gap]) -> Iterator[Conversation]:
    yield _conversation(list(lines))


def _given(session: Object, events: list[Object]) -> list[Item]:
    """State fills an instruction's placeholders. What an event put there may be the model's own words."""
    changed = {key for event in events for key in as_object(_action(event, "state_delta", "stateDelta"))}
    state = {key: value for key, value in as_object(session.get("state")).items() if key not in changed}
    requests = (
        as_object(as_object(each).get("model_request")) for each in as_list(session.get("event_logs"))
    )
    prompts = dict.fromkeys(item for request in requests for item in instructions_of(request))
    return [*prompts, *([Said(Role.SYSTEM, written(state))] if state else [])]


def _conversation(events: Iterable[Object | Gap]) -> Conversation:
    told: list[list[Item]] = []
    starts: dict[str | None, int] = {}
    agents: dict[str | None, str] = {}
    models = []
    for event in events:
        if isinstance(event, Gap):
            told.append([event])
            continue
        starts.setdefault(word(event, "invocation_id", "invocationId"), len(told))
        rewound = _action(event, "rewind_before_invocation_id", "rewindBeforeInvocationId")
        if isinstance(rewound, str) and rewound in starts:
            told[starts[rewound] :] = [[ABANDONED]] * (len(told) - starts[rewound])
        # The branch of an agent that is run as a tool is its name, "@", and the id of the call.
        callers = [each.partition("@") for each in (word(event, "branch") or "").split(".") if "@" in each]
        agents |= {call: name for name, _, call in callers}
        items = [
            replace(item, from_scope=agents[item.call_id])
            if isinstance(item, Result) and item.call_id in agents
            else item
            for item in timed(_items(event), word(event, "timestamp"))
        ]
        told.append(scoped(items, "/".join(name for name, _, _ in callers)) if callers else items)
        models.append(labelled(model=word(event, "model_version", "modelVersion")))
    return Conversation([item for items in told for item in items], labels=merged(*models))


def _items(event: Object) -> list[Item]:
    if event.get("partial") is True:
        return [Omitted("partial or repeated copy of a message")]
    if compaction := as_object(_action(event, "compaction")):
        parts = as_list(as_object(first(compaction, "compacted_content", "compactedContent")).get("parts"))
        texts = (word(part, "text") for part in map(as_object, parts) if not part.get("thought"))
        return [Said(Role.ASSISTANT, "\n".join(filter(None, texts))), COMPACTED]
    heard = word(as_object(first(event, "input_transcription", "inputTranscription")), "text")
    spoken = word(as_object(first(event, "output_transcription", "outputTranscription")), "text")
    content = as_object(event.get("content"))
    role = "user" if event.get("author") == "user" else word(content, "role") or "model"
    messages: list[Json] = [{"role": "user", "content": heard}] if heard else []
    if content.get("parts") or spoken:
        messages.append({"role": role, "parts": content.get("parts") or [{"text": spoken}]})
    items = [
        Omitted(f"{item.tool} call") if isinstance(item, Call | Result) and item.tool in _OWN else item
        for item in items_of(messages)
    ]
    return [*grounding_in(event), *items] or [Omitted("record that is not a message")]


def _action(event: Object, *keys: str) -> Json:
    return first(as_object(event.get("actions")), *keys)


FORMAT = Format("adk", "sessions of Google's ADK", _recognises, _read, _join)
