"""ChatGPT's export. A conversation is a tree, in which each edit or regeneration leaves a branch behind.

Only the open branch is recorded. Custom instructions and memories are evidence. Uploads, and the pages of
most searches, are not exported, and are gaps.
"""

import re
from collections.abc import Iterator

from ledger.importers.archives import ZipFile, objects_in
from ledger.importers.format import Conversation, Format, Found
from ledger.importers.items import ABANDONED, CITED, EARLIER, Call, Gap, Item, Result, Said, timed
from ledger.importers.jsonvalues import Object, as_list, as_object, parsed, word
from ledger.importers.labels import labelled, merged
from ledger.importers.messages import items_of
from ledger.importers.messages.kinds import REASONING, not_text
from projections.events.conversation import Missing, Role
from projections.exactjson import Json

_CONVERSATIONS = re.compile(r"(?:[^/]+/)?conversations(?:-[0-9]+)?\.json")
# The members that hold words, for each type of content that has no `parts`.
_WORDS = {
    **dict.fromkeys(("code", "execution_output", "system_error"), ("text",)),
    **dict.fromkeys(("tether_quote", "sonic_webpage"), ("title", "url", "snippet", "text", "result")),
    **dict.fromkeys(("tether_browsing_display", "tether_browsing_code"), ("summary", "result", "text")),
    "user_editable_context": ("user_profile", "user_instructions"),
    "model_editable_context": ("model_set_context", "repo_summary"),
}
# The page draws these as links and cards. Their numbers are no part of what was said.
_WIDGET = re.compile("\ue200([^\ue200\ue201]*+)\ue201|【[0-9:]++†[^【】]*+】|[\ue203-\ue206]")
_WITHHELD = "The output of this plugin was redacted."


def _recognises(record: Object) -> bool:
    nodes = as_object(record.get("mapping")).values()
    return any("author" in as_object(as_object(node).get("message")) for node in nodes) or (
        "mapping" in record and "current_node" in record
    )


def _read(record: Object) -> Iterator[Found]:
    nodes = {key: as_object(node) for key, node in as_object(record["mapping"]).items()}
    key, live = _last(nodes, word(record, "current_node")), dict[str, Object]()
    while key and key in nodes and key not in live:
        live[key] = as_object(nodes[key].get("message"))
        key = word(nodes[key], "parent")
    messages = [message for message in reversed(live.values()) if message]
    # An export may leave out the root, which has no message, but then its first message is no reply.
    cut = key and key not in nodes and messages and _role(messages[0]) in ("assistant", "tool")
    items: list[Item] = [EARLIER] if cut else []
    items += [item for each in messages for item in timed(_items(each), word(each, "create_time"))]
    items += [ABANDONED for key, node in nodes.items() if key not in live and node.get("message")]
    thread = word(record, "conversation_id", "id")
    labels = merged(
        labelled(thread=thread, agent=word(record, "gizmo_id"), subject=word(record, "$account")),
        *(labelled(model=word(as_object(each.get("metadata")), "model_slug")) for each in messages),
    )
    yield Conversation(items, thread, word(record, "create_time"), labels, unique=bool(thread))


def _last(nodes: dict[str, Object], current: str | None) -> str | None:
    """Where the export does not say which branch was open, the one that ends latest."""
    if current in nodes:
        return current
    parents = {word(node, "parent") for node in nodes.values()}
    leaves = [key for key in reversed(nodes) if key not in parents]
    return max(
        leaves, key=lambda key: word(as_object(nodes[key].get("message")), "create_time") or "", default=None
    )


def _role(message: Object) -> str | None:
    return word(as_object(message.get("author")), "role")


def _items(message: Object) -> list[Item]:
    role, body, about = _role(message), as_object(message.get("content")), as_object(message.get("metadata"))
    kind, recipient = word(body, "content_type") or "text", word(message, "recipient") or "all"
    if kind in ("thoughts", "reasoning_recap"):
        return [REASONING]
    text, unread = _words(body, kind)
    missing = {"assistant": Missing.ANSWER, "tool": Missing.RESULT}.get(role or "", Missing.MESSAGE)
    gaps = [Gap(missing, not_text(each)) for each in unread]
    if role == "user" and about.get("attachments") and not gaps:
        gaps.append(Gap(missing, not_text("file")))
    if role == "tool":
        return [_result(message, text, kind, bool(gaps)), *gaps]
    if kind.endswith("_editable_context"):
        return [Said(Role.SYSTEM, text)] if text.strip() else []
    if custom := as_object(about.get("user_context_message_data")):
        # Earlier exports keep custom instructions beside an empty message.
        text = "\n".join(filter(None, (text, *(word(custom, key) for key in custom))))
    if role != "assistant":
        return [*items_of([{"role": role, "content": text}]), *gaps]
    if recipient != "all":
        return [Call(recipient, text or "{}"), *gaps]
    if message.get("channel") == "analysis" or about.get("is_visually_hidden_from_conversation"):
        return [REASONING]
    cited = [CITED] if about.get("citations") or "\ue200cite" in text or "\ue200filecite" in text else []
    return [*cited, *items_of([{"role": role, "content": _WIDGET.sub(_drawn, text)}]), *gaps]


def _result(message: Object, text: str, kind: str, pictured: bool) -> Result:
    tool, about = word(as_object(message.get("author")), "name"), as_object(message.get("metadata"))
    if (word(about, "finished_text") or "").startswith(("Thought", "Reasoned")) or tool == "a8km123":
        # The first reasoning models' account of their thoughts is kept as a tool's message.
        return Result(text, tool=tool, from_scope="reasoning")
    # Code may print nothing. From a search, nothing means that the export withholds it.
    withheld = text == _WITHHELD or not (text.strip() or pictured or kind == "execution_output")
    return Result(None if withheld else text, tool=tool, failed=kind == "system_error")


def _words(body: Object, kind: str) -> tuple[str, list[str]]:
    """Its text, and the types of what it holds besides."""
    if "parts" not in body:
        texts = [word(body, key) for key in _WORDS.get(kind, ("text",))]
        return "\n".join(filter(None, texts)), [] if kind in _WORDS or any(texts) else [kind]
    parts: list[Object] = [
        part if isinstance(part, dict) else {"text": part} for part in as_list(body["parts"])
    ]
    kinds = [word(part, "content_type", "type") or "part" for part in parts if "text" not in part]
    transcribed = any(part.get("content_type") == "audio_transcription" for part in parts)
    unread = [each for each in kinds if not (transcribed and "audio" in each)]
    return "\n".join(filter(None, (word(part, "text") for part in parts))), unread


def _drawn(widget: re.Match[str]) -> str:
    """A card for a person or a place stands in the sentence for its name."""
    kind, _, given = (widget[1] or "").partition("\ue202")
    name = as_list(parsed(given))[1:2] if kind.endswith("entity") else []
    return name[0] if name and isinstance(name[0], str) else ""


def _unpack(archive: ZipFile) -> Iterator[Object] | None:
    names = sorted(filter(_CONVERSATIONS.fullmatch, archive.namelist()))
    if not names:
        return None
    user = names[0].rpartition("conversations")[0] + "user.json"
    account: Json = word(next(objects_in(archive, user), {}), "id") if user in archive.namelist() else None
    return ({**each, "$account": account} for name in names for each in objects_in(archive, name))


FORMAT = Format("chatgpt", "ChatGPT's exports", _recognises, _read, unpack=_unpack)
