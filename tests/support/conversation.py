"""Feeds the ValueRecord of values/2, numbering the events."""

import json

from projections.events.conversation import ResultServed, Role
from projections.values.v2 import ValueRecord


class Conversation:
    def __init__(self):
        self.record = ValueRecord()
        self.texts = []

    def _next(self, text):
        self.texts.append(text)
        return len(self.texts) - 1

    def user(self, text, role=Role.USER):
        self.record.add_message(self._next(text), role, text)
        return self

    def tool(self, result, arguments="{}", tool="lookup", acts=None):
        result, arguments = (
            each if isinstance(each, str) else json.dumps(each) for each in (result, arguments)
        )
        body, index = ResultServed(tool=tool, arguments=arguments, result=result), self._next(result)
        self.record.add_result(index, body)
        self.record.add_success(index, body, acts)
        return self

    def findings(self, answer):
        return self.record.check_answer(self._next(answer), answer)

    def statuses(self, answer):
        return {finding.text: finding.status.value for finding in self.findings(answer)}

    def flags(self, answer):
        return [finding.text for finding in self.findings(answer) if finding.status.flagged]

    def at(self, place):
        return self.texts[place.event][place.start : place.end]


def served(result, arguments="{}", tool="lookup"):
    return Conversation().tool(result, arguments, tool)
