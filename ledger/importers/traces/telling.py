"""The conversation that traces show, told one trace after another.

A model's span holds the whole history that the model was given, so it is the better witness: a tool's span
is used for what no model's span shows.

Of several choices the first is the answer, and answers that are repeated as history are not judged again. A
result that a framework hands over as a user's message ("Observation: ...") is recorded as one, and the call's
result is missing unless a tool's span has it.

An agent that a tool runs has a scope named for the tool, and neither its prompt nor the tool's result is
evidence. Where the tool's own code calls a model, the result is evidence unless it passes that model's answer
on. A guardrail, an evaluator or a summariser has a scope too, and its output is not judged. Agents that no
tool's span holds share the main conversation.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ledger.importers.authorship import FINAL_ANSWER, UNSEEN_WORK, structured_output
from ledger.importers.items import CITED, COMPACTED, Answer, Call, Gap, Item, Omitted, Result, Said, scoped
from ledger.importers.thread import Thread, likeness
from ledger.importers.traces.conventions.convention import Kind
from ledger.importers.traces.histories import as_history, is_summary, is_users, paired, with_material
from ledger.importers.traces.steps import ModelStep, Step, ToolStep
from ledger.importers.traces.tree import Scope, Tree, wording
from projections.events.conversation import Missing, Role

_NO_INPUT = Gap(Missing.MESSAGE, "a model's input that was not captured")
_NO_OUTPUT = Gap(Missing.ANSWER, "a model's output that was not captured")
_NO_SPAN = Gap(Missing.SPAN, "spans that are missing from the trace")
_EARLIER_TURNS = Gap(Missing.MESSAGE, "earlier turns that only the provider holds")


class Telling:
    """Goes on from what `thread` holds."""

    def __init__(self, thread: Thread, trees: Iterable[Tree]) -> None:
        self.thread = thread
        # The calls that these traces made, and did not only repeat as history.
        self.made: set[int] = set()
        self._responses: set[str | None] = {None}
        self._answered = any(isinstance(item, Answer) for item in thread.items)
        # Whether the tracer shows the work of sub-agents.
        self._delegates = any(isinstance(item, Answer) and item.scope for item in thread.items)
        for tree in trees:
            self._delegates = self._delegates or any(map(tree.opened_by, tree.tools))
            self._tell(tree)

    def _tell(self, tree: Tree) -> None:
        thread = self.thread
        self._tree, self._began = tree, len(thread.items)
        self._tools = [tool for tool in tree.tools if not tree.is_internal(tool)]
        # A call that an earlier trace left for a person to approve is carried out in this one.
        self._resumed = thread.waiting()
        self._claimed: set[int] = set()
        # What each scope's models have said, and the scopes in which a model's input has been seen.
        self._spoken: dict[Scope | None, list[str]] = defaultdict(list)
        self._prompted: set[Scope | None] = set()
        shown = [item for model in tree.models for item in model.input if isinstance(item, Result)]
        # If the tracer puts results in a model's input, a span that is missing hides none from us.
        self._shows_results = bool(shown)
        acknowledged = [each for agent in tree.agents for each in agent.acknowledgements]
        self._replies = {result.call_id: result for result in (*acknowledged, *shown) if result.call_id}
        steps = _in_order(tree)
        for step in steps:
            self._request(step)
            if step.output or step.kind is Kind.MODEL:
                self._respond(step)
        for tool in sorted(self._tools, key=lambda tool: tool.span.end if tree.opened_by(tool) else 0):
            self._use(tool)
        for _ in range(len(tree.tools) - sum(not tree.is_internal(tool) for tool in tree.tools)):
            thread.add(Omitted("retrieval within a tool"))
        if tree.agents and not steps:
            thread.add(_NO_OUTPUT)

    def _request(self, step: ModelStep) -> None:
        thread, scope = self.thread, self._tree.scope_of(step)
        # A sub-agent's last tools come before its reply.
        inner = f"{scope.name}/" if scope else ""
        self._finish(tool for tool in self._ended(step.span.start) if self._lies_below(tool, inner))
        # A sub-agent's instructions may quote the agent that set it to work.
        spoken = {text for texts in self._spoken.values() for text in texts}
        history = as_history(paired(step.input, thread), spoken, thread)
        if scope and not scope.delegated and isinstance(scope.opener, ToolStep):
            history = with_material(history, scope.opener.call, thread)
        elif scope and not isinstance(scope.opener, ToolStep):
            # A summariser or a judge may be given the model's words in any role.
            history = [_as(Role.USER, item) for item in history if isinstance(item, Said | Answer)]
        history = self._unheld(scoped(history, scope.name) if scope else history, step)
        if step.previous not in self._responses:
            thread.repeat([_EARLIER_TURNS])
        if any(map(is_summary, history)) and not self._answered:
            thread.repeat([COMPACTED])
        before = len(thread.items)
        thread.repeat(history)
        # A user may well say "yes" twice, and the first may have dropped out of the history.
        last = history[-1] if history and is_users(history[-1]) and scope is None else None
        anew = step.previous or (self._began and None not in self._prompted and not self._resumed)
        follows = anew or isinstance(thread.items[before - 1] if before else None, Answer)
        if last and follows and not any(map(is_users, thread.items[before:])):
            thread.add(last)
        if history:
            self._prompted.add(scope)

    def _unheld(self, history: list[Item], step: ModelStep) -> list[Item]:
        """Without the gaps that the run can fill, and the results that it holds and that lack their calls."""
        thread = self.thread
        filled = {COMPACTED.detail, CITED.detail} if self._answered else set()
        filled |= {UNSEEN_WORK} if self._delegates else set()
        history = [item for item in history if not (isinstance(item, Gap) and item.detail in filled)]
        if not step.previous:
            return history
        served = {call.id for at, call in thread.calls.items() if call.id and at in thread.results}
        return [item for item in history if not (isinstance(item, Result) and item.call_id in served)]

    def _respond(self, step: ModelStep) -> None:
        thread, scope = self.thread, self._tree.scope_of(step)
        name, output = scope and scope.name, self._output(step, scope)
        # A span that ends on an answer may have a whole loop of tools within it.
        within = _has(output, Answer) and (step.kind is not Kind.MODEL or not _has(output, Call))
        ended = self._ended(step.span.end if within else step.span.start)
        self._finish(tool for tool in ended if self._tree.scope_of(tool) == scope)
        running = {tool.call.tool for tool in self._tools if tool.span.start <= step.span.start}
        asked = {item.id for item in step.input if isinstance(item, Call)}
        for at in thread.waiting():
            call = thread.calls[at]
            if call.scope == name and call.tool not in running and (at >= self._began or call.id in asked):
                thread.add(Result(None, call.id, call=at))
        if step.span.error is not None and not output:
            thread.add(Omitted("failed request"))
            return
        if step.kind is not Kind.MODEL:
            shown = bool(self._claimed) or _has(output, Result)
        else:
            shown = bool(step.input) or (step.goes_on and scope in self._prompted)
        if not shown:
            thread.add(_NO_INPUT)
        elif self._tree.missing and _has(output, Answer) and not self._shows_results:
            thread.add(_NO_SPAN)
        if step.kind is not Kind.MODEL:
            # An agent's output may list again the calls that its tools' spans have shown.
            thread.repeat([item for item in output if isinstance(item, Call | Result)])
            output = [item for item in output if not isinstance(item, Call | Result)]
        for item in output if step.output else [_NO_OUTPUT]:
            position = thread.add(item)
            self.made.update([position] if isinstance(item, Call) else [])
            if isinstance(item, Answer | Said):
                self._spoken[scope].append(item.text)
        self._answered = self._answered or scope is None
        self._responses.add(step.response)

    def _output(self, step: ModelStep, scope: Scope | None) -> list[Item]:
        output: list[Item] = []
        for item in step.output:
            instead = None
            if isinstance(item, Call):
                reply = self._replies.get(item.id or "")
                instead = structured_output(item, reply, declared=item.tool in step.output_tools)
            elif isinstance(item, Gap) and item.detail == CITED.detail:
                instead = [] if _has([*step.input, *output], Result) else None
            output += [item] if instead is None else instead
        if scope and not isinstance(scope.opener, ToolStep):
            output = [_as(Role.ASSISTANT, item) for item in output if isinstance(item, Said | Answer)]
        return scoped(output, scope.name) if scope else output

    def _ended(self, time: int) -> list[ToolStep]:
        return [tool for tool in self._tools if tool.span.end <= time]

    def _lies_below(self, step: Step, prefix: str) -> bool:
        scope = self._tree.scope_of(step)
        return scope is not None and scope.name.startswith(prefix)

    def _finish(self, tools: Iterable[ToolStep]) -> None:
        for tool in list(tools):
            self._tools.remove(tool)
            self._use(tool)

    def _use(self, tool: ToolStep) -> None:
        thread, scope = self.thread, self._tree.scope_of(tool)
        made = replace(tool.call, scope=scope.name if scope else None)
        output = structured_output(made, tool.result)
        # A final answer that no model's span shows was worked out by the agent's code, and is its result.
        computed = made.tool == FINAL_ANSWER and not any(map(thread.holds, output or ()))
        if output is not None and not computed and not self._is_held(made):
            # Some frameworks trace their check of structured output as a tool.
            return
        call = self._handoff(made) if tool.kind is Kind.HANDOFF else self._call_for(made)
        if call is None and tool.kind is Kind.HANDOFF:
            return
        call = thread.add(made) if call is None else call
        self._claimed.add(call)
        self.made.add(call)
        held = thread.result_of(call)
        result = tool.result
        if tool.kind is Kind.HANDOFF:
            result = replace(result, text=result.text or tool.span.name)
        if held and held.text is not None:
            # Only the tool's own span knows that it failed, and when it finished.
            result = replace(held, failed=held.failed or result.failed, time=result.time)
            thread.items[thread.results[call]] = self._attributed(result, tool)
        else:
            thread.offer(call, self._attributed(result, tool))

    def _attributed(self, result: Result, tool: ToolStep) -> Result:
        """A tool may use a model only to write its query, and what it then returns is evidence."""
        scope = self._tree.opened_by(tool)
        if scope is None or result.failed:
            return result
        served = wording(result.text)
        for reply in filter(None, map(wording, self._spoken[scope])):
            rest = served.replace(reply, "")
            if served in reply or (
                rest != served and (len(rest) < len(reply) or not any(map(str.isdigit, rest)))
            ):
                return replace(result, from_scope=scope.name)
        return replace(result, from_scope=scope.name) if scope.delegated else result

    def _unclaimed(self, made: Call) -> dict[int, Call]:
        calls = self.thread.calls
        positions = (*self._resumed, *range(self._began, len(self.thread.items)))
        return {
            at: calls[at]
            for at in positions
            if at in calls and at not in self._claimed and calls[at].scope == made.scope
        }

    def _is_held(self, made: Call) -> bool:
        return any(call.tool == made.tool for call in self._unclaimed(made).values())

    def _handoff(self, made: Call) -> int | None:
        """Its span is named for the agents, and not for the tool by which the model asked for it."""
        calls = [
            (call.tool.startswith("transfer"), at)
            for at, call in self._unclaimed(made).items()
            if at in self.made
        ]
        return max(calls)[1] if calls else None

    def _call_for(self, made: Call) -> int | None:
        """The call that a tool's span carried out. Spans often lack its id, or respell its arguments."""
        ranks = {
            at: (not (made.id and call.id == made.id), at not in self.made, call.request != made.request, at)
            for at, call in self._unclaimed(made).items()
            if (call.id == made.id if call.id and made.id else call.tool == made.tool)
        }
        best = min(ranks, key=ranks.__getitem__, default=None)
        if best is None or not all(ranks[best][:3]) or best in self._resumed:
            return best
        # An earlier turn's call with other arguments, and answered already, is another call.
        held = self.thread.result_of(best)
        earlier = any(is_users(item) for item in self.thread.items[best:])
        return None if earlier and held and held.text is not None else best


def _in_order(tree: Tree) -> list[ModelStep]:
    """An agent's span stands in where its models' spans are not there, or have no content."""
    heard = {tree.scope_of(model) for model in tree.models if model.output}
    silent = [agent for agent in tree.agents if agent.output and tree.scope_of(agent) not in heard]
    if heard:
        silent = [agent for agent in silent if agent.kind is Kind.AGENT and tree.scope_of(agent)]
    outermost = tree.outermost(silent)
    agents = {tuple(map(likeness, agent.output)): agent for agent in reversed(outermost)}.values()
    starts = [(agent.span.start, 0, replace(agent, output=[])) for agent in agents if agent.input]
    ends = [(agent.span.end, 2, replace(agent, input=[])) for agent in agents]
    models = [(model.span.start, 1, model) for model in tree.models]
    return [step for _, _, step in sorted([*starts, *models, *ends], key=lambda each: each[:2])]


def _has(items: list[Item], kind: type) -> bool:
    return any(isinstance(item, kind) for item in items)


def _as(role: Role, item: Said | Answer) -> Item:
    return Said(role, item.text, item.time)
