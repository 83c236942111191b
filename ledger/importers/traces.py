"""The conversation that a trace's spans show. It depends on which spans there are, never on their order.

A model's span holds the whole history that the model was given, so it is the better witness: a tool's span
is used for what no model's span shows.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from ledger.importers.items import Answer, Call, Gap, Item, Omitted, Result, Said
from ledger.importers.span_steps import ModelStep, Step, ToolStep, step_of
from ledger.importers.thread import Thread, likeness
from projections.events.conversation import Missing, Role
from projections.events.traces import SpanReceived

_NO_INPUT = Gap(Missing.MESSAGE, "a model's input that was not captured")
_NO_OUTPUT = Gap(Missing.ANSWER, "a model's output that was not captured")
_NO_SPAN = Gap(Missing.SPAN, "spans that are missing from the trace")
_DEEPEST = 256
_S = TypeVar("_S", bound=Step)


class Trace:
    def __init__(self, spans: Iterable[SpanReceived]) -> None:
        self._spans = {span.span: span for span in spans}
        found = [step for span in self._spans.values() if (step := step_of(span))]
        found.sort(key=lambda step: (step.start, -step.end, step.span.span))
        self.size = len(self._spans)
        # How many spans are named as a parent, and are not here.
        self.missing = len({span.parent for span in self._spans.values()} - {None, *self._spans})
        self._models = self._distinct([s for s in found if isinstance(s, ModelStep) and not s.agent])
        self._agents = [step for step in found if isinstance(step, ModelStep) and step.agent]
        self._tools = self._outermost([step for step in found if isinstance(step, ToolStep)])
        # If the tracer puts results in a model's input, a span that is missing hides none from us.
        self._shows_results = any(_has(model.input, Result) for model in self._models)
        self._thread = Thread()
        self._claimed: set[int] = set()
        self._assemble()

    @property
    def items(self) -> list[Item]:
        return self._thread.items

    @property
    def self_evident(self) -> bool:
        """Whether a span that is still on its way could not change a verdict.

        That is so when the last answer's own span shows the results that it rests on, and no call lacks one.
        """
        lacking = any(isinstance(i, Gap) or (isinstance(i, Result) and i.text is None) for i in self.items)
        last = self._models[-1] if self._models else None
        answered = last and _has(last.input, Result) and _has(last.output, Answer)
        return bool(answered and not (lacking or self._thread.waiting()))

    def _assemble(self) -> None:
        # An agent's span stands in where its models' spans are not there, or have no content.
        silent = not any(model.output for model in self._models)
        agents = self._outermost([agent for agent in self._agents if agent.output]) if silent else []
        starts = [(agent.start, 0, replace(agent, output=[])) for agent in agents if agent.input]
        ends = [(agent.end, 2, replace(agent, input=[])) for agent in agents]
        models = [(model.start, 1, model) for model in self._models]
        for _, _, step in sorted([*starts, *models, *ends], key=lambda each: each[:2]):
            self._thread.request(_as_history(step.input))
            if step.output or not step.agent:
                self._respond(step)
        for tool in self._tools:
            self._use(tool)
        if self._agents and not (agents or self._models):
            self._thread.add(_NO_OUTPUT)

    def _respond(self, step: ModelStep) -> None:
        thread = self._thread
        # A span that ends on an answer may have a whole loop of tools within it.
        within = _has(step.output, Answer) and not _has(step.output, Call)
        before = step.end if within else step.start
        finished = [tool for tool in self._tools if tool.end <= before]
        self._tools = [tool for tool in self._tools if tool.end > before]
        for tool in finished:
            self._use(tool)
        running = {tool.call.tool for tool in self._tools if tool.start <= step.start}
        for call in thread.waiting():
            if thread.calls[call].tool not in running:
                thread.add(Result(None, thread.calls[call].id, call=call))
        if step.span.error is not None and not step.output:
            thread.add(Omitted("failed request"))
            return
        if not (self._claimed if step.agent else step.input):
            thread.add(_NO_INPUT)
        elif self.missing and _has(step.output, Answer) and not self._shows_results:
            thread.add(_NO_SPAN)
        for item in step.output or [_NO_OUTPUT]:
            thread.add(item)

    def _use(self, tool: ToolStep) -> None:
        thread = self._thread
        call = self._call_for(tool.call)
        call = thread.add(tool.call) if call is None else call
        self._claimed.add(call)
        held = thread.result_of(call)
        if held and held.text is not None:
            # Only the tool's own span knows that it failed, and when it finished.
            failed = held.failed or tool.result.failed
            thread.items[thread.results[call]] = replace(held, failed=failed, time=tool.result.time)
        else:
            thread.offer(call, tool.result)

    def _call_for(self, made: Call) -> int | None:
        """The call that a tool's span carried out. Spans often lack its id, or respell its arguments."""
        items = self._thread.items
        turn = max((at for at, item in enumerate(items) if _is_users(item)), default=-1)
        ranks = {
            at: (not (made.id and call.id == made.id), at < turn, call.request != made.request, at)
            for at, call in self._thread.calls.items()
            if at not in self._claimed
            and (call.id == made.id if call.id and made.id else call.tool == made.tool)
        }
        best = min(ranks, key=ranks.__getitem__, default=None)
        if best is not None and all(ranks[best][:3]) and (held := self._thread.result_of(best)):
            # An earlier turn's call with other arguments, and answered already, is another call.
            return best if held.text is None else None
        return best

    def _distinct(self, models: list[ModelStep]) -> list[ModelStep]:
        """A framework and the client under it often both trace one call. The fuller account is kept."""
        ranked = sorted(models, key=_fullness, reverse=True)
        kept: set[str] = set()
        # The spans whose call is accounted for, and their ancestors.
        covered: set[str] = set()
        above: set[str] = set()
        alike: dict[Hashable, list[ModelStep]] = defaultdict(list)
        for step in ranked:
            ancestors = set(self._ancestors(step))
            nested = step.span.span in above or not ancestors.isdisjoint(covered)
            output = tuple(likeness(item) for item in step.output if isinstance(item, Answer | Call))
            if nested and not output:
                continue
            covered.add(step.span.span)
            above |= ancestors
            if not (output and any(_same(step, other) for other in alike[output])):
                kept.add(step.span.span)
                alike[output].append(step)
        return [step for step in models if step.span.span in kept]

    def _outermost(self, steps: list[_S]) -> list[_S]:
        """Without those within another for the same tool, as a server's span is within its client's."""
        by_span = {step.span.span: step for step in steps}
        return [
            step
            for step in steps
            if not any(_covers(by_span[up], step) for up in self._ancestors(step) if up in by_span)
        ]

    def _ancestors(self, step: Step) -> Iterator[str]:
        parent = step.span.parent
        for _ in range(_DEEPEST):
            if parent is None or parent == step.span.span or parent not in self._spans:
                return
            yield parent
            parent = self._spans[parent].parent


