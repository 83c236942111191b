"""A list of messages: each in its envelope and its framework's form, and some of them there twice."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from ledger.importers.items import Answer, Item, Omitted, scoped, timed
from ledger.importers.jsonvalues import Malformed, Object, as_list, as_object, first, word
from ledger.importers.messages.frameworks import translated
from ledger.importers.messages.kinds import kind_of
from ledger.importers.messages.responses import is_item
from ledger.importers.messages.texts import text_of
from ledger.importers.messages.turns import BODIES, ROLES, TOOL_ROLES, turn_of
from ledger.importers.thread import likeness
from projections.exactjson import Json

TIMES = ("timestamp", "created_at", "created", "create_time", "createdAt", "time")

_COPY = Omitted("partial or repeated copy of a message")


@dataclass
class _Read:
    id: str | None
    # Who speaks, or the type of item.
    role: str
    items: list[Item]


def is_message(value: Json) -> bool:
    if not isinstance(value, dict) or isinstance(value.get("messages"), list):
        return False
    inner = _unwrapped(value)
    if "role" not in inner:
        return is_item(inner) or translated(inner) is not None
    # People have roles too.
    role = (word(inner, "role") or "").lower()
    return role in ROLES or role in TOOL_ROLES or bool(inner.keys() & BODIES)


def format_of(messages: list[Json], holder: Object) -> str:
    members = [_unwrapped(message) for message in messages if isinstance(message, dict)]
    if framework := next(filter(None, map(translated, members)), None):
        return framework[0]
    kinds = {kind_of(part) for each in members for part in as_list(each.get("content"))}
    if any(map(is_item, members)) or kinds & {"input_text", "output_text"} or "input" in holder:
        return "openai-responses"
    if "system" in holder or any(kind.endswith(("tool_use", "tool_result", "thinking")) for kind in kinds):
        return "anthropic-messages"
    return "openai-chat"


def time_in(record: Object) -> str | None:
    """When a record says that its conversation took place."""
    return word(record, *TIMES, "started_at", "start_time", "date") or word(
        as_object(record.get("metadata")), *TIMES
    )


def items_of(messages: list[Json], time: str | None = None) -> list[Item]:
    """`time` is for the messages that give none of their own."""
    read = [_read(plain) for plain in _whole(_plain(messages, time))]
    # An id that several speakers share is the conversation's, and not a message's.
    speakers = Counter(each for each, _ in {(message.id, message.role) for message in read})
    latest: dict[str | None, _Read] = {}
    before: _Read | None = None
    for message in read:
        earlier = latest.get(message.id) if message.id and speakers[message.id] == 1 else None
        if earlier and _holds(earlier.items, message.items):
            message.items = [_COPY]
            continue
        if earlier and earlier is before and _holds(message.items, earlier.items):
            earlier.items = [_COPY]
        latest[message.id] = before = message
    return [item for message in read for item in message.items]


def _plain(messages: list[Json], time: str | None) -> Iterator[Object]:
    """In a provider's form, each with its time."""
    for number, message in enumerate(_oldest_first(messages), 1):
        if isinstance(message, list) and len(message) == 2 and isinstance(message[0], str):
            message = {"role": message[0], "content": message[1]}
        if not isinstance(message, dict):
            raise Malformed(f"message {number}: it is not an object")
        inner = _unwrapped(message)
        own = word(inner, *TIMES) or word(message, *TIMES) or time
        for plain in framework[1] if (framework := translated(inner)) else [inner]:
            yield {**plain, "timestamp": own} if own and not word(plain, *TIMES) else plain


def _oldest_first(messages: list[Json]) -> list[Json]:
    """The Assistants API lists a thread's messages from the newest, unless it is asked otherwise."""
    ends = [as_object(each) for each in (*messages[:1], *messages[-1:])]
    if not ends or ends[0].get("object") != "thread.message":
        return messages
    head, tail = ((word(each, "created_at") or "", each.get("role") != "user") for each in ends)
    return messages[::-1] if head > tail else messages


def _unwrapped(message: Object) -> Object:
    """Session logs and chat choices put each message in an envelope."""
    if word(message, "type") == "response_item":
        return as_object(message.get("payload")) or message
    if "role" not in message and word(message, "sender") in ROLES and message.keys() & BODIES:
        return {**message, "role": message["sender"]}
    inner = message.get("message")
    if not isinstance(inner, dict):
        return message
    if "role" not in message:
        return inner if "role" in inner else message
    return message if message.keys() & BODIES else message | inner


def _whole(messages: Iterator[Object]) -> Iterator[Object]:
    """With the pieces of a streamed message, which a framework marks as such, put together."""
    for (streamed, _), group in groupby(messages, lambda each: (_is_piece(each), word(each, "id"))):
        pieces = list(group)
        if not streamed or len(pieces) == 1:
            yield from pieces
            continue
        bodies = [first(piece, "content", "parts") for piece in pieces]
        parts = [part for body in bodies for part in (body if isinstance(body, list) else [body])]
        blocks: list[Json] = []
        for textual, adjacent in groupby(parts, lambda part: text_of(part) is not None):
            run = list(adjacent)
            blocks += ["".join([text_of(part) or "" for part in run])] if textual else run
        calls = [call for piece in pieces for call in as_list(piece.get("tool_calls"))]
        yield {**pieces[0], "content": blocks, "tool_calls": calls}


def _is_piece(message: Object) -> bool:
    return message.get("piece") is True or message.get("delta") is True


def _read(message: Object) -> _Read:
    items = timed(turn_of(message), word(message, *TIMES))
    # The Responses API names an agent by its path from the one that talks to the user.
    agent = word(as_object(message.get("agent")), "agent_name") or ""
    items = scoped(items, agent.removeprefix("/root/")) if agent.startswith("/root/") else items
    return _Read(word(message, "id"), word(message, "role", "type") or "", items)


def _holds(whole: list[Item], part: list[Item]) -> bool:
    """Whether the one message says all that the other does, whose text may have been cut short."""
    more, fewer = ([item for item in items if not isinstance(item, Omitted)] for items in (whole, part))
    return 0 < len(fewer) <= len(more) and all(
        one.text.startswith(other.text)
        if isinstance(one, Answer) and isinstance(other, Answer)
        else likeness(one) == likeness(other) and getattr(one, "id", None) == getattr(other, "id", None)
        for one, other in zip(more, fewer, strict=False)
    )
