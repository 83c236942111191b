"""An object that holds a conversation as a list of messages, or of requests with their responses.

No standard names the key. Several lists in one object are one conversation, unless they are rivals.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ledger.importers import exchanges
from ledger.importers.authorship import with_output
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import Answer, Item, Omitted, Said
from ledger.importers.jsonvalues import Object, as_list, as_object, first, literal, objects, word
from ledger.importers.labels import id_in, label, labels_in, merged
from ledger.importers.messages import format_of, is_message, items_of, media_in, passages_in, time_in
from ledger.importers.stretches import Stretch
from projections.events.conversation import Role
from projections.exactjson import Json

# The keys of a conversation, in order of preference. A table's export may hold its list as text.
_WHOLE = ("messages", "traj", "trajectory", "conversation", "transcript", "turns", "user_input")
# Those of what led up to the last turn, and of that turn.
_BEFORE = ("examples", "few_shot", "chat_history", "history", "prompt", "input", "inputs", "input_messages")
_AFTER = ("completion", "output", "outputs", "output_messages", "response", "new_messages", "new_items")
_RIVALS = (
    "chosen",
    "rejected",
    "conversation_a",
    "conversation_b",
    "preferred_output",
    "non_preferred_output",
)
_SIDES = ("input", "inputs", "output", "outputs")
_KNOWN = (*_BEFORE, *_WHOLE, *_AFTER, *_RIVALS)


class _List(NamedTuple):
    key: str
    # As the record has it, which may be as text.
    source: Json
    members: list[Json]


def _is_exchange(value: Json) -> bool:
    return exchanges.is_exchange(as_object(value))


def _lists(record: Object, fits: Callable[[Json], bool]) -> Iterator[_List]:
    for key, source in record.items():
        members = as_list(literal(source) if key in _KNOWN and isinstance(source, str) else source)
        if any(map(fits, members)):
            yield _List(key, source, members)


def _flattened(record: Object) -> Object:
    """Examples keep what went in and what came out as objects, which would pass for a conversation each."""
    sides = {key: side for key in _SIDES if isinstance(side := record.get(key), dict)}
    if not sides or record.keys().isdisjoint(_BEFORE) or record.keys().isdisjoint((*_AFTER, *_RIVALS)):
        return record
    flat = dict(record)
    for key, side in sides.items():
        if is_message(side):
            flat[key] = [side]
        else:
            flat = side | flat | {key: side.get("messages") or side.get(key)}
            flat |= {"messages": record.get("messages"), "response": first(flat, "response", "answer")}
    return flat


def _recognises(record: Object) -> bool:
    found = _lists(_flattened(record), lambda each: is_message(each) or _is_exchange(each))
    return record.get("messages") == [] or any(found)


def _read(record: Object) -> Iterator[Found]:
    record = _flattened(record)
    lists = list(_lists(record, is_message))
    for logged in [] if lists else _lists(record, _is_exchange):
        found = [exchanges.exchange_of(each) for each in objects(logged.members, "the exchanges")]
        labels = merged(labels_in(record), *(each.labels for each in found))
        thread = label(labels, "thread") or found[0].conversation
        items = exchanges.joined(found)
        yield Conversation(items, thread, None, merged(labels, id_in(record)), found[0].format, logged.source)
    if record.get("messages") == [] and not lists:
        yield Conversation([])
    known = [each for each in lists if each.key in _KNOWN]
    rivals = [each for each in lists if each.key in _RIVALS] or ([] if known else _strangers(lists))
    shared = [each for each in known or lists if each not in rivals]
    for rival in rivals:
        yield replace(_conversation(record, [*shared, rival]), holder=rival.source, turns=False)
    if shared and not rivals:
        yield _conversation(record, shared)
    for each in lists if known else ():
        if each.key not in _KNOWN:
            yield Omitted(f"list of messages beside the conversation ({each.key[:40]})")


def _strangers(lists: list[_List]) -> list[_List]:
    """Lists under keys that we do not know are several conversations only if each is a whole one."""
    told = [items_of(each.members) for each in lists] if len(lists) > 1 else []
    whole = [any(map(_is_users, items)) and any(isinstance(item, Answer) for item in items) for items in told]
    return lists if told and all(whole) else []


def _conversation(record: Object, lists: list[_List]) -> Conversation:
    lists = sorted(lists, key=lambda each: _KNOWN.index(each.key) if each.key in _KNOWN else 0)
    told, whole = [Stretch(items_of(each.members)) for each in lists], Stretch()
    for position, each in enumerate(told):
        # Clients keep the same turns under several keys.
        if not any(other.holds(each) for other in (whole, *told[position + 1 :])):
            whole.go_on(each)
    items = [
        *exchanges.instructions_of(record),
        *media_in({key: each for key, each in record.items() if isinstance(each, str | list)}),
        *_with_passages(_completed(record, whole if len(told) > 1 else told[0]), record),
    ]
    messages = [message for each in lists for message in each.members]
    said = [
        each for each in map(as_object, messages) if "role" not in each or each.keys() - {"role", "content"}
    ]
    labels = merged(labels_in(record), labels_in(*said, *(as_object(each.get("data")) for each in said)))
    thread = label(labels, "thread")
    return Conversation(
        with_output(items, record.get("structured_response")),
        thread,
        time_in(record),
        merged(labels, () if thread else id_in(record)),
        format_of(messages, record),
        turns=thread is not None,
    )


def _completed(record: Object, told: Stretch) -> list[Item]:
    """Datasets and evaluations keep the last turn beside the messages that led to it."""
    reply = first(record, "response", "completion", "output", "final_output")
    question = word(record, "question", "query", "input") if "chat_history" in record else None
    if question and not isinstance(literal(question), list):
        # Elsewhere `answer` is as often the right one, by which the model's is marked.
        reply = reply or record.get("answer")
        told.go_on(Stretch(items_of([{"role": "user", "content": question}])))
    items = told.items
    spoken = [item for item in items if not isinstance(item, Omitted)][-1:]
    if not isinstance(reply, str) or any(isinstance(item, Answer) for item in spoken):
        return items
    return items + items_of([{"role": "assistant", "content": reply}])


def _with_passages(items: list[Item], record: Object) -> list[Item]:
    """The record does not say when they were retrieved, so they follow the user's first message."""
    after = next((at + 1 for at, item in enumerate(items) if _is_users(item)), 0)
    # DeepEval's turns have their own, and its `context` is what the model ought to have had.
    return items if "scenario" in record else [*items[:after], *passages_in(record), *items[after:]]


def _is_users(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.USER


FORMAT = Format(
    "messages", "lists of messages, from the providers' APIs or agent frameworks", _recognises, _read
)
