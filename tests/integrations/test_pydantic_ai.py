import pytest
from pydantic import BaseModel
from pydantic_ai import CallDeferred, DeferredToolResults, Tool, ToolDenied, ToolReturn
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelRequest, UserPromptPart

from ledger import AnswerBlockedError, ConflictError
from ledger.integrations.pydantic_ai import standing
from tests.support.frameworks import PydanticAI
from tests.support.scripted_model import Calls
from tests.support.transcripts import bodies

pytestmark = pytest.mark.heavy


class Quote(BaseModel):
    total: float


def said(log, role):
    return [each.text for each in bodies(log, "message.recorded") if each.role == role]


def job() -> str:
    """Start a job."""
    raise CallDeferred


@pytest.mark.parametrize(
    ("tool", "given", "failed"),
    [
        (job, {"calls": {"call_1": "It is $84.50."}}, False),
        (Tool(job, requires_approval=True), {"approvals": {"call_1": ToolDenied("It is $84.50.")}}, True),
    ],
)
def test_a_result_that_comes_with_the_resume_finishes_its_call(model, log, wait, tool, given, failed):
    support = PydanticAI(model, log, [tool])
    model.says(Calls("job"), "It is $84.50.")
    wait(support.ask("Cost?"))
    results, history = DeferredToolResults(**given), support.history["chat"]
    result = wait(support.agent.run(deferred_tool_results=results, message_history=history))

    (served,) = bodies(log, "result.served")
    assert (served.result, served.failed, served.call is None) == ("It is $84.50.", failed, False)
    assert standing(result)["unsupported"] == []


def test_content_beside_a_result_is_evidence_and_starts_no_turn(model, log, wait):
    def look() -> ToolReturn:
        """Look it up."""
        return ToolReturn("See below.", content=["Total 84.50"])

    model.says(Calls("look"), "It is $84.50.")
    outcome = wait(
        PydanticAI(model, log, [look], rules={"answer": {"required_tools": ["look"]}}).ask("Cost?")
    )
    assert (outcome.standing["standing"], said(log, "user")) == ("consistent", ["Cost?"])


def test_a_sub_agents_words_beside_a_result_are_no_evidence(model, log, wait):
    async def delegate() -> ToolReturn:
        """Ask a colleague."""
        return ToolReturn("See below.", content=(await PydanticAI(model, log, []).ask("Cost?")).output)

    model.says(Calls("delegate"), "It is $17.25.", "It costs $17.25.")
    assert wait(PydanticAI(model, log, [delegate]).ask("Cost?")).standing["unsupported"] == ["$17.25"]


def test_what_another_capability_adds_to_a_request_is_evidence(model, log, wait):
    class Reminding(AbstractCapability):
        async def before_model_request(self, ctx, request_context):
            request_context.messages = [
                *request_context.messages,
                ModelRequest([UserPromptPart("Fee: $12.40.")]),
            ]
            return request_context

    model.says("It is $12.40.")
    result = wait(PydanticAI(model, log, []).agent.run("Fee?", capabilities=[Reminding()]))
    assert (standing(result)["standing"], said(log, "user")) == ("consistent", ["Fee?"])


@pytest.mark.parametrize("structured", [False, True])
def test_the_output_is_judged_as_a_validator_leaves_it(model, log, wait, structured):
    support = PydanticAI(model, log, [], output=Quote if structured else None)

    @support.agent.output_validator
    def with_fee(output):
        if structured:
            output.total = 13.37
        return output if structured else f"{output} The fee is 13.37."

    model.says(*[support.structured(total=0) if structured else "Hello."] * 2)
    outcomes = [wait(support.ask(each)) for each in ("Fee?", "Sure?")]
    assert [each.standing["unsupported"] for each in outcomes] == [["13.37"]] * 2
    assert (said(log, "user"), said(log, "assistant")) == (["Fee?", "Sure?"], [])


def test_a_run_with_an_event_handler_can_still_be_refused(model, log, wait):
    async def handler(ctx, events):
        async for _ in events:
            pass

    model.says("It is $99.10.", "It is $99.10.")
    agent = PydanticAI(model, log, [], rules={"posture": "rails"}).agent
    with pytest.raises(AnswerBlockedError, match="refused"):
        wait(agent.run("Cost?", event_stream_handler=handler))


def test_an_output_function_runs_only_if_the_rules_do_not_cover_it(model, log, wait):
    ran = []

    def refund(amount: int) -> str:
        ran.append(amount)
        return "Done."

    def under(rule):
        return PydanticAI(model, log, [], output=refund, rules={"policy": [rule]})

    model.says(Calls("final_result", amount=900), Calls("final_result", amount=5))
    with pytest.raises(ConflictError, match="output function refund"):
        wait(under({"then": "deny"}).ask("Refund it."))
    wait(under({"tool": "delete", "then": "deny"}).ask("Refund it.", "another"))
    assert ran == [5]
