import sys

import pytest
from agents import (
    RunConfig,
    RunHooks,
    Runner,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    function_tool,
    tool_input_guardrail,
    tool_output_guardrail,
)
from agents.mcp import MCPServerStdio

from ledger import ConflictError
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


@pytest.mark.parametrize("as_tool", [False, True])
def test_the_tools_of_an_mcp_server_pass_the_gate(model, log, wait, as_tool):
    support = OpenAIAgents(model, log, [], rules={"policy": [{"tool": "convert_time", "then": "deny"}]})
    converting = Calls("convert_time", source_timezone="UTC", time="10:00", target_timezone="Asia/Tokyo")
    replies = [Calls("get_current_time", timezone="UTC"), converting, "Sorry."]
    model.says(*([Calls("clock", input="Time?"), *replies, "Sorry."] if as_tool else replies))

    async def ask():
        command = {"command": sys.executable, "args": ["-m", "mcp_server_time", "--local-timezone", "UTC"]}
        async with MCPServerStdio(command, client_session_timeout_seconds=60) as server:
            if as_tool:
                support.agent.tools = [
                    support.agent.clone(mcp_servers=[server], tools=[]).as_tool("clock", "Ask.")
                ]
            else:
                support.agent.mcp_servers = [server]
            await support.ask("What is the time?")

    wait(ask())
    assert [(each.tool, each.read_only) for each in bodies(log, "result.served")] == [
        ("get_current_time", True),
        *[("clock", None)] * as_tool,
    ]


ORDERS = """
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("orders")

@server.tool()
def cancel(order: str) -> CallToolResult:
    text = "Cancelled." if order == "B-2041" else "We have no such order."
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=order != "B-2041")

server.run()
"""


def test_the_error_of_an_mcp_tool_is_a_failed_result_whatever_its_words(model, log, wait):
    support, seen = OpenAIAgents(model, log, []), []
    model.says(Calls("cancel", order="B-2040"), Calls("cancel", order="B-2041"), "Done.")

    async def ask():
        command = {"command": sys.executable, "args": ["-c", ORDERS]}
        async with MCPServerStdio(
            command, client_session_timeout_seconds=60, custom_data_extractor=seen.append
        ) as server:
            support.agent.mcp_servers = [server]
            await support.ask("Cancel B-2040 and B-2041.")

    wait(ask())
    assert [each.failed for each in bodies(log, "result.served")] == [True, False]
    assert [each.is_error for each in seen] == [True, False]


def test_an_agent_that_is_a_tool_with_a_config_of_its_own_has_the_gate_and_a_scope(model, log, wait):
    helper = OpenAIAgents(model, log, [toll]).agent.as_tool("colleague", "Ask.", run_config=RunConfig())
    support = OpenAIAgents(model, log, [helper], rules=DENY)
    model.says(*[Calls("colleague", input="Find it."), Calls("toll"), BOTH, BOTH] * 2)
    for name in ("first", "second"):
        assert wait(support.ask("What do I pay?", name)).standing["unsupported"] == ["$63.40", "$17.25"]
    assert [each.tool for each in bodies(log, "result.served")] == ["colleague"] * 2
    assert len(bodies(log, "answer.served")) == 4


@pytest.mark.parametrize("config", [None, RunConfig()])
def test_an_approval_within_an_agent_that_is_a_tool_survives_a_restart(model, log, wait, config):
    def started():
        helper = OpenAIAgents(model, log, [toll]).agent.as_tool("colleague", "Ask.", run_config=config)
        return OpenAIAgents(model, log, [helper], rules={"policy": [{"tool": "toll", "then": "check-in"}]})

    before, after = started(), started()
    model.says(Calls("colleague", input="Find it."), Calls("toll"), BOTH, BOTH)
    assert (wait(before.ask("What do I pay?")).waits, bodies(log, "result.served")) == (True, [])
    after.take_over(before)

    assert wait(after.resume(True)).standing["unsupported"] == ["$17.25"]
    assert [(each.tool, each.scope) for each in bodies(log, "result.served")] == [
        ("toll", "colleague call_1"),
        ("colleague", None),
    ]


def test_a_second_runner_with_other_rules_in_the_same_turn_is_refused(model, log, wait):
    first, second = OpenAIAgents(model, log, []), OpenAIAgents(model, log, [toll], rules=DENY)
    model.says("Over to billing.", Calls("toll"), "Done.")
    wait(first.ask("Toll?"))
    with pytest.raises(ConflictError, match="not those in force"):
        wait(second.runner.run(second.agent, first.history["chat"], run_config=RunConfig(group_id="chat")))


def test_a_handoff_is_no_action(model, log, wait):
    support = OpenAIAgents(model, log, [])
    support.agent.handoffs = [support.agent.clone(name="billing", handoffs=[])]
    model.says(Calls("transfer_to_billing"), "I have refunded it.")
    assert wait(support.ask("Refund it.")).standing["unsupported"] == ["refunded"]
    assert [(each.read_only, each.failed) for each in bodies(log, "result.served")] == [(True, False)]


@tool_input_guardrail
def too_much(data):
    return ToolGuardrailFunctionOutput.reject_content("Not above $50.00.")


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"failure_error_function": lambda *_: "Please try later."}, "Please try later."),
        ({"tool_input_guardrails": [too_much]}, "Not above $50.00."),
        ({"needs_approval": True}, "Tool execution was not approved."),
    ],
)
def test_what_the_sdk_says_of_a_call_that_did_nothing_is_its_failed_result(model, log, wait, options, told):
    def refund() -> str:
        """Pay back."""
        raise ValueError("no")

    support = OpenAIAgents(model, log, [function_tool(refund, **options)])
    model.says(Calls("refund"), "I have refunded it.")
    outcome = wait(support.ask("Refund it."))
    outcome = wait(support.resume(False)) if outcome.waits else outcome

    (served,) = bodies(log, "result.served")
    assert (served.result, served.failed, served.call is None) == (told, True, False)
    assert outcome.standing["unsupported"] == ["refunded"]


def test_what_a_guardrail_or_a_filter_shows_the_model_is_evidence_and_starts_no_turn(model, log, wait):
    @tool_output_guardrail
    def replaced(data):
        return ToolGuardrailFunctionOutput.reject_content("Quote $120.00.")

    def remind(data):
        data.model_data.input.append({"role": "user", "content": "A permit is $17.25."})
        return data.model_data

    support = OpenAIAgents(model, log, [function_tool(toll, tool_output_guardrails=[replaced])])
    model.says(Calls("toll"), "It is $120.00, and a permit $17.25.")
    result = wait(
        support.runner.run(support.agent, "Toll?", run_config=RunConfig(call_model_input_filter=remind))
    )

    assert standing(result)["standing"] == "consistent"
    assert [each.text for each in bodies(log, "message.recorded") if each.role == "user"] == ["Toll?"]
