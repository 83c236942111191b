from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langgraph.types import Command

from ledger.integrations.langchain import LedgerMiddleware
from tests.support.frameworks import LangChain
from tests.support.scripted_model import Calls
from tests.support.transcripts import bodies

pytestmark = pytest.mark.heavy

BOTH = "The toll is $63.40, and a permit $17.25."


class Tariffs(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document("The toll is $63.40."), Document("Not shown: a permit is $17.25.")]


def toll() -> str:
    """Give the toll."""
    return '{"toll": 63.40}'


def test_a_sub_agent_needs_no_middleware_of_its_own(model, log):
    helper = create_agent(LangChain(model, log, []).chat, [toll])

    def delegate(task: str) -> str:
        """Ask a colleague."""
        return helper.invoke({"messages": task})["messages"][-1].text

    model.says(Calls("delegate", task="Find it."), Calls("toll"), Calls("toll"), BOTH, BOTH)
    assert LangChain(model, log, [delegate]).ask_sync("What do I pay?").standing["unsupported"] == ["$17.25"]
    assert [(each.tool, each.scope) for each in bodies(log, "result.served")] == [
        *[("toll", "delegate call_1")] * 2,
        ("delegate", None),
    ]


def test_retrieved_documents_are_evidence_if_a_model_was_shown_them(model, log, wait):
    chat = LangChain(model, log, []).chat

    async def consult(question: str) -> str:
        """Answer from the tariffs."""
        first, _ = await Tariffs().ainvoke(question)
        return (await chat.ainvoke(f"{first.page_content}\n{question}")).text

    model.says(Calls("consult", question="Toll?"), BOTH, BOTH)
    assert wait(LangChain(model, log, [consult]).ask("What do I pay?")).standing["unsupported"] == ["$17.25"]


def test_history_that_the_run_lacks_is_recorded_once_even_behind_another_agents_words(model, log):
    agent = create_agent(LangChain(model, log, []).chat, [], middleware=[LedgerMiddleware(log)])
    called = AIMessage("", tool_calls=[{"name": "toll", "args": {}, "id": "old"}])
    history = [("user", "Toll?"), called, ToolMessage(toll(), tool_call_id="old"), ("ai", "It is $17.25.")]
    model.says("It is $63.40.", "Yes, $63.40 for plate KX-204.")
    config = {"configurable": {"thread_id": "chat", "user_id": "c-7"}}

    first = agent.invoke({"messages": [*history, ("user", "Really?")]}, config)
    later = [*first["messages"], ("user", "For KX-204?"), ("ai", "Over to billing.")]
    second = agent.invoke({"messages": later}, config)

    assert [each["standing"]["standing"] for each in (first, second)] == ["consistent"] * 2
    assert (len(bodies(log, "message.recorded")), len(bodies(log, "result.served"))) == (5, 1)
    assert log.run("chat").labels()["subject"] == ["c-7"]


def test_neither_the_context_nor_an_artifact_is_recorded(model, log):
    @dataclass
    class Context:
        key: str

    @tool(response_format="content_and_artifact")
    def lookup(runtime: ToolRuntime[Context]):
        """Give the toll."""
        return toll(), {"key": runtime.context.key}

    agent = create_agent(
        LangChain(model, log, []).chat, [lookup], context_schema=Context, middleware=[LedgerMiddleware(log)]
    )
    model.says(Calls("lookup"), "It is $63.40.")
    assert agent.invoke({"messages": "Toll?"}, context=Context("hush-4471"))["standing"]["adverse"] is False
    assert not any("hush-4471" in repr(each.body) for each in log.events(next(log.runs()).id))


def test_a_resume_names_the_person_and_answers_the_question(model, log):
    def book(day: str) -> str:
        """Book a day."""
        return f"Booked for {day}."

    support = LangChain(
        model, log, [book], rules={"tools": {"book": {"arguments": {"day": {"ask": "When?"}}}}}
    )
    model.says(Calls("book"), "Done.")
    config = {"configurable": {"thread_id": "chat"}}

    (stopped,) = support.agent.invoke({"messages": "Book it."}, config)["__interrupt__"]
    support.agent.invoke(
        Command(resume={"approved": True, "by": "desk", "answers": {"day": "Friday"}}), config
    )

    assert (stopped.value["question"], model.last_told) == ("When?", "Booked for Friday.")
    assert [each.by for each in bodies(log, "decision.recorded")] == ["desk"]
