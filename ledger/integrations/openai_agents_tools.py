"""Puts the function tools of the OpenAI Agents SDK behind the gate.

The SDK has no hook that can stop a call or change its arguments, and a saved run is resumed with the agent's
own tools. So each tool is armed in place, once. Outside a run of `LedgerRunner` it does what it did before.
"""

from asyncio import CancelledError, shield, to_thread
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from inspect import isawaitable
from typing import Any

from agents import FunctionTool, ItemHelpers, RunContextWrapper, ToolOriginType, default_tool_error_function
from agents.mcp import MCPServer, MCPToolCustomDataContext, MCPToolCustomDataExtractor
from agents.tool import (
    get_function_tool_origin,
    resolve_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall

from ledger.api.standing.calls import Call
from ledger.integrations import findings
from ledger.integrations.conversation import Conversation
from ledger.integrations.recorder import UngatedError
from projections.events.standing import CallAction


@dataclass
class Turn:
    """One agent's part in a run."""

    conversation: Conversation
    streamed: bool = False
    # Those that the gate has decided on, and that the SDK is yet to invoke.
    calls: dict[str, Call | None] = field(default_factory=dict)
    # The tool that it runs within failed, and the SDK made a result of the error.
    failed: bool = False


turn: ContextVar[Turn | None] = ContextVar("claimledger_turn", default=None)


def arm(tools: Iterable[object], with_findings: bool) -> None:
    for tool in tools:
        if isinstance(tool, FunctionTool) and not isinstance(tool.on_invoke_tool, _Armed):
            armed = _Armed(tool)
            tool.on_invoke_tool, tool.needs_approval = armed, armed.needs_approval
        if isinstance(tool, FunctionTool) and with_findings:
            tool.params_json_schema = findings.with_argument(tool.params_json_schema)


def raise_if_ungated(error: BaseException | None) -> None:
    """The SDK wraps what a tool raises."""
    while error is not None:
        if isinstance(error, UngatedError):
            raise error from None
        error = error.__cause__


def _is_agent(tool: FunctionTool) -> bool:
    origin = get_function_tool_origin(tool)
    return origin is not None and origin.type is ToolOriginType.AGENT_AS_TOOL


def _watch_errors(tool: FunctionTool) -> None:
    """What a `failure_error_function` gives looks like a result. The default's is known by its words."""
    own = resolve_function_tool_failure_error_function(tool)
    if own is None or own is default_tool_error_function:
        return

    def handled(context: RunContextWrapper[Any], error: Exception) -> Any:
        if now := turn.get():
            now.failed = True
        return own(context, error)

    set_function_tool_failure_error_function(tool, handled)


def watch_servers(servers: Iterable[MCPServer]) -> None:
    for server in servers:
        if not isinstance(server.custom_data_extractor, _ErrorWatch):
            server.custom_data_extractor = _ErrorWatch(server.custom_data_extractor)


@dataclass(frozen=True)
class _ErrorWatch:
    """The SDK gives an MCP tool's error as its result, and tells only a server's extractor which it was."""

    own: MCPToolCustomDataExtractor | None

    def __call__(self, context: MCPToolCustomDataContext) -> Any:
        if context.is_error and (now := turn.get()):
            now.failed = True
        return self.own(context) if self.own else None


class _Armed:
    def __init__(self, tool: FunctionTool) -> None:
        self._tool, self._invoke, self._own_approval = tool, tool.on_invoke_tool, tool.needs_approval
        _watch_errors(tool)

    async def needs_approval(
        self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str
    ) -> bool:
        if now := turn.get():
            if call_id not in now.calls:
                now.calls[call_id] = await to_thread(
                    now.conversation.gate, self._tool.name, arguments, call_id
                )
            if (call := now.calls[call_id]) and call.message:
                return call.action is CallAction.WAIT
        own = self._own_approval
        needed = own(context, arguments, call_id) if callable(own) else own
        return bool(await needed if isawaitable(needed) else needed)

    async def __call__(self, context: ToolContext[Any], arguments: str) -> Any:
        now, name, call_id = turn.get(), self._tool.name, context.tool_call_id
        call = now.calls.pop(call_id, None) if now else None
        if now and (call is None or call.action is CallAction.WAIT):
            decision = context.is_tool_approved(name, call_id)
            call = await to_thread(now.conversation.gate, name, arguments, call_id, decision)
        if not (now and call):
            return await self._invoke(context, findings.split(arguments)[0])
        return call.message or await self._run(now.conversation, call, context)

    async def _run(self, conversation: Conversation, call: Call, context: ToolContext[Any]) -> Any:
        with conversation.running(call.tool, context.tool_call_id) as within:
            within.is_agent, inner = _is_agent(self._tool), Turn(conversation.within(within))
            token = turn.set(inner)
            try:
                value = await self._invoke(context, call.arguments)
            except (Exception, CancelledError) as error:
                await shield(to_thread(conversation.failed, call, error))
                raise
            finally:
                turn.reset(token)
        if within.is_agent and value is None:
            # The agent was interrupted, and the call goes on when the run is resumed.
            return None
        failed = inner.failed or (
            isinstance(value, str) and value == default_tool_error_function(context, Exception())
        )
        asked = ResponseFunctionToolCall(
            type="function_call", name=call.tool, arguments=call.arguments, call_id=context.tool_call_id
        )
        message = ItemHelpers.tool_call_output_item(asked, value)
        read_only = getattr(self._tool.mcp_annotations, "read_only_hint", None)
        return await shield(to_thread(conversation.served, call, message, within, read_only, failed)) or value
