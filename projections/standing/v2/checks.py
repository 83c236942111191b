"""The checks that differ from those of version 1, and the table of all."""

from dataclasses import replace

from projections.events.conversation import MessageRecorded, Role
from projections.events.quotes import Finding, ValueStatus, spellings
from projections.events.standing import CheckName, Code, Disposition
from projections.standing import v1
from projections.standing.v1 import result_checks
from projections.standing.v1.answer_case import AnswerCase
from projections.standing.v1.outcome import Found, Outcome, settled
from projections.standing.v2.failures import admits_failure

_REASONS = {
    ValueStatus.UNSUPPORTED: Code.VALUE_UNSUPPORTED,
    ValueStatus.CONTRADICTED: Code.VALUE_CONTRADICTED,
}


def values(case: AnswerCase) -> Outcome:
    flagged = {code: spellings(case.findings, status) for status, code in _REASONS.items()}
    unchecked = spellings(case.findings, ValueStatus.UNCHECKED)
    notes = [Found(Code.VALUE_UNCHECKED, "", unchecked, (*case.state.gaps, case.index))] if unchecked else []
    if earlier := {
        each: each.source.event for each in case.findings if each.source and _is_earlier(case, each)
    }:
        texts = tuple(dict.fromkeys(each.text for each in earlier))
        notes.append(Found(Code.VALUE_FROM_EARLIER_TURN, "", texts, (*earlier.values(), case.index)))
    return settled(
        [case.found(code, "", *texts) for code, texts in flagged.items() if texts],
        compared=any(finding.status.supported for finding in case.findings),
        unreachable=bool(unchecked),
        notes=notes,
    )


def _is_earlier(case: AnswerCase, finding: Finding) -> bool:
    """Whether its support is from before the user last spoke. A system prompt holds for every turn."""
    assert finding.source
    spoke = case.state.user_messages
    if not finding.status.supported or len(spoke) < 2 or finding.source.event >= spoke[-1]:
        return False
    source = case.state.context.earlier(finding.source.event)
    return not (source and isinstance(source.body, MessageRecorded) and source.body.role is Role.SYSTEM)


def empty_or_failed(case: AnswerCase) -> Outcome:
    """A failure that the answer itself tells of is no reason to doubt the answer."""
    outcome = result_checks.empty_or_failed(case)
    failures = [each for each in outcome.reasons if each.code is Code.CALL_FAILED]
    if not failures or not admits_failure(case.prose):
        return outcome
    notes = [replace(each, code=Code.FAILURE_REPORTED) for each in failures]
    return Outcome(Disposition.FAIL, [each for each in outcome.reasons if each not in failures], notes)


_CHANGED = {CheckName.VALUES: values, CheckName.EMPTY_OR_FAILED: empty_or_failed}
CHECKS = tuple(replace(check, on_answer=_CHANGED.get(check.name, check.on_answer)) for check in v1.CHECKS)
