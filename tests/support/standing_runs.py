"""A run folded in memory, with the schema outcomes that the API would record."""

import json

from ledger.rules.bodies import answer_served, call_outcome
from ledger.rules.rules_file import rulebook, rules_text
from projections.events.conversation import MessageRecorded, ResultServed, receipt_id
from projections.events.runs import Imported
from projections.events.standing import CallRequested, DecisionRecorded, RulesDeclared
from projections.standing.v1.call_checks import arguments_of
from tests.support.memory_run import MemoryRun
from tests.support.rule_versions import FIRST


def text(value):
    return value if isinstance(value, str | None) else json.dumps(value)


def codes(reasons):
    return [reason.code for reason in reasons]


class Scene(MemoryRun):
    def __init__(self, rules=None, said="Hello.", imported=False, versions=FIRST):
        super().__init__(versions, Imported(format="test", source="test") if imported else None)
        self.rules = None
        if rules is not None:
            self.declare(rules, retrospective=imported)
        if said:
            self.user(said)

    @property
    def receipt(self):
        return receipt_id(self.id, self.index)

    def declare(self, rules, retrospective=False):
        self.rules = rules_text(rules)
        return self.add(RulesDeclared(rules=self.rules, retrospective=retrospective))

    def user(self, words):
        self.add(MessageRecorded(role="user", text=words))

    def call(self, tool, arguments="{}", sources=None):
        declared, given = rulebook(self.rules or "{}").tool(tool), arguments_of(text(arguments))
        outcome = None if given is None else call_outcome(declared, given | declared.defaults(given))
        return self.add(
            CallRequested(tool=tool, arguments=text(arguments), validated=outcome, sources=text(sources))
        )

    def serve(self, tool, result, arguments="{}", marks=None, **fields):
        body = ResultServed(
            tool=tool, arguments=text(arguments), result=text(result), marks=text(marks), **fields
        )
        return self.add(body)

    def decide(self, call, approved=True, answers=None):
        return self.add(
            DecisionRecorded(call=call.of, by="a person", approved=approved, answers=text(answers))
        )

    def answer(self, answer="Done.", **fields):
        return self.add(answer_served(self.rules, text(answer)).model_copy(update=fields))
