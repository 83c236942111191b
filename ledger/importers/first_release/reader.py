"""Which records 1.0 took for one conversation, and the chain of hashes by which it knew each."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256

from ledger.importers.first_release import exchanges
from ledger.importers.first_release.exchanges import IDS, Exchange, exchange_of, is_exchange, is_request
from ledger.importers.first_release.steps import Step, instructions_of, is_message, steps_of
from ledger.importers.jsonvalues import Malformed, as_list, as_object, first, objects, parsed, word
from ledger.importers.records import Broken, Place, Record
from ledger.importers.spool import Origin, Spool
from projections.events.encoding import bytes_of
from projections.exactjson import Json

_DEEPEST_WRAPPER = 4
_LISTS = ("messages", "traj", "trajectory", "conversation", "transcript", "history", "input")
_BROKEN = Step("gap", "message")


@dataclass(frozen=True)
class FirstReading:
    """One conversation, as 1.0 would have recorded it."""

    id: str | None
    steps: list[Step]

    @cached_property
    def links(self) -> list[bytes]:
        """The hash of each of its beginnings."""
        digest, links = sha256(framed(self.id)), []
        for kind, text, tool, call_id, time in self.steps:
            fields = {
                "answer": (kind, text, time),
                "call": (kind, tool, text, call_id, time),
                "result": (kind, call_id, text, time),
                "gap": (kind, text),
            }.get(kind, ("message", kind, text, time))
            digest.update(b"".join(map(framed, fields)))
            links.append(digest.digest())
        return links


def framed(text: str | None) -> bytes:
    data = bytes_of(text or "")
    return b"-" if text is None else b"%d:" % len(data) + data


@dataclass
class _Loose:
    array: int
    id: str | None
    steps: list[Step] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)


class FirstReader:
    """It passes over what 1.0 refused, as `--keep-going` did. A mark stands for a part of a record."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._loose: _Loose | None = None
        self._fault: int | None = None
        # It may have made one conversation of a whole file of today's.
        self._reading = lru_cache(4)(self._read)

    def next_file(self) -> None:
        self._close()
        self._fault = None

    def take(self, record: Record | Broken, mark: Callable[[Json], str]) -> None:
        with suppress(Malformed):
            if isinstance(record, Record):
                return self._take(record, mark)
        if self._loose and self._loose.array != record.array:
            self._close()
        self._fault = record.array
        return None

    def readings(self, marks: Iterable[str]) -> list[FirstReading]:
        """Those that were made from any of these parts of records."""
        return [each for each in map(self._reading, self._spool.marked(marks)) if each.steps]

    def _read(self, group: int) -> FirstReading:
        parts = list(self._spool.parts(group))
        steps = exchanges.joined(parts) if isinstance(parts[0], Exchange) else parts[0]
        return FirstReading(self._spool.origin(group).id, [step for step in steps if step.kind != "omitted"])

    def _take(self, record: Record, mark: Callable[[Json], str]) -> None:
        value, loose = record.value, self._loose
        within = loose is not None and loose.array == record.array
        if is_message(value):
            given = word(as_object(value), *IDS)
            if loose and not (within and given in (None, loose.id or given)):
                self._close()
            loose = self._loose = self._loose or _Loose(record.array, given)
            loose.id = loose.id or given
            if self._fault == record.array == 0:
                loose.steps.append(_BROKEN)
                self._fault = None
            loose.marks.append(mark(value))
            loose.steps += steps_of([value])
            return
        stray = not (isinstance(value, list) or _wrapped(value) or is_exchange(value))
        note = word(as_object(value), "type") not in (None, "user", "assistant", "message")
        if stray and within and record.array:
            raise Malformed
        if not (stray and note and (within or not record.array)):
            self.next_file()
            self._whole([value], mark)

    def _close(self) -> None:
        loose, self._loose = self._loose, None
        if loose and not (loose.array and loose.array == self._fault):
            self._spool.add(self._open(loose.id), loose.steps, *loose.marks)

    def _whole(self, path: list[Json], mark: Callable[[Json], str]) -> None:
        """`path` ends with the value, after those that it lies within."""
        value, marks = path[-1], [mark(each) for each in path]
        holder = as_object(value)
        given = word(holder, *IDS)
        if is_exchange(holder) or is_request(holder):
            exchange = exchange_of(holder)
            if exchange.request or exchange.stateful:
                group = self._spool.find(exchanges.beginnings(exchange)) or self._open(exchange.conversation)
                self._spool.add(group, exchange, *marks)
                self._spool.file(group, exchanges.ends(exchange))
        elif lists := _completed(value, _lists(value, is_message)):
            for source, steps in [
                (source, instructions_of(holder) + steps_of(each)) for source, each in lists
            ]:
                self._spool.add(self._open(given), steps, mark(source), *marks)
        elif lists := _lists(value, is_exchange):
            for source, logged in lists:
                found = [exchange_of(each) for each in objects(logged, "")]
                group = self._open(given or found[0].conversation)
                self._spool.add(group, exchanges.joined(found), *map(mark, (source, *logged)), *marks)
        elif [] not in (value, holder.get("messages")):
            if len(path) > _DEEPEST_WRAPPER or not (inner := _wrapped(value)):
                raise Malformed
            for each in inner:
                self._whole([*path, each], mark)

    def _open(self, given: str | None) -> int:
        return self._spool.open(Origin(Place("", 0), "", 0, given))


def _lists(value: Json, fits: Callable[[Json], bool]) -> list[tuple[Json, list[Json]]]:
    """Each list of such things, after the value that holds it, which may be its JSON text."""
    members = [(each, parsed(each) if key in _LISTS else each) for key, each in as_object(value).items()]
    return [
        (source, as_list(each))
        for source, each in [(value, value), *members]
        if any(map(fits, as_list(each)))
    ]


def _completed(value: Json, lists: list[tuple[Json, list[Json]]]) -> list[tuple[Json, list[Json]]]:
    holder = as_object(value)
    prompt, completion = holder.get("prompt"), holder.get("completion")
    if [each for _, each in lists] in ([prompt, completion], [completion, prompt]):
        return [(value, [*as_list(prompt), *as_list(completion)])]
    reply = first(holder, "response", "completion", "output")
    if isinstance(reply, str) and len(lists) == 1:
        ((source, messages),) = lists
        if [step.kind for step in steps_of(messages)[-1:]] != ["answer"]:
            return [(source, [*messages, {"role": "assistant", "content": reply}])]
    return lists


def _wrapped(value: Json) -> list[Json]:
    def holds(each: Json, depth: int) -> bool:
        members = each.values() if isinstance(each, dict) else as_list(each)[:1]
        deeper = depth < _DEEPEST_WRAPPER and any(holds(member, depth + 1) for member in members)
        return deeper or (depth > 1 and is_message(each))

    if isinstance(value, list):
        return value if holds(value, 0) else []
    return [member for member in as_object(value).values() if holds(member, 1)]
