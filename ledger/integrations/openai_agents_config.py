"""Has a run's config in the OpenAI Agents SDK record each request and judge the output.

An agent that is used as a tool inherits the config, unless it was given one. That one is changed in place, as
tools are, and outside a run of `LedgerRunner` it records nothing.
"""

from asyncio import to_thread
from collections.abc import Iterable, Sequence
from inspect import isawaitable
from itertools import takewhile
from typing import Any

from agents import Agent, AgentHooks, GuardrailFunctionOutput, OutputGuardrail, RunConfig
from agents.run_config import CallModelData, ModelInputData

from ledger.api.standing.answers import unless_blocked
from ledger.importers.jsonvalues import as_object, parsed
from ledger.integrations.openai_agents_tools import arm, turn, watch_servers
from ledger.integrations.transcript import Shown

GUARDRAIL = "claimledger"


def attach(config: RunConfig) -> RunConfig:
    if not isinstance(config.call_model_input_filter, _Showing):
        config.call_model_input_filter = _Showing(config)
        config.output_guardrails = [*(config.output_guardrails or ()), OutputGuardrail(_judge, GUARDRAIL)]
    return config


def prepare(agent: Agent[Any], with_findings: bool) -> None:
    arm(agent.tools, with_findings)
    for tool in agent.tools:
        resolve = getattr(tool, "_resolve_agent_tool_run_config", None)
        if own := resolve and resolve(None):
            attach(own)
    watch_servers(agent.mcp_servers)
    if agent.mcp_servers and not isinstance(agent.hooks, _ServerHooks):
        agent.hooks = _ServerHooks(agent.hooks or AgentHooks())


def prepare_all(agents: Iterable[object], with_findings: bool) -> None:
    """A saved run resumes with calls, of any agent that these lead to, before any request is made."""
    left, seen = list(agents), set()
    while left:
        if isinstance(agent := left.pop(), Agent) and id(agent) not in seen:
            seen.add(id(agent))
            prepare(agent, with_findings)
            left += [getattr(tool, "_agent_instance", None) for tool in agent.tools]
            left += [ref() if (ref := getattr(each, "_agent_ref", None)) else each for each in agent.handoffs]


class _ServerHooks(AgentHooks[Any]):
    """The tools of an MCP server are made anew for each request, and are first seen as they start.

    These are the agent's hooks and not the run's, which an agent that is used as a tool does not inherit.
    """

    def __init__(self, own: AgentHooks[Any]) -> None:
        self._own = own
        passed_on = (name for name in dir(own) if name.startswith("on_") and name != "on_tool_start")
        vars(self).update((name, getattr(own, name)) for name in passed_on)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_own"), name)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        arm([tool], with_findings=False)
        await self._own.on_tool_start(context, agent, tool)


class _Showing:
    def __init__(self, config: RunConfig) -> None:
        self._own, self._model = config.call_model_input_filter, config.model

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        thread = list(data.model_data.input)
        given = self._own(data) if self._own else data.model_data
        request = await given if isawaitable(given) else given
        if now := turn.get():
            prepare(data.agent, now.conversation.recorder.findings)
            model = self._model or data.agent.model
            labels = {"model": model if isinstance(model, str) else getattr(model, "model", None)}
            labels["agent"] = data.agent.name
            await to_thread(lambda: now.conversation.shown(_shown(request, thread), labels))
        return request


def _shown(request: ModelInputData, thread: Sequence[Any]) -> Shown:
    """A function tool that runs is recorded as it does. Any other output of this turn is the SDK's own."""
    handoffs = {each["call_id"] for each in thread if _is_output(each) and _is_handoff(each.get("output"))}
    latest = takewhile(lambda each: each.get("role") != "user", reversed(thread))
    unrun = {each["call_id"] for each in latest if _is_output(each)} - handoffs
    differs = request.input != thread
    return Shown(request.input, request.instructions, thread if differs else None, handoffs, unrun)


def _is_output(item: Any) -> bool:
    return bool(item.get("type") == "function_call_output")


def _is_handoff(output: object) -> bool:
    is_like = isinstance(output, str) and output.startswith('{"assistant": ')
    return is_like and len(as_object(parsed(str(output)))) == 1


async def _judge(context: object, agent: object, output: object) -> GuardrailFunctionOutput:
    now = turn.get()
    answer = await to_thread(now.conversation.answered, output, now.streamed) if now else None
    if not (now and answer):
        return GuardrailFunctionOutput({}, False)
    verdict = {"standing": now.conversation.standing(unless_blocked(answer)), "correction": answer.correction}
    return GuardrailFunctionOutput(verdict, False)
