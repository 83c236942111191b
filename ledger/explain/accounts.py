"""The account of an answer: what was asked, checked, not checked and found, and on whose word.

It is made from a run's recorded events and verdicts alone, by the templates of `reasons.TEMPLATES`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ledger.explain import findings, reasons
from ledger.explain.decisions import ATTRIBUTED, attribution
from ledger.explain.reasons import ACTIONS, TEMPLATES, StatedReason, Word, listed
from projections.events.base import Body, Event
from projections.events.conversation import GapNoted, MessageRecorded, ResultServed, Role
from projections.events.quotes import Finding, ValueStatus
from projections.events.runs import RunOpened
from projections.events.standing import (
    CORRECTION,
    AnswerAction,
    AnswerJudged,
    AnswerServed,
    AnswerStanding,
    AnswerVerdict,
    Applies,
    CallRequested,
    CheckName,
    Compared,
    DecisionRecorded,
    Disposition,
    FindingFiled,
    ResultJudged,
    RulesVerdict,
    StepRecorded,
)
from projections.standing.v1 import NO_MARKS, read_marks, shown

_COMPARES = {
    CheckName.SCHEMA: "each call's arguments with its tool's schema",
    CheckName.PERMISSION: "each call with the policy",
    CheckName.CHECK_IN: "each call with the rules on approval",
    CheckName.ASK_OR_ASSUME: "each call with the rules on missing arguments",
    CheckName.ARGUMENT_SOURCE: "arguments with the sources that the model cited",
    CheckName.MADE_UP_ARGUMENT: "identifiers passed to tools with what the model had been shown",
    CheckName.DECLARED_LIMITS: "results with the limits that their tools declared",
    CheckName.EMPTY_OR_FAILED: "each call with whether it gave a full result",
    CheckName.PERIOD: "the period asked for with the period held",
    CheckName.COLUMNS: "rows with their declared columns",
    CheckName.CONFLICT: "the facts that the model relied on with other readings of them",
    CheckName.JUDGE: "results with a classifier's view of them",
    CheckName.SHAPE: "the answer with its schema",
    CheckName.VALUES: "the answer's figures, dates and identifiers with the evidence",
    CheckName.CLAIMS: "the attached claims with the figures that they name",
    CheckName.CONTRADICTION: "the answer's fields with the facts that they report",
    CheckName.DID_IT_RUN: "the required tools with those that ran",
    CheckName.CODE_SHOWN: "code in the answer with the code that tools were given",
    CheckName.STEPS: "the declared steps with those done",
    CheckName.NEGATIVE_CLAIM: "a report of finding nothing with what the search covered",
    CheckName.OWN_RULE: "the answer with the run's own rules",
}
# For the checks whose own names do not say what they are about.
_SUBJECTS = {
    CheckName.SCHEMA: "the form of calls",
    CheckName.CHECK_IN: "approvals",
    CheckName.ASK_OR_ASSUME: "missing details",
    CheckName.ARGUMENT_SOURCE: "the sources of details",
    CheckName.MADE_UP_ARGUMENT: "invented identifiers",
    CheckName.DECLARED_LIMITS: "the limits of searches",
    CheckName.EMPTY_OR_FAILED: "empty or failed results",
    CheckName.JUDGE: "classifiers",
    CheckName.SHAPE: "the form of the answer",
    CheckName.DID_IT_RUN: "required tools",
    CheckName.CODE_SHOWN: "code in the answer",
    CheckName.NEGATIVE_CLAIM: "reports of finding nothing",
    CheckName.OWN_RULE: "the run's own rules",
}
_VIEWS = {True: "passed", False: "failed", None: "gave no view of"}
# Of a turn with more than this to tell, an account gives the latest part.
_MAX_DONE = 200


@dataclass(frozen=True, slots=True)
class Statement:
    """Its text may hold recorded text, which is not escaped."""

    text: str
    rests_on: Word
    events: tuple[int, ...] = ()


_SUB_AGENT = Statement("A sub-agent's answer reaches no user, so only its values are checked.", Word.CODE)


@dataclass(frozen=True, slots=True)
class Account:
    # The index of the answer, and its time and text.
    index: int
    time: str
    text: str
    standing: AnswerStanding
    action: AnswerAction
    line: str
    reasons: tuple[StatedReason, ...]
    asked: tuple[Statement, ...]
    rules: tuple[Statement, ...]
    done: tuple[Statement, ...]
    checked: tuple[Statement, ...]
    not_checked: tuple[Statement, ...]
    found: tuple[Statement, ...]
    templates: str = TEMPLATES
    # The sub-agent whose answer it is. None for an answer to the user.
    scope: str | None = None
    # As in an `Answer`.
    compared: Compared | None = None
    would: AnswerAction | None = None
    # The second opinions that were filed on it. They are no part of its standing.
    opinions: tuple[Statement, ...] = ()


@dataclass
class _Story:
    """What has been read of the run so far."""

    origin: list[Statement] = field(default_factory=list)
    asked: list[Statement] = field(default_factory=list)
    # What was done in this turn, each with the scope that it was done in.
    done: list[tuple[str | None, Statement]] = field(default_factory=list)
    # The latest prompt of each sub-agent.
    prompts: dict[str, Statement] = field(default_factory=dict)
    # The index of each declaration that changed the rules.
    declared: list[int] = field(default_factory=list)
    # On whose word each piece of evidence rests.
    evidence: dict[int, Word] = field(default_factory=dict)
    revising: bool = False


def accounts(events: Iterable[Event[Body]]) -> Iterator[Account]:
    """One for each answer, given all of a run's events in order, verdicts included."""
    story, answer, told = _Story(), None, dict[int, Account]()
    for event in events:
        index, body = event.index, event.body
        if isinstance(body, AnswerServed):
            answer = Event(index, event.time, body)
        elif isinstance(body, AnswerVerdict) and answer and answer.index == body.of:
            told[answer.index] = _account(story, answer, body)
            _answered(story, answer.body.scope, body)
        elif isinstance(body, AnswerJudged) and (judged := told.get(body.answer)):
            told[body.answer] = replace(
                judged, opinions=(*judged.opinions, *_opinion(index, body, judged.text))
            )
        else:
            _read(story, index, body)
    yield from told.values()


