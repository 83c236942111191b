"""Which part of a conversation, as a framework shows it to the model, a run does not hold yet.

A framework may trim or summarise its history, and resume it in another process. So the ledger is asked: all
is new that follows the last answer or call which the run has.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ledger.api.journal import Journal
from ledger.errors import NotFoundError
from ledger.importers.items import Answer, Call, Item, canonical
from ledger.store.history import StoredHistory
from projections.events.conversation import MessageRecorded, Role
from projections.events.standing import AnswerServed, CallRequested, RulesDeclared

# How many of a scope's last answers, calls and messages are read. One reply has no more calls than this.
_RECENT = 200


@dataclass
class Held:
    answers: set[str] = field(default_factory=set)
    # The index of the latest request with each of the framework's ids.
    calls: dict[str | None, int] = field(default_factory=dict)
    # The messages after all of those. A request that is tried again shows them again.
    unanswered: Counter[str] = field(default_factory=Counter)


def held_in(journal: Journal) -> Held:
    held = Held()

    def read(history: StoredHistory) -> None:
        latest = history.latest([MessageRecorded.TYPE, CallRequested.TYPE, AnswerServed.TYPE])
        own = (event for event in latest if getattr(event.body, "scope", None) == journal.scope)
        for _, event in zip(range(_RECENT), own, strict=False):
            body = event.body
            if isinstance(body, CallRequested):
                held.calls.setdefault(body.call_id, event.index)
            elif isinstance(body, AnswerServed):
                held.answers.add(canonical(body.text))
            elif isinstance(body, MessageRecorded) and not (held.answers or held.calls):
                held.unanswered[body.text] += 1

    with suppress(NotFoundError):
        journal.read(read)
    held.calls.pop(None, None)
    return held


def first_new(journal: Journal, items: Sequence[Item], held: Held, taken: set[str | None]) -> int:
    """`taken` are the ids of further calls whose results the run has."""
    for at in reversed(range(len(items))):
        item = items[at]
        if isinstance(item, Call) and (item.id in held.calls or item.id in taken):
            return at + 1
        # A structured answer may come as a call.
        text = item.text if isinstance(item, Answer) else item.arguments if isinstance(item, Call) else None
        if text and canonical(journal.as_recorded(text)) in held.answers:
            return at + 1
    return 0


def has_prompt(journal: Journal, text: str) -> bool:
    def read(history: StoredHistory) -> bool:
        said = (event.body for event in history.events([MessageRecorded.TYPE]))
        return any(
            isinstance(each, MessageRecorded) and each.role is Role.SYSTEM and each.text == text
            for each in said
        )

    with suppress(NotFoundError):
        return journal.read(read)
    return False


def has_rules(journal: Journal, rules: str) -> bool:
    with suppress(NotFoundError):
        last = journal.read(lambda history: next(history.latest([RulesDeclared.TYPE]), None))
        return last is not None and isinstance(last.body, RulesDeclared) and last.body.rules == rules
    return False
