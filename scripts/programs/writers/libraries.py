"""Inspect, ADK and Google's client each save the scene in the working folder."""

import asyncio
import json
from pathlib import Path

import httpx
from google import genai
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types
from inspect_ai import Task
from inspect_ai import eval as evaluate
from inspect_ai.agent import as_tool, react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import model_graded_qa
from inspect_ai.tool import ToolDef

from scripts.programs.model import serving
from scripts.programs.scene import ANSWER, ERRAND, FILES, QUESTION, REPORT


def read(name: str) -> str:
    """Read a file."""
    return FILES[name]


def inspect(log_format):
    async def reading(name: str) -> str:
        return read(name)

    mock, tool = "mockllm/model", ToolDef(reading, "read", "Read a file.", {"name": "Its name."})
    moves = [
        ("read", {"name": "fare.txt"}),
        ("clerk", {"input": ERRAND}),
        ("read", {"name": "tax.txt"}),
        ("submit", {"answer": REPORT}),
        ("submit", {"answer": ANSWER}),
    ]
    outputs = [ModelOutput.for_tool_call(mock, *move, content="") for move in moves]
    outputs.append(ModelOutput.from_content(mock, "It is 19. GRADE: C"))
    for output in outputs:
        # Otherwise it fetches a tokenizer to count with.
        output.usage = ModelUsage()
    clerk = react(name="clerk", description="Finds taxes.", tools=[tool])
    task = Task(
        [Sample(QUESTION, target="19")], solver=react(tools=[tool, as_tool(clerk)]), scorer=model_graded_qa()
    )
    model = get_model(mock, custom_outputs=outputs)
    evaluate(task, model=model, log_dir=f"inspect-{log_format}", log_format=log_format, display="none")


async def adk():
    def call(tool, **arguments):
        return types.Part.from_function_call(name=tool, args=arguments)

    parts = [call("read", name="fare.txt"), call("clerk", request=ERRAND), call("read", name="tax.txt")]
    parts += [types.Part(text=text) for text in (REPORT, ANSWER, "It is $66.")]

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            yield LlmResponse(content=types.Content(role="model", parts=[parts.pop(0)]))

    model = Scripted(model="scripted")
    clerk = LlmAgent(name="clerk", model=model, mode="single_turn", tools=[read])
    runner = InMemoryRunner(
        LlmAgent(name="desk", model=model, tools=[read], sub_agents=[clerk]), app_name="trains"
    )
    whose = {"user_id": "ann", "session_id": "s1"}
    await runner.session_service.create_session(app_name="trains", **whose)
    for text in (QUESTION, "A turn that is rewound."):
        asked = types.Content(role="user", parts=[types.Part(text=text)])
        events = [event async for event in runner.run_async(new_message=asked, **whose)]
    await runner.rewind_async(rewind_before_invocation_id=events[-1].invocation_id, **whose)
    session = await runner.session_service.get_session(app_name="trains", **whose)
    Path("adk.json").write_text(session.model_dump_json())
    Path("adk-server.json").write_text(session.model_dump_json(by_alias=True, exclude_none=True))


def gemini_requests(streamed):
    moves = [("read", {"name": "fare.txt"}), ("read", {"name": "tax.txt"}), ANSWER]
    exchanges = []

    def logged(response: httpx.Response):
        bodies = {"request": response.request.content.decode(), "response": response.read().decode()}
        exchanges.append(json.dumps(bodies))

    with serving(lambda _: [moves.pop(0)]) as url:
        options = {"base_url": url, "client_args": {"event_hooks": {"response": [logged]}}}
        client = genai.Client(api_key="none", http_options=options)
        chat = client.chats.create(model="scripted", config={"tools": [read]})
        list(chat.send_message_stream(QUESTION) if streamed else [chat.send_message(QUESTION)])
    Path(f"gemini-requests{'-streamed' * streamed}.jsonl").write_text("\n".join(exchanges))


inspect("eval")
inspect("json")
asyncio.run(adk())
gemini_requests(streamed=False)
gemini_requests(streamed=True)
