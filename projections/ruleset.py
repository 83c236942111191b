"""What a rule set is, and all that it is allowed to see."""

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from projections.events.base import Body, Event, Verdict
from projections.events.conversation import ResultServed
from projections.events.runs import RunOpened


class Refused(ValueError):
    """The rules forbid this event here. A writer records nothing; replay fails on a log that holds it."""


class RunContext(Protocol):
    """The run, as it stood just before the event being folded."""

    @property
    def run(self) -> str:
        """The run's id."""

    @property
    def opened(self) -> RunOpened: ...

    @property
    def versions(self) -> Mapping[str, int]:
        """The version of each rule set that is in force."""

    def earlier(self, index: int) -> Event[Body] | None:
        """An earlier input of this run. Recorded verdicts are never shown: replay must not rely on them."""

    def result(self, receipt: str) -> Event[ResultServed] | None:
        """The earlier result of this run that has this receipt id."""


class RuleSet(Protocol):
    """One version of one rule set, folding one run. It is made from a RunContext."""

    @property
    def reads(self) -> frozenset[str]:
        """The event types that its state is folded from. It is given every one of them, in order."""

    def step(self, event: Event[Body]) -> Verdict | None:
        """Fold an event that it reads or judges, and give the verdict that the event calls for, if any.

        Raises Refused, before changing any state, and nothing else whatever the event holds.
        """


@runtime_checkable
class Absorbing(Protocol):
    """A rule set whose state costs much less than its verdicts, for catching up with a long run."""

    def absorb(self, event: Event[Body]) -> None:
        """Change state and refuse exactly as `step` does, without working out the verdict."""


@runtime_checkable
class Preparing(Protocol):
    """A rule set that can do the slow part of a verdict before the event has an index."""

    def prepare(self, body: Body) -> None:
        """Make `step` quick if this body comes next. It changes no verdict, whatever does come next."""
