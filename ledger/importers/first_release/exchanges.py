"""Logs of requests and responses, as 1.0 read them and joined them into conversations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from ledger.importers.first_release.steps import OMITTED, REFERENCE, TIMES, Step, instructions_of, steps_of
from ledger.importers.items import canonical
from ledger.importers.jsonvalues import Malformed, Object, as_list, as_object, first, parsed, word
from ledger.importers.streams import reassembled
from projections.exactjson import Json

IDS = ("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "threadId")

_REQUESTS = ("request", "request_body", "requestBody")
_CALL_KEYS: tuple[Callable[[Step], Hashable], ...] = (
    lambda call: (call.id, _likeness(call)),
    lambda call: call.id and (call.id, call.tool),
    lambda call: _likeness(call),
)


class Exchange(NamedTuple):
    request: list[Step]
    response: list[Step]
    id: str | None
    previous: str | None
    conversation: str | None
    stateful: bool


def is_exchange(record: Json) -> bool:
    request = _body(first(as_object(record), *_REQUESTS))
    return isinstance(request, dict) and any(key in request for key in ("messages", "input", "model"))


def is_request(holder: Object) -> bool:
    answered = _is_response(holder) or "output" in holder or "response" in holder
    return ("messages" in holder or "input" in holder) and (
        "previous_response_id" in holder
        or (answered and isinstance(first(holder, "choices", "output", "response"), list | dict))
        or (isinstance(holder.get("input"), str) and "model" in holder)
    )


def exchange_of(record: Object) -> Exchange:
    request = as_object(_body(first(record, *_REQUESTS))) if is_exchange(record) else record
    sent = _body(first(record, "response", "response_body", "responseBody"))
    sent = sent or (record if _is_response(record) or "output" in record else None)
    response = sent if isinstance(sent, dict) else reassembled(sent)
    messages = first(request, "messages", "input")
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list | None):
        raise Malformed
    time, previous = word(record, *TIMES), word(request, "previous_response_id")
    kept = word(request, "conversation") or word(as_object(request.get("conversation")), "id")
    asked = [*instructions_of(request), *steps_of(messages or [], time)]
    answered = _response(sent, response, word(response, *TIMES) or time)
    return Exchange(
        asked, answered, word(response, "id"), previous, kept or word(record, *IDS), bool(kept or previous)
    )


def joined(exchanges: Iterable[Exchange]) -> list[Step]:
    thread, responses = _Thread(), set[object]()
    for exchange in exchanges:
        if exchange.id and exchange.response and (exchange.id, *exchange.response) in responses:
            continue
        request = [step for step in exchange.request if not (thread.steps and step[:4] == REFERENCE[:4])]
        if exchange.stateful:
            thread.repeat([step for step in request if step.kind == "system"])
            if (exchange.previous or (request and request[0].kind == "result")) and not responses:
                thread.add(Step("gap", "message", id="earlier turns"))
            thread.add(*[step for step in request if step.kind != "system"])
        else:
            before = len(thread.steps)
            thread.repeat(request)
            asks = request and request[-1].kind == "user"
            if asks and len(thread.steps) == before and thread.steps[-1].kind == "answer":
                thread.add(request[-1])
        thread.add(*exchange.response)
        responses.add((exchange.id, *exchange.response))
    return thread.steps


def ends(exchange: Exchange) -> Iterator[str]:
    if exchange.id:
        yield f"response {exchange.id}"
    if exchange.conversation:
        yield f"conversation {exchange.conversation}"
    elif turns := _turns([*exchange.request, *exchange.response]):
        yield _chain(turns)[-1]
        if len(turns) >= 3:
            yield "tail " + _chain(turns[-3:])[-1]


def beginnings(exchange: Exchange) -> Iterator[str]:
    if exchange.previous:
        yield f"response {exchange.previous}"
    if exchange.conversation:
        yield f"conversation {exchange.conversation}"
    elif not exchange.previous:
        turns = _turns(exchange.request)
        yield from reversed(_chain(turns))
        for end in range(len(turns), max(len(turns) - 2, 2), -1):
            yield "tail " + _chain(turns[end - 3 : end])[-1]


class _Thread:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        # By position: each result's call, each call's result, and where each waiting call's batch begins.
        self.call_of: dict[int, int] = {}
        self._results: dict[int, Step] = {}
        self._waiting: dict[int, int] = {}
        self._held: Counter[Hashable] = Counter()

    def add(self, *steps: Step, call: int | None = None) -> None:
        for step in steps:
            position = len(self.steps)
            if step.kind == "call":
                self._waiting[position] = self._waiting.get(position - 1, position)
            elif step.kind == "result" and (made := self._call(step) if call is None else call) is not None:
                self.call_of[position], self._results[made] = made, step
                self._waiting.pop(made, None)
            self._held[_likeness(step)] += 1
            self.steps.append(step)

    def repeat(self, history: list[Step]) -> None:
        told = _Thread()
        told.add(*history)
        places, seen = self._places(history), Counter[Hashable]()
        for position, step in enumerate(history):
            if step.kind == "call":
                if position not in places:
                    places[position] = len(self.steps)
                    self.add(step)
            elif position in told.call_of:
                held = self._results.get(call := places[told.call_of[position]])
                if held is None or (held.text is None and step.text is not None):
                    self.add(step, call=call)
            else:
                seen[key := _likeness(step)] += 1
                if seen[key] > self._held[key]:
                    self.add(step)

    def _places(self, history: list[Step]) -> dict[int, int]:
        places: dict[int, int] = {}
        for key_of in _CALL_KEYS:
            taken = set(places.values())
            held, wanted = defaultdict(list), defaultdict(list)
            for position, step in enumerate(history):
                if step.kind == "call" and position not in places and (key := key_of(step)):
                    wanted[key].append(position)
            for position, step in enumerate(self.steps) if wanted else ():
                if step.kind == "call" and position not in taken:
                    held[key_of(step)].append(position)
            for key, positions in wanted.items():
                places.update(zip(positions, held[key][-len(positions) :], strict=False))
        return places

    def _call(self, result: Step) -> int | None:
        steps = self.steps
        fitting = [at for at in self._waiting if steps[at].id == result.id]
        fitting = fitting or [at for at in self._waiting if not (steps[at].id and result.id)]
        named = [at for at in fitting if result.tool in (None, steps[at].tool)]
        fitting = named or [at for at in fitting if result.id and steps[at].id == result.id]
        return min(fitting, key=lambda at: (-self._waiting[at], at), default=None)


def _likeness(step: Step) -> Hashable:
    if step.kind == "call":
        return step.kind, step.tool, canonical(step.text or "")
    if step.kind in ("system", "user", "answer"):
        return step.kind, "".join((step.text or "").split())
    return (step.kind, step.id, step.text) if step.kind == "result" else step[:4]


def _turns(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.kind in ("user", "answer", "call")]


def _chain(turns: list[Step]) -> list[str]:
    digest, links = sha256(), []
    for turn in turns:
        digest.update(ascii((_likeness(turn), turn.id)).encode())
        links.append(digest.hexdigest()[:32])
    return links


def _is_response(body: Object) -> bool:
    return "choices" in body or body.get("object") == "response"


def _body(value: Json) -> Json:
    value = parsed(value)
    inner = first(value, "body", "json", "parsed_body") if isinstance(value, dict) else None
    return value if inner is None else parsed(inner)


def _response(sent: Json, body: Object, time: str | None) -> list[Step]:
    if choices := as_list(body.get("choices")):
        message: Json = {"role": "assistant", **as_object(as_object(choices[0]).get("message"))}
        return [*steps_of([message], time), *[OMITTED] * (len(choices) - 1)]
    if output := as_list(body.get("output")):
        return steps_of(output, time)
    if "role" in (single := as_object(as_object(body.get("output")).get("message") or body.get("output"))):
        return steps_of([single], time)
    if body.get("content") and body.get("role") in (None, "assistant"):
        return steps_of([{"role": "assistant", **body}], time)
    if body.get("error") or sent is None or any(key in body for key in ("choices", "output", "content")):
        return [OMITTED]
    return [Step("gap", "answer", id="unknown response", time=time)]
