"""An extract: one answer with its verdict and the results that those cite, without the rest of the run."""

from ledger.audit.excerpt import Excerpt, body_in
from ledger.audit.results import ExtractedAnswer
from ledger.audit.source import Fault
from ledger.errors import DamageError
from projections.events.conversation import ResultServed, receipt_index
from projections.events.standing import AnswerServed, AnswerVerdict


def cited_by(answer: AnswerServed, verdict: AnswerVerdict) -> list[int]:
    """The earlier events in which a value was found, or that a reason or a claim names, in order."""
    receipts = [*(each.receipt for each in answer.claims), *(each.receipt or "" for each in verdict.claims)]
    named = {
        *(value.source.event for value in verdict.values if value.source),
        *(index for reason in (*verdict.reasons, *verdict.notes) for index in reason.events),
        *map(receipt_index, receipts),
    }
    return sorted(index for index in named if index is not None and index < verdict.of)


def check_extract(excerpt: Excerpt) -> ExtractedAnswer:
    """Its events have been verified. Raises DamageError unless they belong together."""
    if len(excerpt.entries) < 2:
        raise DamageError("An extract ends with an answer and its verdict.")
    answer = body_in(excerpt, -2, AnswerServed, "it is not the answer that an extract must have")
    verdict = body_in(excerpt, -1, AnswerVerdict, "it is not the verdict that an extract must end with")
    *results, answered, judged = excerpt.entries
    if verdict.of != answered.position:
        raise Fault(judged.position, "it is the verdict on another answer")
    cited, here = cited_by(answer, verdict), tuple(each.position for each in results)
    for each in results:
        if each.type != ResultServed.TYPE or each.position not in cited:
            raise Fault(each.position, "it is not a result that the answer's verdict cites")
    left_out = tuple(index for index in cited if index not in here)
    return ExtractedAnswer(answered.position, answer.text, verdict.standing.value, here, left_out)
