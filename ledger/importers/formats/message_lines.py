"""Messages that are each a record of their own: one to a line or to a row, or the elements of an array."""

from collections.abc import Iterator
from itertools import groupby

from ledger.importers.format import Conversation, Format, Found, Line
from ledger.importers.items import Gap, Item, Omitted
from ledger.importers.jsonvalues import Object, as_object, word
from ledger.importers.labels import label, labels_in
from ledger.importers.messages import format_of, is_message, items_of
from projections.exactjson import Json

# A line of an unknown type that has one of these may have been shown to the model.
_CONTENTS = {"content", "text", "output", "result", "call_id"}
_NOTES = ("summary", "system", "log", "error", "info", "metadata")


def _read(record: Object) -> Iterator[Found]:
    kind = word(record, "type")
    if is_message(record) or not kind or (kind not in _NOTES and record.keys() & _CONTENTS):
        labels = labels_in(record)
        thread, user = label(labels, "thread"), label(labels, "subject")
        # Lines that name no thread are told apart by their users.
        yield Line(record, f"thread {thread}" if thread else user and f"user {user}")
    else:
        yield Omitted("record that is not a message")


def _join(given: Iterator[Object | Gap]) -> Iterator[Conversation]:
    lines = list(given)
    items: list[Item] = []
    for _, group in groupby(lines, lambda line: isinstance(line, Gap)):
        adjacent = list(group)
        items += [line for line in adjacent if isinstance(line, Gap)]
        items += items_of([line for line in adjacent if not isinstance(line, Gap)])
    records = [line for line in lines if not isinstance(line, Gap)]
    labels = labels_in(*records, *(as_object(record.get("message")) for record in records))
    messages: list[Json] = [*records]
    yield Conversation(items, label(labels, "thread"), labels=labels, dialect=format_of(messages, {}))


FORMAT = Format(
    "messages", "lists of messages, from the providers' APIs or agent frameworks", is_message, _read, _join
)
