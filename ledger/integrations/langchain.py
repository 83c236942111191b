"""For agents of LangChain and LangGraph: `create_agent(..., middleware=[LedgerMiddleware(log)])`."""

import json
from asyncio import CancelledError, shield, to_thread
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, NotRequired, Unpack
from uuid import uuid4

from ledger.api.ledger import Ledger
from ledger.api.standing.answers import Answer, AnswerBlockedError, unless_blocked
from ledger.api.standing.calls import Call
from ledger.errors import MissingExtraError
from ledger.integrations import findings
from ledger.integrations.conversation import Conversation, Delegation, Standing
from ledger.integrations.recorder import Options, Recorder
from ledger.integrations.transcript import Shown
from projections.events.standing import CallAction

try:
    from langchain.agents.middleware.types import (
        AgentMiddleware,
        AgentState,
        ExtendedModelResponse,
        ModelRequest,
        ModelResponse,
        OmitFromInput,
        PrivateStateAttr,
    )
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.config import get_config
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt.tool_node import ToolCallRequest
    from langgraph.types import Command, interrupt

    from ledger.integrations.langchain_sub_agents import dumped, watching
except ImportError:
    raise MissingExtraError("langchain") from None

Request = ModelRequest[Any]
Response = ModelResponse[Any]
Served = ToolMessage | Command[Any]


class LedgerState(AgentState[Any]):
    standing: NotRequired[Annotated[Standing | None, OmitFromInput]]
    ledger_run: NotRequired[Annotated[str, PrivateStateAttr]]


class _BlockedError(AnswerBlockedError, GraphBubbleUp):
    """Middleware that retries would show the user any other error as the answer, refused figure and all."""


class LedgerMiddleware(AgentMiddleware[LedgerState, Any, Any]):
    """The run is named by the `thread_id`, and the result has the answer's `standing`.

    Put it last in the list, so that it sees each request as the other middleware leaves it.
    """

    state_schema = LedgerState

    def __init__(self, log: Ledger, **options: Unpack[Options]) -> None:
        self._recorder = Recorder(log, **options)

    def before_agent(self, state: LedgerState, runtime: object) -> dict[str, Any]:
        thread = get_config().get("configurable", {}).get("thread_id")
        return {"ledger_run": str(uuid4() if thread is None else thread), "standing": None}

    def wrap_model_call(
        self, request: Request, handler: Callable[[Request], Response]
    ) -> ExtendedModelResponse[Any]:
        conversation, request = self._begin(request)
        while True:
            response = handler(request)
            answer = _judged(conversation, response)
            if not (answer and answer.correction):
                return _delivered(conversation, response, answer)
            request = _corrected(request, response, answer.correction)

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> ExtendedModelResponse[Any]:
        conversation, request = await to_thread(self._begin, request)
        while True:
            response = await handler(request)
            answer = await to_thread(_judged, conversation, response)
            if not (answer and answer.correction):
                return _delivered(conversation, response, answer)
            request = _corrected(request, response, answer.correction)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Served]
    ) -> Served:
        conversation, call, request = self._gate(request)
        if call is None or call.message:
            return _told(request, call.message) if call else handler(request)
        with (
            conversation.running(call.tool, request.tool_call["id"]) as within,
            watching(conversation, within),
        ):
            try:
                served = handler(request)
            except GraphBubbleUp:
                raise
            except Exception as error:
                conversation.failed(call, error)
                raise
        return _finished(conversation, call, request, served, within)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Served]]
    ) -> Served:
        conversation, call, request = await to_thread(self._gate, request)
        if call is None or call.message:
            return _told(request, call.message) if call else await handler(request)
        with (
            conversation.running(call.tool, request.tool_call["id"]) as within,
            watching(conversation, within),
        ):
            try:
                served = await handler(request)
            except GraphBubbleUp:
                raise
            except (Exception, CancelledError) as error:
                await shield(to_thread(conversation.failed, call, error))
                raise
        return await shield(to_thread(_finished, conversation, call, request, served, within))

    def _conversation(self, state: Any) -> Conversation:
        # A thread that was interrupted before this middleware was added resumes without `before_agent`.
        name = state.get("ledger_run") or get_config()["configurable"]["thread_id"]
        return Conversation.named(self._recorder, name)

    def _begin(self, request: Request) -> tuple[Conversation, Request]:
        conversation, config = self._conversation(request.state), get_config()
        given = {**config.get("configurable", {}), **config.get("metadata", {})}
        labels = {
            "model": getattr(request.model, "model_name", None) or getattr(request.model, "model", None),
            "agent": given.get("lc_agent_name"),
            "subject": given.get("user_id") or None,
        }
        prompt = request.system_message.text if request.system_message else None
        thread = request.state["messages"]
        shown = Shown(
            dumped(request.messages), prompt, None if thread == request.messages else dumped(thread)
        )
        conversation.shown(shown, labels)
        if self._recorder.findings:
            request = request.override(tools=list(map(_with_findings, request.tools)))
        return conversation, request

    def _gate(self, request: ToolCallRequest) -> tuple[Conversation, Call | None, ToolCallRequest]:
        conversation, asked = self._conversation(request.state), request.tool_call
        made = asked["name"], asked["args"], asked["id"]
        call = conversation.gate(*made)
        # Resume values are handed out by position. So each that was asked for here is taken here, even if the
        # ledger has decided since, or it would answer an `interrupt` in the tool.
        if call and call.action is not CallAction.REJECT:
            times = conversation.times_asked(*made) or int(call.action is CallAction.WAIT)
            if given := [interrupt(conversation.waiting(call)) for _ in range(times)]:
                call = conversation.gate(*made, _decision(given[-1]))
        arguments = json.loads(call.arguments) if call else dict(asked["args"])
        arguments.pop(findings.NAME, None)
        return conversation, call, request.override(tool_call={**asked, "args": arguments})


