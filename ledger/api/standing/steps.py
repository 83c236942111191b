"""Notes what a step reads from and writes to its state, so that the step need not say."""

from asyncio import shield, to_thread
from collections.abc import Iterator, MutableMapping
from typing import Any

from ledger.api.content import as_name
from ledger.api.journal import Journal
from ledger.api.standing.remarks import step_recorded
from ledger.jsonwrite import json_text


def _snapshot(value: object) -> str:
    return json_text(value, lenient=True)


def _object(members: dict[str, str]) -> str:
    return "{" + ", ".join(f"{_snapshot(str(key))}: {text}" for key, text in members.items()) + "}"


class TrackedState(MutableMapping[str, Any]):
    """A view of a mapping. A value that is read and then changed in place counts as written."""

    def __init__(self, state: MutableMapping[str, Any]) -> None:
        self._state = state
        self._read: dict[str, str] = {}
        self._written: dict[str, None] = {}

    def __getitem__(self, key: str) -> Any:
        value = self._state[key]
        if key not in self._read and key not in self._written:
            self._read[key] = _snapshot(value)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self._state[key] = value
        self._written[key] = None

    def __delitem__(self, key: str) -> None:
        del self._state[key]
        self._written[key] = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._state)

    def __len__(self) -> int:
        return len(self._state)

    def changes(self) -> tuple[str, str]:
        """What was read and what was written, as JSON. A key that was deleted is written as null."""
        now = {key: _snapshot(self._state.get(key)) for key in (*self._read, *self._written)}
        wrote = {key: text for key, text in now.items() if key in self._written or text != self._read[key]}
        return _object(self._read), _object(wrote)


class Step:
    def __init__(self, journal: Journal, name: str, state: MutableMapping[str, Any]) -> None:
        self._journal, self._name, self._tracked = journal, as_name(name, "step's name"), TrackedState(state)

    def __enter__(self) -> MutableMapping[str, Any]:
        return self._tracked

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        self._journal.commit(step_recorded(self._name, *self._tracked.changes(), raised is not None))

    async def __aenter__(self) -> MutableMapping[str, Any]:
        return self._tracked

    async def __aexit__(self, raised: type[BaseException] | None, *_: object) -> None:
        body = step_recorded(self._name, *self._tracked.changes(), raised is not None)
        await shield(to_thread(self._journal.commit, body))
