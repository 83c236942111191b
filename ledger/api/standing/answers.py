"""Holding answers to the record, and their standing as callers are given it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ledger.api.content import as_content, as_json
from ledger.api.journal import Journal
from ledger.api.receipts import id_of
from ledger.api.standing.declarations import rules_in_force
from ledger.errors import CheckFailedError, InputError, LimitError
from ledger.explain import reasons
from ledger.explain.accounts import Account, accounts
from ledger.explain.reasons import StatedReason
from ledger.rules.bodies import answer_outcome
from projections import exactjson
from projections.entailment.v1 import OverLimit, submitted_claims
from projections.events.claims import Ruling
from projections.events.quotes import Finding, flagged
from projections.events.standing import (
    AnswerAction,
    AnswerServed,
    AnswerStanding,
    AnswerVerdict,
    AttachedClaims,
    CallbackOutcome,
    CheckName,
    Compared,
    Disposition,
)
from projections.standing.v1 import NO_RULES, Rulebook, json_within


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
    # The values that are unsupported or contradicted, as the answer spells them.
    unsupported: tuple[str, ...] = ()
    # How many of its statements had something to compare. None in a run that is held to standing/1.
    compared: Compared | None = None
    # What the rules would have done with a streamed answer, had the user not seen it already.
    would: AnswerAction | None = None
    # The sub-agent whose answer it is. None for an answer to the user.
    scope: str | None = None


class AnswerBlockedError(CheckFailedError):
    """The rules refuse or withhold an answer. It has been recorded, and `answer` is the verdict."""

    def __init__(self, answer: Answer) -> None:
        super().__init__(answer)
        self.answer = answer

    def __str__(self) -> str:
        done = "refused" if self.answer.action is AnswerAction.REFUSE else "withheld"
        causes = (reason.sentence for reason in self.answer.reasons or self.answer.notes)
        return " ".join([f"Answer {self.answer.index} was {done}.", *causes])


def answer_of(body: AnswerServed, verdict: AnswerVerdict) -> Answer:
    return Answer(
        index=verdict.of,
        standing=verdict.standing,
        action=verdict.action,
        adverse=verdict.adverse,
        text=body.text if verdict.action is AnswerAction.DELIVER else None,
        line=reasons.standing_line(verdict),
        correction=reasons.correction(verdict),
        reasons=reasons.stated(verdict.reasons, verdict.values),
        notes=reasons.stated(verdict.notes, verdict.values),
        values=verdict.values,
        claims=verdict.claims,
        checks=reasons.dispositions(verdict),
        asserted=verdict.asserted,
        unsupported=flagged(verdict.values),
        compared=verdict.compared,
        would=verdict.would,
        scope=body.scope,
    )


# By the name of an own rule: a function of the answer, or the outcome of one that was called elsewhere.
Callbacks: TypeAlias = Mapping[str, Callable[[Any], bool] | bool | None]


def judge(
    journal: Journal,
    answer: object,
    claims: object,
    callbacks: Callbacks | None,
    none_found: bool,
    streamed: bool,
) -> Answer:
    if answer is None:
        raise InputError("The answer is None. Give its text, or a structured value.")
    text, attached = as_content(answer, "answer"), _attached(claims)
    book = rules_for_answer(journal)
    body = AnswerServed(
        text=text,
        validated=answer_outcome(book, text),
        callbacks=_called(book, callbacks or {}, text),
        claims=attached,
        none_found=bool(none_found),
        streamed=bool(streamed),
        scope=journal.scope,
    )
    return answer_of(body, journal.verdict_on(body, AnswerVerdict))


def rules_for_answer(journal: Journal) -> Rulebook:
    """The schema, the own rules and the mode are for what the user is told, and not for a sub-agent."""
    return rules_in_force(journal) if journal.scope is None else NO_RULES


def unless_blocked(judged: Answer) -> Answer:
    if judged.action in (AnswerAction.REFUSE, AnswerAction.WITHHOLD):
        raise AnswerBlockedError(judged)
    return judged


def explain(journal: Journal) -> list[Account]:
    return journal.read(lambda history: list(accounts(history.events(None))))


def _attached(claims: object) -> tuple[AttachedClaims, ...]:
    if claims is None:
        return ()
    if isinstance(claims, str | bytes):
        _, value = as_json(claims, "claims")
        claims = (
            {key: exactjson.dumps(each) for key, each in value.items()} if isinstance(value, dict) else value
        )
    if not isinstance(claims, Mapping):
        raise InputError('Give the claims by receipt, as in {"r12-3fa9": [claim, ...]}.')
    attached = []
    for receipt, about in claims.items():
        attached.append(AttachedClaims(receipt=id_of(receipt), claims=as_json(about, "claims")[0]))
        try:
            submitted_claims(attached[-1].claims)
        except ValueError as error:
            kind = LimitError if isinstance(error, OverLimit) else InputError
            raise kind(f"The claims about {receipt}: {error}.") from None
    return tuple(attached)


def _called(book: Rulebook, callbacks: Callbacks, text: str) -> tuple[CallbackOutcome, ...]:
    """Only the rules in force are called, so that one set of callbacks serves through a change of rules."""
    if not isinstance(callbacks, Mapping):
        raise InputError('Give the callbacks by the name of their rule, as in {"in-stock": true}.')
    names = [rule.name for rule in book.own_rules if rule.claim is None and rule.name in callbacks]
    return tuple(_outcome(name, callbacks[name], text) for name in names)


def _outcome(rule: str, callback: object, text: str) -> CallbackOutcome:
    said = callback
    if callable(callback):
        from ledger.rules.schemas import python_value

        inner = json_within(text)
        try:
            said = callback(text if inner is None else python_value(exactjson.loads(inner)))
        except Exception as error:
            return CallbackOutcome(rule=rule, note=f"{type(error).__name__}: {error}"[:500])
    if isinstance(said, bool):
        return CallbackOutcome(rule=rule, passed=said)
    if inspect.iscoroutine(said):
        said.close()
    return CallbackOutcome(rule=rule, note=f"It gave a {type(said).__name__}, not true or false.")
