"""Stretches of one conversation, each of which may be all of it so far or only the turns that are new."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from ledger.importers.format import Conversation
from ledger.importers.items import Item, Omitted, Said
from ledger.importers.labels import merged
from ledger.importers.thread import likeness
from projections.events.conversation import Role


class Stretch:
    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items: list[Item] = []
        # The likeness of each turn. Clients put the system prompt before every stretch, so that is no turn.
        self.turns: list[Hashable] = []
        self._prompts: set[Hashable] = set()
        for item in items:
            self._add(item)

    def go_on(self, more: "Stretch", repeated: int | None = None) -> None:
        """Add another but for its `repeated` first turns: by default, as many as this one ends with."""
        if repeated is None:
            lengths = range(min(len(self.turns), len(more.turns)), 0, -1)
            fitting = (
                n for n in lengths if self.turns[-n] == more.turns[0] and self.turns[-n:] == more.turns[:n]
            )
            repeated = next(fitting, 0)
        for item in more.items:
            if _is_system(item):
                if likeness(item) not in self._prompts:
                    self._add(item)
            elif repeated:
                repeated -= not isinstance(item, Omitted)
            else:
                self._add(item)

    def holds(self, part: "Stretch") -> bool:
        """Whether it has all that the other has, in order."""
        rest = iter(self.turns)
        return part._prompts <= self._prompts and all(turn in rest for turn in part.turns)

    def shared_start(self, other: "Stretch") -> int:
        pairs = enumerate(zip(self.turns, other.turns, strict=False))
        return next((at for at, (one, two) in pairs if one != two), min(len(self.turns), len(other.turns)))

    def _add(self, item: Item) -> None:
        self.items.append(item)
        if _is_system(item):
            self._prompts.add(likeness(item))
        elif not isinstance(item, Omitted):
            self.turns.append(likeness(item))


def joined(records: Iterable[Conversation]) -> list[Conversation]:
    """One conversation, and one more for each record that opens as an earlier did and then differs."""
    heads: list[Conversation] = []
    branches: list[Stretch] = []
    for record in records:
        told = Stretch(record.items)
        shared, at = max(((each.shared_start(told), at) for at, each in enumerate(branches)), default=(0, -1))
        if at < 0 or 0 < shared < min(len(told.turns), len(branches[at].turns)):
            heads.append(record)
            branches.append(told)
        else:
            branches[at].go_on(told, shared or None)
            heads[at] = replace(heads[at], labels=merged(heads[at].labels, record.labels))
    return [replace(head, items=branch.items) for head, branch in zip(heads, branches, strict=True)]


def _is_system(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.SYSTEM
