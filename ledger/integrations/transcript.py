"""Records those of a framework's messages that the run lacks. They are read as an import would read them."""

from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from ledger.api.content import as_content
from ledger.api.receipts import Receipt, message_recorded, result_served
from ledger.api.run import Run, journal_of
from ledger.api.standing.calls import HeldBackError
from ledger.importers.authorship import UNSEEN_WORK, attributed, is_acknowledgement
from ledger.importers.items import (
    COMPACTED,
    UNKNOWN_TOOL,
    Answer,
    Call,
    Gap,
    Item,
    Result,
    Said,
    opens_as_error,
)
from ledger.importers.jsonvalues import as_list, parsed
from ledger.importers.messages import items_of
from ledger.integrations.gate import UNNAMED
from ledger.integrations.held import Held, first_new, held_in, is_users, result_of, unrecorded
from projections.events.base import Input
from projections.events.conversation import GapNoted, Role
from projections.events.standing import CORRECTION, CallAction


@dataclass(frozen=True)
class Shown:
    """A request to the model, with its messages as the framework saves them."""

    messages: object
    prompt: str | None = None
    # The conversation's own messages, if the request may have been made to differ from them.
    thread: object = None
    # The ids of calls that only hand the conversation on.
    handoffs: Collection[str] = ()
    # The ids of calls that did not run, unless the run has their result.
    unrun: Collection[str] = ()


def items_in(messages: object) -> list[Item]:
    return items_of(as_list(parsed(as_content(messages, "messages", lenient=True))))


class Transcript:
    def __init__(self, run: Run) -> None:
        self._run, self._journal = run, journal_of(run)
        # The ids of the calls that passed no gate, and whose results were taken from the history.
        self._taken: set[str | None] = set()

    def catch_up(self, shown: Shown) -> None:
        items, held = items_in(shown.messages), held_in(self._journal)
        if shown.thread is not None:
            items = _with_context(items, items_in(shown.thread))
        start = first_new(self._journal, items, held, self._taken)
        # Instructions and context may change at any place in the history.
        before = [each for each in items[:start] if _is_system(each)]
        prompts = [Said(Role.SYSTEM, shown.prompt)] if shown.prompt else []
        new = [*prompts, *before, *attributed(items[start:])]
        if held.answers or held.calls or held.unanswered:
            # The run has the turns that were summarised.
            new = [each for each in new if not (isinstance(each, Gap) and each.detail == COMPACTED.detail)]
        self._journal.commit(*self._bodies(list(self._settled(new, held, shown)), items, held, shown))

    def add(self, new: Sequence[Item], among: Sequence[Item] = ()) -> None:
        self._journal.commit(*self._bodies(new, among, Held(), Shown(None)))

    def _settled(self, new: Sequence[Item], held: Held, shown: Shown) -> Iterator[Item]:
        """A framework may give the model its own result for a call that met the gate, and tell no hook."""
        recorded = False
        for item in new:
            if isinstance(item, Result) and item.call_id in held.calls:
                recorded = not (yield from self._settle(item, held.calls[item.call_id], shown))
            elif not (recorded and isinstance(item, Gap)):
                recorded = False
                yield item

    def _settle(self, told: Result, index: int, shown: Shown) -> Generator[Item, None, bool]:
        """Yields what the model was told in place of the result. True if it was the result."""
        call, text = self._run.decision(index), told.text
        if text is None or text == call.message or call.action is CallAction.REJECT:
            return False
        if call.action is CallAction.WAIT:
            self._run.decline(call, by=UNNAMED)
            yield Said(Role.SYSTEM, text)
            return False
        served = result_of(self._journal, call.index)
        if served is None:
            self._run.finish(call, text, failed=_has_failed(told, shown), from_scope=told.from_scope)
            return True
        # A complaint about a call quotes the model's arguments, and so must not become evidence.
        if served.failed or text == str(HeldBackError(Receipt("", index, call.tool))):
            return False
        text, role = self._journal.as_recorded(text), Role.ASSISTANT if served.from_scope else Role.SYSTEM
        # Where the result was only wrapped, the run lacks only the wrapping.
        added = text.split(served.result, 1) if served.result else [text]
        yield from (Said(role, each) for each in added if each.strip())
        return False

    def _bodies(self, new: Sequence[Item], items: Sequence[Item], held: Held, shown: Shown) -> list[Input]:
        calls = {each.id: each for each in items if isinstance(each, Call)}
        context = unrecorded(self._journal, [e.text for e in new if isinstance(e, Said) and _is_system(e)])
        bodies: list[Input] = []
        passed_over = False
        for item in new:
            if isinstance(item, Result):
                passed_over = item.call_id in self._taken
                if not (passed_over or item.text is None or _is_no_result(item)):
                    bodies.append(self._result(item, calls.get(item.call_id), shown))
                    self._taken |= {item.call_id} - {None}
            elif isinstance(item, Gap) and not (passed_over or item.detail == UNSEEN_WORK):
                bodies.append(GapNoted(missing=item.missing, detail=item.detail, tool=item.tool))
            elif isinstance(item, Said | Answer):
                role, passed_over = item.role if isinstance(item, Said) else Role.ASSISTANT, False
                if self._is_new(role, item.text, held, context):
                    bodies.append(message_recorded(role, item.text, self._journal.scope))
        return bodies

    def _is_new(self, role: Role, text: str, held: Held, context: list[str]) -> bool:
        if text.startswith(CORRECTION):
            return False
        if role is Role.SYSTEM:
            if lacking := text in context:
                context.remove(text)
            return lacking
        text = self._journal.as_recorded(text)
        held.unanswered[text] -= 1
        return held.unanswered[text] < 0

    def _result(self, item: Result, call: Call | None, shown: Shown) -> Input:
        return result_served(
            call.tool if call else item.tool or UNKNOWN_TOOL,
            call and call.arguments,
            item.text,
            failed=_has_failed(item, shown),
            scope=self._journal.scope,
            from_scope=item.from_scope,
            read_only=item.call_id in shown.handoffs or None,
        )


def _with_context(items: list[Item], thread: Sequence[Item]) -> list[Item]:
    """What was added for one request is context. In the user's role it would start a turn."""
    own = {each.text for each in thread if isinstance(each, Said)}
    added = [at for at, e in enumerate(items) if isinstance(e, Said) and is_users(e) and e.text not in own]
    last = next((each for each in reversed(thread) if isinstance(each, Said | Answer | Call | Result)), None)
    texts = {each.text for each in items if isinstance(each, Said)}
    if isinstance(last, Said) and is_users(last) and last.text not in texts:
        # The user's new message is there in other words.
        added = added[:-1]
    return [
        replace(each, role=Role.SYSTEM) if at in added and isinstance(each, Said) else each
        for at, each in enumerate(items)
    ]


def _is_system(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.SYSTEM


def _has_failed(item: Result, shown: Shown) -> bool:
    return item.failed or item.call_id in shown.unrun or opens_as_error(item.text or "")


def _is_no_result(item: Result) -> bool:
    """A correction quotes the answer's values, and must not come back as their evidence."""
    return is_acknowledgement(item) or (item.failed and CORRECTION in (item.text or ""))
