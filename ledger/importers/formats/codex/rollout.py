"""One thread's lines: the items that were sent to the model, and the events that its client showed."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ledger.importers.formats.codex.events import items_told
from ledger.importers.items import (
    ABANDONED,
    COMPACTED,
    Answer,
    Call,
    Gap,
    Omitted,
    Result,
    Said,
    timed,
    working_in,
)
from ledger.importers.jsonvalues import Object, as_list, as_object, parsed, word
from ledger.importers.messages import is_message, items_of
from ledger.importers.sub_agents import Reply, Step, scope_of
from projections.events.conversation import Role

_NOTE = Omitted("record that is not a message")
_COPY = Omitted("partial or repeated copy of a message")
# What the client sends in the user's name begins no turn.
_CONTEXT = re.compile(r"\s*+(?:# AGENTS\.md|<([\w ]++)[^>]*+>.*</\1>\s*+\Z)", re.DOTALL)
_NOTICE = "<subagent_notification>"
_ASKING_AFTER = ("wait", "wait_agent", "close_agent", "resume_agent", "list_agents")


def steps_in(lines: list[Object | Gap], directory: str | None, *, delegated: bool) -> list[Step]:
    """An event repeats an item, so events count only for a speaker of whom the thread has no item."""
    sent = [[line] if isinstance(line, Gap) else _sent(line) for line in lines]
    speakers = {_speaker(step) for some in sent for step in some}
    steps: list[Step] = [Said(Role.SYSTEM, working_in(directory))] if directory else []
    for line, some in zip(lines, sent, strict=True):
        record = line if isinstance(line, dict) else {}
        kind, payload, time = record.get("type"), as_object(record.get("payload")), word(record, "timestamp")
        if kind == "compacted":
            _compact(steps, payload, time)
        elif payload.get("type") == "thread_rolled_back":
            _roll_back(steps, word(payload, "num_turns") or "")
        elif kind == "turn_context" and (moved := word(payload, "cwd")) and moved != directory:
            steps.append(Said(Role.SYSTEM, working_in(directory := moved), time))
        elif kind in ("event_msg", "item.completed"):
            told = [item for item in items_told(payload or record) if _speaker(item) not in speakers - {None}]
            steps += timed(told, time) or [_NOTE]
        else:
            steps += some or [_NOTE]
    return [_as_context(step) if delegated else step for step in _attributed(steps)]


def _as_context(step: Step) -> Step:
    """A sub-agent's user is a model, whose words are no evidence. What the client adds to them is."""
    added = isinstance(step, Said) and step.role is Role.USER and not _begins_turn(step)
    return replace(step, role=Role.SYSTEM) if added and isinstance(step, Said) else step


def _sent(line: Object) -> list[Step]:
    """The first release wrote its items bare."""
    item = as_object(line.get("payload")) if "payload" in line else line
    kind, time = word(item, "type"), word(line, "timestamp")
    if line.get("type") == "inter_agent_communication":
        item, kind = {**item, "type": "agent_message", "content": [item.get("content")]}, "agent_message"
    elif line.get("type") != "response_item" and ("payload" in line or not is_message(line)):
        return []
    if kind in ("ghost_snapshot", "other"):
        return []
    if kind in ("compaction_summary", "context_compaction"):
        return [COMPACTED]
    if kind == "image_generation_call":
        return [*timed([Call("image_generation", "{}"), Result(None, tool="image_generation")], time)]
    if as_object(line.get("metadata")).get("compaction_output"):
        return [_COPY]
    author, recipient = word(item, "author"), word(item, "recipient")
    replies = kind == "agent_message" and author and author.startswith(f"{recipient}/")
    return [*([Reply(author, time)] if replies and author else []), *items_of([item], time)]


def _speaker(step: Step) -> str | None:
    if isinstance(step, Call | Result):
        return "tool"
    if isinstance(step, Gap):
        return "tool" if step.tool else "user" if step.detail.endswith("(image)") else None
    return "model" if isinstance(step, Answer) else "user" if _begins_turn(step) else None


def _begins_turn(step: Step) -> bool:
    return isinstance(step, Said) and step.role is Role.USER and not _CONTEXT.match(step.text)


def _roll_back(steps: list[Step], turns: str) -> None:
    starts = [at for at, step in enumerate(steps) if _begins_turn(step)]
    if starts and turns.isdecimal() and (count := int(turns[:9])):
        start = starts[max(0, len(starts) - count)]
        steps[start:] = [step if isinstance(step, Omitted) else ABANDONED for step in steps[start:]]


def _compact(steps: list[Step], payload: Object, time: str | None) -> None:
    """The turns before it stay evidence. Of the history that replaces them, only what is new is kept."""
    summary = word(payload, "message")
    last = next((at for at in reversed(range(len(steps))) if not isinstance(steps[at], Omitted)), None)
    written = None if last is None else steps[last]
    if last is not None and summary and isinstance(written, Answer) and summary.endswith(written.text):
        # The model was asked for it, and its reply was logged like any other.
        steps[last] = _COPY
    held = {summary, *(step.text for step in steps if isinstance(step, Said))}
    history = items_of(list(map(as_object, as_list(payload.get("replacement_history")))), time)
    steps += [item for item in history if isinstance(item, Said) and item.text not in held]
    steps += [Said(Role.ASSISTANT, summary, time), COMPACTED] if summary else [COMPACTED]


def _attributed(steps: list[Step]) -> Iterator[Step]:
    """A sub-agent's words come back as a notice in the user's name, or from a tool that asks after it."""
    calls: dict[str | None, Call] = {}
    for step in steps:
        if isinstance(step, Call):
            calls[step.id] = step
        elif isinstance(step, Said) and step.text.startswith(_NOTICE):
            notice = as_object(parsed(step.text.removeprefix(_NOTICE).rpartition("</")[0]))
            yield Reply(word(notice, "agent_path", "agent_id") or "agent", step.time)
            step = replace(step, role=Role.ASSISTANT)
        elif isinstance(step, Result) and (agents := _reporting(calls.get(step.call_id), step)):
            yield from (Reply(agent, step.time) for agent in agents)
            step = replace(step, from_scope=scope_of(agents[0]))
        yield step


def _reporting(call: Call | None, result: Result) -> list[str]:
    if not call or call.tool not in _ASKING_AFTER or '"completed"' not in (result.text or ""):
        return []
    outcome = as_object(parsed(result.text))
    asked = word(as_object(parsed(call.arguments)), "target", "id")
    listed = [word(as_object(each), "agent_name") for each in as_list(outcome.get("agents"))]
    named = [asked] if asked else listed or list(as_object(outcome.get("status")))
    return [each for each in named if each and each != "/root"]
