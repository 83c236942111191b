"""Each Python library holds the conversation with the model at the given address, and saves it."""

import json
import sys
from pathlib import Path

import anthropic
import botocore.session
import openai
import pydantic_ai
from agents import Agent, OpenAIResponsesModel, Runner, function_tool, set_tracing_disabled
from google import genai
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.load import dumpd
from langchain_core.messages import AIMessageChunk, convert_to_openai_messages, messages_to_dict
from langchain_openai import ChatOpenAI
from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
from pydantic import BaseModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

URL = sys.argv[1]
QUESTION = "What is the toll at Aldermoor?"
ASKED = {"role": "user", "content": QUESTION}
RESULT = '{"toll": 63.40}'


class Quote(BaseModel):
    toll: float
    permit: float


def toll(bridge: str) -> str:
    """The toll of a bridge."""
    return RESULT


def save(name, value):
    Path(name + ".json").write_text(json.dumps(value, default=lambda each: each.model_dump(mode="json")))


def openai_chat():
    client, messages = openai.OpenAI(base_url=URL, api_key="none"), [ASKED]
    messages.append(client.chat.completions.create(model="m", messages=messages).choices[0].message)
    messages.append({"role": "tool", "tool_call_id": messages[-1].tool_calls[0].id, "content": RESULT})
    save(
        "openai-chat",
        [*messages, client.chat.completions.create(model="m", messages=messages).choices[0].message],
    )


def openai_responses():
    client, items = openai.OpenAI(base_url=URL, api_key="none"), [ASKED]
    items += client.responses.create(model="m", input=items).output
    items.append({"type": "function_call_output", "call_id": items[-1].call_id, "output": RESULT})
    save("openai-responses", items + client.responses.create(model="m", input=items).output)


def anthropic_messages():
    client, messages = anthropic.Anthropic(base_url=URL, api_key="none"), [ASKED]
    reply = client.messages.create(model="m", max_tokens=9, messages=messages)
    served = {"type": "tool_result", "tool_use_id": reply.content[-1].id, "content": RESULT}
    messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [served]}]
    save("anthropic", [*messages, client.messages.create(model="m", max_tokens=9, messages=messages)])


def gemini():
    client = genai.Client(api_key="none", http_options={"base_url": URL})
    chat = client.chats.create(model="m", config={"tools": [toll]})
    chat.send_message(QUESTION)
    save("gemini", chat.get_history())
    save(
        "gemini-wire",
        [each.model_dump(mode="json", by_alias=True, exclude_none=True) for each in chat.get_history()],
    )


def bedrock():
    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    client = botocore.session.get_session().create_client(
        "bedrock-runtime", "us-east-1", endpoint_url=URL, **keys
    )
    messages = [{"role": "user", "content": [{"text": QUESTION}]}]
    messages.append(client.converse(modelId="m", messages=messages)["output"]["message"])
    served = {"toolUseId": messages[-1]["content"][0]["toolUse"]["toolUseId"], "content": [{"text": RESULT}]}
    messages.append({"role": "user", "content": [{"toolResult": served}]})
    save("bedrock", [*messages, client.converse(modelId="m", messages=messages)["output"]["message"]])


def langchain():
    for api, options in {
        "chat": {},
        "responses": {"use_responses_api": True},
        "v1": {"use_responses_api": True, "output_version": "v1"},
    }.items():
        model = ChatOpenAI(model="m", base_url=URL, api_key="none", **options)
        state = create_agent(model, [toll]).invoke({"messages": [ASKED]})
        save(f"langchain-{api}-state", state)
        for form in (dumpd, messages_to_dict, convert_to_openai_messages):
            save(f"langchain-{api}-{form.__name__}", form(state["messages"]))
        for name, strategy in {"": {}, "-own-reply": {"tool_message_content": "Noted."}}.items():
            agent = create_agent(model, [toll], response_format=ToolStrategy(Quote, **strategy))
            save(f"langchain-{api}{name}-structured", agent.invoke({"messages": [ASKED]}))
    *before, last = state["messages"]
    save("langchain-chunks", [*before, *(AIMessageChunk(letter, id="streamed") for letter in last.text)])


def pydantic():
    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=URL, api_key="none"))
    for name, output in {"pydantic-ai": str, "pydantic-ai-structured": Quote}.items():
        agent = pydantic_ai.Agent(model, tools=[toll], output_type=output, instructions="Quote tolls.")
        Path(name + ".json").write_bytes(agent.run_sync(QUESTION).all_messages_json())


def openai_agents():
    set_tracing_disabled(True)
    model = OpenAIResponsesModel("m", openai.AsyncOpenAI(base_url=URL, api_key="none"))
    agent = Agent("clerk", model=model, tools=[function_tool(toll)])
    save("openai-agents", Runner.run_sync(agent, QUESTION).to_input_list())


def llamaindex():
    answer = json.loads(Path("openai-chat.json").read_text())[-1]["content"]
    messages = [
        ChatMessage(QUESTION),
        ChatMessage(
            role="assistant", blocks=[ToolCallBlock(tool_call_id="c", tool_name="toll", tool_kwargs={})]
        ),
        ChatMessage(RESULT, role="tool", additional_kwargs={"tool_call_id": "c"}),
        ChatMessage(role="chatbot", blocks=[TextBlock(text=answer)]),
    ]
    save("llamaindex", messages)


for write in (
    openai_chat,
    openai_responses,
    anthropic_messages,
    gemini,
    bedrock,
    langchain,
    pydantic,
    openai_agents,
    llamaindex,
):
    write()
