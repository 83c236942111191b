"""Puts the work of sub-agents, which a program logs apart, into the conversation that they served."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ledger.importers.authorship import UNSEEN_WORK
from ledger.importers.items import Gap, Item, Omitted, scoped
from projections.events.conversation import Missing

_UNSEEN = Gap(Missing.RESULT, UNSEEN_WORK)
_DEEPEST = 32


@dataclass(frozen=True)
class Reply:
    """Stands just before what an agent is told of a sub-agent's work."""

    agent: str
    time: str | None = None


Step: TypeAlias = Item | Reply


def scope_of(agent: str) -> str:
    return agent.removeprefix("/root/").replace("/", "-")


def woven(steps: list[Step], agents: Mapping[str, list[Step]]) -> list[Item]:
    """Work goes where it was reported, so that it supports no earlier answer. What never was comes last.

    An agent that replies several times has its work divided by the times, which must be written alike.
    """
    waiting = {agent: deque(work) for agent, work in agents.items()}
    every = (step for work in (steps, *agents.values()) for step in work)
    replies = Counter(step.agent for step in every if isinstance(step, Reply))

    def done(agent: str, until: str | None, depth: int) -> list[Item]:
        work, taken = waiting[agent], []
        while work and (until is None or isinstance(work[0], Omitted) or (work[0].time or "") <= until):
            taken.append(work.popleft())
        return scoped(told(taken, depth + 1), scope_of(agent))

    def told(some: Iterable[Step], depth: int) -> Iterator[Item]:
        for step in some:
            if not isinstance(step, Reply):
                yield step
            elif step.agent not in waiting or depth > _DEEPEST:
                yield _UNSEEN
                waiting.setdefault(step.agent, deque())
            else:
                replies[step.agent] -= 1
                yield from done(step.agent, step.time if replies[step.agent] else None, depth)

    items = list(told(steps, 0))
    for agent in sorted(agents, key=lambda each: replies[each]):
        items += done(agent, None, 0)
    return items
