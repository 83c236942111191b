"""Serves our tools through the official SDK.

The SDK reads 7.10 as a float and writes it as 7.1. So a call's arguments are folded into one string on their
way in to it, and a result's structured content is unfolded from the result's text on the way out.
"""

import json
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any, cast

import anyio
import anyio.from_thread
import anyio.lowlevel
import anyio.to_thread
import mcp_types as types
from anyio.abc import ObjectSendStream
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from ledger.jsonread import Malformed, RawObject, object_of
from ledger.mcp import messages
from ledger.mcp.session import Warn
from ledger.mcp.tools import Tool
from ledger.mcp.wire import Outlet, lines

_FOLDED = "claimledger/arguments"
# How long requests may take to be answered after the client has closed its end.
_DRAIN_SECONDS = 60
_INSTRUCTIONS = (
    "These tools hold your words to recorded evidence, and record each check in a signed ledger. Use"
    " quote_check to repeat a figure from a tool's result, claim_check to compare figures, and the source"
    " tools for pages and files. A refusal is an ordinary result: follow its remedy. No verdict says that a"
    " statement is true."
)


def serve(tools: Sequence[Tool], source: int, client: Outlet, warn: Warn) -> None:
    """Until the client closes its end."""
    anyio.run(_serve, _server(tools, warn), _Transport(source, client))


def _server(tools: Sequence[Tool], warn: Warn) -> Server[Any]:
    named = {tool.name: tool for tool in tools}

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool.listing()) for tool in tools])

    async def call(_: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in named:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {params.name[:80]!r}.")
        folded = (params.arguments or {}).get(_FOLDED)
        arguments = None if folded is None else bytes.fromhex(folded).decode("utf-8", "surrogateescape")
        outcome = await anyio.to_thread.run_sync(named[params.name].call, arguments, warn)
        return types.CallToolResult(content=[types.TextContent(text=outcome.text)], is_error=outcome.failed)

    return Server(
        "claimledger",
        version=version("claimledger"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call,
    )


class _Transport:
    """Stands for both of the files that the SDK's stdio transport takes."""

    def __init__(self, source: int, client: Outlet) -> None:
        self._source, self._client = source, client
        self._unanswered: set[messages.Id | None] = set()

    async def __aiter__(self) -> AsyncIterator[str]:
        sender, receiver = anyio.create_memory_object_stream[RawObject]()
        # A thread of our own, since the process could not exit while one of anyio's waited to read.
        token = anyio.lowlevel.current_token()
        threading.Thread(target=self._read, args=(sender, token), daemon=True).start()
        async for message in receiver:
            yield self._folded(message)
        # The SDK drops whatever is under way when its input ends, and a shell's pipe ends at once.
        with anyio.move_on_after(_DRAIN_SECONDS):
            while self._unanswered and not self._client.closed:
                await anyio.sleep(0.01)

    async def write(self, line: str) -> None:
        message = RawObject(line.rstrip())
        result, text = message.object("result"), message.source
        if (content := result.array("content")) and result.raw("isError") != "true":
            structured = object_of(content[0]).string("text") or "{}"
            text = message.changed({"result": result.changed({"structuredContent": structured})})
        await anyio.to_thread.run_sync(self._client.send, text)
        if "method" not in message:
            self._unanswered.discard(messages.id_of(message.raw("id")))

    async def flush(self) -> None:
        """Each line is written whole."""

    def _read(self, sender: ObjectSendStream[RawObject], token: anyio.lowlevel.EventLoopToken) -> None:
        with suppress(anyio.BrokenResourceError, anyio.RunFinishedError):
            for line in lines(self._source):
                try:
                    for message in messages.messages_of(line):
                        anyio.from_thread.run(sender.send, message, token=token)
                except Malformed as problem:
                    self._client.send(messages.unreadable_request(line, problem))
            anyio.from_thread.run(sender.aclose, token=token)

    def _folded(self, message: RawObject) -> str:
        method, params, raw_id = message.string("method"), message.object("params"), message.raw("id")
        if method == "notifications/cancelled":
            self._unanswered.discard(messages.id_of(params.raw("requestId")))
        elif method and raw_id and (raw_id[0] == '"' or raw_id.lstrip("-").isdigit()):
            self._unanswered.add(messages.id_of(raw_id))
        if method != "tools/call" or (arguments := params.raw("arguments")) is None:
            return message.source.encode(errors="replace").decode()
        # In hex, since the SDK refuses a string that is not Unicode.
        folded = json.dumps({_FOLDED: arguments.encode("utf-8", "surrogateescape").hex()})
        return message.changed({"params": params.changed({"arguments": folded})})


async def _serve(server: Server[Any], transport: _Transport) -> None:
    file = cast(anyio.AsyncFile[str], transport)
    async with stdio_server(file, file) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
