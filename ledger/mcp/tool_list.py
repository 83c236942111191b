"""Offers our checks beside a server's own tools, without taking any of its names."""

import json
from collections.abc import Sequence

from ledger.jsonread import RawObject, array_of, object_of
from ledger.mcp.tools import Tool

_PREFIX = "claimledger_"
_HINTS: dict[str | None, bool] = {"true": True, "false": False}


class Listing:
    def __init__(self, ours: Sequence[Tool]) -> None:
        self._ours = ours
        # The server's tools, each with its `readOnlyHint`.
        self._theirs: dict[str | None, bool | None] = {}

    def read_only(self, name: str) -> bool | None:
        """None unless the server has said so in a list that passed through here."""
        return self._theirs.get(name)

    def own(self, name: str) -> Tool | None:
        """The tool of ours that a call names, if any."""
        return next((tool for tool in self._ours if self._name(tool) == name), None)

    def page(self, result: RawObject) -> str:
        """A page of `tools/list`. Ours go on the last, when all the server's names are known."""
        tools = result.array("tools")
        if tools is None:
            return result.source
        for tool in map(object_of, tools):
            self._theirs[tool.string("name")] = _HINTS.get(tool.object("annotations").raw("readOnlyHint"))
        if result.string("nextCursor") is not None:
            return result.source
        return result.changed({"tools": array_of([*tools, *map(self._listed, self._ours)])})

    def _listed(self, tool: Tool) -> str:
        description = tool.description
        for other in self._ours:
            description = description.replace(other.name, self._name(other))
        return json.dumps(tool.listing() | {"name": self._name(tool), "description": description})

    def _name(self, tool: Tool) -> str:
        name = tool.name
        while name in self._theirs:
            name = _PREFIX + name
        return name