def _decision(given: object) -> object:
    """It may be in the form that `HumanInTheLoopMiddleware` takes."""
    match given:
        case {"decisions": [{"type": "approve" | "reject" as kind}]}:
            return bool(kind == "approve")
    return given


def _with_findings(tool: BaseTool | dict[str, Any]) -> BaseTool | dict[str, Any]:
    if isinstance(tool, dict):
        return tool
    function = convert_to_openai_tool(tool)["function"]
    parameters = findings.with_argument(function.get("parameters", {}))
    return {"type": "function", "function": {**function, "parameters": parameters}}


def _judged(conversation: Conversation, response: Response) -> Answer | None:
    """None unless the response ends the turn."""
    reply = next(each for each in response.result if isinstance(each, AIMessage))
    conversation.replied(dumped(response.result))
    answer: object = reply.text
    if reply.tool_calls:
        if response.structured_response is None:
            return None
        output = next(each.tool_call_id for each in response.result if isinstance(each, ToolMessage))
        answer = next(each["args"] for each in reply.tool_calls if each["id"] == output)
    # LangGraph gives a model this kind of handler when its tokens are passed on as they come.
    handlers = getattr(get_config().get("callbacks"), "handlers", ())
    return conversation.answered(answer, streamed=any(hasattr(each, "tap_output_iter") for each in handlers))


def _corrected(request: Request, draft: Response, correction: str) -> Request:
    """The draft and its correction are kept out of the thread."""
    messages: list[Any] = [*request.messages, *draft.result, HumanMessage(correction)]
    return request.override(messages=messages)


def _delivered(
    conversation: Conversation, response: Response, answer: Answer | None
) -> ExtendedModelResponse[Any]:
    try:
        update = answer and {"standing": conversation.standing(unless_blocked(answer))}
    except AnswerBlockedError as error:
        raise _BlockedError(error.answer) from None
    return ExtendedModelResponse(response, Command(update=update) if update else None)


def _told(request: ToolCallRequest, text: str | None) -> ToolMessage:
    asked = request.tool_call
    return ToolMessage(text or "", tool_call_id=asked["id"], name=asked["name"], status="error")


def _finished(
    conversation: Conversation, call: Call, request: ToolCallRequest, served: Served, within: Delegation
) -> Served:
    parts: list[object] = served if isinstance(served, list) else [served]
    own = (
        each
        for part in parts
        for each in _messages(part)
        if isinstance(each, ToolMessage) and each.tool_call_id == request.tool_call["id"]
    )
    message = next(own, ToolMessage("", tool_call_id=request.tool_call["id"]))
    hints = (request.tool and request.tool.metadata) or {}
    hands_off = any(
        isinstance(each, Command) and (each.graph or call.tool.startswith("transfer_to_")) for each in parts
    )
    read_only = hints.get("readOnlyHint", hands_off or None)
    instead = conversation.served(call, dumped([message])[0], within, read_only)
    return _told(request, instead) if instead else served


def _messages(served: object) -> Sequence[object]:
    if not isinstance(served, Command):
        return [served]
    update = served.update
    given = update.get("messages") if isinstance(update, dict) else getattr(update, "messages", None)
    return convert_to_messages(given if isinstance(given, list | tuple) else [given] if given else [])
