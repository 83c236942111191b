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
from ledger.importers.items import Answer, Call, Item, Said, canonical
from ledger.store.history import StoredHistory
from projections.events.conversation import MessageRecorded, ResultServed, Role
from projections.events.standing import CORRECTION, AnswerServed, CallRequested

# How many of a scope's last answers, calls and messages are read. One reply has no more calls than this.
RECENT = 200


@dataclass
class Held:
    # The latest first.
    answers: list[str] = field(default_factory=list)
    # The index of the latest request with each of the framework's ids.
    calls: dict[str | None, int] = field(default_factory=dict)
    # The messages after all of those. A request that is tried again shows them again.
    unanswered: Counter[str] = field(default_factory=Counter)
    # The user's message that the latest answer is to. None if a call has come since that answer.
    answered: str | None = None


def held_in(journal: Journal) -> Held:
    held = Held()

    def read(history: StoredHistory) -> None:
        latest = history.latest([MessageRecorded.TYPE, CallRequested.TYPE, AnswerServed.TYPE])
        own = (event for event in latest if getattr(event.body, "scope", None) == journal.scope)
        ends_in_answer = False
        for _, event in zip(range(RECENT), own, strict=False):
            body = event.body
            if isinstance(body, CallRequested):
                held.calls.setdefault(body.call_id, event.index)
            elif isinstance(body, AnswerServed):
                ends_in_answer |= not (held.answers or held.calls)
                held.answers.append(canonical(body.text))
            elif isinstance(body, MessageRecorded) and not (held.answers or held.calls):
                held.unanswered[body.text] += 1
            elif isinstance(body, MessageRecorded) and body.role is Role.USER and ends_in_answer:
                held.answered = held.answered or body.text

    with suppress(NotFoundError):
        journal.read(read)
    held.calls.pop(None, None)
    return held


def first_new(journal: Journal, items: Sequence[Item], held: Held, taken: set[str | None]) -> int:
    """`taken` are the ids of further calls whose results the run has."""
    start = 0
    for at in reversed(range(len(items))):
        item = items[at]
        if isinstance(item, Call) and (item.id in held.calls or item.id in taken):
            start = at + 1
            break
        # A structured answer may come as a call.
        text = item.text if isinstance(item, Answer) else item.arguments if isinstance(item, Call) else None
        if text and (text := canonical(journal.as_recorded(text))) in held.answers:
            if text == held.answers[0]:
                return at + 1
            start = at + 1
            break
    return max(start, _after_reply(journal, items, held.answered)) if held.answered else start


def _after_reply(journal: Journal, items: Sequence[Item], asked: str) -> int:
    """An answer that the history words otherwise than the run does is known by the message that it is to."""
    end = 0
    for at in reversed(range(len(items))):
        item = items[at]
        if isinstance(item, Answer | Call):
            end = end or at + 1
        elif is_users(item) and isinstance(item, Said):
            if end and journal.as_recorded(item.text) == asked:
                return end
            end = 0
    return 0


def is_users(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.USER and not item.text.startswith(CORRECTION)


def unrecorded(journal: Journal, texts: Sequence[str]) -> list[str]:
    """Those that no message of the run has, in any role, each once."""
    lacking = {journal.as_recorded(text): text for text in texts}

    def read(history: StoredHistory) -> None:
        for event in history.events([MessageRecorded.TYPE]):
            lacking.pop(getattr(event.body, "text", ""), None)
            if not lacking:
                return

    if lacking:
        with suppress(NotFoundError):
            journal.read(read)
    return list(lacking.values())


def result_of(journal: Journal, call: int) -> ResultServed | None:
    def read(history: StoredHistory) -> ResultServed | None:
        served = (event.body for event in history.events([ResultServed.TYPE], call))
        return next((each for each in served if isinstance(each, ResultServed) and each.call == call), None)

    return journal.read(read)


def work_in(journal: Journal, after: int) -> tuple[list[str], bool]:
    """A scope's answers since an event, and whether it has used tools."""

    def read(history: StoredHistory) -> tuple[list[str], bool]:
        events = history.events([CallRequested.TYPE, ResultServed.TYPE, AnswerServed.TYPE], after)
        own = [event.body for event in events if getattr(event.body, "scope", None) == journal.scope]
        answers = [each.text for each in own if isinstance(each, AnswerServed)]
        return answers, len(answers) < len(own)

    return journal.read(read)
