import sys

import pytest
from agents import RunHooks, Runner, SQLiteSession
from agents.mcp import MCPServerStdio

from ledger.integrations.openai_agents import standing
from tests.support.frameworks import OpenAIAgents
from tests.support.scripted_model import Calls
from tests.support.transcripts import bodies

pytestmark = pytest.mark.heavy

BOTH = "The toll is $63.40, and a permit $17.25."
DENY = {"policy": [{"tool": "toll", "then": "deny"}]}


def toll() -> dict:
    """Give the toll."""
    return {"toll": 63.40}


def test_an_agent_that_is_a_tool_has_a_scope(model, log, wait):
    helper = OpenAIAgents(model, log, [toll]).agent.as_tool("colleague", "Ask a colleague.")
    model.says(Calls("colleague", input="Find it."), Calls("toll"), BOTH, BOTH)
    assert wait(OpenAIAgents(model, log, [helper]).ask("What do I pay?")).standing["unsupported"] == [
        "$17.25"
    ]
    assert [each.scope for each in bodies(log, "answer.served")] == ["colleague call_1", None]


def test_the_rules_hold_after_a_handoff(model, log, wait):
    support = OpenAIAgents(model, log, [], rules=DENY)
    support.agent.handoffs = [OpenAIAgents(model, log, [toll]).agent.clone(name="billing")]
    model.says(Calls("transfer_to_billing"), Calls("toll"), "I cannot say.")
    wait(support.ask("What do I pay?"))
    assert [each.tool for each in bodies(log, "result.served")] == ["transfer_to_billing"]
    assert log.run("chat").labels()["agent"] == ["support", "billing"]


def test_a_session_names_the_run_and_the_callers_hooks_still_run(model, log, wait):
    seen = []

    class Hooks(RunHooks):
        async def on_tool_end(self, context, agent, tool, result):
            seen.append(result)

    support = OpenAIAgents(model, log, [toll], rules={"posture": "rails"})
    model.says(Calls("toll"), BOTH, "It is $63.40.")
    session = SQLiteSession("ticket-7")
    result = wait(support.runner.run(support.agent, "Toll?", session=session, hooks=Hooks()))
    session.close()

    assert (standing(result)["run"], result.final_output, seen) == ("ticket-7", "It is $63.40.", [toll()])
    assert [each["role"] for each in model.requests[-1]["messages"]].count("user") == 2


def test_under_the_plain_runner_a_tool_is_as_it_was(model, log, wait):
    support = OpenAIAgents(model, log, [toll], rules=DENY)
    model.says("Hello.", Calls("toll"), "It is $63.40.")
    wait(support.ask("Hello"))
    wait(Runner.run(support.agent, "Toll?"))
    assert (model.last_told, bodies(log, "call.requested")) == (str(toll()), [])


def test_the_tools_of_an_mcp_server_pass_the_gate(model, log, wait):
    support = OpenAIAgents(model, log, [], rules={"policy": [{"tool": "convert_time", "then": "deny"}]})
    converting = Calls("convert_time", source_timezone="UTC", time="10:00", target_timezone="Asia/Tokyo")
    model.says(Calls("get_current_time", timezone="UTC"), converting, "Sorry.")

    async def ask():
        command = {"command": sys.executable, "args": ["-m", "mcp_server_time", "--local-timezone", "UTC"]}
        async with MCPServerStdio(command, client_session_timeout_seconds=60) as server:
            support.agent.mcp_servers = [server]
            await support.ask("What is the time?")

    wait(ask())
    assert [(each.tool, each.read_only) for each in bodies(log, "result.served")] == [
        ("get_current_time", True)
    ]
