"""Messages that are each a record of their own: one to a line, or the elements of an array."""

from collections.abc import Iterator
from dataclasses import dataclass

from ledger.importers.format import Conversation, Format, Found, Line
from ledger.importers.items import Gap, Item, Omitted
from ledger.importers.jsonvalues import Malformed, Object, as_object, word
from ledger.importers.labels import THREADS, Labels, label, labels_in, merged
from ledger.importers.messages import format_of, is_message, items_of

_NOTE: list[Item] = [Omitted("record that is not a message")]


@dataclass(frozen=True)
class _Message:
    items: list[Item]
    dialect: str
    labels: Labels


def _read(record: Object) -> Iterator[Found]:
    try:
        items = items_of([record]) if is_message(record) else [*_NOTE]
    except Malformed as error:
        raise Malformed(str(error).removeprefix("message 1: ")) from None
    labels = labels_in(record, as_object(record.get("message")))
    yield Line(_Message(items, format_of([record], {}), labels), word(record, *THREADS))


def _join(lines: Iterator[_Message | Gap]) -> Iterator[Conversation]:
    held = [_Message([line], "openai-chat", ()) if isinstance(line, Gap) else line for line in lines]
    labels = merged(*(message.labels for message in held))
    dialect = min({message.dialect for message in held} - {"openai-chat"}, default="openai-chat")
    items = [item for message in held for item in message.items]
    yield Conversation(items, label(labels, "thread"), labels=labels, dialect=dialect)


FORMAT = Format("messages", "lists of messages", is_message, _read, _join)
