"""Logs of a provider's request and response bodies."""

from collections.abc import Iterator

from ledger.importers.exchanges import exchange_of, is_exchange, is_response
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import Gap
from ledger.importers.jsonvalues import Object, as_list, as_object, first
from projections.events.conversation import Missing

_NO_REQUEST = Gap(Missing.MESSAGE, "the request that a response answers")


def _is_request(record: Object) -> bool:
    """A request's body, perhaps with the response beside its messages."""
    return (
        bool(record.keys() & {"messages", "contents"}) or not isinstance(record.get("input", {}), dict)
    ) and (
        "previous_response_id" in record
        or _is_answered(record)
        or (isinstance(record.get("input"), str) and "model" in record)
    )


def _is_answered(record: Object) -> bool:
    """A question of multiple choice has `choices` too, and a list beside the messages need be no response."""
    choices = [as_object(choice) for choice in as_list(record.get("choices"))]
    generated = any("content" in as_object(each) for each in as_list(record.get("candidates")))
    return (
        generated
        or any("message" in choice for choice in choices)
        or isinstance(first(record, "output", "response"), list | dict)
    )


def _is_bare_response(record: Object) -> bool:
    return (
        is_response(record) and _is_answered(record) and not record.keys() & {"messages", "input", "contents"}
    )


def _read(record: Object) -> Iterator[Found]:
    exchange = exchange_of(record)
    if is_exchange(record) or not _is_bare_response(record):
        yield exchange
    else:
        items = [*exchange.request, _NO_REQUEST, *exchange.response]
        yield Conversation(items, labels=exchange.labels, dialect=exchange.format)


FORMAT = Format(
    "request-log",
    "logs of requests and responses",
    lambda record: is_exchange(record) or _is_request(record) or _is_bare_response(record),
    _read,
)
