"""For the OpenAI Agents SDK: `LedgerRunner(log)` takes the place of its `Runner`."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from dataclasses import replace
from inspect import isawaitable
from typing import Any, Unpack
from uuid import uuid4

from ledger.api.ledger import Ledger
from ledger.api.standing.answers import unless_blocked
from ledger.errors import InputError, MissingExtraError
from ledger.integrations.conversation import Conversation, Standing
from ledger.integrations.recorder import Options, Recorder

try:
    from agents import (
        Agent,
        GuardrailFunctionOutput,
        OutputGuardrail,
        RunConfig,
        RunHooks,
        Runner,
        RunResult,
        RunResultStreaming,
        RunState,
    )
    from agents.run_config import CallModelData, ModelInputData

    from ledger.integrations.openai_agents_tools import Turn, arm, turn
except ImportError:
    raise MissingExtraError("openai-agents") from None

_GUARDRAIL = "claimledger"
_threads = threading.local()


class LedgerRunner:
    """The run is named by the session's id, the `conversation_id` or the `group_id` of the run's config."""

    def __init__(self, log: Ledger, **options: Unpack[Options]) -> None:
        self._recorder = Recorder(log, **options)

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        conversation = await asyncio.to_thread(Conversation.named, self._recorder, _name(input, options))
        options, token = self._prepared(input, options), turn.set(Turn(conversation))
        try:
            while True:
                result = await Runner.run(starting_agent, input, **options)
                correction = _verdict(result).get("correction")
                if not correction:
                    return result
                kept = options.get("session") or options.get("conversation_id")
                input = [*([] if kept else result.to_input_list()), {"role": "user", "content": correction}]
                starting_agent, options["context"] = result.last_agent, result.context_wrapper.context
        finally:
            turn.reset(token)

    def run_sync(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        # As in the SDK, one loop serves a thread's runs, since a model's client is tied to its loop.
        if not hasattr(_threads, "runner"):
            _threads.runner = asyncio.Runner()
        result: RunResult = _threads.runner.run(
            self.run(starting_agent, input, **options), context=copy_context()
        )
        return result

    def run_streamed(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResultStreaming:
        token = turn.set(Turn(Conversation.named(self._recorder, _name(input, options)), streamed=True))
        try:
            return Runner.run_streamed(starting_agent, input, **self._prepared(input, options))
        finally:
            turn.reset(token)

    def _prepared(self, given: object, options: dict[str, Any]) -> dict[str, Any]:
        """An agent that is used as a tool inherits the config, and so is recorded too."""
        config = _config(options)
        for waiting in given.get_interruptions() if isinstance(given, RunState) else ():
            arm(waiting.agent.tools, self._recorder.findings)
        guardrails = [*(config.output_guardrails or ()), OutputGuardrail(_judge, _GUARDRAIL)]
        config = replace(config, call_model_input_filter=_showing(config), output_guardrails=guardrails)
        return {**options, "run_config": config, "hooks": _Hooks(options.get("hooks") or RunHooks())}


def standing(result: RunResult | RunResultStreaming) -> Standing | None:
    """That of the result's final output. None if it has none yet."""
    found: Standing | None = _verdict(result).get("standing")
    return found


def _verdict(result: RunResult | RunResultStreaming) -> dict[str, Any]:
    own = (each for each in reversed(result.output_guardrail_results) if each.guardrail.name == _GUARDRAIL)
    return next((each.output.output_info for each in own), {})


def _config(options: dict[str, Any]) -> RunConfig:
    config = options.get("run_config") or RunConfig()
    return RunConfig(**config) if isinstance(config, dict) else config


def _name(given: object, options: dict[str, Any]) -> str:
    session = getattr(options.get("session"), "session_id", None)
    name: str | None = session or options.get("conversation_id") or _config(options).group_id
    if name is None and isinstance(given, RunState):
        raise InputError(
            "To resume a run, name its conversation: a session, a conversation_id or a group_id."
        )
    return name or str(uuid4())


def _showing(config: RunConfig) -> Callable[[CallModelData[Any]], Awaitable[ModelInputData]]:
    async def show(data: CallModelData[Any]) -> ModelInputData:
        given = config.call_model_input_filter(data) if config.call_model_input_filter else data.model_data
        shown = await given if isawaitable(given) else given
        if now := turn.get():
            arm(data.agent.tools, now.conversation.recorder.findings)
            model = config.model or data.agent.model
            labels = {"model": model if isinstance(model, str) else getattr(model, "model", None)}
            labels["agent"] = data.agent.name
            await asyncio.to_thread(now.conversation.shown, shown.instructions, shown.input, labels)
        return shown

    return show


async def _judge(context: object, agent: object, output: object) -> GuardrailFunctionOutput:
    now = turn.get()
    answer = await asyncio.to_thread(now.conversation.answered, output, now.streamed) if now else None
    if not (now and answer):
        return GuardrailFunctionOutput({}, False)
    verdict = {"standing": now.conversation.standing(unless_blocked(answer)), "correction": answer.correction}
    return GuardrailFunctionOutput(verdict, False)


class _Hooks(RunHooks[Any]):
    def __init__(self, own: RunHooks[Any]) -> None:
        self._own = own
        vars(self).update(
            (name, getattr(own, name))
            for name in dir(own)
            if name.startswith("on_") and name not in vars(_Hooks)
        )

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        if now := turn.get():
            await asyncio.to_thread(now.conversation.replied, response.to_input_items())
        await self._own.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        # The tools of an MCP server are made anew for each request, and are first seen here.
        arm([tool], with_findings=False)
        await self._own.on_tool_start(context, agent, tool)
