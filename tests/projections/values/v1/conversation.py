from projections.events.conversation import ResultServed, Role
from projections.values.v1 import ValueRecord


class Conversation:
    """Feeds a ValueRecord, numbering the events."""

    def __init__(self):
        self.record = ValueRecord()
        self.texts = []

    def _next(self, text):
        self.texts.append(text)
        return len(self.texts) - 1

    def user(self, text, role=Role.USER):
        self.record.add_message(self._next(text), role, text)
        return self

    def tool(self, result, arguments="{}", **fields):
        body = ResultServed(tool="tool", arguments=arguments, result=result, **fields)
        self.record.add_result(self._next(result), body)
        return self

    def findings(self, answer):
        return self.record.check_answer(self._next(answer), answer)

    def statuses(self, answer):
        return {finding.text: finding.status.value for finding in self.findings(answer)}

    def source(self, finding):
        return self.texts[finding.source.event][finding.source.start : finding.source.end]


def served(result, arguments="{}"):
    return Conversation().tool(result, arguments)
