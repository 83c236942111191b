"""The same two turns of one customer's conversation, held by each library that can hold it."""

import json

SYSTEM = "You keep a bridge."
TURNS = ("What is the toll?", "Say it again.")
THREAD, CUSTOMER = "thread-7", "customer-9"
SCHEMA = {"type": "object", "properties": {"bridge": {"type": "string"}}}


def toll(bridge: str) -> str:
    """Look up a toll."""
    return json.dumps({"bridge": bridge, "toll": 63.4})


def openai_chat(turn, tool=toll, client=None):
    import openai

    client, messages = client or openai.OpenAI(), [{"role": "system", "content": SYSTEM}]
    tools = [{"type": "function", "function": {"name": "toll", "parameters": SCHEMA}}]
    for text in TURNS:
        with turn():
            messages.append({"role": "user", "content": text})
            while messages[-1]["role"] != "assistant":
                reply = client.chat.completions.create(model="clerk", messages=messages, tools=tools)
                messages.append(reply.choices[0].message.model_dump(exclude_none=True))
                for call in reply.choices[0].message.tool_calls or ():
                    result = tool(**json.loads(call.function.arguments))
                    messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def openai_responses(turn, tool=toll, client=None):
    import openai

    client, items = client or openai.OpenAI(), []
    tools = [{"type": "function", "name": "toll", "parameters": SCHEMA}]
    for text in TURNS:
        with turn():
            items.append({"role": "user", "content": text})
            while items[-1].get("role") != "assistant":
                reply = client.responses.create(model="clerk", instructions=SYSTEM, input=items, tools=tools)
                items += [each.model_dump(exclude_none=True) for each in reply.output]
                if (item := reply.output[-1]).type == "function_call":
                    result = tool(**json.loads(item.arguments))
                    items.append({"type": "function_call_output", "call_id": item.call_id, "output": result})


def anthropic_messages(turn, tool=toll, client=None):
    import anthropic

    client, messages = client or anthropic.Anthropic(), []
    settings = {"max_tokens": 99, "system": SYSTEM, "tools": [{"name": "toll", "input_schema": SCHEMA}]}
    for text in TURNS:
        with turn():
            messages.append({"role": "user", "content": text})
            while messages[-1]["role"] != "assistant":
                blocks = client.messages.create(model="clerk", messages=messages, **settings).content
                messages.append(
                    {"role": "assistant", "content": [each.model_dump(exclude_none=True) for each in blocks]}
                )
                if (block := blocks[-1]).type == "tool_use":
                    result = {"type": "tool_result", "tool_use_id": block.id, "content": tool(**block.input)}
                    messages.append({"role": "user", "content": [result]})


def langchain_team(turn, callbacks=(), structured=False, summarised=False):
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain.agents.structured_output import ToolStrategy
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver

    def ask(input: str) -> str:
        """Ask the expert."""
        expert = create_agent(ChatOpenAI(model="expert"), [toll], name="expert")
        return expert.invoke({"messages": [("user", input)]})["messages"][-1].content

    summariser = SummarizationMiddleware(
        ChatOpenAI(model="clerk"), trigger=("messages", 5), keep=("messages", 1)
    )
    agent = create_agent(
        ChatOpenAI(model="clerk"),
        [toll] if structured or summarised else [ask],
        system_prompt=SYSTEM,
        response_format=ToolStrategy(_quote()) if structured else None,
        middleware=[summariser] if summarised else [],
        checkpointer=InMemorySaver(),
    )
    for text in TURNS:
        with turn():
            config = {"configurable": {"thread_id": THREAD}, "metadata": {"user_id": CUSTOMER}}
            agent.invoke({"messages": [("user", text)]}, config | {"callbacks": list(callbacks)})


def langchain_structured(turn, callbacks=()):
    langchain_team(turn, callbacks, structured=True)


def langchain_summarised(turn, callbacks=()):
    langchain_team(turn, callbacks, summarised=True)


def langchain_retrieval(turn, callbacks=()):
    from langchain_core.documents import Document
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import RunnablePassthrough
    from langchain_openai import ChatOpenAI

    class Tolls(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document("Aldermoor toll: $63.40", metadata={"source": "tolls.md"})]

    prompt = ChatPromptTemplate([("system", SYSTEM + " {found}"), ("user", "{question}")])
    chain = {"found": Tolls(), "question": RunnablePassthrough()} | prompt | ChatOpenAI(model="clerk")
    for text in TURNS:
        with turn():
            metadata = {"thread_id": THREAD, "user_id": CUSTOMER}
            chain.invoke(text, {"callbacks": list(callbacks), "metadata": metadata})


def agents_team(turn):
    from agents import Agent, Runner, SQLiteSession, function_tool

    tools = [Agent("expert", model="expert", tools=[function_tool(toll)]).as_tool("ask", "Ask the expert.")]
    agent = Agent("clerk", model="clerk", instructions=SYSTEM, tools=tools)
    agent, session = Agent("desk", model="clerk", handoffs=[agent]), SQLiteSession(THREAD)
    for text in TURNS:
        with turn():
            agent = Runner.run_sync(agent, text, session=session).last_agent


def pydantic_team(turn, structured=False):
    from pydantic_ai import Agent

    async def ask(input: str) -> str:
        return (await Agent("openai-chat:expert", name="expert", tools=[toll]).run(input)).output

    tools, output = ([toll], _quote()) if structured else ([ask], str)
    agent, history = Agent("openai-chat:clerk", instructions=SYSTEM, tools=tools, output_type=output), []
    for text in TURNS:
        with turn():
            history = agent.run_sync(text, message_history=history).all_messages()


def pydantic_structured(turn):
    pydantic_team(turn, structured=True)


def _quote():
    from pydantic import BaseModel

    class Quote(BaseModel):
        toll: float
        permit: float

    return Quote
