"""For agents of Pydantic AI: `Agent(..., capabilities=[LedgerCapability(log)])`."""

import json
from asyncio import CancelledError, shield, to_thread
from copy import copy
from dataclasses import replace
from typing import Any, Self, Unpack

from ledger.api.content import as_content
from ledger.api.ledger import Ledger
from ledger.api.standing.answers import unless_blocked
from ledger.api.standing.calls import Call
from ledger.errors import MissingExtraError
from ledger.integrations import findings
from ledger.integrations.conversation import Conversation, Standing
from ledger.integrations.recorder import Options, Recorder
from ledger.integrations.transcript import Shown
from projections.events.standing import CallAction

try:
    from pydantic_ai import AgentRunResult, CallToolsNode, DeferredToolRequests, RunContext, ToolDefinition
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
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.output import OutputContext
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
        # The output, where a validator or an output function has made it differ from that.
        self._rewritten: str | None = None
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

    async def prepare_model_request(
        self, ctx: Context, request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Only here is the request as the history processors and the other capabilities leave it."""
        messages = request_context.messages
        labels = {
            "model": request_context.model.model_name,
            "agent": ctx.agent and ctx.agent.name,
            "subject": ctx.user_id,
        }
        prompt = getattr(messages[-1], "instructions", None)
        thread = [_users_own(each, ctx.prompt) for each in ctx.messages]

        def show() -> None:
            shown = Shown(_dumped(messages), prompt, None if thread == messages else _dumped(thread))
            self._conversation.shown(shown, labels)

        await to_thread(show)
        return request_context

    async def wrap_model_request(
        self, ctx: Context, *, request_context: ModelRequestContext, handler: Any
    ) -> ModelResponse:
        self._streamed, self._rewritten = request_context.streaming, None
        response: ModelResponse = await handler(request_context)
        outputs = {each.name for each in request_context.model_request_parameters.output_tools}
        given = (each.args_as_json_str() for each in response.tool_calls if each.tool_name in outputs)
        self._draft = next(given, response.text or "")
        await to_thread(lambda: self._conversation.replied(_dumped([response])))
        return response

    async def before_node_run(self, ctx: Context, *, node: Any) -> Any:
        # `run_stream` hands its output over without this node. Any other output is yet to be returned.
        self._streamed &= not isinstance(node, CallToolsNode)
        return node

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
        given = value if isinstance(value, ToolReturn) else ToolReturn(value)
        result = ToolReturnPart(call.tool_name, given.return_value, call.tool_call_id)
        (message,) = _dumped(
            [ModelRequest([result, UserPromptPart(given.content)] if given.content else [result])]
        )
        read_only = ((tool_def.metadata or {}).get("annotations") or {}).get("readOnlyHint")
        return await shield(to_thread(conversation.served, gated, message, within, read_only)) or value

    async def wrap_output_process(
        self, ctx: Context, *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        if output_context.has_function:
            await to_thread(self._conversation.require_unruled, output_context.function_name)
        if ctx.partial_output:
            return await handler(output)
        before = as_content(output, "answer", lenient=True)
        output = await handler(output)
        after = as_content(output, "answer", lenient=True)
        self._rewritten = None if after == before else after
        if not self._streamed:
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
        text = self._draft if self._rewritten is None else self._rewritten
        answer = await to_thread(self._conversation.answered, text, self._streamed)
        if answer and answer.correction:
            raise ModelRetry(answer.correction)
        self._standing = self._conversation.standing(unless_blocked(answer)) if answer else None


def standing(result: AgentRunResult[Any] | StreamedRunResult[Any, Any]) -> Standing | None:
    """That of the result's output. A stream has it once its `async with` has ended."""
    kept = ((message.metadata or {}).get("standing") for message in reversed(result.new_messages()))
    return next(filter(None, kept), None)


def _users_own(message: ModelMessage, prompt: object) -> ModelMessage:
    """Without the content that a tool sends beside its result, which is kept as a prompt of the user's."""
    if isinstance(message, ModelResponse) or not any(isinstance(e, ToolReturnPart) for e in message.parts):
        return message
    parts = [each for each in message.parts if not isinstance(each, UserPromptPart) or each.content == prompt]
    return replace(message, parts=parts)


def _dumped(messages: list[ModelMessage]) -> list[Any]:
    return list(ModelMessagesTypeAdapter.dump_python(messages, mode="json", fallback=str))
