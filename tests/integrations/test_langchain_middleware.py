"""The LangChain adapter behind other middleware, which changes what the model is shown."""

import pytest
from langchain.agents.middleware import (
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    wrap_model_call,
    wrap_tool_call,
)
from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import MessagesState, StateGraph

from ledger import AnswerBlockedError
from tests.support.frameworks import LangChain
from tests.support.scripted_model import Calls
from tests.support.transcripts import bodies

pytestmark = pytest.mark.heavy

RAILS = {"posture": "rails"}


def toll() -> str:
    """Give the toll."""
    return '{"toll": 63.40}'


def said(log, role):
    return [each.text for each in bodies(log, "message.recorded") if each.role == role]


def showing(change):
    return [
        wrap_model_call(lambda request, handler: handler(request.override(messages=change(request.messages))))
    ]


def test_a_system_message_among_the_messages_is_evidence(model, log):
    model.says("The fee is $12.40, and a permit $17.25.")
    given = {"messages": [("system", "The fee is $12.40."), ("user", "Fee?")]}
    result = LangChain(model, log, []).agent.invoke(given, {"configurable": {"thread_id": "chat"}})
    assert (result["standing"]["unsupported"], bodies(log, "gap.noted")) == (["$17.25"], [])


@pytest.mark.parametrize("kind", [SystemMessage, HumanMessage])
def test_context_that_is_put_in_front_is_evidence_in_every_turn(model, log, kind):
    found = iter(["The fee is $12.40.", "The limit is $730.25."])
    support = LangChain(model, log, [], middleware=showing(lambda messages: [kind(next(found)), *messages]))
    model.says("It is $12.40.", "It is $730.25.")
    assert [support.ask_sync(each).standing["standing"] for each in ("Fee?", "Limit?")] == ["consistent"] * 2
    assert said(log, "user") == ["Fee?", "Limit?"]


def test_a_reminder_at_the_end_starts_no_turn(model, log):
    reminding = showing(lambda messages: [*messages, HumanMessage("Be brief.")])
    support = LangChain(
        model, log, [toll], middleware=reminding, rules={"answer": {"required_tools": ["toll"]}}
    )
    model.says(Calls("toll"), "It is $63.40.")
    assert (support.ask_sync("Toll?").standing["standing"], said(log, "user")) == ("consistent", ["Toll?"])


def test_a_users_message_that_is_reworded_still_starts_its_turn(model, log):
    rewording = showing(lambda messages: [*messages[:-1], HumanMessage(f"Briefly: {messages[-1].text}")])
    support = LangChain(model, log, [], middleware=rewording)
    model.says("One.", "Two.")
    for each in ("First?", "Second?"):
        support.ask_sync(each)
    assert said(log, "user") == ["Briefly: First?", "Briefly: Second?"]


def test_a_summary_of_turns_that_the_run_holds_is_no_gap_and_no_evidence(model, log):
    summarising = SummarizationMiddleware(
        LangChain(model, log, []).chat, trigger=("messages", 5), keep=("messages", 1)
    )
    support = LangChain(model, log, [toll], middleware=[summarising])
    model.says(Calls("toll"), "It is $63.40.", "A permit is $17.25.", "$63.40, and a permit $17.25.")
    support.ask_sync("Toll?")
    assert (support.ask_sync("In all?").standing["unsupported"], bodies(log, "gap.noted")) == (["$17.25"], [])


def test_a_history_whose_answers_were_rewritten_is_recorded_once(model, log):
    support = LangChain(model, log, [], middleware=[PIIMiddleware("email", apply_to_output=True)])
    model.says(*(f"Write to {each}@example.com." for each in "abc"))
    for each in ("One?", "Again?", "Again?"):
        support.ask_sync(each)
    assert (said(log, "user"), said(log, "assistant")) == (["One?", "Again?", "Again?"], [])


@pytest.mark.parametrize(
    ("form", "added"), [("It is 77.31 EUR.", "It is 77.31 EUR."), ("{} or 77.31 EUR.", " or 77.31 EUR.")]
)
def test_what_a_result_was_rewritten_to_is_evidence(model, log, form, added):
    @wrap_tool_call
    def converted(request, handler):
        message = handler(request)
        return message.model_copy(update={"content": form.format(message.content)})

    model.says(Calls("toll"), "It is 77.31 EUR.")
    outcome = LangChain(model, log, [toll], middleware=[converted]).ask_sync("Toll?")
    assert (outcome.standing["standing"], said(log, "system")[1:]) == ("consistent", [added])


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("in_graph", [False, True])
def test_a_refused_answer_is_not_retried_or_shown(model, log, wait, asynchronous, in_graph):
    agent = LangChain(model, log, [], middleware=[ModelRetryMiddleware(initial_delay=0)], rules=RAILS).agent
    if in_graph:
        graph = StateGraph(MessagesState).add_node("agent", agent).add_node("beside", lambda state: {})
        agent = graph.add_edge("__start__", "agent").add_edge("__start__", "beside").compile()
    model.says(*["It is $99.10."] * 6)
    given = {"messages": [("user", "Toll?")]}, {"configurable": {"thread_id": "chat"}}
    with pytest.raises(AnswerBlockedError, match="refused"):
        wait(agent.ainvoke(*given)) if asynchronous else agent.invoke(*given)
    assert len(model.requests) == 2
