"""Trajectories in Harbor's Agent Trajectory Interchange Format.

A sub-agent's file is found by its `trajectory_id` or `session_id`, and not by its path.
"""

from collections import Counter
from collections.abc import Iterator

from ledger.importers.format import Conversation, Format, Found, Line
from ledger.importers.items import COMPACTED, Answer, Gap, Item, Omitted, Result, Said, timed
from ledger.importers.jsonvalues import Object, as_list, as_object, objects, word, written
from ledger.importers.labels import labelled, labels_in, merged
from ledger.importers.messages import items_of
from ledger.importers.messages.results import call_in, result_in
from ledger.importers.sub_agents import Reply, Step, scope_of, woven
from projections.events.conversation import Role

# How the agent Terminus hands a summary to its successor, in the user's name.
_HANDOFF = "Here are the answers the other agent provided."


def _recognises(record: Object) -> bool:
    return "steps" in record and (word(record, "schema_version") or "").startswith("ATIF")


def _read(record: Object) -> Iterator[Found]:
    """A sub-agent's file does not say that it is one, so each waits to see whether another names it."""
    objects(record["steps"], '"steps"')
    if key := _key(record):
        yield Line(record, key, tuple(_named(record)))
    else:
        yield from _join(iter([record]))


def _join(lines: Iterator[Object | Gap]) -> Iterator[Conversation]:
    trajectories = list({written(line): line for line in lines if not isinstance(line, Gap)}.values())
    keys = Counter(map(_key, trajectories))
    named = {key for each in trajectories for key in _named(each) if key != _key(each) and keys[key] == 1}
    files = {key: each for each in trajectories if (key := _key(each)) and key in named}
    for trajectory in [each for each in trajectories if _key(each) not in named] or trajectories:
        agents: dict[str, list[Step]] = {}
        pending = [trajectory]
        while pending:
            holder = pending.pop()
            held = {key: files[key] for key in _named(holder) if key in files}
            held |= {_key(each) or "agent": each for each in _objects(holder, "subagent_trajectories")}
            for key in [key for key in held if key not in agents]:
                agents[key] = _steps(held[key], set(held) | set(files))
                pending.append(held[key])
        agent, session = as_object(trajectory.get("agent")), word(trajectory, "session_id")
        labels = merged(
            labelled(thread=session, id=word(trajectory, "trajectory_id"), agent=word(agent, "name")),
            *(labelled(model=word(each, "model_name")) for each in (agent, *_objects(trajectory, "steps"))),
            labels_in(as_object(trajectory.get("extra"))),
        )
        yield Conversation(woven(_steps(trajectory, set(agents)), agents), session, labels=labels)


def _steps(trajectory: Object, present: set[str]) -> list[Step]:
    steps: list[Step] = []
    summarised = False
    for step in _objects(trajectory, "steps"):
        time, source = word(step, "timestamp"), word(step, "source")
        said = items_of([{"role": source or "none", "content": step.get("message")}], time)
        if source == "user" and (summarised or (word(step, "message") or "").startswith(_HANDOFF)):
            said = [*map(_as_models, said), COMPACTED]
        elif step.get("is_copied_context"):
            # It was judged in the trajectory that it was copied from.
            said = [_as_models(item) if isinstance(item, Answer) else item for item in said]
        calls = [
            call_in({**call, "name": call.get("function_name")}, word(call, "tool_call_id"))
            for call in _objects(step, "tool_calls")
        ]
        steps += [
            *said,
            *timed(calls, time),
            *[Omitted("reasoning block")] * bool(step.get("reasoning_content")),
        ]
        results = _results(step)
        compacts = source == "system" and (
            "context_management" in as_object(step.get("extra")) or any(map(_references, results))
        )
        for result in results:
            steps += _summary(result, present, time) if compacts else _observed(result, bool(calls), time)
        summarised = compacts and any(_references(each) and not each.get("content") for each in results)
    return steps


def _observed(result: Object, called: bool, time: str | None) -> list[Step]:
    agents = _references(result)
    about: Object = {**as_object(result.get("extra")), "name": None if called else "environment"}
    body = result.get("content") or "" if agents else result.get("content")
    scope = scope_of(agents[0]) if agents else None
    served = result_in(about, body, word(result, "source_call_id"), scope)
    return [*(Reply(agent) for agent in agents), *timed(served, time)]


def _summary(result: Object, present: set[str], time: str | None) -> list[Step]:
    """Those that wrote it saw nothing but the turns before it, so nothing is missing without them."""
    text = next(
        (each.text for each in result_in({}, result.get("content"), None) if isinstance(each, Result)), None
    )
    writers: list[Step] = [Reply(agent) for agent in _references(result) if agent in present]
    return [*writers, Said(Role.ASSISTANT, text, time), COMPACTED] if text else writers


def _as_models(item: Item) -> Item:
    return Said(Role.ASSISTANT, item.text, item.time) if isinstance(item, Said | Answer) else item


def _key(holder: Object) -> str | None:
    """Before version 1.7 there was no `trajectory_id`, and a sub-agent had a session of its own."""
    return word(holder, "trajectory_id", "session_id")


def _named(trajectory: Object) -> list[str]:
    return [
        key for step in _objects(trajectory, "steps") for each in _results(step) for key in _references(each)
    ]


def _references(result: Object) -> list[str]:
    return [
        _key(each) or word(each, "trajectory_path") or "agent"
        for each in _objects(result, "subagent_trajectory_ref")
    ]


def _results(step: Object) -> list[Object]:
    return _objects(as_object(step.get("observation")), "results")


def _objects(holder: Object, key: str) -> list[Object]:
    return list(map(as_object, as_list(holder.get(key))))


FORMAT = Format("atif", "ATIF trajectories", _recognises, _read, _join, across_files=True)