def _answered(story: _Story, scope: str | None, verdict: AnswerVerdict) -> None:
    if scope is not None:
        text = f"The sub-agent {scope} answered, with the standing {verdict.standing}."
        story.done.append((scope, Statement(text, Word.CODE, (verdict.of,))))
        return
    story.revising = verdict.action is AnswerAction.REVISE
    if verdict.action is not AnswerAction.DELIVER and not verdict.retrospective:
        text = f"An earlier answer was {ACTIONS[verdict.action]}."
        story.done.append((None, Statement(text, Word.CODE, (verdict.of,))))


def _opinion(index: int, body: AnswerJudged, answer: str) -> Iterator[Statement]:
    text = f"{body.by} {_VIEWS[body.passed]} the answer. That is asserted, and does not move the standing."
    yield Statement(text + _noting(body.note), Word.MODEL, (index,))
    for span in body.spans:
        text = f"{body.by} objects to “{answer[span.start : span.end]}”."
        yield Statement(text + _noting(span.note), Word.MODEL, (index,))


def _read(story: _Story, index: int, body: Body) -> None:
    scope: str | None = getattr(body, "scope", None)
    if isinstance(body, RunOpened) and body.imported:
        text = "The run was imported, so its signatures date from the import and not from the conversation."
        story.origin.append(Statement(text, Word.CODE, (index,)))
    elif isinstance(body, RulesVerdict) and body.applies is not Applies.UNCHANGED:
        story.declared.append(body.of)
    elif isinstance(body, MessageRecorded) and scope is not None:
        if body.role is Role.USER:
            story.prompts[scope] = Statement(body.text, Word.MODEL, (index,))
            text = f"The model gave the sub-agent {scope} a prompt, which is not evidence."
            story.done.append((scope.rpartition("/")[0] or None, Statement(text, Word.MODEL, (index,))))
    elif isinstance(body, MessageRecorded):
        if body.role is Role.USER and not (story.revising and body.text.startswith(CORRECTION)):
            story.asked, story.done = [Statement(body.text, Word.PERSON, (index,))], []
            story.revising = False
    else:
        where = "" if scope is None else f"In the sub-agent {scope}: "
        story.done += [(scope, Statement(where + text, word, (index,))) for word, text in _happened(body)]
    if isinstance(body, ResultServed | MessageRecorded | DecisionRecorded):
        story.evidence[index] = Word.TOOL if isinstance(body, ResultServed) else Word.PERSON


