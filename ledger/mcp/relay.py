"""What the proxy does with each message. All but tool calls, their results and the list of tools is relayed.

One thread hands over the client's lines and another the server's, so each direction keeps its order. Nothing
that could be a result reaches the client unless it has been recorded.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from ledger.api.standing.calls import Call
from ledger.jsonread import Malformed, RawObject, decode_at
from ledger.jsonwrite import compact_json
from ledger.mcp import messages
from ledger.mcp.check_tools import check_tools
from ledger.mcp.messages import Id, error_object, error_response, id_of, response, tool_result
from ledger.mcp.recorder import Recorder, Served, Stopped
from ledger.mcp.session import Session
from ledger.mcp.tool_list import Listing
from ledger.mcp.tools import Tool
from ledger.mcp.wire import Line, Outlet

_CHECKS_AT_ONCE = 4

# A tool's name, its arguments, and the state that the server asked to be given back.
_Round = tuple[str | None, str, str | None]


@dataclass(eq=False)
class _Request:
    raw_id: str
    method: str
    params: RawObject
    served: Served | None = None
    cancelled: bool = False


class Relay:
    def __init__(self, session: Session, client: Outlet, server: Outlet) -> None:
        self._client, self._server, self._warn = client, server, session.warn
        self._recorder = Recorder(session)
        self._listing = Listing(check_tools(session, by_tool=True))
        self._checks = ThreadPoolExecutor(_CHECKS_AT_ONCE)
        self._lock = threading.Lock()
        self._open: dict[Id, _Request] = {}
        # Calls that the server has put off until the client supplies something, and then repeats them.
        self._paused: dict[_Round, list[Call]] = {}
        self._tasks: dict[str, Served] = {}

    @property
    def busy(self) -> bool:
        """Whether the client still expects a response. A subscription has none until it ends."""
        with self._lock:
            awaited = (request for request in self._open.values() if not request.cancelled)
            return any(request.method != "subscriptions/listen" for request in awaited)

    def from_client(self, line: Line) -> None:
        try:
            batch = messages.messages_of(line)
        except Malformed as problem:
            self._client.send(messages.unreadable_request(line, problem))
            return
        for message in batch:
            self._client_message(message)

    def from_server(self, line: Line) -> None:
        try:
            batch = messages.messages_of(line)
        except Malformed as problem:
            self._unreadable(line, problem)
            return
        for message in batch:
            if (text := self._server_message(message)) is not None:
                self._client.send(text)

    def close(self, reason: str) -> None:
        """The server is gone, and neither direction has more lines. Answer all that is still open."""
        self._checks.shutdown()
        self._abandon_all(reason)

    def _client_message(self, message: RawObject) -> None:
        method, raw_id, params = message.string("method"), message.raw("id"), message.object("params")
        key = id_of(raw_id)
        if method == "notifications/cancelled":
            with self._lock:
                if (cancelled := self._known(id_of(params.raw("requestId")))) is not None:
                    self._open[cancelled].cancelled = True
        if method is None or (
            method != "tools/call" and (key is None or method.startswith("notifications/"))
        ):
            self._server.send(message.source)
        elif key is None or raw_id is None or key in self._open:
            problem = "A request needs an id that no other open request has."
            self._client.send(
                error_response(raw_id if key is not None else None, messages.INVALID_REQUEST, problem)
            )
        elif method == "tools/call":
            self._call(key, _Request(raw_id, method, params), message)
        else:
            self._forward(key, _Request(raw_id, method, params), message.source)

    def _forward(self, key: Id, request: _Request, text: str) -> None:
        with self._lock:
            self._open[key] = request
        self._server.send(text)

    def _call(self, key: Id, request: _Request, message: RawObject) -> None:
        params = request.params
        name, arguments = params.string("name"), params.raw("arguments") or "{}"
        try:
            messages.require_one_reading(params, ("name", "arguments"))
            if name is None:
                raise Malformed("it names no tool")
        except Malformed as problem:
            refusal = f"claimledger cannot read the call: {problem}."
            self._client.send(error_response(request.raw_id, messages.INVALID_PARAMS, refusal))
            return
        if tool := self._listing.own(name):
            self._checks.submit(self._check, tool, request)
            return
        try:
            call = self._resumed(params) or self._recorder.begin(name, arguments, str(key))
        except Stopped as stopped:
            self._client.send(_in_place(request, str(stopped)))
            return
        request.served, text = Served(call, read_only=self._listing.read_only(name)), message.source
        if call.arguments != arguments:
            text = message.changed({"params": params.changed({"arguments": call.arguments})})
        self._forward(key, request, text)

    def _resumed(self, params: RawObject) -> Call | None:
        """A repeat is the same call, so it does not need a second approval."""
        if "requestState" not in params and "inputResponses" not in params:
            return None
        key = _round(params, params.string("requestState"))
        with self._lock:
            calls = self._paused.pop(key, [])
            if calls[1:]:
                self._paused[key] = calls[1:]
        return calls[0] if calls else None

    def _check(self, tool: Tool, request: _Request) -> None:
        outcome = tool.call(request.params.raw("arguments"), self._warn)
        result = tool_result(outcome.text, failed=outcome.failed, typed=messages.is_typed(request.params))
        self._client.send(response(request.raw_id, result))

    def _server_message(self, message: RawObject) -> str | None:
        """What the client is to get for it."""
        if (method := message.string("method")) == "notifications/tasks":
            return self._task_status(message, "params")
        if method or ("id" not in message and "result" not in message):
            return message.source
        request = self._take(id_of(message.raw("id")))
        if request is None:
            self._warn(
                f"Dropped a response to {(message.raw('id') or 'null')[:80]}: no such request is open."
            )
            return None
        if request.method == "tools/list" and "result" in message:
            return message.changed({"result": self._listing.page(message.object("result"))})
        if request.method == "tasks/get":
            return self._task_status(message, "result")
        if request.method == "tasks/result":
            task = request.params.string("taskId") or ""
            if task not in self._tasks and "result" not in message:
                return message.source
            request.served = self._task(task)
        try:
            return self._outcome(request, request.served, message) if request.served else message.source
        except Stopped as stopped:
            return _in_place(request, str(stopped))

    def _outcome(self, request: _Request, served: Served, message: RawObject) -> str:
        if "error" in message and "result" not in message:
            self._recorder.fail(served, message.raw("error") or "")
            return message.source
        if "error" in message or not (message.raw("result") or "").startswith("{"):
            return self._abandoned(request, "The server's response is neither one result nor one error.")
        result = message.object("result")
        if served.call and "content" not in result and "structuredContent" not in result:
            kind = result.string("resultType")
            if kind == "input_required":
                with self._lock:
                    key = _round(request.params, result.string("requestState"))
                    self._paused.setdefault(key, []).append(served.call)
                return message.source
            if task := (result if kind == "task" else result.object("task")).string("taskId"):
                self._tasks[task] = served
                return self._task_status(message, "result")
        return message.changed({"result": self._recorder.finish(served, result)})

    def _task(self, task: str) -> Served:
        return self._tasks.setdefault(task, Served(None, task))

    def _task_status(self, message: RawObject, member: str) -> str:
        """Under the tasks extension, the status of a finished task holds its result or its error."""
        status = message.object(member)
        if "result" not in status and "error" not in status:
            return message.source
        served = self._task(status.string("taskId") or "")
        try:
            if "result" not in status:
                self._recorder.fail(served, status.raw("error") or "")
                return message.source
            changes = {"result": self._recorder.finish(served, status.object("result"))}
        except Stopped as stopped:
            changes = {"result": tool_result(str(stopped), failed=True, typed=True)}
            if "result" not in status:
                changes = {"error": error_object(messages.INTERNAL_ERROR, str(stopped))}
        return message.changed({member: status.changed(changes)})

    def _unreadable(self, line: Line, problem: Malformed) -> None:
        reason = f"claimledger cannot read the server's response: {problem}."
        if request := self._take(id_of(messages.salvaged_id(line, of_request=False))):
            self._warn(reason)
            self._client.send(self._abandoned(request, reason))
        elif line.overlong:
            # It may have been the response to any of them.
            self._warn(reason)
            self._abandon_all(reason)
        else:
            self._warn(f"The server printed a line that is not a message: {line.text[:500]}")

    def _abandon_all(self, reason: str) -> None:
        with self._lock:
            requests, self._open = self._open, {}
        for request in requests.values():
            if not request.cancelled:
                self._client.send(self._abandoned(request, reason))

    def _abandoned(self, request: _Request, reason: str) -> str:
        if request.served:
            with suppress(Stopped):
                self._recorder.fail(request.served, error_object(messages.INTERNAL_ERROR, reason))
        return error_response(request.raw_id, messages.INTERNAL_ERROR, reason)

    def _known(self, key: Id | None) -> Id | None:
        spellings = () if key is None else (key, messages.other_spelling(key))
        return next((each for each in spellings if each in self._open), None)

    def _take(self, key: Id | None) -> _Request | None:
        with self._lock:
            return None if (known := self._known(key)) is None else self._open.pop(known)


def _round(params: RawObject, state: str | None) -> _Round:
    return (
        params.string("name"),
        compact_json(decode_at(params.raw("arguments") or "{}", 0)[0], sort=True),
        state,
    )


def _in_place(request: _Request, message: str) -> str:
    """A failed result, which the model reads. A client that asked for a task cannot take one."""
    if "task" in request.params:
        return error_response(request.raw_id, messages.INTERNAL_ERROR, message)
    return response(
        request.raw_id, tool_result(message, failed=True, typed=messages.is_typed(request.params))
    )
