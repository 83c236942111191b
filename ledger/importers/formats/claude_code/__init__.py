"""Claude Code's session logs, with the files of their sub-agents, and its output as `stream-json`.

The working directory, a logged system prompt, attached files and reminders are evidence. To-do lists and
plans that are handed back are the model's words. A session whose first line follows a line of another session
has a gap.
"""

from collections.abc import Iterator

from ledger.importers.format import Format, Found, Line
from ledger.importers.formats.claude_code.session import conversations
from ledger.importers.items import Omitted
from ledger.importers.jsonvalues import Object, word

_MARKS = {"parentUuid", "isSidechain"}


def _recognises(record: Object) -> bool:
    spoken = "uuid" in record and isinstance(record.get("message"), dict)
    if "sessionId" in record:
        return "type" in record and (spoken or bool(record.keys() & _MARKS))
    if spoken and record.get("type") in ("user", "assistant"):
        return True
    return record.keys() >= _MARKS or record.keys() >= {"parent_tool_use_id", "session_id", "message"}


def _read(record: Object) -> Iterator[Found]:
    kind = word(record, "type")
    if "uuid" in record or kind in ("user", "assistant") or "role" in record:
        yield Line(record, word(record, "sessionId", "session_id"))
    else:
        # Titles, the queue of prompts, snapshots of files, and copies of each request.
        yield Omitted("record that is not a message")


FORMAT = Format("claude-code", "Claude Code's logs", _recognises, _read, conversations, across_files=True)
