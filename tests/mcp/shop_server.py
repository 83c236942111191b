"""An MCP server written with the official SDK, for the proxy to stand in front of."""

import asyncio
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("shop", log_level="ERROR")
pair = asyncio.Barrier(2)


class Stock(BaseModel, extra="forbid"):
    item: str
    free: int


class Reason(BaseModel):
    reason: str


def ask_why() -> Elicit[Reason]:
    return Elicit("Why?", Reason)


@server.tool()
def price() -> str:
    return '{"price": 7.10, "count": 120}'


@server.tool()
def stock(item: str) -> Stock:
    return Stock(item=item, free=31)


@server.tool()
def shelves() -> list[Stock]:
    return [Stock(item="nut", free=4), Stock(item="bolt", free=9)]


@server.tool()
def photo() -> Image:
    return Image(data=b"\x89PNG", format="png")


@server.tool()
def broken() -> str:
    raise ValueError("no stock system")


@server.tool()
async def meet(name: str) -> str:
    """It returns only if another call is open at the same time."""
    await pair.wait()
    return name


@server.tool()
async def forever(ctx: Context) -> str:
    try:
        await ctx.report_progress(1, 2)
        return await asyncio.Future()
    finally:
        Path("cancelled").touch()


@server.tool()
def refund(amount: int, why: Annotated[Reason, Resolve(ask_why)]) -> str:
    return f"Refunded {amount}: {why.reason}"


@server.resource("shop://hours")
def hours() -> str:
    return "9 to 5"


@server.prompt()
def greet(name: str) -> str:
    return f"Greet {name}."


if __name__ == "__main__":
    server.run()
