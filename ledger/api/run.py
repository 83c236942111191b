"""A named sequence of events: the unit of replay, of disclosure and of erasure."""

from __future__ import annotations

from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine, Iterable, MutableMapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload
from weakref import WeakValueDictionary

import ledger
from ledger.api import labels, receipts
from ledger.api.deferred import Deferred
from ledger.api.entailment import quotes
from ledger.api.journal import Journal, raise_versions
from ledger.api.receipts import Receipt
from ledger.api.standing import remarks
from ledger.files import StrPath
from projections.events.conversation import Role

if TYPE_CHECKING:
    from ledger.api.entailment import checks
    from ledger.api.evidence import captures
    from ledger.api.standing import (
        answers,
        calls,
        declarations,
        drafts,
        opinions,
        steps,
        streams,
        tool_wrapper,
    )
else:
    checks, captures = Deferred("entailment.checks"), Deferred("evidence.captures")
    declarations, drafts = Deferred("standing.declarations"), Deferred("standing.drafts")
    answers, calls = Deferred("standing.answers"), Deferred("standing.calls")
    steps, streams = Deferred("standing.steps"), Deferred("standing.streams")
    opinions, tool_wrapper = Deferred("standing.opinions"), Deferred("standing.tool_wrapper")

P = ParamSpec("P")
R = TypeVar("R")


