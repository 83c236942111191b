"""Logs of a provider's request and response bodies."""

from ledger.importers.exchanges import exchange_of, is_exchange
from ledger.importers.format import Format
from ledger.importers.shapes import is_request

FORMAT = Format(
    "request-log",
    "logs of requests and responses",
    lambda record: is_exchange(record) or is_request(record),
    lambda record: [exchange_of(record)],
)
