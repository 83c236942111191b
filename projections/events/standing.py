"""Rules, calls and answers, and the verdicts on them."""

from projections.events.base import Input, JsonText, Text


class RulesDeclared(Input):
    TYPE = "rules.declared"

    rules: JsonText
    # They were applied on import, after the conversation had happened.
    retrospective: bool = False


class CallRequested(Input):
    TYPE = "call.requested"
    JUDGED_BY = "standing"

    tool: Text
    arguments: JsonText
    # The id that the model or the source gave the call. Real ones repeat.
    call_id: Text | None = None
    source_time: Text | None = None


class AnswerServed(Input):
    TYPE = "answer.served"
    JUDGED_BY = "standing"

    text: Text
    source_time: Text | None = None