class Run:
    """A conversation, a job or a set of sourced claims. Get one from `Ledger.run`.

    Each method that records returns only when its commit is on disk.
    """

    def __init__(self, journal: Journal) -> None:
        self.name = journal.name
        self._journal = journal
        self._let_run: calls.LetRun = WeakValueDictionary()

    @property
    def id(self) -> str:
        """32 hex digits, random. Entries carry this and never the name."""
        return self._journal.id

    def __repr__(self) -> str:
        scope = self._journal.scope
        return f"Run({self.name!r})" + ("" if scope is None else f".scope({scope!r})")

    def scope(self, name: str) -> Run:
        """The same run, to record a sub-agent's messages, calls, results and answers in. Scopes nest.

        There a `user` message is the prompt that the model wrote: it starts no turn and is no evidence. An
        answer gets only the values check, and is always delivered.
        """
        return Run(self._journal.within(receipts.scope_within(self._journal.scope, name)))

    def label(self, added: labels.Labels, /) -> None:
        """Add labels, as `Ledger.run` takes them. None is ever replaced, so a key may have several values."""
        labels.add(self._journal, added)

    def labels(self) -> dict[str, list[str]]:
        return labels.held(self._journal)

    def raise_versions(self) -> tuple[str, ...]:
        """Judge the rest of this run under this release's latest rule sets, and give those that changed."""
        return raise_versions(self._journal)

    # What was said and served

    def message(self, role: Role | str, text: str | bytes) -> int:
        """Record what the user or the system said, and give the event's index.

        A user's message starts a new turn. An `assistant` message is neither evidence nor judged: use
        `answer` for words that should be held to the record.
        """
        return self._journal.append(receipts.message_recorded(role, text, self._journal.scope))

    def record(
        self,
        tool: str,
        arguments: object,
        result: object,
        *,
        failed: bool = False,
        declare: object = None,
        marks: object = None,
        read_only: bool | None = None,
        from_scope: str | None = None,
    ) -> Receipt:
        """Record a tool's result, exactly as the model was given it.

        The result and the arguments are JSON text, other text, bytes or a Python value. Prefer the text that
        the model saw, since `7.10` and `7.1` license different claims. `declare` says more about the
        result's figures, and `marks` about its facts, coverage and period. `read_only` says whether the tool
        changes nothing. `from_scope` names the sub-agent whose reply it is, which is then no evidence.
        """
        served = partial(receipts.result_served, tool, arguments, scope=self._journal.scope)
        body = served(
            result, failed=failed, declare=declare, marks=marks, read_only=read_only, from_scope=from_scope
        )
        return receipts.record(self._journal, body)[0]

    def record_many(self, triples: Iterable[Sequence[object]]) -> list[Receipt]:
        """Record (tool, arguments, result) triples in one commit: all of them, or none."""
        return receipts.record(self._journal, *receipts.results_served(triples, self._journal.scope))

    def check(self, receipt: Receipt | str, claims: object) -> ledger.Checked:
        """Record claims about a result of this run, and give the verdict on each.

        `claims` is a list of claims, one claim or `{"claims": [...]}`, as JSON text or Python values. A claim
        that is not in the grammar is recorded, as `unreadable`.
        """
        return checks.check(self._journal, receipt, claims)

    def quote(self, receipt: Receipt | str, sentence: str) -> ledger.Quoted:
        """Check that the figures, dates and identifiers of a sentence are in one result of this run."""
        return quotes.quote(self._journal, receipt, sentence)

    # Rules and calls

    def declare(self, rules: object) -> ledger.Declaration:
        """Hold the run to rules: the path of a JSON or TOML file, JSON text, or a dict.

        Rules that come before anything has been done apply at once. A change applies from the user's next
        message. Declaring the same rules again changes nothing.
        """
        return declarations.declare(self._journal, rules)

    def call(
        self,
        tool: str,
        arguments: object = None,
        *,
        call_id: str | None = None,
        why: str | None = None,
        sources: object = None,
    ) -> ledger.Call:
        """Record that the model asks for a call, and give the gate's decision: run, reject or wait.

        If it is `run`, run the tool with `call.arguments`, and pass what it gives to `finish`. `why` is the
        model's reason, and `sources` its word on where each argument came from.
        """
        return calls.request(self._journal, self._let_run, tool, arguments, call_id, why, sources)

    def finish(
        self,
        call: ledger.Call | int,
        result: object,
        *,
        failed: bool = False,
        declare: object = None,
        marks: object = None,
        read_only: bool | None = None,
        from_scope: str | None = None,
    ) -> Receipt:
        """Record a call's result, as `record` does, in the scope that the call was made in.

        The result of a call that the gate did not let run is recorded too, and counts against the answer.
        """
        served = calls.result_of(self._journal, self._let_run, call)
        body = served(
            result, failed=failed, declare=declare, marks=marks, read_only=read_only, from_scope=from_scope
        )
        return receipts.record(self._journal, body)[0]

    @overload
    def tool(self, function: Callable[P, Coroutine[Any, Any, R]], /) -> tool_wrapper.AsyncTool[P, R]: ...  # type: ignore[overload-overlap]

    @overload
    def tool(self, function: Callable[P, R], /) -> tool_wrapper.PlainTool[P, R]: ...

    @overload
    def tool(
        self,
        /,
        *,
        name: str | None = None,
        declare: object = None,
        marks: object = None,
        read_only: bool | None = None,
        from_scope: str | None = None,
        exclude: Iterable[str] | str = (),
    ) -> tool_wrapper.ToolDecorator: ...

    def tool(
        self,
        function: Callable[..., object] | None = None,
        /,
        *,
        name: str | None = None,
        declare: object = None,
        marks: object = None,
        read_only: bool | None = None,
        from_scope: str | None = None,
        exclude: Iterable[str] | str = (),
    ) -> object:
        """Decorate a plain or async function, so that each call passes the gate and its result is recorded.

        It returns the function's own value, and `f.with_receipt(...)` returns that and the receipt. A call
        that may not run raises CallBlockedError. What the function raises is recorded, then raised again.
        The options are as for `record`, and `declare` and `marks` may be functions of the value. The
        parameters in `exclude` are not recorded, and nor is the context that an agent framework passes.
        """
        options = tool_wrapper.Options(declare, marks, read_only, from_scope, exclude)
        wrap = partial(tool_wrapper.wrapped, self, self._journal, name=name, options=options)
        return wrap if function is None else wrap(function)

    def waiting(self) -> list[ledger.Call]:
        """The calls that the run is waiting on, oldest first."""
        return calls.waiting(self._journal)

    def decision(self, call: ledger.Call | int, *, timeout: float = 0) -> ledger.Call:
        """How a call stands now. With `timeout`, wait up to that many seconds for a person to decide."""
        return calls.as_asked(self._journal, call, calls.decision(self._journal, call, timeout))

    def approve(
        self, call: ledger.Call | int, *, by: str | ledger.Reviewer, answers: object = None, note: str = ""
    ) -> ledger.Call:
        """Record that a person approves a call, or answers its question, and give the gate's new decision.

        `answers` has a value for each argument in `call.asks`. One that the model gave may be left out, which
        confirms it. An answer is not an approval: the call may then wait for that too.
        """
        decided = calls.decide(self._journal, call, by, note, answers, approved=True)
        return calls.as_asked(self._journal, call, decided)

    def decline(self, call: ledger.Call | int, *, by: str | ledger.Reviewer, note: str = "") -> ledger.Call:
        """Record that a person declines a call, which is then rejected."""
        return calls.decide(self._journal, call, by, note, None, approved=False)

    # Steps and remarks

    def step(self, name: str, state: MutableMapping[str, Any] | None = None) -> steps.Step:
        """For `with` or `async with`, which gives a view of `state` that notes what is read and written.

        The step is recorded when the block ends. If the block raises, the step does not count as done.
        """
        return steps.Step(self._journal, name, {} if state is None else state)

    def record_step(
        self, name: str, *, read: object = None, wrote: object = None, failed: bool = False
    ) -> int:
        """Record a step that was done elsewhere, and give the event's index."""
        return self._journal.append(remarks.step_recorded(name, read, wrote, failed))

    def finding(
        self, text: str, *, relies_on: remarks.Receipts = (), sets_aside: remarks.Receipts = ()
    ) -> int:
        """File what the model says it found, with the results that it relies on or rules out.

        That is the model's claim, and never supports an answer.
        """
        return self._journal.append(remarks.finding_filed(text, relies_on, sets_aside))

    def judge(self, receipt: Receipt | str, *, by: str, passed: bool | None, note: str = "") -> int:
        """File a classifier's view of a result, or None if it had none. It never moves a standing."""
        return self._journal.append(remarks.result_judged(receipt, by, passed, note))

    # Answers

    def answer(
        self,
        answer: object,
        *,
        claims: object = None,
        callbacks: answers.Callbacks | None = None,
        none_found: bool = False,
        streamed: bool = False,
        raises: bool = True,
    ) -> ledger.Answer:
        """Record an answer, which is prose, JSON text or a Python value, and give its standing.

        `claims` maps receipts to claims about them. `callbacks` has a function, or its outcome, for each own
        rule that is declared as a callback. `none_found` is the model's word that it reports finding nothing,
        and `streamed` says that the user already has the text.

        An answer that is refused or withheld is recorded, then raises AnswerBlockedError unless `raises` is
        false.
        """
        judged = answers.judge(self._journal, answer, claims, callbacks, none_found, streamed)
        return answers.unless_blocked(judged) if raises else judged

    def stream(
        self, chunks: Iterable[str] | AsyncIterable[str], *, callbacks: answers.Callbacks | None = None
    ) -> ledger.AnswerStream:
        """Pass an answer on as it comes, with `for` or `async for`. Its standing is then in `.answer`.

        In mode `enforce`, or under an answer schema, nothing is passed on until the checks have let it.
        """
        return streams.AnswerStream(self._journal, chunks, callbacks)

    @overload
    def drive(  # type: ignore[overload-overlap]
        self,
        model: Callable[[str | None], Awaitable[object]],
        *,
        callbacks: answers.Callbacks | None = None,
    ) -> Coroutine[Any, Any, ledger.Answer]: ...

    @overload
    def drive(self, model: drafts.Model, *, callbacks: answers.Callbacks | None = None) -> ledger.Answer: ...

    def drive(
        self, model: drafts.Model, *, callbacks: answers.Callbacks | None = None
    ) -> ledger.Answer | Coroutine[Any, Any, ledger.Answer]:
        """Ask `model(None)` for an answer, then `model(correction)` for as long as the rules say to revise.

        Gives the answer that is delivered, or raises AnswerBlockedError. Await it if `model` is async.
        """
        return drafts.drive(self._journal, model, callbacks)

    def judge_answer(
        self,
        answer: ledger.Answer | int,
        *,
        by: str,
        passed: bool | None,
        spans: Iterable[object] = (),
        note: str = "",
    ) -> ledger.Opinion:
        """File a second opinion on an answer, or None if there was no view. It never moves the standing.

        A span is words of the answer, `(start, end)`, `(start, end, note)` or a mapping with those keys.
        """
        return opinions.file(self._journal, answer, by, passed, spans, note)

    def second_opinion(
        self,
        answer: ledger.Answer | int,
        judge: ledger.ModelEndpoint | opinions.Detector,
        *,
        by: str | None = None,
    ) -> ledger.Opinion:
        """Ask a model or a function for its opinion of an answer, and file it. A failure is filed as no view.

        The function is given the answer and the texts of the evidence, and gives True, False, None or spans.
        """
        return opinions.ask(self._journal, answer, judge, by)

    def explain(self) -> list[ledger.Account]:
        """The account of each answer, drafts and withheld ones included. It needs no private key."""
        return answers.explain(self._journal)

    # Sources

    def capture(
        self,
        url: str | None = None,
        *,
        path: StrPath | None = None,
        text: str | bytes | None = None,
        media_type: str | None = None,
        name: str | None = None,
        limits: ledger.CaptureLimits | None = None,
    ) -> ledger.Capture:
        """Split a page, a file or text into blocks, and record them under a Merkle root.

        A fetch that fails is recorded too, so look at `.failure`. `media_type` says how to read a file or
        text, and `name` what to call it in citations. If the run has captured this URL or name before,
        `.cited` says what became of the blocks that were cited.
        """
        return captures.record(self._journal, captures.bodies_of(url, path, text, media_type, name, limits))

    def find(
        self,
        source: ledger.Capture | str,
        claim: str,
        *,
        top: int = 3,
        limits: ledger.CaptureLimits | None = None,
    ) -> ledger.Search:
        """The `top` blocks (1 to 10) nearest to a claim. It shows where to look, and takes no side.

        `source` is a capture of this run, its id, or a URL to capture now.
        """
        return captures.find(self._journal, source, claim, top, limits)

    def attest(
        self, source: ledger.Capture | str, claim: str, *, limits: ledger.CaptureLimits | None = None
    ) -> ledger.Attestation:
        """Whether a source states a claim in nearly the same words. A cautious heuristic.

        `source` is a capture of this run, its id, or a URL to capture now.
        """
        return captures.attest(self._journal, source, claim, limits)


def journal_of(run: Run) -> Journal:
    """For the other interfaces, which need a few things that are not public."""
    return run._journal
