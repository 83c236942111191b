"""Any provider's or framework's messages, as items.

The providers' formats share few type names, and gateways mix them, so one reader takes them all. A
framework's message is first reshaped into theirs.
"""

from ledger.importers.messages.lists import TIMES, format_of, is_message, items_of, time_in
from ledger.importers.messages.passages import PASSAGES, media_in, passages_in, tools_in
from ledger.importers.messages.responses import REFERENCE

__all__ = [
    "PASSAGES",
    "REFERENCE",
    "TIMES",
    "format_of",
    "is_message",
    "items_of",
    "media_in",
    "passages_in",
    "time_in",
    "tools_in",
]
