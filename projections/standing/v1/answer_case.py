"""An answer, read once for all of its checks."""

import re
from functools import cached_property

from projections import exactjson
from projections.events.claims import Ruling
from projections.events.quotes import Finding, ValueStatus
from projections.events.standing import AnswerServed, Code
from projections.exactjson import Json
from projections.ruleset import Refused
from projections.standing.v1.outcome import Found
from projections.standing.v1.state import RunState

_OPENING = re.compile(r"[\s\ufeff]*+(```(?:json)?\s*+)?(?=[\[{])", re.ASCII)


def json_within(text: str) -> str | None:
    """The text of an answer that is one JSON object or array, bare or in a code fence."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    inner = text[opening.end() :].rstrip(" \t\r\n")
    inner = inner.removesuffix("```") if opening[1] else inner
    return inner if isinstance(exactjson.read(inner), dict | list) else None


def _given_the_doubt(finding: Finding) -> Finding:
    """A value that is not in the record may be in what the record is known to lack."""
    unsupported = finding.status is ValueStatus.UNSUPPORTED
    return finding.model_copy(update={"status": ValueStatus.UNCHECKED}) if unsupported else finding


def _claims(state: RunState, text: str) -> list[Json]:
    try:
        return state.parts.claims.submitted_claims(text)
    except ValueError as error:
        raise Refused(f"The attached claims cannot be read: {error}.") from None


class AnswerCase:
    """Making one adds the answer to the run's record of values, unless it raises Refused."""

    def __init__(self, state: RunState, index: int, body: AnswerServed) -> None:
        self.state, self.turn, self.book = state, state.turn, state.book
        self.index, self.body = index, body
        self._attached = [(state.result(each.receipt), _claims(state, each.claims)) for each in body.claims]
        if sum(len(claims) for _, claims in self._attached) > (most := state.parts.claims.MAX_CLAIMS):
            raise Refused(f"The answer is over the limit of {most:,} claims. Attach fewer.")
        inner = json_within(body.text)
        self.structured = inner is not None
        self.document: Json = None if inner is None else exactjson.read(inner)
        # Blanks stand for a fence, so that the values check sees JSON and its spans are the answer's.
        text = body.text if inner is None else " " * body.text.index(inner) + inner
        self.findings = state.values.check_answer(index, text)
        if state.gaps:
            self.findings = tuple(map(_given_the_doubt, self.findings))

    def found(self, code: Code, subject: str = "", *values: str) -> Found:
        return Found(code, subject, values, (self.index,))

    @cached_property
    def prose(self) -> str:
        """The answer, or the strings in a structured one."""
        if not self.structured:
            return self.body.text
        return "\n".join(node for _, node in exactjson.walk(self.document) if isinstance(node, str))

    @cached_property
    def claims(self) -> list[tuple[int, Ruling]]:
        """The index of each attached claim's result, and the verdict on the claim."""
        rulings = []
        for result, claims in self._attached:
            judge = self.state.parts.claims.judge_for(result, self.state.context)
            rulings += [(result.index, judge.rule(claim)) for claim in claims]
        return rulings
