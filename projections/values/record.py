"""What one run has been shown, and how each value of an answer stands against it."""

import re

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import Finding, Place, ValueKind, ValueStatus

_TOKEN = re.compile(r"(?<![A-Za-z0-9_])[A-Za-z_]*+[0-9][A-Za-z0-9_]*+(?:\.[0-9]+)?")


class ValueRecord:
    def __init__(self) -> None:
        self._seen: dict[str, Place] = {}
        self.complete = True

    def add_message(self, index: int, role: Role, text: str) -> None:
        if role is not Role.ASSISTANT:
            for token in _TOKEN.finditer(text):
                self._seen[token[0]] = Place(event=index, start=token.start(), end=token.end())

    def add_result(self, index: int, body: ResultServed) -> None:
        self.add_message(index, Role.SYSTEM, body.result)

    def add_model_words(self, index: int, text: str) -> None:
        pass

    def check_answer(self, index: int, text: str) -> tuple[Finding, ...]:
        return tuple(
            Finding(
                text=token[0],
                start=token.start(),
                end=token.end(),
                kind=ValueKind.NUMBER if token[0][0].isdigit() else ValueKind.IDENTIFIER,
                status=ValueStatus.QUOTED if token[0] in self._seen else ValueStatus.UNSUPPORTED,
                source=self._seen.get(token[0]),
            )
            for token in _TOKEN.finditer(text)
            if len(token[0]) > 1
        )

    def identifiers(self, arguments: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(t for t in _TOKEN.findall(arguments) if not t[0].isdigit()))

    def unseen_identifiers(self, arguments: str) -> tuple[str, ...]:
        return tuple(name for name in self.identifiers(arguments) if name not in self._seen)


def value_record(version: int) -> ValueRecord:
    """An empty record under this version of the values rules."""
    return {1: ValueRecord}[version]()
