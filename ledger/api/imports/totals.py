"""Adds up what each commit of an import did."""

from collections import Counter
from dataclasses import dataclass, field

from ledger.api.imports.report import BrokenRecord, FlaggedAnswer, ImportReport
from ledger.explain import reasons
from ledger.importers.item_events import Written
from projections.events.conversation import GapNoted, MessageRecorded, ResultServed
from projections.events.quotes import flagged
from projections.events.standing import AnswerServed, AnswerVerdict, CallRequested, CheckName
from projections.events.traces import SpanReceived

_CONTEXT = 40


@dataclass
class Totals:
    """An `ImportReport` in the making."""

    runs: set[str] = field(default_factory=set)
    outcomes: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    standings: Counter[str] = field(default_factory=Counter)
    formats: Counter[str] = field(default_factory=Counter)
    gaps: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    unsupported: list[FlaggedAnswer] = field(default_factory=list)
    misread: dict[str, None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    answers: dict[str, int | None] = field(default_factory=dict)

    def add(self, written: Written) -> None:
        if written.run:
            most, other = written.answers, self.answers.get(written.run, 0)
            self.answers[written.run] = None if most is None or other is None else max(most, other)
        if written.misread:
            self.misread.update(dict.fromkeys(written.misread))
        elif written.name is None:
            self.outcomes["erased" if written.erased else "unchanged"] += 1
        elif written.name not in self.runs:
            self.runs.add(written.name)
            self.outcomes["runs" if written.opened else "extended"] += 1
        if written.name and any(isinstance(each.event.body, AnswerServed) for each in written.events):
            self.unanswered.discard(written.name)
        elif written.name and written.opened:
            self.unanswered.add(written.name)
        self.skipped += written.skipped
        for recorded in written.events:
            body, verdict = recorded.event.body, recorded.verdict and recorded.verdict.body
            self.events[body.TYPE] += 1
            if isinstance(body, GapNoted):
                self.gaps[body.detail] += 1
            elif isinstance(body, AnswerServed) and isinstance(verdict, AnswerVerdict):
                self.standings[verdict.standing.value] += 1
                self.outcomes["sub-agent answers"] += body.scope is not None
                if flagged(verdict.values):
                    self.unsupported.append(_flagged(written.name or recorded.run, body, verdict))

    def report(self, broken: tuple[BrokenRecord, ...] = ()) -> ImportReport:
        return ImportReport(
            runs=self.outcomes["runs"],
            messages=self.events[MessageRecorded.TYPE],
            calls=self.events[CallRequested.TYPE],
            results=self.events[ResultServed.TYPE],
            answers=self.events[AnswerServed.TYPE],
            spans=self.events[SpanReceived.TYPE],
            extended=self.outcomes["extended"],
            unchanged=self.outcomes["unchanged"],
            erased=self.outcomes["erased"],
            standings=dict(self.standings.most_common()),
            unsupported=tuple(self.unsupported),
            formats=dict(self.formats),
            gaps=dict(self.gaps),
            skipped=dict(+self.skipped),
            broken=broken,
            misread=tuple(self.misread),
            unanswered=len(self.unanswered),
            sub_agent_answers=self.outcomes["sub-agent answers"],
            _covered=self.answers,
        )


def _flagged(run: str, answer: AnswerServed, verdict: AnswerVerdict) -> FlaggedAnswer:
    said = (reasons.sentence(r, verdict.values) for r in verdict.reasons if r.check is CheckName.VALUES)
    values, context = flagged(verdict.values), _context(answer.text, verdict)
    return FlaggedAnswer(run, verdict.of, verdict.standing.value, values, context, tuple(said), answer.scope)


def _context(text: str, verdict: AnswerVerdict) -> str:
    value = next(each for each in verdict.values if each.status.flagged)
    start, end = max(value.start - _CONTEXT, 0), value.end + _CONTEXT
    before, after = text[start : value.start], text[value.end : end]
    before = "…" + before.split(" ", 1)[-1] if start else before
    after = after.rsplit(" ", 1)[0] + "…" if end < len(text) else after
    return " ".join((before + value.text + after).split())
