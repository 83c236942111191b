"""Records a conversation once, however often and at whatever length it is imported.

A conversation is known by its content. Its items are hashed into a chain, and `import.marked` files a keyed
hash of every link ("a run holds this much") and another of the last ("a run ended here"). So an equal or
shorter copy finds the first, and one that has grown finds the second. Two conversations that only open alike
find neither, since each has an end of its own.
"""

import re
from hashlib import sha256

from ledger.importers.file_contents import Conversation
from ledger.importers.item_events import Appender, Written, file_name, short_name
from ledger.importers.items import Answer, Call, Gap, Item, Omitted, Result, Said, timed
from ledger.importers.spool import Origin
from ledger.store.views import RunRow, Views
from projections.events.conversation import Role
from projections.events.encoding import bytes_of
from projections.events.runs import Imported, ImportMarked

_HOLDS, _ENDS = "import holds", "import ends"
_SUFFIXES = re.compile(r"(\.(gz|jsonl?|ndjson|txt|log))+$", re.IGNORECASE)


def record_conversation(appender: Appender, conversation: Conversation) -> Written:
    transaction, origin, items = appender.transaction, conversation.origin, conversation.items
    links = _chain(origin, items)
    if not links:
        return Written()
    holders = [row for row, _ in appender.filed(transaction.tag(_HOLDS, links[-1][1]))]
    if any(row.erased is None and appender.under_these_rules(row) for row in holders):
        return Written()
    row, held = _earlier_copy(appender, links)
    if any(each and each.erased is not None for each in (row, *holders)):
        return Written(erased=True)
    lookups = [transaction.tag(_HOLDS, link) for _, link in links[held:]]
    if any(not (isinstance(item, Said) and item.role is Role.SYSTEM) for item in items):
        lookups.append(transaction.tag(_ENDS, links[-1][1]))
    if row:
        run, name, start = row.id, appender.name_of(row), links[held - 1][0] + 1
        calls = _earlier_calls(appender, row, items[:start])
    else:
        source = f"{file_name(origin.place.file)}, line {origin.place.line}, conversation {origin.number}"
        run, name = appender.open(_name(origin), Imported(format=origin.format, source=source))
        start, calls = 0, {}
        lookups.append(appender.rules_tag(run))
    # The time of the whole is no part of the chain: it often moves on as the conversation grows.
    events = appender.append(run, timed(items, origin.time), start, calls)
    written = Written(name, opened=row is None, events=events)
    written.skipped.update(item.what for item in items[start:] if isinstance(item, Omitted))
    transaction.append(run, ImportMarked(lookups=tuple(lookups), items=len(links)))
    return written


def _earlier_copy(appender: Appender, links: list[tuple[int, bytes]]) -> tuple[RunRow | None, int]:
    """The run, erased or not, that holds the longest start of this conversation and no more; and how much."""
    for held in range(len(links) - 1, 0, -1):
        ending = appender.filed(appender.transaction.tag(_ENDS, links[held - 1][1]))
        for row, mark in sorted(ending, key=lambda each: each[0].erased is None):
            latest = Views(appender.transaction.session()).latest(row, ImportMarked.TYPE)
            if row.erased is not None or (mark == latest and appender.under_these_rules(row)):
                return row, held
    return None, 0


def _earlier_calls(appender: Appender, run: RunRow, items: list[Item]) -> dict[int, int]:
    """The event of each call among the items that the run holds. It may also hold calls that others added."""
    thread, events = appender.recorded(run)
    recorded = iter(thread.calls.items())
    found = {}
    for position, item in enumerate(items):
        if isinstance(item, Call):
            same = (at for at, call in recorded if (call.tool, call.id) == (item.tool, item.id))
            if (at := next(same, None)) is not None:
                found[position] = events[at]
    return found


def _chain(origin: Origin, items: list[Item]) -> list[tuple[int, bytes]]:
    """For each item that is recorded: its position, and the hash of the conversation up to there.

    Ledgers hold keyed hashes of these, so what goes into them must never change.
    """
    digest, links = sha256(_framed(origin.id)), []
    for position, item in enumerate(items):
        if fields := _identity(item):
            digest.update(b"".join(map(_framed, fields)))
            links.append((position, digest.digest()))
    return links


def _identity(item: Item) -> tuple[str | None, ...]:
    match item:
        case Said():
            return "message", item.role.value, item.text, item.time
        case Answer():
            return "answer", item.text, item.time
        case Call():
            return "call", item.tool, item.arguments, item.id, item.time
        case Result():
            return "result", item.call_id, item.text, item.time
        case Gap():
            return "gap", item.missing.value
    return ()


def _framed(text: str | None) -> bytes:
    data = bytes_of(text or "")
    return b"-" if text is None else b"%d:" % len(data) + data


def _name(origin: Origin) -> str:
    stem = _SUFFIXES.sub("", file_name(origin.place.file)).replace("standard input", "stdin")
    return short_name(origin.id) if origin.id else f"{short_name(stem)}-{origin.number}"
