"""Brings together what belongs together: a log's lines, a conversation's exchanges, a trace's spans."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import chain

from ledger.files import MAX_CONTENT
from ledger.importers import exchanges, stretches
from ledger.importers.authorship import attributed
from ledger.importers.exchanges import Exchange
from ledger.importers.first_release.reader import FirstReader, FirstReading
from ledger.importers.format import Conversation, Format
from ledger.importers.items import Call, Item, Omitted
from ledger.importers.jsonvalues import Malformed
from ledger.importers.labels import label, merged
from ledger.importers.records import Broken, Place, Record
from ledger.importers.spool import Origin, Spool
from ledger.importers.thread import likeness
from ledger.importers.traces.conventions.table import kind_of, labels_of
from ledger.importers.traces.spans import whole_spans
from projections.events.encoding import bytes_of
from projections.events.traces import SpanReceived
from projections.exactjson import Json


@dataclass(frozen=True)
class Transcript:
    origin: Origin
    conversation: Conversation
    # What release 1.0 made of the same records.
    first_readings: list[FirstReading]

    @property
    def size(self) -> int:
        return len(self.conversation.items)


@dataclass(frozen=True)
class Spans:
    """One trace."""

    origin: Origin
    spans: list[SpanReceived]
    # Release 1.0 took the messages in some tracers' exports for conversations.
    first_readings: list[FirstReading]


@dataclass(frozen=True)
class Traces:
    """Those of one thread, or one that has none."""

    traces: list[Spans]

    @property
    def origin(self) -> Origin:
        return self.traces[0].origin

    @property
    def size(self) -> int:
        return sum(len(each.spans) for each in self.traces)


class Gathering:
    def __init__(self, spool: Spool, first: FirstReader | None = None) -> None:
        self.skipped: Counter[str] = Counter()
        # How many things worth recording have been found.
        self.found = 0
        self._spool, self._first = spool, first
        self._files = self._records = self._opened = 0
        self._logs: dict[int, Format] = {}
        self._twins: Counter[int] = Counter()
        self._spoiled: set[int] = set()
        self._relevant: set[int] = set()
        # For each trace that names a thread: when the earliest span that does so began, and the thread.
        self._threads: dict[int, tuple[int, str]] = {}

    def next_file(self) -> None:
        self._files += 1
        self._opened = 0
        if self._first:
            self._first.next_file()

    def next_record(self, record: Record | Broken) -> None:
        self._records += 1
        if self._first:
            self._first.take(record, self._mark)

    def add(
        self, place: Place, own: Format, found: Conversation | Exchange | SpanReceived, source: Json
    ) -> None:
        """`source` is the part of the latest record that it was read from."""
        if isinstance(found, SpanReceived):
            self._span(place, own.name, found, source)
        elif isinstance(found, Exchange):
            self._exchange(place, found, source)
        elif not self._sound(found):
            return
        elif found.example:
            self._example(place, own, found, source)
        else:
            keys = [f"turns {self._files} {found.id!r} {label(found.labels, 'subject')!r}"] * found.turns
            if not (group := self._spool.find(keys)):
                group = self._open(place, own.name, found.id)
                self._spool.file(group, keys)
            self._add(group, replace(found, holder=None), source)

    def log(self, place: Place, own: Format, array: int, session: str | None) -> int:
        """The group for a session's lines."""
        keys = self._session_keys(own, array, session)
        if not (group := self._spool.find(keys)):
            self._spool.file(group := self._open(place, own.name, None), keys)
            self._logs[group] = own
        return group

    def name_log(self, group: int, own: Format, array: int, session: str) -> int:
        """The group that goes on from lines which named no session, and may have been begun elsewhere."""
        keys = self._session_keys(own, array, session)
        if begun := self._spool.find(keys):
            self._spool.move(group, begun)
            del self._logs[group]
            return begun
        self._spool.file(group, keys)
        return group

    def unite(self, group: int, own: Format, array: int, session: str) -> None:
        """Another session's lines belong in this group too: those that were read, and those to come."""
        keys = self._session_keys(own, array, session)
        if not (other := self._spool.find(keys)):
            self._spool.file(group, keys, only=False)
        elif other != group:
            self._spool.move(other, group)
            del self._logs[other]

    def add_line(self, group: int, value: object, source: Json) -> None:
        self._add(group, value, source)

    def spoil(self, group: int) -> None:
        self._spoiled.add(group)

    def finish(self) -> Iterator[Broken]:
        """Turn each log's lines into its conversations."""
        if self._first:
            self._first.next_file()
        for group, own in self._logs.items():
            assert own.join
            kept: list[Conversation] = []
            if group in self._spoiled:
                self.skipped["conversation with a broken message"] += 1
            else:
                try:
                    joined = list(own.join(self._spool.parts(group)))
                    self.skipped.update(each.what for each in joined if isinstance(each, Omitted))
                    kept = [each for each in joined if isinstance(each, Conversation) and self._sound(each)]
                except Malformed as error:
                    yield Broken(self._spool.origin(group).place, str(error))
            self._spool.replace(group, kept)

    def __iter__(self) -> Iterator[list[Transcript | Traces]]:
        """What there is to record, for each of the spool's groups."""
        threads: dict[str, list[int]] = {}
        for group in sorted(self._relevant & self._threads.keys()):
            threads.setdefault(self._threads[group][1], []).append(group)
        for group, (origin, parts) in enumerate(self._spool, 1):
            head = next(parts, None)
            if head is None:
                yield []
            elif isinstance(head, SpanReceived):
                self.skipped["trace with no span of a model or a tool"] += group not in self._relevant
                kin = [group] if group in self._relevant else []
                kin = threads.pop(self._threads[group][1], []) if kin and group in self._threads else kin
                yield [Traces([self._trace(each) for each in kin])] if kin else []
            else:
                whole = (
                    [_of_exchanges(chain([head], parts))] if isinstance(head, Exchange) else [head, *parts]
                )
                whole = stretches.joined(whole) if whole[0].turns else whole
                readings = self._readings(group)
                yield [_transcript(origin, each, readings) for each in whole]

    def _trace(self, group: int) -> Spans:
        return Spans(self._spool.origin(group), list(self._spool.parts(group)), self._readings(group))

    def _readings(self, group: int) -> list[FirstReading]:
        return self._first.readings(self._spool.marks(group)) if self._first else []

    def _mark(self, source: Json) -> str:
        """Tells one part of the latest record from all else that is read."""
        return f"{self._records} {id(source)}"

    def _session_keys(self, own: Format, array: int, session: str | None) -> list[str]:
        within = "" if own.across_files else f"{self._files} {array}"
        return [] if session is None else [f"log {own.name} {within} {session}"]

    def _open(self, place: Place, name: str, given: str | None) -> int:
        self._opened += 1
        return self._spool.open(Origin(place, name, self._opened, given))

    def _add(self, group: int, part: object, source: Json) -> None:
        self._spool.add(group, part, self._mark(source) if self._first and source is not None else None)
        self.found += 1

    def _sound(self, conversation: Conversation) -> bool:
        _check_limit(conversation.items)
        if all(isinstance(item, Omitted) for item in conversation.items):
            self.skipped["empty conversation"] += 1
            return False
        return True

    def _example(self, place: Place, own: Format, found: Conversation, source: Json) -> None:
        """One that repeats another of its file, or a start of it, is told from that one by a count."""
        digest, links = sha256(ascii((self._files, found.labels)).encode()), []
        for item in found.items:
            digest.update(ascii(likeness(item)).encode())
            links.append(digest.hexdigest()[:32])
        twin = self._spool.find([f"holds {links[-1]}", *(f"ends {link}" for link in links)])
        group = self._open(place, own.name, found.id)
        if twin:
            self._twins[twin] += 1
            found = replace(found, labels=(("id", f"repeat {self._twins[twin]}"), *found.labels))
        else:
            self._spool.file(group, [f"ends {links[-1]}", *(f"holds {link}" for link in links)])
        self._add(group, found, source)

    def _exchange(self, place: Place, exchange: Exchange, source: Json) -> None:
        _check_limit([*exchange.request, *exchange.response])
        if not exchange.request and not exchange.stateful:
            self.skipped["request with no messages"] += 1
            return
        group = self._spool.find(exchanges.beginnings(exchange))
        group = group or self._open(place, exchange.format, exchange.conversation)
        self._add(group, exchange, source)
        self._spool.file(group, exchanges.ends(exchange))

    def _span(self, place: Place, name: str, span: SpanReceived, source: Json) -> None:
        key = [f"trace {span.trace}"]
        if not (group := self._spool.find(key)):
            self._spool.file(group := self._open(place, name, span.trace), key)
        self._spool.add(group, span, self._mark(source) if self._first else None)
        (alone,) = whole_spans([span])
        if thread := label(labels_of(alone), "thread"):
            self._threads[group] = min(self._threads.get(group, (alone.start, thread)), (alone.start, thread))
        if group in self._relevant or kind_of(alone):
            self._relevant.add(group)
            self.found += 1


def _of_exchanges(logged: Iterator[Exchange]) -> Conversation:
    held: list[Exchange] = []

    def noted() -> Iterator[Exchange]:
        for exchange in logged:
            held.append(replace(exchange, request=[], response=[]))
            yield exchange

    items = exchanges.joined(noted())
    labels = merged(*(each.labels for each in held))
    return Conversation(items, held[0].conversation or label(labels, "thread"), labels=labels)


def _transcript(origin: Origin, conversation: Conversation, readings: list[FirstReading]) -> Transcript:
    origin = replace(origin, format=conversation.dialect or origin.format, id=conversation.id)
    return Transcript(origin, replace(conversation, items=attributed(conversation.items)), readings)


def _check_limit(items: list[Item]) -> None:
    for item in items:
        text = item.arguments if isinstance(item, Call) else getattr(item, "text", None)
        if text and len(text) > MAX_CONTENT // 4 and len(bytes_of(text)) > MAX_CONTENT:
            raise Malformed(f"a message or a result is over the limit of {MAX_CONTENT >> 20} MiB")
