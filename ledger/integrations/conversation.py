"""Records one agent's side of a run: what its model is shown, the calls that it makes, and its answers.

Messages are given as their framework saves them, and are read as an import would read them. Every method
waits for the disk, so async code calls it on a thread.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, ParamSpec, TypedDict, TypeVar

from ledger.api.content import as_content
from ledger.api.receipts import message_recorded, result_served
from ledger.api.run import Run, journal_of
from ledger.api.standing.answers import Answer
from ledger.api.standing.calls import Call, HeldBackError, failure_text
from ledger.errors import InputError
from ledger.importers import items as read
from ledger.importers.authorship import UNSEEN_WORK, attributed, is_acknowledgement
from ledger.importers.jsonvalues import as_list, parsed
from ledger.importers.messages import items_of
from ledger.integrations import findings
from ledger.integrations.held import Held, first_new, has_prompt, has_rules, held_in
from ledger.integrations.recorder import Recorder
from projections import versions
from projections.events.base import Input
from projections.events.conversation import GapNoted, Role
from projections.events.standing import CORRECTION, CallAction

P = ParamSpec("P")
T = TypeVar("T")

# Who decided, where a framework's approval names nobody.
UNNAMED = "the application"


class Standing(TypedDict):
    """The verdict on an answer, in plain values, so that a framework can save it with its own state."""

    run: str
    index: int
    standing: str
    adverse: bool
    line: str
    unsupported: list[str]


class Waiting(TypedDict):
    """A call that waits for a person."""

    run: str
    call: int
    tool: str
    arguments: str
    question: str | None
    asks: list[str]


@dataclass
class Delegation:
    """A tool at work. An agent that runs within it is a sub-agent, with a scope of its own."""

    scope: str
    conversation: Conversation
    # An adapter records the sub-agent, so nothing else need.
    adopted: bool = False


_delegation: ContextVar[Delegation | None] = ContextVar("delegation", default=None)


def _recording(
    method: Callable[Concatenate[Conversation, P], T],
) -> Callable[Concatenate[Conversation, P], T | None]:
    @wraps(method)
    def attempted(self: Conversation, /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        return self.recorder.attempt(journal_of(self.run), lambda: method(self, *args, **kwargs))

    return attempted


class Conversation:
    def __init__(self, recorder: Recorder, run: Run) -> None:
        self.recorder, self.run = recorder, run
        self._journal = journal_of(run)
        self._journal.raising = versions.RULE_SETS
        self.has_begun = False
        # The ids of the calls that passed no gate, and whose results were taken from the history.
        self._taken: set[str | None] = set()

    @classmethod
    def named(cls, recorder: Recorder, name: object) -> Conversation:
        """Within a tool it is the sub-agent's, whatever the name."""
        if within := _delegation.get():
            within.adopted = True
            return within.conversation
        return cls(recorder, recorder.log.run(str(name)))

    @_recording
    def shown(self, prompt: str | None, messages: object, labels: Mapping[str, object]) -> None:
        """Before each request to the model: record what it is shown and the run lacks."""
        self.has_begun, recorder = True, self.recorder
        own = self._journal.scope is None
        self.run.label({**labels, **recorder.labels} if own else {"model": labels.get("model")})
        if own and recorder.rules and not has_rules(self._journal, recorder.rules):
            self.run.declare(recorder.rules)
        items, held = _items(messages), held_in(self._journal)
        new = attributed(items[first_new(self._journal, items, held, self._taken) :])
        prompts = [read.Said(Role.SYSTEM, prompt)] if prompt else []
        self._decline_unanswered(new, held)
        self._journal.commit(*self._bodies([*prompts, *new], items, held))

    @_recording
    def replied(self, messages: object) -> None:
        """Record what a reply has beside its calls or its answer: interim words, hosted tools' results."""
        items = attributed(_items(messages))
        finished = {each.call_id for each in items if isinstance(each, read.Result)}
        goes_on = any(isinstance(each, read.Call) and each.id not in finished for each in items)
        beside = [each for each in items if goes_on or not isinstance(each, read.Answer)]
        self._journal.commit(*self._bodies(beside, items, Held()))

    @_recording
    def gate(self, tool: str, arguments: object, call_id: str | None, decision: object = None) -> Call:
        """`decision` is on a call that waited: a bool, or a mapping of `approved`, `by` and `answers`."""
        text, found = findings.split(as_content(arguments or "{}", "arguments", lenient=True))
        earlier = held_in(self._journal).calls.get(call_id) if found or decision is not None else None
        if found and earlier is None:
            self.run.finding(found)
        if earlier is not None and decision is not None:
            self._decide(earlier, decision)
        return self.run.call(tool, text, call_id=call_id)

    @contextmanager
    def running(self, tool: str, call_id: str | None) -> Iterator[Delegation]:
        scope = f"{tool} {call_id or ''}".replace("/", "-").strip()[:120]
        delegation = Delegation(scope, Conversation(self.recorder, self.run.scope(scope)))
        token = _delegation.set(delegation)
        try:
            yield delegation
        finally:
            _delegation.reset(token)

    @_recording
    def served(
        self, call: Call, message: object, within: Delegation, read_only: bool | None = None
    ) -> str | None:
        """Record a tool's message. Gives what the model is to be told instead, if the rules hold it back."""
        items = _items([message])
        results = [each for each in items if isinstance(each, read.Result)]
        text = "\n".join(each.text or "" for each in results)
        receipt = self.run.finish(
            call,
            text,
            failed=any(each.failed for each in results) or read.opens_as_error(text),
            read_only=read_only,
            from_scope=within.scope if within.conversation.has_begun else None,
        )
        self._journal.commit(*self._bodies([each for each in items if each not in results], items, Held()))
        return str(HeldBackError(receipt)) if receipt.held_back else None

    @_recording
    def failed(self, call: Call, error: BaseException) -> None:
        self.run.finish(call, failure_text(error), failed=True)

    @_recording
    def answered(self, answer: object, streamed: bool) -> Answer:
        text = as_content(answer, "answer", lenient=True)
        return self.run.answer(text, callbacks=self.recorder.callbacks, streamed=streamed, raises=False)

    def standing(self, answer: Answer) -> Standing:
        return Standing(
            run=self.run.name,
            index=answer.index,
            standing=answer.standing.value,
            adverse=answer.adverse,
            line=answer.line,
            unsupported=list(answer.unsupported),
        )

    def waiting(self, call: Call) -> Waiting:
        return Waiting(
            run=self.run.name,
            call=call.index,
            tool=call.tool,
            arguments=call.arguments,
            question=call.question,
            asks=list(call.asks),
        )

    def _decide(self, index: int, decision: object) -> None:
        """What was decided in the ledger meanwhile stands."""
        call = self.run.decision(index)
        given = decision if isinstance(decision, Mapping) else {"approved": decision}
        approved, by = given.get("approved"), str(given.get("by") or UNNAMED)
        if call.action is not CallAction.WAIT or not isinstance(approved, bool):
            return
        if not approved:
            self.run.decline(call, by=by)
            return
        # A question that is left unanswered goes on waiting.
        with suppress(InputError):
            self.run.approve(call, by=by, answers=given.get("answers"))

    def _decline_unanswered(self, items: Iterable[read.Item], held: Held) -> None:
        """A framework that was told "no" gives the model a result of its own, and tells no hook."""
        for item in items:
            if isinstance(item, read.Result) and item.call_id in held.calls:
                call = self.run.decision(held.calls[item.call_id])
                if call.action is CallAction.WAIT and item.text != call.message:
                    self.run.decline(call, by=UNNAMED)

    def _bodies(self, new: Sequence[read.Item], items: Sequence[read.Item], held: Held) -> list[Input]:
        calls = {each.id: each for each in items if isinstance(each, read.Call)}
        bodies: list[Input] = []
        scope, passed_over = self._journal.scope, False
        for item in new:
            if isinstance(item, read.Result):
                passed_over = item.call_id in held.calls or item.call_id in self._taken
                if not (passed_over or item.text is None or _is_no_result(item)):
                    bodies.append(_result(item, calls.get(item.call_id), scope))
                    self._taken |= {item.call_id} - {None}
            elif isinstance(item, read.Gap) and not (passed_over or item.detail == UNSEEN_WORK):
                bodies.append(GapNoted(missing=item.missing, detail=item.detail, tool=item.tool))
            elif isinstance(item, read.Said | read.Answer):
                role, passed_over = item.role if isinstance(item, read.Said) else Role.ASSISTANT, False
                if self._is_new(role, item.text, held):
                    bodies.append(message_recorded(role, item.text, scope))
        return bodies

    def _is_new(self, role: Role, text: str, held: Held) -> bool:
        text = self._journal.as_recorded(text)
        held.unanswered[text] -= 1
        if role is Role.SYSTEM:
            return held.unanswered[text] == -1 and not has_prompt(self._journal, text)
        return held.unanswered[text] < 0 and not text.startswith(CORRECTION)


def _items(messages: object) -> list[read.Item]:
    return items_of(as_list(parsed(as_content(messages, "messages", lenient=True))))


def _is_no_result(item: read.Result) -> bool:
    """A correction quotes the answer's values, and must not come back as their evidence."""
    return is_acknowledgement(item) or (item.failed and CORRECTION in (item.text or ""))


def _result(item: read.Result, call: read.Call | None, scope: str | None) -> Input:
    return result_served(
        call.tool if call else item.tool or read.UNKNOWN_TOOL,
        call and call.arguments,
        item.text,
        failed=item.failed or read.opens_as_error(item.text or ""),
        scope=scope,
        from_scope=item.from_scope,
    )
