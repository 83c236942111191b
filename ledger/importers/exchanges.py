"""Logs of request and response bodies, in which each request repeats the history or points back to it.

Exchanges are joined by `previous_response_id`, by a conversation's or a session's id, or else by their
history. A `previous_response_id` whose exchange is not in the files is a gap.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256

from ledger.importers import gemini_bodies
from ledger.importers.items import CITED, Answer, Call, Gap, Item, Omitted, Result, Said
from ledger.importers.jsonvalues import Malformed, Object, as_list, as_object, first, parsed, word
from ledger.importers.labels import Labels, label, labelled, labels_in, merged
from ledger.importers.messages import REFERENCE, TIMES, format_of, items_of, passages_in
from ledger.importers.streams import reassembled
from ledger.importers.thread import Thread, likeness
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

_INSTRUCTIONS = (
    "system",
    "instructions",
    "system_prompt",
    "systemPrompt",
    "system_message",
    "policy",
    "system_instruction",
    "systemInstruction",
)
_REQUESTS = ("request", "request_body", "requestBody", "full_request", "raw_request", "req")
_RESPONSES = ("response", "response_body", "responseBody", "full_response", "raw_response", "res")
_EARLIER_TURNS = Gap(Missing.MESSAGE, "earlier turns that only the provider holds")
# How many of a conversation's last turns identify it when a request has dropped the first.
_TAIL = 3


@dataclass(frozen=True)
class Exchange:
    format: str
    request: list[Item]
    response: list[Item]
    # The id of the response, and of the one that the request goes on from.
    id: str | None = None
    previous: str | None = None
    conversation: str | None = None
    # The provider keeps the history, so the request holds only what is new.
    stateful: bool = False
    labels: Labels = ()


def is_exchange(record: Object) -> bool:
    request = _sent(record)
    return isinstance(request, dict) and any(
        key in request for key in ("messages", "input", "contents", "model")
    )


def is_response(body: Object) -> bool:
    return "choices" in body or gemini_bodies.is_generation(body) or body.get("object") == "response"


def exchange_of(record: Object) -> Exchange:
    """From a record that holds both bodies, or is a request's body with the response added to it."""
    request = as_object(_sent(record)) if is_exchange(record) else record
    sent = _body(first(record, *_RESPONSES) or as_object(record.get("output")).get("outputBodyJson")) or (
        record if is_response(record) or "output" in record else None
    )
    response = sent if isinstance(sent, dict) else reassembled(sent)
    contents = gemini_bodies.contents_in(request)
    messages = first(request, "messages", "input") or contents
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list | None):
        raise Malformed("the request's messages must be a list")
    time = word(record, *TIMES)
    kept = word(request, "conversation") or word(as_object(request.get("conversation")), "id")
    previous = word(request, "previous_response_id")
    labels = labels_in(record, response, request)
    anthropic = response.get("type") == "message"
    return Exchange(
        format="anthropic-messages"
        if anthropic
        else "gemini"
        if contents
        else format_of(messages or [], request),
        request=[
            *instructions_of(request),
            *gemini_bodies.cached_in(request),
            *_part("request", messages or [], time),
            *passages_in(request),
        ],
        response=_response(sent, response, word(response, *TIMES) or time),
        id=word(response, "id", "responseId", "response_id"),
        previous=previous,
        conversation=kept or label(labels, "thread"),
        stateful=bool(kept or previous),
        labels=merged(labels, labelled(thread=kept)),
    )


def instructions_of(request: Object) -> list[Item]:
    """The system prompt, or a policy, where it is kept beside the messages."""
    found = (
        holder.get(key) for holder in (request, as_object(request.get("config"))) for key in _INSTRUCTIONS
    )
    # Gemini's is a message of its own.
    texts = [first(each, "parts", "content", "text") if isinstance(each, dict) else each for each in found]
    return items_of([{"role": "system", "content": text} for text in texts if isinstance(text, str | list)])


def joined(exchanges: Iterable[Exchange]) -> list[Item]:
    """The conversation that these exchanges make up."""
    thread, responses = Thread(), set[object]()
    for exchange in exchanges:
        if exchange.id and exchange.response and (exchange.id, *exchange.response) in responses:
            continue
        request = [item for item in exchange.request if not (thread.items and _is_reference(item))]
        if exchange.stateful:
            thread.repeat([item for item in request if _is_system(item)])
            lost = exchange.previous or any(isinstance(item, Result) for item in request[:1])
            if lost and not responses:
                thread.add(_EARLIER_TURNS)
            for item in request:
                if not _is_system(item):
                    thread.add(item)
        else:
            thread.request(request)
        for item in exchange.response:
            thread.add(item)
        responses.add((exchange.id, *exchange.response))
    return thread.items


