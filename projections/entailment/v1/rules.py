"""The rule set `entailment/1`, and the ways in for other rule sets."""

from collections.abc import Callable

from projections.entailment.v1.grammar import submitted_claims
from projections.entailment.v1.judge import Judge
from projections.entailment.v1.world import World
from projections.events.base import Body, Event
from projections.events.claims import ClaimsJudged, ClaimsSubmitted, Ruling
from projections.events.conversation import ResultServed, receipt_id
from projections.exactjson import Json
from projections.ruleset import Refused, RunContext


class Entailment:
    """It keeps no state, so a check costs the same in a run of any length."""

    reads: frozenset[str] = frozenset()

    def __init__(self, context: RunContext) -> None:
        self._context = context

    def step(self, event: Event[Body]) -> ClaimsJudged | None:
        body = event.body
        if not isinstance(body, ClaimsSubmitted):
            return None
        result = self._context.result(body.receipt)
        if result is None:
            raise Refused(f"the run has no earlier result with the receipt {body.receipt[:80]!r}")
        try:
            claims = submitted_claims(body.claims)
        except ValueError as error:
            raise Refused(f"the claims cannot be read: {error}") from None
        judge = Judge(World.of(result.body), _results(self._context), body.receipt)
        rulings = tuple([judge.rule(claim) for claim in claims])
        return ClaimsJudged(rules="entailment/1", kind="claims", of=event.index, claims=rulings)


def judge_for(result: Event[ResultServed], context: RunContext) -> Judge:
    """For several claims on one result, which it reads once: call its `rule` with each."""
    return Judge(World.of(result.body), _results(context), receipt_id(context.run, result.index))


def judge_document(claim: Json, document: Json, context: RunContext | None = None) -> Ruling:
    """The verdict on a claim about JSON that has no receipt, such as a structured answer.

    The document is taken as stated: its numbers are exact and its texts are labels. With a context, the claim
    may name the run's results.
    """
    return Judge(World(document, as_stated=True), _results(context)).rule(claim)


def _results(context: RunContext | None) -> Callable[[str], ResultServed | None]:
    def served(receipt: str) -> ResultServed | None:
        event = None if context is None else context.result(receipt)
        return None if event is None else event.body

    return served
