"""What a ledger holds of a conversation that release 1.0 imported."""

from dataclasses import dataclass, field

from ledger.importers.first_release.reader import FirstReading
from ledger.importers.first_release.steps import Step
from ledger.importers.item_events import Appender
from ledger.importers.items import Answer, Call, Gap, Item, Result, Said, is_setting
from ledger.store.tables import Session, Tables
from ledger.store.views import RunRow, Tagger, Views
from projections.events.runs import ImportMarked

_HOLDS, _ENDS = "import holds", "import ends"
# Every conversation's run that a later release opens is filed under this.
LATER = ("import identity", "2")


@dataclass
class FirstRuns:
    erased: bool = False
    # A run that holds the conversation as it is read today, or a start of it, and how many of its items.
    sound: RunRow | None = None
    held: int = 0
    # The runs that hold another reading of it.
    misread: list[RunRow] = field(default_factory=list)
    # The file has more of it than release 1.0 was ever given.
    grown: bool = False
    # Those that hold it under other rules.
    elsewhere: list[RunRow] = field(default_factory=list)


def may_hold_any(session: Session) -> bool:
    """If not, there is no need to work out what release 1.0 made of a file."""
    statement = (
        "SELECT 1 FROM runs WHERE EXISTS (SELECT 1 FROM run_events WHERE run = runs.first_idx AND type = ?)"
        " AND id NOT IN (SELECT run FROM lookups WHERE tag = ?) LIMIT 1"
    )
    return bool(session.query(statement, (ImportMarked.TYPE, Tagger(Tables(session))(*LATER))))


def first_runs(appender: Appender, readings: list[FirstReading], items: list[Item]) -> FirstRuns:
    """`items` are today's reading of the same records, without what is omitted."""
    found, views = FirstRuns(), Views(appender.transaction.session())
    # 1.0 kept no working directory, and that alone does not make its reading wrong.
    places = [at for at, item in enumerate(items) if not is_setting(item)]
    today = [_step(items[at]) for at in places]
    # Where 1.0 cut one conversation into several, a small piece may be the start of any number of others.
    for piece, reading in enumerate(sorted(readings, key=lambda each: -len(each.steps))):
        found.grown |= not views.find(appender.transaction.tag(_HOLDS, reading.links[-1]), 1)
        for row, held in _holders(appender, reading.links, longer=not piece):
            if row.erased is not None:
                return FirstRuns(erased=True)
            if not appender.under_these_rules(row):
                found.elsewhere.append(row)
                continue
            whole = len(today) if held == len(reading.steps) else held
            if held == whole <= len(today) and [_bare(step) for step in reading.steps[:held]] == today[:held]:
                if (reach := places[held - 1] + 1) > found.held:
                    found.sound, found.held = row, reach
            elif row not in found.misread:
                found.misread.append(row)
    return found


def _holders(appender: Appender, links: list[bytes], *, longer: bool) -> list[tuple[RunRow, int]]:
    """The runs that hold all of these links, and those that end with the most of them; with how many."""
    tag = appender.transaction.tag
    views, whole = Views(appender.transaction.session()), tag(_HOLDS if longer else _ENDS, links[-1])
    if not views.find(tag(_HOLDS, links[0]), 1):
        return []
    # Its own run, if it has one, before any that merely begins as it does.
    if holder := appender.holder(tag(_ENDS, links[-1])) or appender.holder(whole):
        return [(holder, len(links))]
    found = [(row, len(links)) for row, _ in appender.filed(whole)]
    for held in range(len(links) - 1, 0, -1):
        ending = [
            (row, held)
            for row, mark in appender.filed(tag(_ENDS, links[held - 1]))
            if row.erased is not None
            or (mark == views.latest(row, ImportMarked.TYPE) and appender.under_these_rules(row))
        ]
        if ending:
            return found + ending
    return found


def _bare(step: Step) -> Step:
    """What the step says, apart from the ids and times that only tell it from others."""
    return Step(step.kind, step.text, step.tool if step.kind == "call" else None)


def _step(item: Item) -> Step | None:
    match item:
        case Said(scope=None):
            return Step(item.role.value, item.text)
        case Answer(scope=None):
            return Step("answer", item.text)
        case Call(scope=None):
            return Step("call", item.arguments, item.tool)
        case Result(scope=None, from_scope=None):
            return Step("result", item.text)
        case Gap():
            return Step("gap", item.missing.value)
    return None
