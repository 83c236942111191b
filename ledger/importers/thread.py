"""One conversation as it is pieced together: each result tied to its call, and repeated history kept once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from ledger.importers.items import Answer, Call, Gap, Item, Omitted, Result, Said
from projections.events.conversation import Role

# The ways in which a copy of a call is recognised, the surest first.
_LIKENESSES: tuple[Callable[[Call], Hashable], ...] = (
    lambda call: (call.scope, call.id, call.request),
    lambda call: call.id and (call.scope, call.id, call.tool),
    lambda call: (call.scope, call.request),
)


def likeness(item: Item) -> Hashable:
    """What stays the same when a client sends an item again as history."""
    match item:
        case Said():
            return item.role.value, "".join(item.text.split()), item.scope
        case Answer():
            return "answer", "".join(item.text.split()), item.scope
        case Call():
            return "call", item.request, item.scope
        case Result():
            return "result", item.call_id, item.text, item.scope
        case Gap():
            return "gap", item.missing.value, item.detail, item.tool
        case Omitted():
            return "omitted", item.what


class Thread:
    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items: list[Item] = []
        # By position: every call, and the result of each that has one.
        self.calls: dict[int, Call] = {}
        self.results: dict[int, int] = {}
        # Each call that awaits its result, with the position of the first call made along with it.
        self._waiting: dict[int, int] = {}
        self._held: Counter[Hashable] = Counter()
        for item in items:
            self.add(item)

    def add(self, item: Item) -> int:
        """Add an item that is known to be new, and give its position."""
        position = len(self.items)
        if isinstance(item, Call):
            self.calls[position] = item
            self._waiting[position] = self._waiting.get(position - 1, position)
        elif isinstance(item, Result):
            call = self._call_of(item) if item.call is None else item.call
            if call is not None:
                item = replace(item, call=call, tool=self.calls[call].tool, scope=self.calls[call].scope)
                self.results[call] = position
                self._waiting.pop(call, None)
        self._held[likeness(item)] += 1
        self.items.append(item)
        return position

    def holds(self, item: Item) -> bool:
        return self._held[likeness(item)] > 0

    def waiting(self) -> list[int]:
        """The calls that have no result, not even a missing one."""
        return list(self._waiting)

    def result_of(self, call: int) -> Result | None:
        result = self.items[self.results[call]] if call in self.results else None
        return result if isinstance(result, Result) else None

    def offer(self, call: int, result: Result) -> None:
        """Add a call's result, unless one is held that says as much."""
        held = self.result_of(call)
        if held is None or (held.text is None and result.text is not None):
            self.add(replace(result, call=call))

    def repeat(self, history: Sequence[Item], *, whole: bool = False) -> None:
        """Add whatever is new in another telling of the conversation.

        Unless it is `whole` it may have lost its start. If it is, it has each held call in some form.
        """
        told = Thread(history)
        places = self._places(
            told.calls, (*_LIKENESSES, lambda call: (call.scope, call.tool)) if whole else _LIKENESSES
        )
        seen: Counter[Hashable] = Counter()
        for position, item in enumerate(told.items):
            if isinstance(item, Call):
                if position not in places:
                    places[position] = self.add(item)
            elif isinstance(item, Result) and item.call is not None:
                self.offer(places[item.call], item)
            else:
                seen[key := likeness(item)] += 1
                if seen[key] > self._held[key] + self._held_as_answer(item):
                    self.add(item)

    def request(self, history: Sequence[Item]) -> None:
        """Add what is new in a request to the model."""
        before = len(self.items)
        self.repeat(history)
        last = history[-1] if history else None
        # A user may well say "yes" twice, and the first may have dropped out of the history.
        asks = isinstance(last, Said) and last.role is Role.USER
        if last and asks and len(self.items) == before and isinstance(self.items[-1], Answer):
            self.add(last)

    def _held_as_answer(self, item: Item) -> int:
        spoken = isinstance(item, Said) and item.role is Role.ASSISTANT
        if spoken and isinstance(item, Said):
            return self._held[likeness(Answer(item.text, scope=item.scope))]
        return 0

    def _places(
        self, told: dict[int, Call], likenesses: Sequence[Callable[[Call], Hashable]]
    ) -> dict[int, int]:
        """Where each of these calls is already held. Of equal calls, a shortened history has the latest."""
        places: dict[int, int] = {}
        for key_of in likenesses:
            taken = set(places.values())
            held, wanted = defaultdict(list), defaultdict(list)
            for position, call in told.items():
                if position not in places and (key := key_of(call)):
                    wanted[key].append(position)
            for position, call in self.calls.items() if wanted else ():
                if position not in taken:
                    held[key_of(call)].append(position)
            for key, positions in wanted.items():
                places.update(zip(positions, held[key][-len(positions) :], strict=False))
        return places

    def _call_of(self, result: Result) -> int | None:
        """Ids repeat in real files, so it is the first that fits among the calls that were made last."""
        waiting = [(at, self.calls[at]) for at in self._waiting if self.calls[at].scope == result.scope]
        fitting = [position for position, call in waiting if call.id == result.call_id]
        fitting = fitting or [position for position, call in waiting if not (call.id and result.call_id)]
        named = [position for position in fitting if result.tool in (None, self.calls[position].tool)]
        fitting = named or [p for p in fitting if result.call_id and self.calls[p].id == result.call_id]
        return min(fitting, key=lambda position: (-self._waiting[position], position), default=None)
