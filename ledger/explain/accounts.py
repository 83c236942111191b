"""The account of an answer: what was asked, checked, not checked and found, and on whose word.

It is made from a run's recorded events and verdicts alone, by the templates of `reasons.TEMPLATES`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ledger.explain import reasons
from ledger.explain.reasons import TEMPLATES, StatedReason, Word, listed
from projections.events.base import Body, Event
from projections.events.conversation import GapNoted, MessageRecorded, ResultServed, Role
from projections.events.quotes import Finding, ValueStatus
from projections.events.runs import RunOpened
from projections.events.standing import (
    CORRECTION,
    AnswerAction,
    AnswerServed,
    AnswerStanding,
    AnswerVerdict,
    Applies,
    CallRequested,
    CheckName,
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
_VALUES = {
    ValueStatus.QUOTED: "{text} is in event {event}.",
    ValueStatus.ROUNDED: "{text} rounds a figure in event {event}.",
    ValueStatus.DERIVED: "{text} follows from {formula}.",
    ValueStatus.ECHOED: "{text} is only in event {event}, which repeats the model.",
}
_ACTIONS = {
    AnswerAction.DELIVER: "delivered",
    AnswerAction.REVISE: "sent back for revision",
    AnswerAction.REFUSE: "refused",
    AnswerAction.WITHHOLD: "withheld",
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


@dataclass
class _Story:
    """What has been read of the run so far."""

    origin: list[Statement] = field(default_factory=list)
    asked: list[Statement] = field(default_factory=list)
    done: list[Statement] = field(default_factory=list)
    # The index of each declaration that changed the rules.
    declared: list[int] = field(default_factory=list)
    # On whose word each piece of evidence rests.
    evidence: dict[int, Word] = field(default_factory=dict)
    revising: bool = False


def accounts(events: Iterable[Event[Body]]) -> Iterator[Account]:
    """One for each answer, given all of a run's events in order, verdicts included."""
    story, answer = _Story(), None
    for event in events:
        index, body = event.index, event.body
        if isinstance(body, AnswerServed):
            answer = Event(index, event.time, body)
        elif isinstance(body, AnswerVerdict) and answer and answer.index == body.of:
            yield _account(story, answer, body)
            story.revising = body.action is AnswerAction.REVISE
            if body.action is not AnswerAction.DELIVER and not body.retrospective:
                text = f"An earlier answer was {_ACTIONS[body.action]}."
                story.done.append(Statement(text, Word.CODE, (body.of,)))
        else:
            _read(story, index, body)


def _read(story: _Story, index: int, body: Body) -> None:
    if isinstance(body, RunOpened) and body.imported:
        text = "The run was imported, so its signatures date from the import and not from the conversation."
        story.origin.append(Statement(text, Word.CODE, (index,)))
    elif isinstance(body, RulesVerdict) and body.applies is not Applies.UNCHANGED:
        story.declared.append(body.of)
    elif isinstance(body, MessageRecorded):
        if body.role is Role.USER and not (story.revising and body.text.startswith(CORRECTION)):
            story.asked, story.done = [Statement(body.text, Word.PERSON, (index,))], []
            story.revising = False
    else:
        story.done += [Statement(text, word, (index,)) for word, text in _happened(body)]
    if isinstance(body, ResultServed | MessageRecorded | DecisionRecorded):
        story.evidence[index] = Word.TOOL if isinstance(body, ResultServed) else Word.PERSON


def _happened(body: Body) -> Iterator[tuple[Word, str]]:
    match body:
        case CallRequested():
            why = f" Its reason: {body.why}" if body.why else ""
            yield Word.MODEL, f"The model asked to call {body.tool}.{why}"
        case ResultServed():
            yield from _served(body)
        case DecisionRecorded():
            did = "declined" if not body.approved else "answered for" if body.answers else "approved"
            yield Word.PERSON, f"{body.by} {did} call {body.call}." + _noting(body.note)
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
    done = story.done[-_MAX_DONE:]
    if len(story.done) > _MAX_DONE:
        done.insert(0, Statement(f"{len(story.done) - _MAX_DONE} earlier items are left out.", Word.CODE))
    found = [
        *(
            Statement(reasons.sentence(r), reasons.word_of(r), r.events)
            for r in verdict.reasons + verdict.notes
        ),
        *dict.fromkeys(_value(finding, story) for finding in verdict.values if finding.status in _VALUES),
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
        reasons=reasons.stated(verdict.reasons),
        asked=tuple(story.asked),
        rules=(*story.origin, *_rules(story, verdict)),
        done=tuple(done),
        checked=tuple(_checked(verdict)),
        not_checked=tuple(_not_checked(verdict)),
        found=tuple(found),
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


def _not_checked(verdict: AnswerVerdict) -> Iterator[Statement]:
    for check in verdict.unreachable:
        yield Statement(f"Could not run: {check}, which compares {_COMPARES[check]}.", Word.CODE)
    idle = [check for check in CheckName if verdict.disposition(check) is Disposition.NOT_APPLICABLE]
    if idle:
        yield Statement(f"Not declared, or with nothing to compare: {listed(idle)}.", Word.CODE)
    yield Statement("Whether the answer is true. Real values can be put into a wrong statement.", Word.CODE)


def _value(finding: Finding, story: _Story) -> Statement:
    event = finding.source.event if finding.source else None
    text = _VALUES[finding.status].format(text=finding.text, event=event, formula=finding.formula)
    if event is None:
        return Statement(text, Word.CODE)
    echoed = finding.status is ValueStatus.ECHOED
    return Statement(text, Word.MODEL if echoed else story.evidence.get(event, Word.CODE), (event,))


def _callbacks(answer: Event[AnswerServed]) -> Iterator[Statement]:
    for each in answer.body.callbacks:
        text = f"The callback {each.rule} {_VIEWS[each.passed]} the answer. That is asserted, not recomputed."
        yield Statement(text + _noting(each.note), Word.CODE, (answer.index,))


def _action(answer: Event[AnswerServed], verdict: AnswerVerdict) -> Statement:
    action = _ACTIONS[verdict.action]
    if answer.body.streamed:
        text = "The answer was streamed, so it reached the user before it was checked."
    elif verdict.retrospective:
        text = f"Under these rules the answer would have been {action}."
    else:
        text = f"The answer was to be {action}."
    return Statement(text, Word.CODE, (answer.index,))
