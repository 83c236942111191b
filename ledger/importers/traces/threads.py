"""Which runs hold the traces of a thread. They are found by keyed hashes, which outlive an erasure.

Traces are kin if they share a thread's id and do not differ in their subject.

Each trace's own name, such as `trace-3e289017`, also finds the run of its thread.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

from ledger.importers.item_events import Appender
from ledger.importers.items import Call, Item, Result
from ledger.importers.thread import Thread
from ledger.importers.traces.telling import Telling
from ledger.importers.traces.trace import Trace
from ledger.store.history import StoredHistory
from ledger.store.views import RunRow
from projections.events.standing import CallRequested

# Of a thread: all its runs, and those of one subject or of none. Of a run: that it has a subject, and which;
# and that later traces may join it, and of which thread.
_THREAD, _SUBJECT, _PERSONAL, _HOME = "thread", "thread's subject", "run with a subject", "thread's run"


def kin(appender: Appender, trace: Trace) -> list[RunRow]:
    """The runs, erased or not, that hold this trace's kin. The closest in their subject come first."""
    if trace.thread is None:
        return []
    tag = appender.transaction.tag
    nameless = appender.filed(tag(_SUBJECT, ascii((trace.thread, None))))
    rows = [row for row, _ in nameless if not has_subject(appender, row)]
    if trace.subject:
        rows = [row for row, _ in appender.filed(tag(_SUBJECT, ascii((trace.thread, trace.subject))))] + rows
    else:
        rows += [row for row, _ in appender.filed(tag(_THREAD, trace.thread))]
    return list({row.id: row for row in rows}.values())


def home(appender: Appender, trace: Trace, among: list[RunRow]) -> RunRow | None:
    """The run that a new trace joins. One with no subject joins none of several that each have their own."""
    tag = appender.transaction.tag
    homes = [
        row
        for row in among
        if appender.filed(tag(_HOME, f"{row.id} {trace.thread}")) and appender.under_these_rules(row)
    ]
    unsure = len(homes) > 1 and trace.subject is None and has_subject(appender, homes[0])
    return homes[0] if homes and not unsure else None


def is_open_to(appender: Appender, run: RunRow, subject: str) -> bool:
    """Whether the run takes in a thread's traces, and has so far had none of this subject's."""
    tag = appender.transaction.tag
    return bool(appender.filed(tag(_HOME, run.id))) and not appender.filed(
        tag(_PERSONAL, f"{run.id} {subject}")
    )


def has_subject(appender: Appender, run: RunRow) -> bool:
    return bool(appender.filed(appender.transaction.tag(_PERSONAL, run.id)))


def lookups(appender: Appender, run: str, trace: Trace, *, is_home: bool) -> list[str]:
    """What the run must still be filed under, now that it holds this trace."""
    if trace.thread is None:
        return []
    tag = appender.transaction.tag
    known = tag("run's thread", ascii((run, trace.thread, trace.subject)))
    if appender.filed(known):
        return []
    tags = [known, tag(_THREAD, trace.thread), tag(_SUBJECT, ascii((trace.thread, trace.subject)))]
    tags += [tag(_PERSONAL, run), tag(_PERSONAL, f"{run} {trace.subject}")] if trace.subject else []
    return [*tags, tag(_HOME, run), tag(_HOME, f"{run} {trace.thread}")] if is_home else tags


def calls_elsewhere(appender: Appender, run: RunRow, traces: list[Trace]) -> Counter[Hashable]:
    """The calls that other runs of the thread hold."""
    distinct = {(trace.thread, trace.subject): trace for trace in traces}.values()
    rows = {row.id: row for trace in distinct for row in kin(appender, trace) if row.id != run.id}
    counted: Counter[Hashable] = Counter()
    for row in rows.values():
        if row.erased is None and appender.under_these_rules(row):
            events = StoredHistory(row, appender.transaction.session).events([CallRequested.TYPE])
            bodies = [event.body for event in events if isinstance(event.body, CallRequested)]
            counted.update(_key(Call(body.tool, body.arguments, body.call_id)) for body in bodies)
    return counted


def without_calls(telling: Telling, elsewhere: Counter[Hashable], recorded: Thread) -> list[Item]:
    """A call counts once in a thread. Its result is evidence in each run whose model was given it."""
    here, elsewhere = Counter(map(_key, recorded.calls.values())), elsewhere.copy()
    told, kept = telling.thread, list[Item]()
    moved: dict[int | None, int] = {}
    for position, item in enumerate(told.items):
        if isinstance(item, Call):
            key = _key(item)
            counted = here if here[key] > 0 or (position in telling.made and not item.id) else elsewhere
            counted[key] -= 1
            if counted is elsewhere and counted[key] >= 0:
                continue
            moved[position] = len(kept)
        elif isinstance(item, Result) and item.call in moved:
            item = replace(item, call=moved[item.call])
        elif isinstance(item, Result):
            arguments = None if item.call is None else told.calls[item.call].arguments
            item = replace(item, call=None, call_id=None, arguments=arguments)
        kept.append(item)
    return kept


def _key(call: Call) -> Hashable:
    return call.id, call.request
