"""An answer with its standing, as callers are given it."""

from dataclasses import dataclass

from ledger.errors import CheckFailedError
from ledger.explain import reasons
from ledger.explain.reasons import StatedReason
from projections.events.claims import Ruling
from projections.events.quotes import Finding
from projections.events.standing import AnswerAction, AnswerStanding, AnswerVerdict, CheckName, Disposition


@dataclass(frozen=True)
class Answer:
    index: int
    standing: AnswerStanding
    action: AnswerAction
    # Whether a person should look at it.
    adverse: bool
    # What may be shown to the user. None unless the action is `deliver`.
    text: str | None
    # One plain sentence for the user.
    line: str
    # What to tell the model. None unless the action is `revise`.
    correction: str | None
    reasons: tuple[StatedReason, ...]
    # Found and disclosed, but without effect on the standing.
    notes: tuple[StatedReason, ...]
    values: tuple[Finding, ...]
    claims: tuple[Ruling, ...]
    checks: dict[CheckName, Disposition]
    # It rests on a callback, which replay cannot redo.
    asserted: bool


class AnswerBlockedError(CheckFailedError):
    """The rules refuse or withhold an answer. It has been recorded, and `answer` is the verdict."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer)
        self.answer = answer

    def __str__(self) -> str:
        done = "refused" if self.answer.action is AnswerAction.REFUSE else "withheld"
        causes = (reason.sentence for reason in self.answer.reasons or self.answer.notes)
        return " ".join([f"Answer {self.answer.index} was {done}.", *causes])


def answer_of(text: str, verdict: AnswerVerdict) -> Answer:
    return Answer(
        index=verdict.of,
        standing=verdict.standing,
        action=verdict.action,
        adverse=verdict.adverse,
        text=text if verdict.action is AnswerAction.DELIVER else None,
        line=reasons.standing_line(verdict),
        correction=reasons.correction(verdict),
        reasons=reasons.stated(verdict.reasons),
        notes=reasons.stated(verdict.notes),
        values=verdict.values,
        claims=verdict.claims,
        checks=reasons.dispositions(verdict),
        asserted=verdict.asserted,
    )
