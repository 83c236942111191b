"""ShareGPT's records, as training sets keep them. A bare list of turns is read as any list of messages is.

Records with no id that repeat one another in a file are each a run, labelled `id` = `repeat 1` and so on.
"""

from collections.abc import Iterator

from ledger.importers.exchanges import instructions_of
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import Item
from ledger.importers.jsonvalues import Object, as_list, as_object, literal, objects, word
from ledger.importers.labels import id_in, label, labels_in, merged
from ledger.importers.messages import is_message, items_of, media_in, time_in
from projections.exactjson import Json


def _turns(record: Object) -> list[Json]:
    """A table's cell holds them as text."""
    for key in ("conversations", "conversation", "items"):
        given = record.get(key)
        turns = as_list(literal(given) if isinstance(given, str) else given)
        if any("from" in as_object(turn) and is_message(turn) for turn in turns):
            return turns
    return []


def _read(record: Object) -> Iterator[Found]:
    turns: list[Json] = [
        turn if is_message(turn) else {"role": word(turn, "from"), "content": turn.get("value")}
        for turn in objects(_turns(record), "the turns")
    ]
    items = [*instructions_of(record), *media_in(record), *items_of(turns)]
    labels = merged(labels_in(record), id_in(record))
    thread = label(labels, "thread")
    # A set of preferences has two last turns, and each makes a conversation.
    rivals = [each for key in ("chosen", "rejected") if (each := record.get(key))]
    for ending in [_ending(each) for each in rivals] or [[]]:
        nameless = not (thread or label(labels, "id"))
        yield Conversation(items + ending, thread, time_in(record), labels, example=nameless)


def _ending(given: Json) -> list[Item]:
    turns = as_list(given) or [given]
    return items_of([each if is_message(each) else {"role": "assistant", "content": each} for each in turns])


FORMAT = Format("sharegpt", "ShareGPT", lambda record: bool(_turns(record)), _read)