def ends(exchange: Exchange) -> Iterator[str]:
    """The keys under which the conversation's next request will look for this exchange."""
    return _owned(exchange, _ends(exchange))


def beginnings(exchange: Exchange) -> Iterator[str]:
    """The keys of the exchanges that this one may go on from, the likeliest first."""
    return _owned(exchange, _beginnings(exchange))


def _owned(exchange: Exchange, keys: Iterator[str]) -> Iterator[str]:
    """Two users may say the same, but a response's id is of one conversation."""
    subject = label(exchange.labels, "subject")
    return (key if key.startswith("response ") else f"{key} of {subject!r}" for key in keys)


def _ends(exchange: Exchange) -> Iterator[str]:
    if exchange.id:
        yield f"response {exchange.id}"
    if exchange.conversation:
        yield f"conversation {exchange.conversation}"
    turns = _turns([*exchange.request, *exchange.response])
    if turns and not exchange.conversation:
        yield _chain(turns)[-1]
        if len(turns) >= _TAIL:
            yield "tail " + _chain(turns[-_TAIL:])[-1]


def _beginnings(exchange: Exchange) -> Iterator[str]:
    if exchange.previous:
        yield f"response {exchange.previous}"
    if exchange.conversation:
        yield f"conversation {exchange.conversation}"
    elif not exchange.previous:
        turns = _turns(exchange.request)
        yield from reversed(_chain(turns))
        for end in range(len(turns), max(len(turns) - 2, _TAIL - 1), -1):
            yield "tail " + _chain(turns[end - _TAIL : end])[-1]


def _turns(items: list[Item]) -> list[Item]:
    """Clients rewrite system prompts and trim results from one request to the next, so those are left out."""
    return [item for item in items if isinstance(item, Said | Answer | Call) and not _is_system(item)]


def _chain(turns: list[Item]) -> list[str]:
    digest, links = sha256(), []
    for turn in turns:
        digest.update(ascii((likeness(turn), turn.id if isinstance(turn, Call) else None)).encode())
        links.append(digest.hexdigest()[:32])
    return links


def _is_system(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.SYSTEM


def _is_reference(item: Item) -> bool:
    return likeness(item) == likeness(REFERENCE) if isinstance(item, Gap) else False


def _sent(record: Object) -> Json:
    """The second is how Bedrock logs a model's invocations."""
    return _body(first(record, *_REQUESTS) or as_object(record.get("input")).get("inputBodyJson"))


def _body(value: Json) -> Json:
    """A body may be logged as text, and within a description of the HTTP message."""
    value = parsed(value)
    inner = first(value, "body", "json", "parsed_body") if isinstance(value, dict) else None
    return value if inner is None else parsed(inner)


def _part(name: str, messages: list[Json], time: str | None) -> list[Item]:
    try:
        return items_of(messages, time)
    except Malformed as error:
        raise Malformed(f"the {name}, {error}") from None


def _response(sent: Json, body: Object, time: str | None) -> list[Item]:
    if choices := as_list(body.get("choices")):
        message: Json = {**as_object(as_object(choices[0]).get("message")), "role": "assistant"}
        cited = [CITED] if first(body, "citations", "search_results") else []
        return [
            *cited,
            *_part("response", [message], time),
            *[Omitted("alternative choice")] * (len(choices) - 1),
        ]
    if gemini_bodies.is_generation(body):
        return gemini_bodies.generated(body, time)
    if output := as_list(body.get("output")):
        return _part("response", output, time)
    single = as_object(as_object(body.get("output")).get("message") or first(body, "output", "message"))
    if "role" in single:
        return _part("response", [single], time)
    if body.get("content") and body.get("role") in (None, "assistant"):
        return _part("response", [{"role": "assistant", **body}], time)
    if body.get("error"):
        return [Omitted("failed request")]
    if sent is None or any(key in body for key in ("choices", "output", "content")):
        return [Omitted("request without a response")]
    return [Gap(Missing.ANSWER, "a response in no known format", time=time)]
