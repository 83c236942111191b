"""Gemini CLI's sessions: one JSON object, or JSON Lines in which a message is written again as it grows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ledger.importers.format import Conversation, Format, Found, Line
from ledger.importers.items import (
    ABANDONED,
    COMPACTED,
    Answer,
    Call,
    Gap,
    Item,
    Omitted,
    Result,
    Said,
    timed,
)
from ledger.importers.jsonvalues import Object, as_list, as_object, content, first, word
from ledger.importers.labels import labelled, merged
from ledger.importers.messages import items_of
from ledger.importers.sub_agents import Reply, Step, scope_of, woven
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

_CLIENTS = Omitted("line that the client wrote in the model's place")
_COPY = Omitted("partial or repeated copy of a message")
_STOCK_REPLIES = (
    "Got it. Thanks for the context!",
    "Got it. Thanks for the additional context!",
    "[The previous response was interrupted before it completed.]",
)
_DELEGATING = ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help")


@dataclass
class _Session:
    header: Object = field(default_factory=dict)
    messages: dict[str | int, Object | Gap] = field(default_factory=dict)
    rewound: set[str | int] = field(default_factory=set)

    def take(self, line: Object) -> None:
        if (start := word(line, "$rewindTo")) is not None:
            keys = list(self.messages)
            self.rewound.update(keys[keys.index(start) if start in keys else 0 :])
        elif "type" in line:
            self.messages[word(line, "id") or len(self.messages)] = line
        for message in map(as_object, as_list(line.get("messages"))):
            self.take(message)
        # The client rewrites its history to shorten it. The first telling has what the model saw.
        for message in map(as_object, as_list(as_object(line.get("$set")).get("messages"))):
            self.messages.setdefault(word(message, "id") or len(self.messages), message)


def _recognises(record: Object) -> bool:
    messages = map(as_object, as_list(record.get("messages")))
    return "sessionId" in record and (
        "projectHash" in record or any(message.get("type") == "gemini" for message in messages)
    )


def _read(record: Object) -> Iterator[Found]:
    told = [record, *as_list(record.get("messages")), *as_list(as_object(record.get("$set")).get("messages"))]
    if len(told) == 1 and record.keys() & {"$set", "$patch"}:
        yield Omitted("record that is not a message")
        return
    calls = (as_object(call) for message in told for call in as_list(as_object(message).get("toolCalls")))
    agents = tuple(filter(None, (word(call, "agentId") for call in calls)))
    yield Line(record, word(record, "sessionId"), agents)


def _join(lines: Iterator[Object | Gap]) -> Iterator[Conversation]:
    sessions: dict[str | None, _Session] = {}
    session = _Session()
    for line in lines:
        if isinstance(line, Gap):
            session.messages[len(session.messages)] = line
            continue
        if "sessionId" in line:
            session = sessions.setdefault(word(line, "sessionId"), _Session(line))
        session.take(line)
    work = {key or "agent": _Telling().steps(each) for key, each in sessions.items()}
    delegated = {key for key, each in sessions.items() if each.header.get("kind") == "subagent"}
    for key in [key for key in sessions if key not in delegated] or list(sessions):
        session, steps = sessions[key], work[key or "agent"]
        # Each of the others was begun by a call. One that no live call names was rewound.
        heard = {step.agent for step in steps if isinstance(step, Reply)}
        agents = {each: work[each] for each in work if each in delegated and (each in heard or each == key)}
        steps += [ABANDONED] * (len(delegated) - len(agents))
        models = (
            labelled(model=word(each, "model"))
            for each in session.messages.values()
            if isinstance(each, dict)
        )
        items = woven([] if key in delegated else steps, agents)
        labels = merged(labelled(thread=key), *models)
        yield Conversation(items, key, word(session.header, "startTime"), labels, unique=bool(key))


class _Telling:
    """A call and its result are each kept in two places, and the turns after a summary are written again."""

    def __init__(self) -> None:
        self._calls: dict[str | None, Call] = {}
        self._served: set[str | None] = set()
        self._answers: set[str] = set()
        self._agents: dict[str | None, str] = {}

    def steps(self, session: _Session) -> list[Step]:
        steps: list[Step] = []
        for key, message in session.messages.items():
            if key in session.rewound or isinstance(message, Gap):
                steps.append(message if isinstance(message, Gap) else ABANDONED)
                continue
            for item in timed(_items(message), word(message, "timestamp")):
                steps += self._once(item, message)
        return steps

    def _once(self, item: Item, message: Object) -> list[Step]:
        if isinstance(item, Answer):
            restated = "model" not in message and isinstance(message.get("content"), list)
            if item.text in _STOCK_REPLIES or (restated and item.text in self._answers):
                return [_CLIENTS if item.text in _STOCK_REPLIES else _COPY]
            self._answers.add(item.text)
        elif isinstance(item, Said) and "</state_snapshot>" in item.text and item.text.rstrip().endswith(">"):
            return [replace(item, role=Role.ASSISTANT), COMPACTED]
        elif isinstance(item, Call):
            if item.id and item.id in self._calls and self._calls[item.id].request == item.request:
                return []
            self._calls[item.id] = item
            self._served.discard(item.id)
            made = (
                each
                for each in map(as_object, as_list(message.get("toolCalls")))
                if each.get("id") == item.id
            )
            unnamed = (item.id or item.tool) if item.tool in _DELEGATING else None
            if agent := word(next(made, {}), "agentId") or unnamed:
                self._agents[item.id] = agent
        elif isinstance(item, Result) and item.call_id:
            if item.call_id in self._served:
                return []
            self._served.add(item.call_id)
            if (agent := self._agents.get(item.call_id)) and not (item.failed and agent == item.call_id):
                return [Reply(agent), replace(item, from_scope=scope_of(agent))]
        return [item]


def _items(message: Object) -> list[Item]:
    kind, parts = word(message, "type"), _parts(message.get("content"))
    if kind in ("info", "error", "warning"):
        # A file that a tool read is kept as a notice.
        return _said("user", [part for part in parts if "inlineData" in part]) or [Omitted(f"{kind} notice")]
    if kind not in ("user", "gemini", "model"):
        return [Gap(Missing.MESSAGE, f"a message of an unknown type ({(kind or '')[:40]})")]
    calls = list(map(as_object, as_list(message.get("toolCalls"))))
    asked: list[Object] = [
        {"functionCall": {key: call.get(key) for key in ("id", "name", "args")}} for call in calls
    ]
    items = _said("user" if kind == "user" else "model", [*parts, *asked])
    items += [Omitted("reasoning block")] * bool(message.get("thoughts"))
    return items + [item for call in calls for item in _outcome(call)]


def _outcome(call: Object) -> list[Item]:
    call_id, tool, parts = word(call, "id"), word(call, "name"), _parts(call.get("result"))
    if not parts:
        return [Result(None, call_id, tool)] if call.get("status") in ("success", "error") else []
    responses = [as_object(part["functionResponse"]) for part in parts if "functionResponse" in part]
    own = next((each for each in responses if word(each, "id") in (call_id, None)), next(iter(responses), {}))
    # Some tools put what they found in parts beside their response.
    texts = [_served(own)] * bool(own) + [content(part["text"]) for part in parts if "text" in part]
    failed = call.get("status") in ("error", "cancelled") or "error" in as_object(own.get("response"))
    files = [part for part in (*parts, *_parts(own.get("parts"))) if first(part, "inlineData", "fileData")]
    return [Result("\n".join(texts), call_id, tool, failed, word(call, "timestamp")), *_said("user", files)]


def _said(role: str, parts: list[Object]) -> list[Item]:
    plain: list[Json] = [
        {"functionResponse": {**given, "response": _served(given)}}
        if (given := as_object(part.get("functionResponse")))
        else part
        for part in parts
    ]
    return items_of([{"role": role, "parts": plain}]) if parts else []


def _served(response: Object) -> str:
    """A tool's text comes within an object of one member."""
    body = as_object(response.get("response"))
    return content(
        next(iter(body.values())) if set(body) in ({"output"}, {"error"}) else response.get("response")
    )


def _parts(value: Json) -> list[Object]:
    each = value if isinstance(value, list) else [value]
    return [part if isinstance(part, dict) else {"text": part} for part in each if part]


FORMAT = Format("gemini-cli", "Gemini CLI's sessions", _recognises, _read, _join, across_files=True)
