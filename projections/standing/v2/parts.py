"""What version 2 asks of the values rules, beyond what version 1 does."""

from collections.abc import Sequence
from typing import Protocol

from projections.events.conversation import ResultServed
from projections.standing.v1 import parts


class Values(parts.Values, Protocol):
    @property
    def statements(self) -> Sequence[tuple[int, int]]:
        """The spans of the sentences, list items and table rows of the last answer that it checked."""

    def add_success(self, index: int, body: ResultServed, acts: bool | None) -> None: ...

    def add_answer(self, index: int, text: str) -> None: ...

    def prepare_answer(self, text: str) -> object:
        """Make `check_answer` quick, if it is called before anything is added."""
