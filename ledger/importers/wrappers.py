"""Finds the records within a list, or within an object that is not itself one, as an export's envelope is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from ledger.importers.exchanges import instructions_of, is_exchange
from ledger.importers.format import Conversation, Format
from ledger.importers.formats import message_lines, message_list
from ledger.importers.items import Omitted, Said
from ledger.importers.jsonvalues import Object, as_object
from ledger.importers.labels import label, labels_in, merged
from projections.events.conversation import Role
from projections.exactjson import Json

_DEEPEST = 6
_STRAY = Format("", "", bool, lambda _: [Omitted("record in no known format, among those of a list")])
_T = TypeVar("_T")


@dataclass(frozen=True)
class Wrapped:
    format: Format
    record: Object
    # The record as the file has it: a bare list is given to its format within an object.
    source: Json
    # The objects around it, the nearest first.
    around: tuple[Object, ...] = ()

    def within(self, found: _T) -> _T | Conversation:
        """A conversation takes from its wrappers what it lacks: a system prompt, its thread, its user."""
        if not self.around or not isinstance(found, Conversation):
            return found
        lacking = [each for each in labels_in(*self.around) if label(found.labels, each[0]) is None]
        prompted = any(isinstance(item, Said) and item.role is Role.SYSTEM for item in found.items)
        prompt = [] if prompted else next(filter(None, map(instructions_of, self.around)), [])
        whole = replace(found, items=prompt + found.items, labels=merged(found.labels, lacking))
        if found.id is None and (thread := label(whole.labels, "thread")) and found.holder is None:
            return replace(
                whole, id=thread, turns=True, labels=tuple(each for each in whole.labels if each[0] != "id")
            )
        return whole


def unwrapped(
    value: Json,
    format_for: Callable[[Object], Format | None],
    around: tuple[Object, ...] = (),
    depth: int = 0,
) -> Iterator[Wrapped]:
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        own = format_for(value)
        # One message alone, deep in something else, is no conversation.
        if own and own is not message_lines.FORMAT:
            yield Wrapped(own, value, value, around)
        elif not own:
            for member in value.values():
                yield from unwrapped(member, format_for, (value, *around), depth + 1)
    elif isinstance(value, list):
        owners = (format_for(each) for each in value if isinstance(each, dict))
        own = next(filter(None, owners), None)
        logged = own and any(is_exchange(as_object(each)) for each in value[:1])
        if own is message_lines.FORMAT or logged or (value == [] and not depth):
            yield Wrapped(message_list.FORMAT, {"messages": value}, value, around)
        else:
            found = [list(unwrapped(each, format_for, around, depth + 1)) for each in value]
            for each, within in zip(value, found, strict=True) if any(found) else ():
                yield from within or [Wrapped(_STRAY, {}, each)]
