"""Records a conversation once, however often and at whatever length it is imported.

A conversation is known by its id, its subject and its content. Its items are hashed into a chain, and
`import.marked` files a keyed hash of every link ("a run holds this much") and another of the last ("a run
ended here"). So an equal or shorter copy finds the first, and one that has grown finds the second. Two
conversations that only open alike find neither, since each has an end of its own.
"""

import re
from dataclasses import dataclass, field
from hashlib import sha256

from ledger.importers.first_release.reader import framed
from ledger.importers.first_release.runs import LATER, FirstRuns, first_runs
from ledger.importers.format import Conversation
from ledger.importers.gathering import Transcript
from ledger.importers.item_events import Appender, Written, file_name, short_name
from ledger.importers.items import Answer, Call, Gap, Item, Omitted, Result, Said, timed
from ledger.importers.labels import happened, label, merged
from ledger.importers.spool import Origin
from ledger.store.views import RunRow, Views
from projections.events.conversation import Role
from projections.events.runs import Imported, ImportMarked

_HOLDS, _ENDS = "conversation holds", "conversation ends"
# A greeting may be the start of any number of runs.
_MOST_TIES = 20
_SUFFIXES = re.compile(r"(\.(gz|jsonl?|ndjson|txt|log|csv|tsv|eval|traj|zip))+$", re.IGNORECASE)


@dataclass
class Rereading:
    """How one import treats the runs of release 1.0."""

    # Whether to make a new run of a conversation that it misread.
    afresh: bool = False
    # Whose conversation each was found to hold. It made one run of several people's, if they opened alike.
    owners: dict[str, tuple[str | None, ...]] = field(default_factory=dict)


def record_conversation(appender: Appender, transcript: Transcript, rereading: Rereading) -> Written:
    links = _chain(transcript.conversation)
    if not links:
        return Written()
    holds = appender.transaction.tag(_HOLDS, links[-1][1])
    if holder := appender.holder(holds):
        ends = appender.filed(appender.transaction.tag(_ENDS, links[-1][1]))
        latest = Views(appender.transaction.session()).latest(holder, ImportMarked.TYPE)
        return Written(run=holder.id) if (holder, latest) in ends else _held_in(holder, transcript)
    holders = [row for row, _ in appender.filed(holds)]
    row, held = _earlier_copy(appender, links)
    if any(each and each.erased is not None for each in (row, *holders)):
        return Written(erased=True)
    items = transcript.conversation.items
    if transcript.conversation.unique and not row:
        opening = next((link for at, link in links if not _is_preamble(items[at])), links[-1][1])
        if any(
            each.erased is not None for each, _ in appender.filed(appender.transaction.tag(_HOLDS, opening))
        ):
            return Written(erased=True)
    first = first_runs(appender, transcript.first_readings, [items[position] for position, _ in links])
    if first.erased:
        return Written(erased=True)
    if row:
        return _record(appender, transcript, links, row, held, filed=held)
    if first.sound:
        whose, whole = _whose(transcript.conversation), first.held == len(links)
        if whole or _goes_on(appender, transcript, first):
            if rereading.owners.setdefault(first.sound.id, whose) == whose:
                if whole:
                    return _held_in(first.sound, transcript)
                return _record(appender, transcript, links, first.sound, first.held)
            first.misread += [first.sound] if whole else []
    if first.misread and not (rereading.afresh or first.grown):
        return Written(misread=tuple(map(appender.name_of, first.misread)))
    written = _record(appender, transcript, links, replaces=first.misread)
    assert written.run
    # The two releases file a conversation under different hashes, so nothing else would tie these runs.
    appender.label(written.run, merged(("overlaps", old.id) for old in first.elsewhere[:_MOST_TIES]))
    return written


def _held_in(run: RunRow, transcript: Transcript) -> Written:
    return Written(
        run=run.id, answers=sum(isinstance(item, Answer) for item in transcript.conversation.items)
    )


