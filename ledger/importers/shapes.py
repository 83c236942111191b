"""Finds the messages in records that no standard describes."""

from collections.abc import Callable

from ledger.importers.exchanges import is_exchange, is_response
from ledger.importers.items import Answer
from ledger.importers.jsonvalues import Object, as_list, as_object, first, parsed, word
from ledger.importers.messages import is_message, items_of
from ledger.importers.spans import trace_format
from projections.exactjson import Json

DEEPEST_WRAPPER = 4
# The keys under which a table's export may hold a list of messages as JSON text.
_LISTS = ("messages", "traj", "trajectory", "conversation", "transcript", "history", "input")


def is_request(holder: Object) -> bool:
    """A request's body, perhaps with the response beside its messages."""
    answered = is_response(holder) or "output" in holder or "response" in holder
    return ("messages" in holder or "input" in holder) and (
        "previous_response_id" in holder
        or (answered and isinstance(first(holder, "choices", "output", "response"), list | dict))
        or (isinstance(holder.get("input"), str) and "model" in holder)
    )


def is_note(value: Json) -> bool:
    """Session logs have lines of their own between the messages, such as summaries."""
    kind = word(as_object(value), "type")
    return kind not in (None, "user", "assistant", "message") and not has_list(value)


def has_list(value: Json) -> bool:
    """Whether it could be a record of its own, and so is no stray among messages."""
    holder = as_object(value)
    return isinstance(value, list) or bool(trace_format(holder) or wrapped(value) or is_exchange(holder))


def lists_of(value: Json, fits: Callable[[Json], bool]) -> list[list[Json]]:
    """The value, if it is a list of such things, or else each list of them that it holds, as text or not."""
    members = (parsed(member) if key in _LISTS else member for key, member in as_object(value).items())
    return [as_list(each) for each in (value, *members) if any(map(fits, as_list(each)))]


def completed(holder: Object, lists: list[list[Json]]) -> list[list[Json]]:
    """Datasets and evaluations keep the model's last turn beside the messages that led to it."""
    prompt, completion = holder.get("prompt"), holder.get("completion")
    if lists == [prompt, completion] or lists == [completion, prompt]:
        return [[*as_list(prompt), *as_list(completion)]]
    reply = first(holder, "response", "completion", "output")
    if isinstance(reply, str) and len(lists) == 1:
        spoken = [item for item in items_of(lists[0])[-1:] if isinstance(item, Answer)]
        return lists if spoken else [[*lists[0], {"role": "assistant", "content": reply}]]
    return lists


def wrapped(value: Json) -> list[Json]:
    """The records within a list or an object that is not itself one."""

    def holds(each: Json, depth: int) -> bool:
        members = each.values() if isinstance(each, dict) else as_list(each)[:1]
        found = is_message(each) if depth > 1 else False
        deeper = depth < DEEPEST_WRAPPER and any(holds(member, depth + 1) for member in members)
        return found or bool(trace_format(as_object(each))) or deeper

    if isinstance(value, list):
        return value if holds(value, 0) else []
    return [member for member in as_object(value).values() if holds(member, 1)]
