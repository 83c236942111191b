"""An object that holds a conversation as a list of messages, or of requests with their responses."""

from collections.abc import Iterator

from ledger.importers import exchanges
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.jsonvalues import Object, as_object, objects, word
from ledger.importers.labels import THREADS, labels_in
from ledger.importers.messages import TIMES, format_of, is_message, items_of
from ledger.importers.shapes import completed, lists_of
from projections.exactjson import Json


def _is_exchange(value: Json) -> bool:
    return exchanges.is_exchange(as_object(value))


def _recognises(record: Object) -> bool:
    return record.get("messages") == [] or bool(
        lists_of(record, is_message) or lists_of(record, _is_exchange)
    )


def _read(record: Object) -> Iterator[Found]:
    given, time, labels = word(record, *THREADS), word(record, *TIMES), labels_in(record)
    if lists := completed(record, lists_of(record, is_message)):
        for messages in lists:
            items = exchanges.instructions_of(record) + items_of(messages)
            yield Conversation(items, given, time, labels, format_of(messages, record))
    elif lists := lists_of(record, _is_exchange):
        for logged in lists:
            found = [exchanges.exchange_of(each) for each in objects(logged, "the exchanges")]
            yield Conversation(
                exchanges.joined(found), given or found[0].conversation, dialect=found[0].format
            )
    else:
        yield Conversation([])


FORMAT = Format("messages", "lists of messages", _recognises, _read)
