"""Holding answers to the record."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ledger.api.content import as_content, as_json
from ledger.api.journal import Journal
from ledger.api.receipts import id_of
from ledger.api.standing.answers import Answer, AnswerBlockedError, answer_of
from ledger.api.standing.declarations import rules_in_force
from ledger.errors import InputError, LimitError
from ledger.explain.accounts import Account, accounts
from ledger.rules.bodies import answer_outcome
from projections import exactjson
from projections.entailment.v1 import OverLimit, submitted_claims
from projections.events.standing import (
    AnswerAction,
    AnswerServed,
    AnswerVerdict,
    AttachedClaims,
    CallbackOutcome,
)
from projections.standing.v1 import Rulebook, json_within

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
    book = rules_in_force(journal)
    body = AnswerServed(
        text=text,
        validated=answer_outcome(book, text),
        callbacks=_called(book, callbacks or {}, text),
        claims=attached,
        none_found=bool(none_found),
        streamed=bool(streamed),
    )
    return answer_of(text, journal.verdict_on(body, AnswerVerdict))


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