def _happened(body: Body) -> Iterator[tuple[Word, str]]:
    match body:
        case CallRequested():
            why = f" Its reason: {body.why}" if body.why else ""
            yield Word.MODEL, f"The model asked to call {body.tool}.{why}"
        case ResultServed(from_scope=str(), failed=False):
            yield (
                Word.MODEL,
                f"{body.tool} gave the reply of the sub-agent {body.from_scope}, which is not evidence.",
            )
        case ResultServed():
            yield from _served(body)
        case DecisionRecorded():
            did = "declined" if not body.approved else "answered for" if body.answers else "approved"
            yield (
                Word.PERSON,
                f"{body.by} ({ATTRIBUTED[attribution(body)]}) {did} call {body.call}." + _noting(body.note),
            )
        case StepRecorded():
            yield Word.CODE, f"The step {body.name} {'failed' if body.failed else 'was done'}."
        case FindingFiled():
            yield Word.MODEL, f"The model filed a finding, which is not support: {body.text}"
        case ResultJudged():
            yield (
                Word.MODEL,
                f"The classifier {body.by} {_VIEWS[body.passed]} {body.receipt}." + _noting(body.note),
            )
        case GapNoted():
            yield Word.CODE, f"Content was not captured ({body.missing})." + _noting(body.detail)


def _noting(note: str) -> str:
    return f" Note: {note}" if note else ""


def _served(body: ResultServed) -> Iterator[tuple[Word, str]]:
    yield Word.TOOL, f"{body.tool} {'failed' if body.failed else 'gave a result'}."
    marks = read_marks(body.marks) or NO_MARKS
    for fact in marks.facts:
        source = f", from {fact.provenance}" if fact.provenance else ""
        yield (
            Word.TOOL,
            f"{body.tool} says that {fact.field} of {fact.entity} is {shown(fact.value)}{source}.",
        )
    if marks.coverage.checked:
        yield Word.TOOL, f"{body.tool} says that it checked {listed(marks.coverage.checked)}."
    if marks.held:
        yield Word.TOOL, f"{body.tool} says that it holds {marks.held.text}."


def _account(story: _Story, answer: Event[AnswerServed], verdict: AnswerVerdict) -> Account:
    scope = answer.body.scope
    done = [each for where, each in story.done if scope is None or f"{where or ''}/".startswith(f"{scope}/")]
    if (over := len(done) - _MAX_DONE) > 0:
        done[:over] = [Statement(f"{over} earlier items are left out.", Word.CODE)]
    asked = story.asked if scope is None else [story.prompts[scope]] if scope in story.prompts else []
    found = [
        *(
            Statement(reasons.sentence(r, verdict.values), reasons.word_of(r), r.events)
            for r in verdict.reasons + verdict.notes
        ),
        *dict.fromkeys(filter(None, (_value(finding, story) for finding in verdict.values))),
        *_callbacks(answer),
        _action(answer, verdict),
    ]
    return Account(
        index=answer.index,
        time=answer.time,
        text=answer.body.text,
        standing=verdict.standing,
        action=verdict.action,
        line=reasons.standing_line(verdict),
        reasons=reasons.stated(verdict.reasons, verdict.values),
        asked=tuple(asked),
        rules=(*story.origin, *(_rules(story, verdict) if scope is None else [_SUB_AGENT])),
        done=tuple(done),
        checked=tuple(_checked(verdict)),
        not_checked=tuple(_not_checked(verdict)),
        found=tuple(found),
        scope=scope,
        compared=verdict.compared,
        would=verdict.would,
    )


