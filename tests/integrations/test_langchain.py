from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langgraph.types import Command, interrupt

from ledger import ConflictError
from ledger.integrations.langchain import LedgerMiddleware
from tests.support.frameworks import LangChain
from tests.support.scripted_model import Calls
from tests.support.transcripts import bodies

pytestmark = pytest.mark.heavy

BOTH = "The toll is $63.40, and a permit $17.25."

CHECK_IN = {"policy": [{"tool": "pay", "then": "check-in"}]}
CONFIG = {"configurable": {"thread_id": "chat"}}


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


def test_a_second_agent_with_other_rules_in_the_same_turn_is_refused(model, log):
    first, second = (
        LangChain(model, log, []),
        LangChain(model, log, [toll], rules={"policy": [{"then": "deny"}]}),
    )
    model.says("Over to billing.", Calls("toll"), "Done.")
    said = first.agent.invoke({"messages": "Toll?"}, CONFIG)["messages"]
    with pytest.raises(ConflictError, match="not those in force"):
        second.agent.invoke({"messages": said}, CONFIG)
    assert bodies(log, "result.served") == []


def test_a_label_that_is_too_long_loses_nothing_else(model, log):
    support = LangChain(model, log, [toll], rules={"policy": [{"then": "deny"}]}, on_error="go-on")
    model.says(Calls("toll"), "I cannot say.")
    support.agent.invoke(
        {"messages": "Toll?"}, {"configurable": {"thread_id": "chat", "user_id": "x" * 1200}}
    )
    assert [len(bodies(log, each)) for each in ("message.recorded", "result.served", "gap.noted")] == [
        2,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("shape", "message"),
    [(lambda one: [one], ToolMessage), (lambda one: one, lambda **given: {"role": "tool", **given})],
)
def test_a_commands_message_is_the_result(model, log, shape, message):
    def lookup(runtime: ToolRuntime):
        """Give the toll."""
        return shape(
            Command(update={"messages": [message(content=toll(), tool_call_id=runtime.tool_call_id)]})
        )

    model.says(Calls("lookup"), "It is $63.40.")
    LangChain(model, log, [lookup]).ask_sync("Toll?")
    assert [each.result for each in bodies(log, "result.served")] == [toll()]


def test_a_handoff_is_no_action(model, log):
    def transfer_to_billing(runtime: ToolRuntime):
        """Hand over."""
        return Command(update={"messages": [ToolMessage("Over.", tool_call_id=runtime.tool_call_id)]})

    model.says(Calls("transfer_to_billing"), "I have refunded it.")
    outcome = LangChain(model, log, [transfer_to_billing]).ask_sync("Refund it.")
    assert outcome.standing["unsupported"] == ["refunded"]


@pytest.mark.parametrize("in_ledger", [False, True])
def test_a_tools_own_interrupt_gets_its_own_answer_and_nothing_is_recorded_again(model, log, in_ledger):
    def pay() -> str:
        """Pay."""
        return f"Paid from {interrupt('Which account?')}."

    agent = LangChain(model, log, [pay], rules=CHECK_IN).agent
    model.says(Calls("pay"), "Done.")
    agent.invoke({"messages": "Pay it."}, CONFIG)
    if in_ledger:
        log.run("chat").approve(*log.run("chat").waiting(), by="desk")

    (asked,) = agent.invoke(Command(resume=True), CONFIG)["__interrupt__"]
    agent.invoke(Command(resume="savings"), CONFIG)

    assert (asked.value, model.last_told) == ("Which account?", "Paid from savings.")
    assert [len(bodies(log, each)) for each in ("call.requested", "decision.recorded")] == [2, 1]


def test_an_approval_within_a_sub_agent_records_the_outer_call_once(model, log):
    def pay() -> str:
        """Pay."""
        return "Paid."

    helper = create_agent(LangChain(model, log, []).chat, [pay], middleware=[LedgerMiddleware(log)])

    def delegate() -> str:
        """Ask a colleague."""
        return helper.invoke({"messages": "Pay it."})["messages"][-1].text

    agent = LangChain(model, log, [delegate], rules=CHECK_IN).agent
    model.says(Calls("delegate"), Calls("pay"), "Done.", "Done.")
    agent.invoke({"messages": "Pay it."}, CONFIG)
    agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), CONFIG)
    assert [each.tool for each in bodies(log, "call.requested")] == ["delegate", "pay", "pay"]
    assert [each.tool for each in bodies(log, "result.served")] == ["pay", "delegate"]


def test_an_approval_does_not_answer_for_the_retry_of_its_call(model, log):
    tries = []

    def pay() -> str:
        """Pay."""
        tries.append(1)
        raise TimeoutError

    retrying = [ToolRetryMiddleware(initial_delay=0)]
    agent = LangChain(model, log, [pay], middleware=retrying, rules=CHECK_IN).agent
    model.says(Calls("pay"), "It failed.")
    for given in ({"messages": "Pay it."}, Command(resume=True), Command(resume=False)):
        agent.invoke(given, CONFIG)
    assert (tries, [each.approved for each in bodies(log, "decision.recorded")]) == ([1], [True, False])
