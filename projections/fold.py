"""A run's state, and the verdict that an event calls for. Recording and replay both call `Fold.step`.

A fold holds no bodies. It reads earlier events through `History`, and only when a verdict needs them, so
appending to a long run costs the same as appending to a short one.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Protocol, cast

from projections.events.base import Body, Event, Input, Verdict
from projections.events.catalogue import NewerRelease
from projections.events.conversation import ResultServed, receipt_id, receipt_index
from projections.events.runs import RunOpened, VersionsRaised
from projections.ruleset import Absorbing, Preparing, Refused, RuleSet
from projections.versions import RULE_SETS, check_together, check_understood

_RULES_DECLARED = "rules.declared"
# The events that decide which later ones call for a verdict, and under which version.
_CONTROL = frozenset({RunOpened.TYPE, VersionsRaised.TYPE, _RULES_DECLARED})
_VERSION = re.compile(r"([a-z]+)/([1-9][0-9]{0,5})")


class History(Protocol):
    """The recorded events of one run."""

    def event(self, index: int) -> Event[Body] | None:
        """The event at this index of the log, if it belongs to the run."""

    def events(self, types: Collection[str], after: int, before: int) -> Iterable[Event[Body]]:
        """The run's events of these types, strictly between two indexes, in order."""


def same_input(one: Body, other: Body) -> bool:
    """Whether every rule takes them alike. None reads an idempotency key."""
    return type(one) is type(other) and vars(one) | {"once": None} == vars(other) | {"once": None}


class Fold:
    """Also the RunContext of its rule sets."""

    def __init__(self, run: str, history: History) -> None:
        self.run = run
        self._history = history
        self._opened: RunOpened | None = None
        self._versions: dict[str, int] = {}
        self._ruled = False
        self._seen = -1
        self._horizon = -1
        # Each rule set in use, with the index up to which it has been folded.
        self._rule_sets: dict[str, tuple[RuleSet, int]] = {}
        # The event after which `prepare` was last called, and what a rule set with no state said then.
        self._prepared = -1
        self._ahead: tuple[Body, Verdict] | None = None

    def catch_up(self, last: int) -> None:
        """Take in the run up to its event `last`, as far as others recorded it without this fold."""
        if last > self._seen:
            for event in self._history.events(_CONTROL, self._seen, last + 1):
                self._control(event.body)
            self._seen = last

    def judges(self, body: Body) -> str | None:
        """The rule set that must see this body now, if any. A result is judged only under declared rules."""
        return body.JUDGED_BY if self._ruled or not isinstance(body, ResultServed) else None

    def prepare(self, bodies: Sequence[Body]) -> None:
        """Do all the work on these inputs that needs no index or time, so that `step` has little left."""
        self._ahead = None
        for body in bodies:
            with suppress(Refused):
                if name := self.judges(body):
                    rule_set = self.rule_set(name)
                    if body is bodies[0]:
                        self._prepare(rule_set, body)
        self._prepared = self._seen

    def is_prepared(self, bodies: Sequence[Body]) -> bool:
        """Whether nothing has come since `prepare`, or these need no verdict."""
        return self._prepared == self._seen or not any(map(self.judges, bodies))

    def pass_over(self, event: Event[Body]) -> None:
        """Take in the run's next input, whose verdict another fold has given."""
        if event.body.TYPE in _CONTROL:
            self._control(event.body)
        self._seen = event.index

    def step(self, event: Event[Body]) -> Verdict | None:
        """Fold the run's next input. Raises Refused or NewerRelease."""
        body = event.body
        if body.TYPE in _CONTROL:
            self._control(body)
        if self._opened is None:
            raise Refused("a run must begin with run.opened")
        if isinstance(body, Input) and body.ADDED:
            check_understood(body, self._versions)
        verdict = None
        if name := self.judges(body):
            rule_set = self._folded(name, event.index)
            verdict = self._taken(event) or rule_set.step(event)
            self._rule_sets[name] = rule_set, event.index
        self._seen = event.index
        return verdict

    def rule_set(self, name: str) -> RuleSet:
        """A rule set's state after all that this fold has taken in."""
        return self._folded(name, self._seen + 1)

    @property
    def opened(self) -> RunOpened:
        assert self._opened is not None
        return self._opened

    @property
    def versions(self) -> Mapping[str, int]:
        return self._versions

    def earlier(self, index: int) -> Event[Body] | None:
        event = self._history.event(index) if 0 <= index < self._horizon else None
        return None if event is None or isinstance(event.body, Verdict) else event

    def result(self, receipt: str) -> Event[ResultServed] | None:
        index = receipt_index(receipt)
        event = None if index is None or receipt != receipt_id(self.run, index) else self.earlier(index)
        return cast(Event[ResultServed], event) if event and isinstance(event.body, ResultServed) else None

    def _prepare(self, rule_set: RuleSet, body: Body) -> None:
        if isinstance(rule_set, Preparing):
            rule_set.prepare(body)
        elif not rule_set.reads and (verdict := rule_set.step(Event(self._seen + 1, "", body))):
            # With no state, it has the event's own index only as `of`.
            self._ahead = body, verdict

    def _taken(self, event: Event[Body]) -> Verdict | None:
        ahead, self._ahead = self._ahead, None
        if ahead is None or self._prepared != self._seen or not same_input(ahead[0], event.body):
            return None
        return ahead[1].model_copy(update={"of": event.index})

    def _folded(self, name: str, before: int) -> RuleSet:
        if name not in self._versions:
            raise Refused(f"this run pins no version of the {name} rules")
        rule_set, after = self._rule_sets.get(name) or (RULE_SETS[name][self._versions[name]].make(self), -1)
        if rule_set.reads and after < self._seen:
            take = rule_set.absorb if isinstance(rule_set, Absorbing) else rule_set.step
            for event in self._history.events(rule_set.reads, after, before):
                self._horizon = event.index
                # An earlier version may have allowed what this one refuses.
                with suppress(Refused):
                    take(event)
        self._horizon = before
        self._rule_sets[name] = rule_set, before - 1
        return rule_set

    def _control(self, body: Body) -> None:
        if isinstance(body, RunOpened):
            if self._opened is not None:
                raise Refused("the run is already open")
            self._pin(body.versions)
            self._opened = body
        elif isinstance(body, VersionsRaised):
            self._pin(body.versions)
        else:
            self._ruled = True

    def _pin(self, versions: Iterable[str]) -> None:
        pinned = dict(self._versions)
        for rules in versions:
            match = _VERSION.fullmatch(rules)
            if not match:
                raise Refused(f"{rules!r} is not the name and version of a rule set")
            name, version = match[1], int(match[2])
            if version not in RULE_SETS.get(name, ()):
                raise NewerRelease(
                    f"{rules} is unknown to this release of claimledger; a newer one is needed"
                )
            if version < pinned.get(name, 0):
                raise Refused(f"{rules} is lower than the version that the run already has")
            pinned[name] = version
        check_together(pinned)
        self._versions = pinned
        # One rule set can call another, so all are folded afresh under the new versions.
        self._rule_sets.clear()
