"""Runs a conversation through a version of the values rules, in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import Finding
from projections.standing.v1.result_checks import opens_as_error
from projections.values import v1, v2

Messages = list[dict[str, Any]]
Record = v1.ValueRecord | v2.ValueRecord
RECORDS: dict[int, type[Record]] = {1: v1.ValueRecord, 2: v2.ValueRecord}


@dataclass(frozen=True)
class Answer:
    index: int
    text: str
    findings: tuple[Finding, ...]
    # The messages up to it, and the version that judged it.
    before: Messages
    version: int

    @property
    def served(self) -> str:
        return "\n".join(each.get("content") or "" for each in self.before if each["role"] == "tool")

    @property
    def flags(self) -> list[Finding]:
        return [each for each in self.findings if each.status.flagged]

    def catches(self, original: tuple[int, int], planted: str) -> bool:
        """Whether the planted value itself is flagged. A flag elsewhere does not count."""
        start, end = original[0], original[0] + len(planted)
        record = RECORDS[self.version]()
        for _ in _feed(record, self.before, judge=False):
            pass
        findings = record.check_answer(self.index, self.text[:start] + planted + self.text[original[1] :])
        return any(each.status.flagged and each.start < end and start < each.end for each in findings)


def answers(messages: Messages, version: int = max(RECORDS)) -> Iterator[Answer]:
    """An answer is an assistant message with text and no tool call."""
    for index, findings in _feed(RECORDS[version](), messages, judge=True):
        yield Answer(index, messages[index]["content"], findings, messages[:index], version)


def _feed(record: Record, messages: Messages, *, judge: bool) -> Iterator[tuple[int, tuple[Finding, ...]]]:
    calls: dict[str, dict[str, str]] = {}
    for index, message in enumerate(messages):
        text = message.get("content") or ""
        if message["role"] == "tool":
            call = calls[message["tool_call_id"]]
            body = ResultServed(tool=call["name"], arguments=call["arguments"], result=text)
            record.add_result(index, body)
            if isinstance(record, v2.ValueRecord) and not opens_as_error(text):
                record.add_success(index, body, None)
        elif message["role"] != "assistant" or message.get("tool_calls"):
            record.add_message(index, Role(message["role"]), text)
        elif isinstance(record, v2.ValueRecord) and not judge:
            record.add_answer(index, text)
        elif text:
            yield index, record.check_answer(index, text)
        calls |= {made["id"]: made["function"] for made in message.get("tool_calls") or ()}
