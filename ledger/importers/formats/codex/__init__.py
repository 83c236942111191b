"""Codex's rollout files, with those of their sub-agents, and the output of `codex exec --json`."""

from collections.abc import Iterator

from ledger.importers.format import Format, Found, Line
from ledger.importers.formats.codex.threads import conversations, header_of
from ledger.importers.jsonvalues import Object, word

_WRAPPED = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


def _recognises(record: Object) -> bool:
    return (
        (word(record, "type") in _WRAPPED and isinstance(record.get("payload"), dict))
        or record.get("record_type") == "state"
        or header_of(record) is not None
    )


def _read(record: Object) -> Iterator[Found]:
    header = header_of(record)
    if header is None or header.id is None:
        yield Line(record)
    else:
        yield Line(record, header.id, tuple(filter(None, (header.parent, header.forked_from))))


FORMAT = Format("codex", "Codex's logs", _recognises, _read, conversations, across_files=True)
