"""A condition of the rules cannot be settled on a value that was redacted."""

from projections.events.claims import Ruling
from projections.events.tokens import TOKEN
from projections.exactjson import Json
from projections.ruleset import RunContext
from projections.standing.v1.parts import Claims


class Conditions:
    """The entailment rules, to which a token says nothing. As text it would equal no value in any list."""

    def __init__(self, claims: Claims) -> None:
        self._claims, self.MAX_CLAIMS = claims, claims.MAX_CLAIMS
        self.submitted_claims, self.judge_for = claims.submitted_claims, claims.judge_for

    def judge_document(self, claim: Json, document: Json, context: RunContext | None = None) -> Ruling:
        return self._claims.judge_document(claim, _without_tokens(document), context)


def _without_tokens(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_tokens(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_tokens, value))
    return None if isinstance(value, str) and TOKEN.search(value) else value
