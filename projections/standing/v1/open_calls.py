"""Calls that have no result yet."""

from bisect import bisect_left, insort
from collections.abc import Hashable
from dataclasses import dataclass, field

from projections.events.standing import CallAction, SchemaOutcome
from projections.exactjson import Json
from projections.standing.v1.outcome import MAX_REASONS, Tally


@dataclass(slots=True)
class OpenCall:
    index: int
    tool: str
    # The same for a request of the same tool with the same arguments.
    key: bytes
    turn: int
    validated: SchemaOutcome | None
    action: CallAction = CallAction.RUN
    tally: Tally = field(default_factory=Tally)
    # The arguments that the user is being asked about. With none, a call that waits needs approval.
    asking: tuple[str, ...] = ()
    answers: dict[str, Json] = field(default_factory=dict)
    # What defaults and answers added to its arguments, when it last met the gate.
    supplied: str | None = None
    # The index of each decision about it.
    answered: int | None = None
    approved: int | None = None
    declined: int | None = None

    def expects_result(self, retrospective: bool) -> bool:
        return retrospective or self.action is CallAction.RUN


class OpenCalls:
    """Those of a turn, grouped by tool and by what the checks said.

    A verdict keeps few reasons of a code, so an answer need not look at every call of a model that loops.
    """

    def __init__(self) -> None:
        self._calls: dict[int, tuple[OpenCall, Hashable]] = {}
        self._groups: dict[Hashable, list[int]] = {}

    def __contains__(self, index: int) -> bool:
        return index in self._calls

    def put(self, call: OpenCall) -> None:
        """Add a call, or file it again after a change."""
        self.discard(call.index)
        tally = call.tally
        codes = (tuple(each.code for each in found) for found in (tally.reasons, tally.notes))
        group = (call.tool, call.action, tuple(tally.dispositions.items()), *codes)
        self._calls[call.index] = call, group
        insort(self._groups.setdefault(group, []), call.index)

    def discard(self, index: int) -> None:
        if index in self._calls:
            _, group = self._calls.pop(index)
            indexes = self._groups[group]
            del indexes[bisect_left(indexes, index)]
            if not indexes:
                del self._groups[group]

    def latest(self) -> list[OpenCall]:
        """The last few of each group, oldest first."""
        indexes = sorted(index for group in self._groups.values() for index in group[-MAX_REASONS:])
        return [self._calls[index][0] for index in indexes]
