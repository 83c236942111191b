"""For agents of Pydantic AI: `Agent(..., capabilities=[LedgerCapability(log)])`."""

import json
from asyncio import CancelledError, shield, to_thread
from copy import copy
from dataclasses import replace
from typing import Any, Self, Unpack

from ledger.api.ledger import Ledger
from ledger.api.standing.answers import unless_blocked
from ledger.api.standing.calls import Call
from ledger.errors import MissingExtraError
from ledger.integrations import findings
from ledger.integrations.conversation import Conversation, Standing
from ledger.integrations.recorder import Options, Recorder
from projections.events.standing import CallAction

try:
    from pydantic_ai import AgentRunResult, DeferredToolRequests, RunContext, ToolDefinition
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import ApprovalRequired, CallDeferred, ModelRetry
    from pydantic_ai.messages import (
        ModelMessage,
        ModelMessagesTypeAdapter,
        ModelRequest,
        ModelResponse,
        ToolCallPart,
        ToolReturn,
        ToolReturnPart,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.result import StreamedRunResult
except ImportError:
    raise MissingExtraError("pydantic-ai") from None

Context = RunContext[Any]


class LedgerCapability(AbstractCapability[Any]):
    """The run is named by the `conversation_id`."""

    _conversation: Conversation

    def __init__(self, log: Ledger, **options: Unpack[Options]) -> None:
        self._recorder = Recorder(log, **options)
        self._calls: dict[str, Call | None] = {}
        # The model's last reply as an answer, and whether the user saw it as it came.
        self._draft, self._streamed = "", False
        self._standing: Standing | None = None

    async def for_run(self, ctx: Context) -> Self:
        own = copy(self)
        own._calls = {}
        own._conversation = await to_thread(Conversation.named, self._recorder, ctx.conversation_id)
        return own

    async def prepare_tools(self, ctx: Context, tool_defs: list[ToolDefinition]) -> list[ToolDefinition]:
        return [
            replace(each, parameters_json_schema=findings.with_argument(each.parameters_json_schema))
            if self._recorder.findings and each.kind != "external"
            else each
            for each in tool_defs
        ]

    async def wrap_model_request(
        self, ctx: Context, *, request_context: ModelRequestContext, handler: Any
    ) -> ModelResponse:
        messages, self._streamed = request_context.messages, request_context.streaming
        labels = {
            "model": request_context.model.model_name,
            "agent": ctx.agent and ctx.agent.name,
            "subject": ctx.user_id or None,
        }
        await to_thread(lambda: self._conversation.shown(None, _dumped(messages), labels))
        response: ModelResponse = await handler(request_context)
        outputs = {each.name for each in request_context.model_request_parameters.output_tools}
        given = (each.args_as_json_str() for each in response.tool_calls if each.tool_name in outputs)
        self._draft = next(given, response.text or "")
        await to_thread(lambda: self._conversation.replied(_dumped([response])))
        return response

    async def wrap_tool_validate(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, handler: Any
    ) -> Any:
        """The gate comes before validation, since the rules may supply an argument that the tool requires."""
        if tool_def.kind == "external":
            return await handler(args)
        decision = {**(ctx.tool_call_metadata or {}), "approved": True} if ctx.tool_call_approved else None
        gated = await to_thread(self._conversation.gate, call.tool_name, args, call.tool_call_id, decision)
        self._calls[call.tool_call_id] = gated
        if gated is None:
            return await handler(findings.split(args if isinstance(args, str) else json.dumps(args))[0])
        try:
            return {} if gated.message else await handler(gated.arguments)
        except (ApprovalRequired, CallDeferred):
            raise
        except Exception as error:
            await to_thread(self._conversation.failed, gated, error)
            raise

    async def wrap_tool_execute(
        self, ctx: Context, *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, handler: Any
    ) -> Any:
        conversation, gated = self._conversation, self._calls.pop(call.tool_call_id, None)
        if gated and gated.action is CallAction.WAIT:
            raise ApprovalRequired(dict(conversation.waiting(gated)))
        if gated is None or gated.message:
            return gated.message if gated else await handler(args)
        with conversation.running(gated.tool, call.tool_call_id) as within:
            try:
                value = await handler(args)
            except (ApprovalRequired, CallDeferred):
                raise
            except (Exception, CancelledError) as error:
                await shield(to_thread(conversation.failed, gated, error))
                raise
        shown = value.return_value if isinstance(value, ToolReturn) else value
        (message,) = _dumped([ModelRequest([ToolReturnPart(call.tool_name, shown, call.tool_call_id)])])
        read_only = ((tool_def.metadata or {}).get("annotations") or {}).get("readOnlyHint")
        return await shield(to_thread(conversation.served, gated, message, within, read_only)) or value

    async def after_output_process(self, ctx: Context, *, output_context: Any, output: Any) -> Any:
        if ctx.partial_output or self._streamed:
            return output
        await self._judge()
        return output

    async def after_run(self, ctx: Context, *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        if self._streamed and not isinstance(result.output, DeferredToolRequests):
            await self._judge()
        # A streamed result builds its response anew, and shares only the requests.
        messages = result.all_messages()
        request = messages[messages.index(result.response) - 1]
        for message in (request, result.response) if self._standing else ():
            message.metadata = {**(message.metadata or {}), "standing": self._standing}
        return result

    async def _judge(self) -> None:
        answer = await to_thread(self._conversation.answered, self._draft, self._streamed)
        if answer and answer.correction:
            raise ModelRetry(answer.correction)
        self._standing = self._conversation.standing(unless_blocked(answer)) if answer else None


def standing(result: AgentRunResult[Any] | StreamedRunResult[Any, Any]) -> Standing | None:
    """That of the result's output. A stream has it once its `async with` has ended."""
    kept = ((message.metadata or {}).get("standing") for message in reversed(result.new_messages()))
    return next(filter(None, kept), None)


def _dumped(messages: list[ModelMessage]) -> list[Any]:
    return list(ModelMessagesTypeAdapter.dump_python(messages, mode="json", fallback=str))
