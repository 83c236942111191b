"""Which thread each line belongs to. A file holds one, and its header says where that came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ledger.importers.format import Conversation
from ledger.importers.formats.codex.rollout import steps_in
from ledger.importers.items import EARLIER, UNPROMPTED, Gap, Omitted, Said
from ledger.importers.jsonvalues import Object, as_object, first, word, written
from ledger.importers.labels import labelled, merged
from ledger.importers.sub_agents import Step, woven
from projections.events.conversation import Role

# What stands in for an id that was redacted names no thread.
_ID = re.compile(r"[\w.:-]+")
_FIRST_HEADER = {"id", "timestamp", "instructions"}


@dataclass(frozen=True)
class Header:
    fields: Object
    id: str | None = None
    forked_from: str | None = None
    # The thread that spawned it. A review has none here, since what it finds is not reported as a reply.
    parent: str | None = None
    # How other agents name it, if its user is a model.
    agent: str | None = None


@dataclass
class _Thread:
    header: Header
    lines: list[Object | Gap] = field(default_factory=list)


def header_of(record: Object) -> Header | None:
    if record.get("type") == "thread.started":
        return Header(record, _id(record, "thread_id"))
    if record.keys() - {"git", "cwd"} == _FIRST_HEADER:
        return Header(record, _id(record, "id"))
    if record.get("type") != "session_meta":
        return None
    fields = as_object(record.get("payload"))
    origin = as_object(fields.get("source")).get("subagent")
    spawn = as_object(as_object(origin).get("thread_spawn"))
    agent = (word(spawn, "agent_path") or word(fields, "id")) if origin else None
    return Header(
        fields, _id(fields, "id"), _id(fields, "forked_from_id"), _id(spawn, "parent_thread_id"), agent
    )


def conversations(lines: Iterator[Object | Gap]) -> Iterator[Conversation | Omitted]:
    threads = _threads(lines)
    families: dict[str | None, list[_Thread]] = {}
    for thread in threads.values():
        families.setdefault(_root(thread, threads).header.id, []).append(thread)
    for key, family in families.items():
        root = threads[key]
        agents = {
            each.header.agent: _steps(each, threads.get(each.header.parent or ""))
            for each in family
            if each.header.agent
        }
        turns = (line for line in root.lines if isinstance(line, dict) and line.get("type") == "turn_context")
        payloads = (as_object(line.get("payload")) for line in turns)
        labels = merged(labelled(thread=key), *(labelled(model=word(each, "model")) for each in payloads))
        items = woven([] if root.header.agent else _steps(root, None), agents)
        yield Conversation(items, key, word(root.header.fields, "timestamp"), labels, unique=bool(key))


def _threads(lines: Iterator[Object | Gap]) -> dict[str | None, _Thread]:
    """Of a thread that is in several files, the longest copy."""
    copies = [_Thread(Header({}))]
    openings: dict[str | None, Object] = {}
    for line in lines:
        header = None if isinstance(line, Gap) else header_of(line)
        current = copies[-1]
        if header is None or isinstance(line, Gap):
            current.lines.append(line)
        elif current.header.forked_from and not current.lines:
            # A fork copies the headers of those that it came from, along with their history.
            continue
        elif (header.id or not openings) and openings.setdefault(header.id, line) == line:
            copies.append(_Thread(header, [] if current.header.fields else current.lines))
            if "thread_id" in line and current.header.id == header.id:
                # Each turn of `codex exec` announces its thread again.
                copies.pop()
    own = copies[1:] or copies
    longest = {each.header.id: each for each in sorted(own, key=lambda each: len(each.lines))}
    return {each.header.id: longest[each.header.id] for each in own}


def _root(thread: _Thread, threads: dict[str | None, _Thread]) -> _Thread:
    seen = set()
    while thread.header.parent and thread.header.parent in threads and thread.header.id not in seen:
        seen.add(thread.header.id)
        thread = threads[thread.header.parent]
    return thread


def _steps(thread: _Thread, parent: _Thread | None) -> list[Step]:
    fields, lines = thread.header.fields, thread.lines
    if parent and thread.header.forked_from:
        inherited = set(map(_payload, parent.lines))
        lines = [line for line in lines if isinstance(line, Gap) or _payload(line) not in inherited]
    given = first(fields, "base_instructions", "instructions")
    prompt = given if isinstance(given, str) else word(as_object(given), "text")
    steps: list[Step] = [Said(Role.SYSTEM, prompt)] if prompt else []
    if fields.get("history_base") and not parent:
        steps.append(EARLIER)
    if fields.get("type") == "thread.started":
        steps.append(UNPROMPTED)
    return steps + steps_in(lines, word(fields, "cwd"), delegated=bool(thread.header.agent))


def _payload(line: Object | Gap) -> str:
    return "" if isinstance(line, Gap) else written(line.get("payload"))


def _id(holder: Object, key: str) -> str | None:
    return given if (given := word(holder, key)) and _ID.fullmatch(given) else None
