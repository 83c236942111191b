"""Tells what each record of a file is, and gathers the conversations and traces that the records make up."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from ledger.errors import InputError
from ledger.files import MAX_CONTENT, StrPath, name_of
from ledger.importers import exchanges
from ledger.importers.exchanges import CONVERSATION_IDS, Exchange, exchange_of, is_exchange
from ledger.importers.items import Call, Gap, Item, Omitted
from ledger.importers.jsonvalues import Malformed, Object, as_object, objects, word
from ledger.importers.messages import TIMES, format_of, is_message, items_of
from ledger.importers.records import Broken, Place, Record, records
from ledger.importers.shapes import (
    DEEPEST_WRAPPER,
    completed,
    has_list,
    is_note,
    is_request,
    lists_of,
    wrapped,
)
from ledger.importers.span_steps import step_of
from ledger.importers.spans import spans_in, trace_format
from ledger.importers.spool import Origin, Spool
from ledger.importers.thread import Thread
from projections.events.conversation import Missing
from projections.events.encoding import bytes_of
from projections.events.traces import SpanReceived
from projections.exactjson import Json

_BROKEN = Gap(Missing.MESSAGE, "a message that was broken")
_EXPECTED = "a list of messages, an object that holds one, a request with its response, or spans"


@dataclass(frozen=True)
class Conversation:
    origin: Origin
    items: list[Item]

    @property
    def size(self) -> int:
        return len(self.items)


@dataclass(frozen=True)
class Spans:
    origin: Origin
    spans: list[SpanReceived]

    @property
    def size(self) -> int:
        return len(self.spans)


@dataclass
class _Loose:
    """A conversation whose messages come as one record each."""

    place: Place
    array: int
    id: str | None
    items: list[Item] = field(default_factory=list)
    formats: set[str] = field(default_factory=set)


class Reader:
    def __init__(self, spool: Spool, keep_going: bool, tick: Callable[[], None]) -> None:
        self.broken: list[Broken] = []
        self.skipped: Counter[str] = Counter()
        self._spool, self._keep_going, self._tick = spool, keep_going, tick
        self._loose: _Loose | None = None
        # The array of the latest broken record. A list of messages with one is skipped whole, as a record is;
        # where each message is a line of its own, a gap stands in for it.
        self._fault: int | None = None
        self._found = self._opened = 0
        self._relevant: set[int] = set()

    def read(self, path: StrPath) -> None:
        """Raises InputError, for a broken record only unless it is to keep going."""
        self._found = self._opened = 0
        self._fault, faults = None, len(self.broken)
        for record in records(path):
            self._tick()
            if isinstance(record, Broken):
                self._fail(record)
                continue
            try:
                self._take(record)
            except Malformed as error:
                self._fail(Broken(record.place, str(error), record.array))
        self._close()
        if not self._found and len(self.broken) == faults:
            problem = "there is no conversation here, and no span of a model or a tool"
            if not self._keep_going:
                raise InputError(f"{name_of(path)}: {problem}. Give a file that holds {_EXPECTED}.")
            self.broken.append(Broken(Place(name_of(path), 1), problem))

    def gathered(self) -> Iterator[Conversation | Spans | None]:
        """One for each of the spool's groups: None for one that has nothing to record."""
        for group, (origin, parts) in enumerate(self._spool, 1):
            head = next(parts)
            if isinstance(head, SpanReceived):
                self.skipped["trace with no span of a model or a tool"] += group not in self._relevant
                yield Spans(origin, [head, *parts]) if group in self._relevant else None
                continue
            items = exchanges.joined(chain([head], parts)) if isinstance(head, Exchange) else head
            yield Conversation(origin, Thread(items).items)

    def _fail(self, broken: Broken) -> None:
        if not self._keep_going:
            raise InputError(
                f"{broken.place}: {broken.problem}. Mend it, or pass --keep-going to import the rest."
            )
        self.broken.append(broken)
        if self._loose and self._loose.array != broken.array:
            self._close()
        self._fault = broken.array

    def _take(self, record: Record) -> None:
        value, loose = record.value, self._loose
        within = loose is not None and loose.array == record.array
        if isinstance(value, dict) and is_message(value):
            self._message(record, value)
        elif within and record.array and not has_list(value):
            raise Malformed('this is in a list of messages, and has no "role"')
        elif is_note(value) and (within or not record.array):
            self.skipped["record that is not a message"] += 1
        else:
            self._close()
            self._fault = None
            self._whole(record.place, value, 0)

    def _message(self, record: Record, message: Object) -> None:
        given = word(message, *CONVERSATION_IDS)
        if self._loose and (
            self._loose.array != record.array or given not in (None, self._loose.id or given)
        ):
            self._close()
        loose = self._loose = self._loose or _Loose(record.place, record.array, given)
        loose.id = loose.id or given
        if self._fault == record.array == 0:
            loose.items.append(_BROKEN)
            self._fault = None
        try:
            loose.items += _within_limit(items_of([message]))
        except Malformed as error:
            raise Malformed(str(error).removeprefix("message 1: ")) from None
        loose.formats.add(format_of([message], {}))

    def _close(self) -> None:
        loose, self._loose = self._loose, None
        if loose and loose.array and loose.array == self._fault:
            self.skipped["conversation with a broken message"] += 1
        elif loose:
            name = min(loose.formats - {"openai-chat"}, default="openai-chat")
            self._conversation(Place(loose.place.file, loose.place.line), name, loose.items, loose.id)

    def _whole(self, place: Place, value: Json, depth: int) -> None:
        holder = as_object(value)
        given = word(holder, *CONVERSATION_IDS)
        if name := trace_format(holder):
            self._spans(place, name, holder)
        elif is_exchange(holder) or is_request(holder):
            self._exchange(place, exchange_of(holder))
        elif lists := completed(holder, lists_of(value, is_message)):
            instructions, time = exchanges.instructions_of(holder), word(holder, *TIMES)
            for messages, items in [(each, _within_limit(items_of(each))) for each in lists]:
                self._conversation(place, format_of(messages, holder), instructions + items, given, time)
        elif lists := lists_of(value, lambda each: is_exchange(as_object(each))):
            for logged in lists:
                found = [_checked(exchange_of(each)) for each in objects(logged, "the exchanges")]
                items = exchanges.joined(found)
                self._conversation(place, found[0].format, items, given or found[0].conversation)
        elif [] in (value, holder.get("messages")):
            self.skipped["empty conversation"] += 1
        elif depth < DEEPEST_WRAPPER and (inner := wrapped(value)):
            for each in inner:
                self._whole(place, each, depth + 1)
        else:
            raise Malformed(f"this is not {_EXPECTED}")

    def _open(self, place: Place, name: str, given: str | None, time: str | None = None) -> int:
        self._opened += 1
        return self._spool.open(Origin(place, name, self._opened, given, time))

    def _conversation(
        self, place: Place, name: str, items: list[Item], given: str | None, time: str | None = None
    ) -> None:
        if any(not isinstance(item, Omitted) for item in items):
            self._found += 1
            self._spool.add(self._open(place, name, given, time), items)
        else:
            self.skipped["empty conversation"] += 1

    def _exchange(self, place: Place, exchange: Exchange) -> None:
        if not _checked(exchange).request and not exchange.stateful:
            self.skipped["request with no messages"] += 1
            return
        group = self._spool.find(exchanges.beginnings(exchange))
        group = group or self._open(place, exchange.format, exchange.conversation)
        self._spool.add(group, exchange)
        self._spool.file(group, exchanges.ends(exchange))
        self._found += 1

    def _spans(self, place: Place, name: str, record: Object) -> None:
        for span in spans_in(record):
            if isinstance(span, Malformed):
                self._fail(Broken(place, str(span), -1))
                continue
            key = [f"trace {span.trace}"]
            if not (group := self._spool.find(key)):
                self._spool.file(group := self._open(place, name, span.trace), key)
            self._spool.add(group, span)
            if (group not in self._relevant or not self._found) and step_of(span):
                self._relevant.add(group)
                self._found += 1


def _checked(exchange: Exchange) -> Exchange:
    _within_limit([*exchange.request, *exchange.response])
    return exchange


def _within_limit(items: list[Item]) -> list[Item]:
    for item in items:
        text = item.arguments if isinstance(item, Call) else getattr(item, "text", None)
        if text and len(text) > MAX_CONTENT // 4 and len(bytes_of(text)) > MAX_CONTENT:
            raise Malformed(f"a message or a result is over the limit of {MAX_CONTENT >> 20} MiB")
    return items
