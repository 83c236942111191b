"""For the OpenAI Agents SDK: `LedgerRunner(log)` takes the place of its `Runner`.

It is a runner because hooks alone can neither stop a call nor ask for a revision.
"""

import asyncio
import threading
from contextvars import copy_context
from dataclasses import replace
from typing import Any, Unpack
from uuid import uuid4

from ledger.api.ledger import Ledger
from ledger.errors import InputError, MissingExtraError
from ledger.integrations.conversation import Conversation, Standing
from ledger.integrations.recorder import Options, Recorder

try:
    from agents import Agent, RunConfig, RunHooks, Runner, RunResult, RunResultStreaming, RunState, UserError

    from ledger.integrations.openai_agents_config import GUARDRAIL, attach, prepare_all
    from ledger.integrations.openai_agents_tools import Turn, raise_if_ungated, turn
except ImportError:
    raise MissingExtraError("openai-agents") from None

_threads = threading.local()


class LedgerRunner:
    """The run is named by the session's id, the `conversation_id` or the `group_id` of the run's config."""

    def __init__(self, log: Ledger, **options: Unpack[Options]) -> None:
        self._recorder = Recorder(log, **options)

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        conversation = await asyncio.to_thread(Conversation.named, self._recorder, _name(input, options))
        options, token = self._prepared(starting_agent, input, options), turn.set(Turn(conversation))
        try:
            while True:
                result = await Runner.run(starting_agent, input, **options)
                correction = _verdict(result).get("correction")
                if not correction:
                    return result
                kept = options.get("session") or options.get("conversation_id")
                input = [*([] if kept else result.to_input_list()), {"role": "user", "content": correction}]
                starting_agent, options["context"] = result.last_agent, result.context_wrapper.context
        except UserError as error:
            raise_if_ungated(error)
            raise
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
            return Runner.run_streamed(
                starting_agent, input, **self._prepared(starting_agent, input, options)
            )
        finally:
            turn.reset(token)

    def _prepared(self, agent: Agent[Any], given: object, options: dict[str, Any]) -> dict[str, Any]:
        if isinstance(given, RunState):
            waiting = [each.agent for each in given.get_interruptions()]
            prepare_all([agent, *waiting], self._recorder.findings)
        config = attach(replace(_config(options)))
        return {**options, "run_config": config, "hooks": _Hooks(options.get("hooks") or RunHooks())}


def standing(result: RunResult | RunResultStreaming) -> Standing | None:
    """That of the result's final output. None if it has none yet."""
    found: Standing | None = _verdict(result).get("standing")
    return found


def _verdict(result: RunResult | RunResultStreaming) -> dict[str, Any]:
    own = (each for each in reversed(result.output_guardrail_results) if each.guardrail.name == GUARDRAIL)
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
