"""How the spans of one trace lie within each other: which tell of the same call, and whose work each is."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ledger.importers.items import Answer, Call, Item, Said
from ledger.importers.jsonvalues import content, parsed
from ledger.importers.thread import likeness
from ledger.importers.traces.conventions.convention import Kind
from ledger.importers.traces.spans import Span
from ledger.importers.traces.steps import ModelStep, Step, ToolStep, step_of
from projections.events.conversation import Role

_DEEPEST = 256
_NOT_WORDS = re.compile(r"\\+[nrt]|[\W_]")
_S = TypeVar("_S", bound=Step)


@dataclass(frozen=True)
class Scope:
    """Work that a tool hands to a model, or that a framework has one do on the side."""

    name: str
    # The tool; or the guardrail, the evaluator or the call that summarises.
    opener: Step
    # Whether an agent does it, and not just a model that the tool's own code calls.
    delegated: bool


class Tree:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = {span.id: span for span in spans}
        self._steps = {span.id: step for span in spans if (step := step_of(span))}
        steps = self._steps.values()
        # How many spans are named, as a parent or by a log record, and are not here.
        self.missing = len({span.parent for span in spans} - {None, *self._spans})
        self.missing += sum(not span.arrived for span in spans)
        speakers = [step for step in steps if isinstance(step, ModelStep)]
        self.models = self._distinct([step for step in speakers if step.kind is Kind.MODEL])
        self.agents = [step for step in speakers if step.kind is not Kind.MODEL]
        self._adopted: dict[str, str] = {}
        self.tools = self.outermost([step for step in steps if isinstance(step, ToolStep)])
        self._adopt()
        self._scopes = self._find_scopes()
        # A server's span for a tool may be the root of all that its agent does, and is then no call of ours.
        hosts = {up for model in self.models for up in self._ancestors(model) if not self._spans[up].parent}
        self.tools = [tool for tool in self.tools if tool.span.id not in hosts]

    def scope_of(self, step: Step) -> Scope | None:
        within = [step.span.id] if isinstance(step, ModelStep) else []
        return next(
            (self._scopes[up] for up in (*within, *self._ancestors(step)) if up in self._scopes), None
        )

    def opened_by(self, tool: ToolStep) -> Scope | None:
        return self._scopes.get(tool.span.id)

    def is_internal(self, tool: ToolStep) -> bool:
        """A retrieval within a tool: the model saw only what the tool made of it."""
        outer = next((step for step in self._around(tool) if isinstance(step, ToolStep)), None)
        known = outer is not None and outer.result.text is not None and outer.span.id not in self._scopes
        return tool.kind is Kind.RETRIEVAL and known

    def outermost(self, steps: list[_S]) -> list[_S]:
        """Without those within another for the same tool, as a server's span is within its client's."""
        by_span = {step.span.id: step for step in steps}
        return [
            step
            for step in steps
            if not any(_covers(by_span[up], step) for up in self._ancestors(step) if up in by_span)
        ]

    def _distinct(self, models: list[ModelStep]) -> list[ModelStep]:
        """A framework and the client under it often both trace one call. The fuller account is kept."""
        kept: set[str] = set()
        # The spans whose call is accounted for, and their ancestors.
        covered: set[str] = set()
        above: set[str] = set()
        alike: dict[Hashable, list[ModelStep]] = defaultdict(list)
        for step in sorted(models, key=_fullness, reverse=True):
            ancestors = set(self._ancestors(step, adopted=False))
            nested = step.span.id in above or not ancestors.isdisjoint(covered)
            output = tuple(likeness(item) for item in step.output if isinstance(item, Answer | Call))
            if nested and not output:
                continue
            covered.add(step.span.id)
            above |= ancestors
            if not (output and any(_same(step, other) for other in alike[output])):
                kept.add(step.span.id)
                alike[output].append(step)
        return [step for step in models if step.span.id in kept]

    def _adopt(self) -> None:
        """Some tracers put a sub-agent beside the tool that runs it. Its time and its words tell which."""
        for model in self.models:
            agent = next((step for step in self._around(model) if step.kind is Kind.AGENT), model)
            during = (tool for tool in self.tools if _within(model.span, tool.span))
            for tool in during:
                if tool.span.id not in self._ancestors(model) and _works_for(model, tool):
                    whole = _within(agent.span, tool.span) and agent.span.id not in self._ancestors(tool)
                    self._adopted[(agent if whole else model).span.id] = tool.span.id
                    break

    def _find_scopes(self) -> dict[str, Scope]:
        """By the span that opens each."""
        tools = {tool.span.id for tool in self.tools if tool.span.parent}
        scopes: dict[str, Scope] = {}
        for worker in [*(agent for agent in self.agents if agent.kind is Kind.AGENT), *self.models]:
            path = [step for step in self._around(worker) if step.span.id in tools or step.kind is Kind.CHECK]
            name = ""
            for opener in reversed([worker, *path] if worker.summarises else path):
                what = opener.call.tool if isinstance(opener, ToolStep) else opener.span.name
                what = "summary" if opener is worker else what.replace("/", "-")
                name = f"{name}/{what}-{opener.span.id[-6:]}".lstrip("/")
                acts = worker.kind is Kind.AGENT or any(isinstance(item, Call) for item in worker.output)
                held = scopes.get(opener.span.id)
                delegated = (acts and opener in path[:1]) or bool(held and held.delegated)
                scopes[opener.span.id] = Scope(name, opener, delegated)
        return scopes

    def _around(self, step: Step) -> Iterator[Step]:
        return (self._steps[up] for up in self._ancestors(step) if up in self._steps)

    def _ancestors(self, step: Step, adopted: bool = True) -> Iterator[str]:
        span, seen = step.span, {step.span.id}
        while len(seen) < _DEEPEST:
            parent = self._adopted.get(span.id, span.parent) if adopted else span.parent
            if parent is None or parent in seen or parent not in self._spans:
                return
            yield parent
            seen.add(parent)
            span = self._spans[parent]


def wording(text: str | None) -> str:
    """What is left of a text however it is quoted, escaped and spaced."""
    return _NOT_WORDS.sub("", content(parsed(text or "")))


def _works_for(model: ModelStep, tool: ToolStep) -> bool:
    prompts = [item.text for item in model.input if isinstance(item, Said) and item.role is Role.USER]
    replies = [item.text for item in model.output if isinstance(item, Answer)]
    pairs = ((prompts, wording(tool.call.arguments)), (replies, wording(tool.result.text)))
    return any(words and words in whole for texts, whole in pairs for words in map(wording, texts))


def _within(inner: Span, outer: Span) -> bool:
    return outer.start < inner.start and inner.end <= outer.end


def _call_ids(items: list[Item]) -> list[str]:
    return [item.id for item in items if isinstance(item, Call) and item.id]


def _fullness(step: ModelStep) -> tuple[bool, bool, bool, bool, int]:
    marks = bool(step.output), bool(step.input), step.summarises or bool(step.output_tools)
    return *marks, bool(_call_ids(step.output)), step.span.start - step.span.end


def _same(one: ModelStep, other: ModelStep) -> bool:
    """Of two spans with the same output: whether they ran together, and no id tells them apart."""
    pairs = ((one.response, other.response), (_call_ids(one.output), _call_ids(other.output)))
    first, second = one.span, other.span
    together = max(first.start, second.start) < min(first.end, second.end) or first.start == second.start
    return together and all(a == b for a, b in pairs if a and b)


def _covers(outer: Step, inner: Step) -> bool:
    if isinstance(outer, ToolStep) and isinstance(inner, ToolStep):
        same = outer.call.tool == inner.call.tool or outer.kind is inner.kind is Kind.RETRIEVAL
        # An agent that a tool starts may have that tool too.
        same = same and (outer.call.id == inner.call.id or not (outer.call.id and inner.call.id))
        return same and (inner.result.text is None or bool(outer.result.text))
    return True
