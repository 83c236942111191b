"""Records one agent's side of a run: what its model is shown, the calls that it makes, and its answers.

Every method waits for the disk, so async code calls it on a thread.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Concatenate, NoReturn, ParamSpec, TypedDict, TypeVar

from ledger.api.content import MAX_NAME, as_content
from ledger.api.run import Run, journal_of
from ledger.api.standing.answers import Answer
from ledger.api.standing.calls import Call, HeldBackError, failure_text
from ledger.errors import LimitError
from ledger.importers import items as read
from ledger.importers.authorship import attributed
from ledger.integrations import gate, model_words
from ledger.integrations.held import work_in
from ledger.integrations.recorder import Recorder, UngatedError
from ledger.integrations.transcript import Shown, Transcript, items_in
from projections import versions
from projections.events.conversation import Role

P = ParamSpec("P")
T = TypeVar("T")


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
    run: Run
    # An adapter records the sub-agent, so nothing else need.
    adopted: bool = False
    # The tool is an agent, so its result is a model's words whatever it says.
    is_agent: bool = False
    # What the models within it have written.
    replies: list[str] = field(default_factory=list)
    # An agent within it could not be gated. A framework may turn that error into the tool's result.
    ungated: UngatedError | None = None


_delegation: ContextVar[Delegation | None] = ContextVar("delegation", default=None)


def _recording(
    method: Callable[Concatenate[Conversation, P], T],
) -> Callable[Concatenate[Conversation, P], T | None]:
    @wraps(method)
    def attempted(self: Conversation, /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        try:
            return self.recorder.attempt(journal_of(self.run), lambda: method(self, *args, **kwargs))
        except UngatedError as error:
            _stop(error)

    return attempted


def _stop(error: UngatedError) -> NoReturn:
    if within := _delegation.get():
        within.ungated = error
    raise error


class Conversation:
    def __init__(self, recorder: Recorder, run: Run, replies: list[str] | None = None) -> None:
        self.recorder, self.run = recorder, run
        self._journal = journal_of(run)
        self._journal.raising = versions.RULE_SETS
        self._transcript = Transcript(run)
        self._replies = [] if replies is None else replies

    @classmethod
    def named(cls, recorder: Recorder, name: object) -> Conversation:
        """Within a tool it is the sub-agent's, whatever the name."""
        if within := _delegation.get():
            within.adopted = True
            return cls(recorder, within.run, within.replies)
        return cls(recorder, recorder.log.run(str(name)))

    def within(self, delegation: Delegation) -> Conversation:
        """For a sub-agent that has no adapter of its own."""
        return Conversation(self.recorder, delegation.run, delegation.replies)

    @_recording
    def shown(self, shown: Shown, labels: Mapping[str, object]) -> None:
        """Before each request to the model: record what it is shown and the run lacks."""
        gate.declare(self.run, self.recorder.rules)
        self._transcript.catch_up(shown)
        gate.require_in_force(self.run, self.recorder.rules)
        found = {key: str(value or "")[:MAX_NAME].strip() or None for key, value in labels.items()}
        own = self._journal.scope is None
        self.run.label({**found, **self.recorder.labels} if own else {"model": found.get("model")})

    @_recording
    def replied(self, messages: object) -> None:
        """Record what a reply has beside its calls or its answer: interim words, hosted tools' results."""
        items = attributed(items_in(messages))
        self._replies += [each.text for each in items if isinstance(each, read.Answer)]
        self._replies += [each.arguments or "" for each in items if isinstance(each, read.Call)]
        finished = {each.call_id for each in items if isinstance(each, read.Result)}
        goes_on = any(isinstance(each, read.Call) and each.id not in finished for each in items)
        self._transcript.add([each for each in items if goes_on or not isinstance(each, read.Answer)], items)

    @_recording
    def gate(self, tool: str, arguments: object, call_id: str | None, decision: object = None) -> Call:
        """`decision` is on a call that waited: a bool, or a mapping of `approved`, `by` and `answers`."""
        gate.declare(self.run, self.recorder.rules)
        gate.require_in_force(self.run, self.recorder.rules)
        try:
            return gate.request(self.run, tool, _text(arguments), call_id, decision)
        except LimitError as error:
            raise UngatedError(f"A call of {tool[:80]} cannot pass the gate. {error}") from None

    @_recording
    def times_asked(self, tool: str, arguments: object, call_id: str | None) -> int:
        return gate.times_asked(self.run, tool, _text(arguments), call_id)

    @_recording
    def require_unruled(self, function: str | None) -> None:
        gate.require_unruled(self.run, function)

    @contextmanager
    def running(self, tool: str, call_id: str | None) -> Iterator[Delegation]:
        scope = f"{tool} {call_id or ''}".replace("/", "-").strip()[:120]
        delegation = Delegation(scope, self.run.scope(scope))
        token = _delegation.set(delegation)
        try:
            yield delegation
        finally:
            _delegation.reset(token)
        if delegation.ungated:
            _stop(delegation.ungated)

    @_recording
    def served(
        self,
        call: Call,
        message: object,
        within: Delegation,
        read_only: bool | None = None,
        failed: bool = False,
    ) -> str | None:
        """Record a tool's message. Gives what the model is to be told instead, if the rules hold it back."""
        items = items_in([message])
        results = [each for each in items if isinstance(each, read.Result)]
        text = "\n".join(each.text or "" for each in results)
        # A sub-agent may have answered before an interrupt, and in another process.
        answers, used_tools = work_in(journal_of(within.run), call.index)
        replies = [*within.replies, *answers]

        def is_models(words: str) -> bool:
            return within.is_agent or used_tools or model_words.repeats(words, replies, call.arguments)

        receipt = self.run.finish(
            call,
            text,
            failed=failed or any(each.failed for each in results) or read.opens_as_error(text),
            read_only=read_only,
            from_scope=within.scope if is_models(text) else None,
        )
        if receipt.held_back:
            return str(HeldBackError(receipt))
        # Words that a tool sends beside its result are not the user's.
        self._transcript.add(
            [
                replace(each, role=Role.ASSISTANT if is_models(each.text) else Role.SYSTEM)
                if isinstance(each, read.Said)
                else each
                for each in items
                if each not in results
            ]
        )
        return None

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


def _text(arguments: object) -> str:
    return as_content(arguments or "{}", "arguments", lenient=True)