def _has(items: list[Item], kind: type) -> bool:
    return any(isinstance(item, kind) for item in items)


def _is_users(item: Item) -> bool:
    return isinstance(item, Said) and item.role is Role.USER


def _as_history(items: list[Item]) -> list[Item]:
    """Answers of earlier turns are judged in their own traces, and here are only the model's words."""
    turn = max((at for at, item in enumerate(items) if _is_users(item)), default=-1)
    return [
        Said(Role.ASSISTANT, item.text, item.time) if isinstance(item, Answer) and at < turn else item
        for at, item in enumerate(items)
    ]


def _call_ids(step: ModelStep) -> list[str]:
    return [item.id for item in step.output if isinstance(item, Call) and item.id]


def _fullness(step: ModelStep) -> tuple[bool, bool, bool, int]:
    return bool(step.output), bool(step.input), bool(_call_ids(step)), step.start - step.end


def _same(one: ModelStep, other: ModelStep) -> bool:
    """Of two spans with the same output: whether they ran together, and no id tells them apart."""
    pairs = ((one.response_id, other.response_id), (_call_ids(one), _call_ids(other)))
    together = max(one.start, other.start) < min(one.end, other.end) or one.start == other.start
    return together and all(a == b for a, b in pairs if a and b)


def _covers(outer: Step, inner: Step) -> bool:
    if isinstance(outer, ToolStep) and isinstance(inner, ToolStep):
        return outer.call.tool == inner.call.tool and (inner.result.text is None or bool(outer.result.text))
    return True