def _rules(story: _Story, verdict: AnswerVerdict) -> Iterator[Statement]:
    under = -1 if verdict.under is None else verdict.under
    earlier = tuple(index for index in story.declared if index < under)
    later = tuple(index for index in story.declared if index > under)
    if verdict.under is None:
        yield Statement("No rules were in force.", Word.CODE)
    elif verdict.retrospective:
        yield Statement(
            "The rules are retrospective: they were applied after the fact.", Word.PERSON, (under,)
        )
    else:
        yield Statement("The rules were declared before any work of this turn.", Word.PERSON, (under,))
    if earlier:
        yield Statement("They were changed during the run, and replace earlier ones.", Word.PERSON, earlier)
    if later:
        yield Statement("Other rules were declared, which apply from the next turn.", Word.PERSON, later)


def _checked(verdict: AnswerVerdict) -> Iterator[Statement]:
    for check, disposition in reasons.dispositions(verdict).items():
        if disposition in (Disposition.PASS, Disposition.FAIL):
            result = "Passed" if disposition is Disposition.PASS else "Failed"
            word = Word.MODEL if check is CheckName.JUDGE else Word.CODE
            yield Statement(f"{result}: {check}, which compares {_COMPARES[check]}.", word)
    if verdict.compared and verdict.compared.statements:
        yield Statement(f"{findings.extent(verdict.compared)}.", Word.CODE)


def _not_checked(verdict: AnswerVerdict) -> Iterator[Statement]:
    for check in verdict.unreachable:
        yield Statement(f"Could not run: {check}, which compares {_COMPARES[check]}.", Word.CODE)
    if verdict.compared and not verdict.compared.statements:
        yield Statement(f"{findings.extent(verdict.compared)}.", Word.CODE)
    idle = [check for check in CheckName if verdict.disposition(check) is Disposition.NOT_APPLICABLE]
    if subjects := [_SUBJECTS.get(check, check) for check in idle]:
        yield Statement(
            f"Not declared, or with nothing to compare: {listed(subjects)}.",
            Word.CODE,
        )
    yield Statement("Whether the answer is true. Real values can be put into a wrong statement.", Word.CODE)


def _value(finding: Finding, story: _Story) -> Statement | None:
    if (text := findings.account_of(finding)) is None:
        return None
    if finding.source is None:
        return Statement(text, Word.CODE)
    echoed = finding.status is ValueStatus.ECHOED
    word = Word.MODEL if echoed else story.evidence.get(finding.source.event, Word.CODE)
    return Statement(text, word, tuple(dict.fromkeys(at.event for at in (finding.source, *finding.ties))))


def _callbacks(answer: Event[AnswerServed]) -> Iterator[Statement]:
    for each in answer.body.callbacks:
        text = f"The callback {each.rule} {_VIEWS[each.passed]} the answer. That is asserted, not recomputed."
        yield Statement(text + _noting(each.note), Word.CODE, (answer.index,))


def _action(answer: Event[AnswerServed], verdict: AnswerVerdict) -> Statement:
    action = ACTIONS[verdict.action]
    if answer.body.scope is not None:
        text = "The answer went to the agent that delegated, for which it is not evidence."
    elif answer.body.streamed:
        text = "The answer was streamed, so it reached the user before it was checked."
        text += f" Otherwise it would have been {ACTIONS[verdict.would]}." if verdict.would else ""
    elif verdict.retrospective:
        text = f"Under these rules the answer would have been {action}."
    else:
        text = f"The answer was to be {action}."
    return Statement(text, Word.CODE, (answer.index,))
