"""Verdicts in words, from fixed templates. No verdict depends on them, and no model writes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ledger.explain import findings
from projections.events.base import Verdict
from projections.events.quotes import Finding, QuoteVerdict, ValueKind, ValueStatus
from projections.events.standing import (
    CORRECTION,
    AnswerAction,
    AnswerStanding,
    AnswerVerdict,
    CallAction,
    CallVerdict,
    Checked,
    CheckName,
    Code,
    Disposition,
    Reason,
)

# Raised whenever a template here or in `accounts` changes.
TEMPLATES = "account/2"


class Word(StrEnum):
    """On whose word a statement rests."""

    CODE = "code"
    TOOL = "tool"
    MODEL = "model"
    PERSON = "person"


# For each code: its sentence, and a clause for the end user, who should see no internal name.
# `{s}` is the subject, `{0}` and `{1}` are the first two values, and `_filled` gives the ways to list them.
_TEMPLATES: dict[Code, tuple[str, str]] = {
    Code.TOOL_UNDECLARED: ("There is no tool named {s}.", ""),
    Code.ARGUMENTS_INVALID: ("The arguments of {s} are not a JSON object that fits its schema{more}.", ""),
    Code.ARGUMENTS_UNCHECKED: ("The arguments of {s} could not be checked against its schema.", ""),
    Code.CALL_DENIED: ("The policy denies this call of {s}{rule}.", "an action was not permitted"),
    Code.RUN_HALTED: ("The policy halted the run{rule}.", "the work was halted by a rule"),
    Code.APPROVAL_NEEDED: ("The call of {s} needs a person's approval{rule}.", "an action needs approval"),
    Code.CALL_APPROVED: ("A person approved the call of {s}.", ""),
    Code.CALL_DECLINED: ("A person declined the call of {s}.", "an action was declined"),
    Code.CALL_RAN_ANYWAY: (
        "{s} ran although the rules did not let it ({0}).",
        "a tool ran against the rules",
    ),
    Code.ARGUMENT_MISSING: ("The call of {s} needs the user to give {all}.", "a question needs an answer"),
    Code.ARGUMENT_ASSUMED: ("The call of {s} assumed {all}.", "it assumes {all}"),
    Code.ARGUMENT_ANSWERED: ("For the call of {s}, a person gave {all}.", ""),
    Code.ARGUMENT_UNCONFIRMED: (
        "The source cited for {all} in the call of {s} does not hold it, so the user must confirm it.",
        "a detail needs confirming",
    ),
    Code.ARGUMENT_UNSOURCED: (
        "The source cited for {all} in the call of {s} does not hold it.",
        "a tool was given a detail that is not in its cited source",
    ),
    Code.ARGUMENT_MADE_UP: (
        "{s} was given {all}, which the model had not been shown.",
        "a tool was given {all}, which came from nowhere in the record",
    ),
    Code.DECLARED_ABSENT: ("{s} looked for and did not find: {all}.", "a search did not find {all}"),
    Code.COVERAGE_GAP: ("{s} did not cover: {all}.", "the search left out {all}"),
    Code.RESULT_EMPTY: (
        "{s} gave an empty result, and did not say what it had covered.",
        "a tool came back empty",
    ),
    Code.CALL_FAILED: ("{s} failed, and gave no full result after that.", "a tool failed"),
    Code.CALL_UNFINISHED: ("A call of {s} never finished.", "a tool never finished"),
    Code.PERIOD_NOT_HELD: ("{s} was asked for {0} and holds {1}.", "the data covers {1}, not {0}"),
    Code.COLUMNS_MISMATCH: (
        "The rows of {s} do not fit the declared columns: {all}.",
        "some data was not in the expected form",
    ),
    Code.ROWS_HELD_BACK: (
        "The rows of {s} were held back, as they do not fit the declared columns: {all}.",
        "some data was held back",
    ),
    Code.FACTS_CONFLICT: ("Two results disagree on {s}: {0} and {1}.", "two sources disagree"),
    Code.JUDGE_OBJECTED: ("The classifier {s} objected to a result. That does not move the standing.", ""),
    Code.SHAPE_INVALID: ("The answer does not fit its schema{more}.", "it is not in the required form"),
    Code.VALUE_UNSUPPORTED: ("The record does not support {all}.", "the record does not support {all}"),
    Code.VALUE_UNCHECKED: (
        "Part of the record is missing or unread, so {all} could not be checked.",
        "{all} could not be checked",
    ),
    Code.CLAIM_NOT_ENTAILED: (
        "The verdict on attached claim {s} is {0}.",
        "a claim is not settled by the figures",
    ),
    Code.CLAIM_WRONG_SHAPE: (
        "Attached claim {s} compares a rounded figure with itself. The figure is supported, and may stand.",
        "",
    ),
    Code.FACT_CONTRADICTED: (
        "The answer gives {s} as {0}, and the latest fact is {1}.",
        "it contradicts a recorded fact",
    ),
    Code.FACT_UNCHECKED: ("No tool gave the fact that the answer's {s} reports.", ""),
    Code.TOOL_NOT_RUN: ("These required tools did not run: {all}.", "a required tool did not run"),
    Code.CODE_UNMATCHED: (
        "The answer shows code that no tool was given: {all}.",
        "it shows code that was not run",
    ),
    Code.STEP_NOT_DONE: ("These declared steps were not done: {all}.", "a required step was not done"),
    Code.NEGATIVE_UNCOVERED: (
        "The answer says that none was found, but no search is known to have covered everything{left}.",
        "the search behind it is not known to be complete",
    ),
    Code.RULE_FAILED: ("The answer fails the rule {s}.", "it fails one of the service's rules"),
    Code.RULE_UNCHECKED: ("The rule {s} could not be applied to the answer.", ""),
    Code.VALUE_CONTRADICTED: ("The record contradicts {all}.", "the record contradicts {all}"),
    Code.VALUE_FROM_EARLIER_TURN: ("Only an earlier turn supports {all}, which may have changed since.", ""),
    Code.FAILURE_REPORTED: ("{s} failed, and the answer reports a failure.", ""),
}
_WORDS = {
    Word.TOOL: (
        Code.DECLARED_ABSENT,
        Code.COVERAGE_GAP,
        Code.CALL_FAILED,
        Code.FAILURE_REPORTED,
        Code.PERIOD_NOT_HELD,
    ),
    Word.PERSON: (Code.CALL_APPROVED, Code.CALL_DECLINED, Code.ARGUMENT_ANSWERED),
    Word.MODEL: (Code.JUDGE_OBJECTED,),
}
_OPENINGS = {
    AnswerStanding.ASK: "This is waiting for a person",
    AnswerStanding.NOT_SURE: "This answer may not be reliable",
    AnswerStanding.KNOWN: "This answer passed the rules that were set for it",
    AnswerStanding.CONSISTENT: "This answer passed the checks that could be made, which is not verification",
    AnswerStanding.NOT_ASSESSED: "Nothing in this answer could be confirmed from the record",
}
ACTIONS = {
    AnswerAction.DELIVER: "delivered",
    AnswerAction.REVISE: "sent back for revision",
    AnswerAction.REFUSE: "refused",
    AnswerAction.WITHHOLD: "withheld",
}
_IN_LINE = 3


@dataclass(frozen=True, slots=True)
class StatedReason:
    """What a check found."""

    check: CheckName
    code: Code
    # The tool, rule or fact that it is about.
    subject: str
    values: tuple[str, ...]
    # The indexes of the events behind it.
    events: tuple[int, ...]
    sentence: str


def stated(reasons: Iterable[Reason], values: Sequence[Finding] = ()) -> tuple[StatedReason, ...]:
    return tuple(
        StatedReason(r.check, r.code, r.subject, r.values, r.events, sentence(r, values)) for r in reasons
    )


def dispositions(verdict: Checked) -> dict[CheckName, Disposition]:
    return {check: verdict.disposition(check) for check in CheckName}


def sentence(reason: Reason, values: Sequence[Finding] = ()) -> str:
    """`values` are those of the answer that the reason is about, if it is about one."""
    if reason.code is Code.VALUE_CONTRADICTED and values:
        return " ".join(findings.contradictions(values))
    reason, deeds = _apart(reason, values)
    said = (
        [_filled(_TEMPLATES[reason.code][0], reason, len(reason.values))]
        if reason.values or not deeds
        else []
    )
    if deeds:
        said.append(f"The answer says {listed(deeds)}, but no successful call could have done that.")
    return " ".join(said)


def _apart(reason: Reason, values: Sequence[Finding]) -> tuple[Reason, list[str]]:
    """The reason, with its values as a sentence names them, and apart from it the actions not done."""
    if reason.check is not CheckName.VALUES or not values:
        return reason, []
    unread = "the rest of the answer" if values[-1].end else "the answer"
    names = {each.text: findings.named(each) for each in values} | {"": unread}
    unsupported = findings.with_status(values, ValueStatus.UNSUPPORTED)
    undone = [
        f.text for f in unsupported if f.kind is ValueKind.ACTION and reason.code is Code.VALUE_UNSUPPORTED
    ]
    rest = tuple(names.get(each, each) for each in reason.values if each not in undone)
    return reason.model_copy(update={"values": rest}), [names[each] for each in undone]


def word_of(reason: Reason) -> Word:
    return next((word for word, codes in _WORDS.items() if reason.code in codes), Word.CODE)


def listed(items: Sequence[str], most: int | None = None) -> str:
    if most is not None and len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def _filled(template: str, reason: Reason, most: int) -> str:
    values = reason.values
    return template.format(
        *values[:2],
        "",
        "",
        s=reason.subject,
        all=listed(values, most),
        more=f": {'; '.join(value.rstrip('.') for value in values)}" if values else "",
        left=f" (left out: {listed(values)})" if values else "",
        rule=f" ({': '.join(value.rstrip('.') for value in values)})" if values else "",
    )


def standing_line(verdict: AnswerVerdict) -> str:
    """One plain sentence for the end user. Of an answer that is not delivered, it repeats nothing."""
    stopped = verdict.action != AnswerAction.DELIVER and not verdict.retrospective
    if stopped:
        redone = verdict.action == AnswerAction.REVISE
        line = f"This answer was {'sent back' if redone else 'withheld'}, as it did not pass its checks"
    else:
        line = _OPENINGS[verdict.standing]
        # As a note, an unchecked value is told below, by the check that could not run.
        noted = (note for note in verdict.notes if note.code is not Code.VALUE_UNCHECKED)
        reasons, notes = _clauses(verdict.reasons, verdict.values), _clauses(noted, verdict.values)
        if len(reasons) > _IN_LINE:
            reasons[_IN_LINE:] = ["there is more in its account"]
        line += f": {'; '.join(reasons)}" if reasons else ""
        line += "".join(f"; {note}" for note in notes if note not in reasons)
        part = verdict.compared
        if part and 0 < part.statements < part.of and verdict.standing is AnswerStanding.CONSISTENT:
            line += f"; only {findings.extent(part)}"
        if verdict.would:
            line += f"; it would have been {ACTIONS[verdict.would]} had it not been shown as it was written"
    if verdict.unreachable:
        names = [check.replace("-", " ") if check != "check-in" else check for check in verdict.unreachable]
        line += f"; the {listed(names)} check{'s' if len(names) > 1 else ''} could not run"
    return " ".join(line.split()) + "."


def _clauses(reasons: Iterable[Reason], values: Sequence[Finding]) -> list[str]:
    clauses = []
    for whole in reasons:
        reason, deeds = _apart(whole, values)
        if reason.code is Code.VALUE_CONTRADICTED:
            against = map(findings.held_for_user, findings.with_status(values, ValueStatus.CONTRADICTED))
            reason = reason.model_copy(update={"values": tuple(dict.fromkeys(against))})
        if reason.values or not deeds:
            clauses.append(_filled(_TEMPLATES[reason.code][1], reason, _IN_LINE))
        if deeds:
            clauses.append(f"it says {listed(deeds, _IN_LINE)}, but the record shows no such action")
    return list(dict.fromkeys(filter(None, clauses)))


def detail(verdict: Verdict) -> str:
    """A verdict's line in a listing: its own, what the record holds, and what the rules would have done."""
    parts = [verdict.detail]
    if isinstance(verdict, AnswerVerdict | QuoteVerdict):
        parts += map(findings.held, findings.with_status(verdict.values, ValueStatus.CONTRADICTED))
    if isinstance(verdict, AnswerVerdict) and verdict.would:
        parts.append(f"streamed, or it would have been {ACTIONS[verdict.would]}")
    return "; ".join(filter(None, dict.fromkeys(parts)))


def correction(verdict: AnswerVerdict) -> str | None:
    """What to tell the model, if it is to revise."""
    if verdict.action != AnswerAction.REVISE:
        return None
    faults = " ".join(sentence(r, verdict.values) for r in verdict.reasons if r.check in verdict.revise)
    return (
        f"{CORRECTION}Your answer was not delivered. {faults} Call a tool if you need to, then answer again"
        " from what the tools and the user have said, and say what you could not establish."
    )


def call_message(verdict: CallVerdict) -> str | None:
    """What to tell the model in place of a result, if the call does not run."""
    if verdict.action == CallAction.RUN:
        return None
    opening = "The call was not run." if verdict.action == CallAction.REJECT else "The call has not run yet."
    causes = (reason for reason in verdict.reasons if reason.check != CheckName.MADE_UP_ARGUMENT)
    return " ".join([opening, *map(sentence, causes)])
