"""A session's lines, by the agent that wrote them, with each sub-agent tied to the call that began it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ledger.importers.format import Conversation
from ledger.importers.formats.claude_code.lines import items_in
from ledger.importers.formats.claude_code.tree import Branch, Tree
from ledger.importers.items import ABANDONED, EARLIER, UNPROMPTED, Call, Gap, Item, Omitted, Result, Said
from ledger.importers.jsonvalues import Object, as_list, as_object, first, parsed, word
from ledger.importers.labels import labelled, merged
from ledger.importers.sub_agents import Reply, Step, scope_of, woven
from projections.events.conversation import Role

_DELEGATING = ("Task", "Agent")
_TASK = re.compile(r"<task[-_]id>([^<]++)</task[-_]id>")
# What the client adds to a reply, for the model to pass to other tools.
_HANDLES = re.compile(r"^(?:agentId|output_file): \S+", re.MULTILINE)
# It stands among the lines for one that was broken.
_BROKEN: Object = {"type": "user", "isMeta": True}


class _Session:
    def __init__(self, lines: Iterator[Object | Gap]) -> None:
        self.main = Tree()
        self.trees: dict[str, Tree] = defaultdict(Tree)
        # The sub-agent that each call began, by the call's id; and the calls that did not wait for theirs.
        self.begun: dict[str | None, str] = {}
        self._detached: set[str | None] = set()
        self._owners: dict[str | None, str] = {}
        self._agent: str | None = None
        progress: dict[str, Tree] = defaultdict(Tree)
        for line in lines:
            if isinstance(line, Gap):
                (self.trees[self._agent] if self._agent else self.main).add(_BROKEN)
                continue
            self._agent = self._agent_of(line)
            (self.trees[self._agent] if self._agent else self.main).add(line)
            self._note_result(line)
            data = as_object(line.get("data"))
            if (agent := word(data, "agentId")) and (inner := as_object(data.get("message"))):
                self.begun.setdefault(word(line, "parentToolUseID"), agent)
                progress[agent].add({**inner, "parentUuid": ""})
        # Reports of progress repeat part of a sub-agent's own file.
        self.trees = progress | self.trees
        self._match_prompts()

    def steps(self, branch: Branch) -> list[Step]:
        steps: list[Step] = [EARLIER] if branch.cut else []
        tools: dict[str | None, str] = {}
        for item in items_in(branch.lines):
            if isinstance(item, Call):
                tools[item.id] = item.tool
            steps += self._reported(item, tools)
        return steps

    def _reported(self, item: Item, tools: dict[str | None, str]) -> list[Step]:
        """The item, and where it reports a sub-agent's work, the place for that."""
        if isinstance(item, Said) and item.text.lstrip().startswith("<teammate-message"):
            return [replace(item, role=Role.ASSISTANT)]
        if isinstance(item, Said) and item.text.lstrip().startswith("<task-notification>"):
            if agent := self._task_in(item.text):
                return [Reply(agent, item.time), replace(item, role=Role.ASSISTANT)]
            return [replace(item, role=Role.SYSTEM)]
        if not isinstance(item, Result) or item.text is None:
            return [item]
        tool, agent = tools.get(item.call_id), self.begun.get(item.call_id)
        if tool in ("TaskOutput", "AgentOutputTool"):
            agent = agent or self._task_in(item.text)
        elif tool in _DELEGATING and not item.failed:
            agent = agent or item.call_id or tool
        if agent is None:
            return [item]
        handles = "\n".join(_HANDLES.findall(item.text))
        work: list[Step] = [] if item.call_id in self._detached else [Reply(agent, item.time)]
        reply = replace(item, from_scope=scope_of(agent))
        return [*work, reply, *([Said(Role.SYSTEM, handles, item.time)] if handles else [])]

    def _task_in(self, text: str) -> str | None:
        """A task may also be a command that ran in the background."""
        task = found[1] if (found := _TASK.search(text)) else None
        return task if task in self.trees or task in self.begun.values() else None

    def _agent_of(self, line: Object) -> str | None:
        if call := word(line, "parent_tool_use_id"):
            return self.begun.setdefault(call, word(line, "agent_id") or call)
        if not line.get("isSidechain"):
            return None
        # Early releases name no agent, so a sidechain is known by its first line.
        parent = word(line, "parentUuid", "logicalParentUuid")
        follows = self._agent if parent or line.get("type") != "user" else None
        agent = word(line, "agentId") or self._owners.get(parent) or follows or word(line, "uuid") or "agent"
        return self._owners.setdefault(word(line, "uuid") or agent, agent)

    def _note_result(self, line: Object) -> None:
        outcome = as_object(first(line, "toolUseResult", "tool_use_result"))
        if agent := word(outcome, "agentId"):
            for call in filter(None, (word(block, "tool_use_id") for block in _blocks(line))):
                agent = self.begun.setdefault(call, agent)
                if outcome.get("status") == "async_launched":
                    self._detached.add(call)

    def _match_prompts(self) -> None:
        """Where no line says which call began a sub-agent, its first message is that call's prompt."""
        known, unclaimed = set(self.begun.values()), defaultdict(list)
        for agent, tree in self.trees.items():
            if agent not in known:
                said = (item for item in items_in(tree.lines[:3]) if isinstance(item, Said))
                unclaimed[next((each.text for each in said if each.role is Role.USER), "")].append(agent)
        for tree in (self.main, *self.trees.values()) if unclaimed else ():
            for block in (block for line in tree.lines for block in _blocks(line)):
                agents = unclaimed.get(word(as_object(parsed(block.get("input"))), "prompt") or "\0")
                if agents and self.begun.get(word(block, "id")) not in self.trees:
                    self.begun[word(block, "id")] = agents.pop(0)


