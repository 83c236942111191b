"""The same small agent in each framework, with its adapter. All of them answer to one interface."""

import json
from dataclasses import dataclass

import agents
import pydantic_ai
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from openai import AsyncOpenAI
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from ledger.integrations.langchain import LedgerMiddleware
from ledger.integrations.openai_agents import LedgerRunner, standing
from ledger.integrations.pydantic_ai import LedgerCapability
from ledger.integrations.pydantic_ai import standing as pydantic_standing
from tests.support.scripted_model import Calls

PROMPT = "You help with orders."
agents.set_tracing_disabled(True)


@dataclass
class Outcome:
    output: object
    standing: dict | None
    waits: bool = False


class LangChain:
    def __init__(self, model, log, tools, output=None, middleware=(), **options):
        self.chat = ChatOpenAI(model="scripted", base_url=model.url, api_key="none", max_retries=0)
        self.agent = create_agent(
            self.chat,
            tools,
            system_prompt=PROMPT,
            response_format=output and ToolStrategy(output),
            checkpointer=InMemorySaver(),
            middleware=[*middleware, LedgerMiddleware(log, **options)],
        )

    def take_over(self, other):
        self.agent.checkpointer = other.agent.checkpointer

    async def ask(self, text, name="chat"):
        return await self._go({"messages": [("user", text)]}, name)

    def ask_sync(self, text):
        return self._outcome(self.agent.invoke({"messages": [("user", text)]}, self._config("chat")))

    async def stream(self, text):
        given = {"messages": [("user", text)]}
        parts = self.agent.astream(given, self._config("chat"), stream_mode=["messages", "values"])
        return self._outcome([part async for mode, part in parts if mode == "values"][-1])

    async def resume(self, approved):
        return await self._go(Command(resume={"approved": approved}), "chat")

    async def _go(self, given, name):
        return self._outcome(await self.agent.ainvoke(given, self._config(name)))

    def _config(self, name):
        return {"configurable": {"thread_id": name}}

    def _outcome(self, state):
        output = state.get("structured_response") or state["messages"][-1].text
        return Outcome(output, state["standing"], "__interrupt__" in state)

    @staticmethod
    def structured(**fields):
        return Calls("Quote", **fields)


class OpenAIAgents:
    def __init__(self, model, log, tools, output=None, **options):
        chat = agents.OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=model.url, api_key="none"))
        tools = [
            each if isinstance(each, agents.FunctionTool) else agents.function_tool(each) for each in tools
        ]
        self.agent = agents.Agent("support", instructions=PROMPT, model=chat, tools=tools, output_type=output)
        self.runner, self.history = LedgerRunner(log, **options), {}

    def take_over(self, other):
        self.last, self.history = other.last, other.history

    async def ask(self, text, name="chat"):
        return self._outcome(
            await self.runner.run(self.agent, self._given(text, name), **self._config(name)), name
        )

    def ask_sync(self, text):
        return self._outcome(self.runner.run_sync(self.agent, self._given(text), **self._config()))

    async def stream(self, text):
        result = self.runner.run_streamed(self.agent, self._given(text), **self._config())
        async for _ in result.stream_events():
            pass
        return self._outcome(result)

    async def resume(self, approved):
        state = await agents.RunState.from_string(self.agent, self.last.to_state().to_string())
        (state.approve if approved else state.reject)(*state.get_interruptions())
        return self._outcome(await self.runner.run(self.agent, state, **self._config()))

    def _given(self, text, name="chat"):
        return [*self.history.get(name, ()), {"role": "user", "content": text}]

    def _config(self, name="chat"):
        return {"run_config": agents.RunConfig(group_id=name)}

    def _outcome(self, result, name="chat"):
        self.last, self.history[name] = result, result.to_input_list()
        return Outcome(result.final_output, standing(result), bool(result.interruptions))

    @staticmethod
    def structured(**fields):
        return json.dumps(fields)


class PydanticAI:
    def __init__(self, model, log, tools, output=None, **options):
        self.agent = pydantic_ai.Agent(
            OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=model.url, api_key="none")),
            instructions=PROMPT,
            tools=tools,
            output_type=[output or str, pydantic_ai.DeferredToolRequests],
            capabilities=[LedgerCapability(log, **options)],
        )
        self.history = {}

    def take_over(self, other):
        self.last, self.history = other.last, other.history

    async def ask(self, text, name="chat"):
        return self._outcome(await self.agent.run(text, **self._config(name)), name)

    def ask_sync(self, text):
        return self._outcome(self.agent.run_sync(text, **self._config()))

    async def stream(self, text):
        async with self.agent.run_stream(text, **self._config()) as result:
            output = "".join([each async for each in result.stream_text(delta=True)])
        return Outcome(output, pydantic_standing(result))

    async def resume(self, approved):
        decided = pydantic_ai.DeferredToolResults(
            approvals={self.last.output.approvals[0].tool_call_id: approved}
        )
        return self._outcome(await self.agent.run(deferred_tool_results=decided, **self._config()))

    def _config(self, name="chat"):
        return {"conversation_id": name, "message_history": self.history.get(name)}

    def _outcome(self, result, name="chat"):
        self.last, self.history[name] = result, result.all_messages()
        waits = isinstance(result.output, pydantic_ai.DeferredToolRequests)
        return Outcome(result.output, pydantic_standing(result), waits)

    @staticmethod
    def structured(**fields):
        return Calls("final_result", **fields)
