"""One sample. Its messages hold the conversation, and only its events the work of sub-agents."""

from collections.abc import Iterator
from dataclasses import replace

from ledger.importers.items import Answer, Call, Item, Omitted, Result
from ledger.importers.jsonvalues import Object, as_list, as_object, parsed, word, written
from ledger.importers.messages import items_of
from ledger.importers.messages.frameworks import plain
from ledger.importers.messages.texts import text_of
from ledger.importers.sub_agents import Reply, Step, scope_of, woven
from projections.exactjson import Json

_ATTACHMENT = "attachment://"
# The owner of what a scorer asked of a model, which is no part of the conversation.
_SCORER = ""


def items_in(sample: Object) -> list[Item]:
    attachments = as_object(sample.get("attachments"))
    work = _Work(sample)
    own = _objects(sample.get("messages"))
    if not any(message.get("role") == "assistant" for message in own):
        # A solver need not leave its messages in the sample.
        asked = sample.get("input")
        given = _objects(asked) if isinstance(asked, list) else [{"role": "user", "content": asked}]
        own = work.messages.get(None) or [*(own or given), *_reply(sample)]
    held = set(map(_key, own))

    def steps(messages: list[Object]) -> list[Step]:
        resolved = [_plain(as_object(_resolved(each, attachments))) for each in messages]
        return list(_reported(_submitted(items_of([*resolved])), work))

    told, agents = steps(own), {}
    made = {None, *map(_call_of, told)}
    for call, name in work.names.items():
        agents[name] = steps([each for each in work.messages.get(call, []) if _key(each) not in held])
        if call in work.handoffs:
            # Its words are among the sample's own, but its calls may not be.
            agents[name] = [step for step in agents[name] if _call_of(step) not in made]
    scored = [Omitted("scorer's exchange with a model")] * (_SCORER in work.messages)
    return woven([*told, *scored], agents)


class _Work:
    """What each model was sent and what it said, by the id of the call that ran it. None is the solver's."""

    def __init__(self, sample: Object) -> None:
        self.messages: dict[str | None, list[Object]] = {}
        self.names: dict[str, str] = {}
        self.handoffs: set[str] = set()
        self._pool = _objects(as_object(sample.get("events_data")).get("messages"))
        self._seen: set[tuple[str | None, str]] = set()
        owners: dict[str | None, str | None] = {}
        calls: dict[str | None, Object] = {}
        tool_span: str | None = None
        for event in _objects(sample.get("events")):
            kind, parent = word(event, "event"), word(event, "parent_id")
            if kind == "span_begin":
                span, owner = word(event, "id"), owners.get(parent)
                if event.get("type") in ("scorer", "scorers"):
                    owner = _SCORER
                elif event.get("type") == "agent" and parent in calls and owner != _SCORER:
                    owner = self._begin(calls[parent], word(event, "name"))
                owners[span] = owner
                tool_span = span if event.get("type") == "tool" else tool_span
            elif kind == "tool":
                # Its own span opens just before it.
                calls[tool_span] = event
            elif kind == "model":
                self._add(owners.get(word(event, "span_id")), event)

    def _begin(self, call: Object, name: str | None) -> str:
        call_id, name = word(call, "id") or "call", name or "agent"
        self.names.setdefault(call_id, f"{name}-{len(self.names) + 1}")
        if call.get("agent"):
            self.handoffs.add(call_id)
        return call_id

    def _add(self, owner: str | None, event: Object) -> None:
        sent = _objects(event.get("input"))
        for bounds in as_list(event.get("input_refs")):
            ends = [int(text[:9]) for text in map(written, as_list(bounds)) if text.isdecimal()]
            sent += self._pool[ends[0] : ends[1]] if len(ends) == 2 else []
        for message in (*sent, *_reply(event)):
            if (key := (owner, _key(message))) not in self._seen:
                self._seen.add(key)
                self.messages.setdefault(owner, []).append(message)


def _reported(items: Iterator[Item], work: _Work) -> Iterator[Step]:
    for item in items:
        if isinstance(item, Result) and (agent := work.names.get(item.call_id or "")):
            yield Reply(agent)
            item = item if item.call_id in work.handoffs else replace(item, from_scope=scope_of(agent))
        yield item


def _call_of(step: Step) -> str | None:
    return step.id if isinstance(step, Call) else step.call_id if isinstance(step, Result) else None


def _submitted(items: list[Item]) -> Iterator[Item]:
    """An agent gives its answer to the tool `submit`, whose result only repeats it."""
    answers: dict[str | None, str] = {}
    last = ""
    for item in items:
        if (
            isinstance(item, Call)
            and item.tool == "submit"
            and (text := word(as_object(parsed(item.arguments)), "answer"))
        ):
            answers[item.id] = text
            if not last.endswith(text):
                yield Answer(text)
        elif not (
            isinstance(item, Result) and item.call_id in answers and item.text == answers[item.call_id]
        ):
            yield item
        last = item.text if isinstance(item, Answer) else ""


def _plain(message: Object) -> Object:
    body = message.get("content")
    if error := as_object(message.get("error")):
        return {**message, "content": f"Error: {word(error, 'message') or ''}", "is_error": True}
    if as_object(message.get("metadata")).get("summary") is True:
        text = "\n".join(filter(None, map(text_of, as_list(body) or [body])))
        return {**message, "content": [{"type": "compaction", "content": text}]}
    if not isinstance(body, list):
        return message
    return {**message, "content": [block for part in body for block in _blocks(part)]}


def _blocks(part: Json) -> list[Json]:
    """A tool that the provider ran has its call and its result in one block."""
    block = as_object(part)
    if block.get("type") != "tool_use":
        return [part]
    tool, error, served = word(block, "name", "tool_type"), word(block, "error"), word(block, "result")
    body = error or (parsed(served) if "encrypted_content" in (served or "") else served)
    result = plain.result(tool, body, block.get("id"), bool(error))
    withheld = not body and block.get("tool_type") == "web_search"
    return [
        plain.call(tool, block.get("arguments"), block.get("id")),
        result | {"response": None} if withheld else result,
    ]


def _resolved(value: Json, attachments: Object) -> Json:
    """Long texts are kept once, apart, and named by their hashes."""
    if isinstance(value, dict):
        return {key: _resolved(member, attachments) for key, member in value.items()}
    if isinstance(value, list):
        return [_resolved(member, attachments) for member in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    return value


def _reply(holder: Object) -> list[Object]:
    choices = _objects(as_object(holder.get("output")).get("choices"))
    return [message for choice in choices[:1] if (message := as_object(choice.get("message")))]


def _key(message: Object) -> str:
    return word(message, "id") or written(message)


def _objects(value: Json) -> list[Object]:
    return list(map(as_object, as_list(value)))
