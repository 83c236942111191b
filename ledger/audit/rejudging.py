"""Folds recorded inputs under today's rule versions, or other declared rules, and compares verdicts.

Under other rules, schemas are applied again. A decision on a call that would not have waited is counted and
passed over, and a callback that was not run at the time is `unreachable`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ledger.audit.contents import VerifiedRow, body_of
from ledger.rules.bodies import answer_served, call_requested
from ledger.store.bodies import sound_body
from projections import versions
from projections.events.base import Body, Event, Verdict
from projections.events.runs import HAPPENED, RunOpened, VersionsRaised, labels_among
from projections.events.standing import (
    AnswerServed,
    AnswerVerdict,
    CallRequested,
    DecisionRecorded,
    RulesDeclared,
)
from projections.fold import Fold
from projections.history import ListHistory
from projections.ruleset import Refused

# Each run has a value of its own for these, so a total by them would only list the runs.
_UNCOUNTED = {HAPPENED, "id", "thread", "subject", "replaces", "replaced_by", "overlaps"}


@dataclass(frozen=True)
class Gist:
    """What a verdict comes to. Two that agree in this differ only in version, or in where they point."""

    outcome: str
    adverse: bool
    reasons: tuple[str, ...]
    # The values that it holds against the answer.
    values: tuple[str, ...]
    # The checks that could not be made.
    unreachable: tuple[str, ...]


def _gist_of(verdict: Verdict) -> Gist:
    reasons = [each.code for each in getattr(verdict, "reasons", ())]
    reasons += [each.type for each in getattr(verdict, "deviations", ())]
    values = (each.text for each in getattr(verdict, "values", ()) if each.status.flagged)
    return Gist(
        str(verdict.outcome),
        verdict.adverse,
        tuple(sorted(map(str, set(reasons)))),
        tuple(dict.fromkeys(values)),
        tuple(map(str, getattr(verdict, "unreachable", ()))),
    )


@dataclass(frozen=True)
class Change:
    # The index of the input.
    index: int
    run: str
    run_name: str
    kind: str
    # None where the one set of rules gives no verdict.
    before: Gist | None
    after: Gist | None


@dataclass
class Tally:
    runs: int = 0
    verdicts: int = 0
    changes: list[Change] = field(default_factory=list)
    # For each reason, and each KEY=VALUE: how many verdicts gain and lose it, or gain and lose their flag.
    by_reason: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_label: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    lapsed_decisions: int = 0
    refused: list[str] = field(default_factory=list)
    answers: list[tuple[str, AnswerVerdict]] = field(default_factory=list)


def rejudge_run(rows: Iterable[VerifiedRow], rules: str | None, tally: Tally) -> None:
    rows = list(rows)
    events = [Event(r.position, r.time, sound_body(r.type, body_of(r), f"Entry {r.position}")) for r in rows]
    opened, history = events[0].body, ListHistory()
    assert isinstance(opened, RunOpened)
    recorded = {each.body.of: each.body for each in events if isinstance(each.body, Verdict)}
    labels = labels_among(events)
    groups = {f"{key}={value}" for key in labels.keys() - _UNCOUNTED for value in labels[key]}
    fold = Fold(rows[0].run, history)
    tally.runs += 1
    for event in _inputs(events, rules):
        try:
            verdict = fold.step(event)
        except Refused as error:
            if isinstance(event.body, DecisionRecorded):
                tally.lapsed_decisions += 1
            else:
                tally.refused.append(
                    f"Event {event.index}, of the run {opened.name}, would be refused: {error}"
                )
            continue
        history.append(event)
        old = recorded.get(event.index)
        if isinstance(verdict, AnswerVerdict):
            tally.answers.append((opened.name, verdict))
        if (either := verdict or old) and not isinstance(event.body, RulesDeclared):
            tally.verdicts += 1
            before, after = (_gist_of(each) if each else None for each in (old, verdict))
            # A verdict that appears or goes, and objects to nothing, is no news.
            if before != after and ((before and after) or either.adverse):
                _count(tally, Change(event.index, fold.run, opened.name, either.kind, before, after), groups)


def _inputs(events: list[Event[Body]], rules: str | None) -> Iterator[Event[Body]]:
    first = events[0]
    # The opening moves back by one, to leave an index for the other rules.
    yield Event(first.index - 1, first.time, first.body.model_copy(update={"versions": versions.latest()}))
    if rules is not None:
        yield Event(first.index, first.time, RulesDeclared(rules=rules, retrospective=True))
    for event in events[1:]:
        body = event.body
        if isinstance(body, Verdict | VersionsRaised) or (
            rules is not None and isinstance(body, RulesDeclared)
        ):
            continue
        if rules is not None and isinstance(body, CallRequested):
            body = body.model_copy(
                update={"validated": call_requested(rules, body.tool, body.arguments).validated}
            )
        elif rules is not None and isinstance(body, AnswerServed):
            body = body.model_copy(update={"validated": answer_served(rules, body.text).validated})
        yield Event(event.index, event.time, body)


def _count(tally: Tally, change: Change, groups: set[str]) -> None:
    tally.changes.append(change)
    before, after = (set(each.reasons if each else ()) for each in (change.before, change.after))
    for reason in before ^ after:
        tally.by_reason[reason]["gained" if reason in after else "lost"] += 1
    was, now = (bool(each and each.adverse) for each in (change.before, change.after))
    for group in groups if was != now else ():
        tally.by_label[group]["gained" if now else "lost"] += 1