def conversations(lines: Iterator[Object | Gap]) -> Iterator[Conversation | Omitted]:
    session = _Session(lines)
    branches = session.main.live()
    live = {agent: tree.live() for agent, tree in session.trees.items()}
    held = sum(len(tree.lines) for tree in (session.main, *session.trees.values()))
    kept = sum(len(branch.lines) for some in (branches, *live.values()) for branch in some)
    yield from [ABANDONED] * (held - kept)
    work = {agent: [step for each in some for step in session.steps(each)] for agent, some in live.items()}
    told = [(branch.lines, steps) for branch in branches if _speaks(steps := session.steps(branch))]
    if not told:
        lines_of_all = [line for tree in session.trees.values() for line in tree.lines]
        yield _conversation(lines_of_all, woven([], work))
        return
    for number, (own, steps) in enumerate(told, 1):
        agents = _taken(steps, work, session.begun)
        for agent in list(work) if number == len(told) else ():
            if agent in session.begun.values():
                yield ABANDONED
            elif any(isinstance(step, Call) for step in work[agent]):
                agents[agent] = work[agent]
            else:
                # Such as its warming of a cache, or its suggestion of the next prompt.
                yield Omitted("exchange that the client had with a model")
        streamed = any("parent_tool_use_id" in line for line in own)
        prompted = any(isinstance(step, Said) and step.role is Role.USER for step in steps)
        yield _conversation(own, woven([UNPROMPTED, *steps] if streamed and not prompted else steps, agents))


def _taken(
    steps: list[Step], work: dict[str, list[Step]], begun: dict[str | None, str]
) -> dict[str, list[Step]]:
    """Takes out of `work` the sub-agents that these steps began or heard from, and theirs."""
    taken, pending = {}, [steps]
    while pending:
        for step in pending.pop():
            agent = begun.get(step.id) if isinstance(step, Call) else getattr(step, "agent", None)
            if agent in work:
                taken[agent] = work.pop(agent)
                pending.append(taken[agent])
    return taken


def _speaks(steps: list[Step]) -> bool:
    return any(
        not isinstance(step, Omitted | Gap) and getattr(step, "role", None) != "system" for step in steps
    )


def _conversation(lines: list[Object], items: list[Item]) -> Conversation:
    session = next(filter(None, (word(line, "sessionId", "session_id") for line in lines)), None)
    models = {word(as_object(line.get("message")), "model"): None for line in lines}
    labels = merged(
        labelled(thread=session), *(labelled(model=each) for each in models if each != "<synthetic>")
    )
    return Conversation(items, session, labels=labels, unique=bool(session))


def _blocks(line: Object) -> Iterator[Object]:
    return map(as_object, as_list(as_object(line.get("message")).get("content")))
