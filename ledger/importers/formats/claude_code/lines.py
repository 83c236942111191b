"""What each of an agent's lines put before the model."""

from collections.abc import Iterator

from ledger.importers.items import Item, Omitted, working_in
from ledger.importers.jsonvalues import Object, as_list, as_object, first, word
from ledger.importers.messages import items_of
from projections.exactjson import Json

# Attachments that are kept for the client alone.
_UNSHOWN = frozenset(
    (
        *("hook_cancelled", "hook_error_during_execution", "hook_non_blocking_error", "hook_system_message"),
        *("hook_permission_decision", "command_permissions", "already_read_file", "edited_image_file"),
        *("dynamic_skill", "structured_output", "max_turns_reached", "model_call"),
    )
)
# Those that hand back what a model wrote.
_ECHOES = ("todo", "todo_reminder", "task_reminder", "task_status", "plan_file_reference", "teammate_mailbox")


def items_in(lines: list[Object]) -> list[Item]:
    messages: list[Json] = []
    omitted: list[Item] = []
    told: set[str] = set()
    for line in lines:
        shown = list(_shown(line))
        if not shown:
            omitted.append(Omitted("record that is not a message"))
        elif directory := word(line, "cwd"):
            shown.insert(0, {"role": "system", "content": working_in(directory, word(line, "gitBranch"))})
        for message in shown:
            # The system prompt and the reminders are logged again and again.
            if message.get("role") == "system" and isinstance(text := message.get("content"), str):
                if text in told:
                    continue
                told.add(text)
            messages.append({**message, "timestamp": line.get("timestamp")})
    return items_of(messages) + omitted


def _shown(line: Object) -> Iterator[Object]:
    message = as_object(line.get("message"))
    if line.get("isCompactSummary"):
        yield {"role": "user", "content": [{"type": "compaction", "content": _words(message.get("content"))}]}
    elif line.get("isApiErrorMessage"):
        yield {"role": "assistant", "model": "<synthetic>"}
    elif message and line.get("isMeta") and line.get("isSidechain") and not line.get("origin"):
        # It comes from the client, as a skill's text does, and not from the agent that delegated.
        yield {**message, "role": "system"}
    elif message:
        yield {"role": line.get("type"), **message}
    elif "role" in line:
        yield line
    elif attachment := as_object(line.get("attachment")):
        yield from _attached(attachment, as_list(line.get("rendered")))
    elif line.get("subtype") == "local_command":
        yield {"role": "system", "content": line.get("content")}
    elif line.get("subtype") == "task_notification":
        task = f"<task-notification>\n<task-id>{word(line, 'task_id')}</task-id>\n"
        yield {"role": "user", "content": task + (word(line, "summary") or "")}
    elif line.get("type") in ("user", "assistant"):
        yield {"role": line["type"]}


def _attached(attachment: Object, rendered: list[Json]) -> Iterator[Object]:
    """Later releases log the very text that was sent. Earlier ones have only what it was made from."""
    kind = word(attachment, "type")
    held = word(as_object(attachment.get("content")), "type")
    if kind == "queued_command":
        yield {"role": "user", "content": attachment.get("prompt")}
    elif kind == "file" and held in ("image", "pdf"):
        yield {"role": "user", "content": [{"type": "file"}]}
    elif kind not in _UNSHOWN:
        only = {"hook_success": "content", "prompt_snapshot": "systemPrompt"}.get(kind or "")
        text = _words(rendered or (first(attachment, only) if only else attachment))
        if text.strip() and kind in _ECHOES:
            yield {"type": "agent_message", "content": [text]}
        elif text.strip():
            yield {"role": "system", "content": text}


def _words(value: Json) -> str:
    """Every string within it, without the names of types and the encoded media."""
    if isinstance(value, dict):
        value = [member for key, member in value.items() if key not in ("type", "base64", "blob", "source")]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_words, value)))
    return value if isinstance(value, str) else ""