def _record(
    appender: Appender,
    transcript: Transcript,
    links: list[tuple[int, bytes]],
    row: RunRow | None = None,
    held: int = 0,
    *,
    filed: int = 0,
    replaces: list[RunRow] | None = None,
) -> Written:
    """Go on from the `held` links of a run, of which `filed` can be looked up; or open a run."""
    transaction, origin, conversation = appender.transaction, transcript.origin, transcript.conversation
    # The time of the whole is no part of the chain: it often moves on as the conversation grows.
    items = timed(conversation.items, conversation.time)
    lookups = [transaction.tag(_HOLDS, link) for _, link in links[filed:]]
    if any(not isinstance(item, Omitted) and not _is_system(item) for item in items):
        lookups.append(transaction.tag(_ENDS, links[-1][1]))
    if row:
        run, name, start = row.id, appender.name_of(row), links[held - 1][0] + 1
        calls = _earlier_calls(appender, row, items[:start])
    else:
        run, name = appender.open(_name(origin), Imported(format=origin.format, source=_source(origin)))
        start, calls = 0, {}
        lookups += appender.rules_tag(run), transaction.tag(*LATER)
    events = appender.append(run, items, start, calls)
    began = next((item.time for item in items if not isinstance(item, Omitted) and item.time), None)
    labels = merged(conversation.labels, () if label(conversation.labels, "happened") else happened(began))
    appender.label(run, merged(labels, [("replaces", old.id) for old in replaces or ()]), new=row is None)
    for old in replaces or ():
        appender.label(old.id, (("replaced_by", run),))
    written = Written(name, opened=row is None, events=events, run=run)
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


def _goes_on(appender: Appender, transcript: Transcript, first: FirstRuns) -> bool:
    """Release 1.0 kept no user and few ids, so a run of its that opens alike may be another person's."""
    assert first.sound
    conversation, (reading, *_) = transcript.conversation, transcript.first_readings
    if conversation.id == reading.id and (reading.id or not any(_whose(conversation))):
        return True
    imported = appender.transaction.fold(first.sound.id).opened.imported
    same_place = imported is not None and imported.source == _source(transcript.origin)
    return same_place or any(step.time or step.kind == "call" for step in reading.steps[: first.held])


def _earlier_calls(appender: Appender, run: RunRow, items: list[Item]) -> dict[int, int]:
    """The event of each call among the items that the run holds. It may also hold calls that others added."""
    thread, events = appender.recorded(run)
    recorded = iter(thread.calls.items())
    found = {}
    for position, item in enumerate(items):
        if isinstance(item, Call):
            same = (at for at, call in recorded if call.tool == item.tool and call.id in (item.id, None))
            if (at := next(same, None)) is not None:
                found[position] = events[at]
    return found


def _chain(conversation: Conversation) -> list[tuple[int, bytes]]:
    """For each item that is recorded: its position, and the hash of the conversation up to there.

    Ledgers hold keyed hashes of these, so what goes into them must never change.
    """
    digest, links = sha256(b"".join(map(framed, _whose(conversation)))), []
    for position, item in enumerate(conversation.items):
        if fields := _identity(item):
            digest.update(b"".join(map(framed, fields)))
            links.append((position, digest.digest()))
    return links


def _whose(conversation: Conversation) -> tuple[str | None, ...]:
    subject = None if conversation.unique else label(conversation.labels, "subject")
    return conversation.id, subject, label(conversation.labels, "id")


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


def _is_preamble(item: Item) -> bool:
    return _is_system(item) or isinstance(item, Gap)


def _is_system(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.SYSTEM


def _source(origin: Origin) -> str:
    return f"{file_name(origin.place.file)}, line {origin.place.line}, conversation {origin.number}"


def _name(origin: Origin) -> str:
    stem = short_name(_SUFFIXES.sub("", file_name(origin.place.file)).replace("standard input", "stdin"))
    return short_name(origin.id) if origin.id else f"{stem}-{origin.number}"
