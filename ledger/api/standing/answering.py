"""Holding answers to the record."""

import inspect
from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine, Iterable, Mapping
from typing import TYPE_CHECKING, Any, overload

from ledger.api.content import as_content, as_json
from ledger.api.receipts import id_of
from ledger.api.standing.answers import Answer, AnswerBlockedError, Callbacks, Draft, answer_of
from ledger.api.standing.declarations import Declaring
from ledger.api.standing.streaming import AnswerStream
from ledger.errors import ConflictError, InputError, LimitError
from projections import exactjson
from projections.events.standing import (
    AnswerAction,
    AnswerServed,
    AnswerVerdict,
    AttachedClaims,
    CallbackOutcome,
)

if TYPE_CHECKING:
    from ledger.explain.accounts import Account
    from projections.standing.v1 import Rulebook

# More than any rules can ask for in one turn.
_MAX_DRAFTS = 16


class Answering(Declaring):
    def answer(
        self,
        answer: object,
        *,
        claims: object = None,
        callbacks: Callbacks | None = None,
        none_found: bool = False,
        streamed: bool = False,
        raises: bool = True,
    ) -> Answer:
        """Record an answer, which is prose, JSON text or a Python value, and give its standing.

        `claims` maps receipts to claims about them. `callbacks` has a function, or its outcome, for each own
        rule that is declared as a callback. `none_found` is the model's word that it reports finding nothing,
        and `streamed` says that the user already has the text.

        An answer that is refused or withheld is recorded, then raises AnswerBlockedError unless `raises` is
        false.
        """
        from ledger.rules.bodies import answer_outcome

        if answer is None:
            raise InputError("The answer is None. Give its text, or a structured value.")
        text, attached = as_content(answer, "answer"), _attached(claims)
        book = self._rules()
        body = AnswerServed(
            text=text,
            validated=answer_outcome(book, text),
            callbacks=_called(book, callbacks or {}, text),
            claims=attached,
            none_found=bool(none_found),
            streamed=bool(streamed),
        )
        (recorded,) = self._commit(body)
        assert recorded.verdict and isinstance(recorded.verdict.body, AnswerVerdict)
        judged = answer_of(text, recorded.verdict.body)
        if raises and judged.action in (AnswerAction.REFUSE, AnswerAction.WITHHOLD):
            raise AnswerBlockedError(judged)
        return judged

    def stream(
        self, chunks: Iterable[str] | AsyncIterable[str], *, callbacks: Callbacks | None = None
    ) -> AnswerStream:
        """Pass an answer on as it comes, with `for` or `async for`. Its standing is then in `.answer`.

        In mode `enforce`, or under an answer schema, nothing is passed on until the checks have let it.
        """

        def holds_back() -> bool:
            book = self._rules()
            return book.mode == "enforce" or book.schema is not None

        return AnswerStream(
            chunks,
            holds_back,
            lambda text, streamed: self.answer(text, callbacks=callbacks, streamed=streamed, raises=False),
        )

    @overload
    def drive(  # type: ignore[overload-overlap]
        self, model: Callable[[str | None], Awaitable[object]], *, callbacks: Callbacks | None = None
    ) -> Coroutine[Any, Any, Answer]: ...

    @overload
    def drive(
        self, model: Callable[[str | None], object], *, callbacks: Callbacks | None = None
    ) -> Answer: ...

    def drive(
        self, model: Callable[[str | None], object], *, callbacks: Callbacks | None = None
    ) -> Answer | Coroutine[Any, Any, Answer]:
        """Ask `model(None)` for an answer, then `model(correction)` for as long as the rules say to revise.

        Gives the answer that is delivered, or raises AnswerBlockedError. Await it if `model` is async.
        """

        def judge(reply: object, number: int) -> Answer:
            draft = reply if isinstance(reply, Draft) else Draft(reply)
            judged = self.answer(
                draft.answer, claims=draft.claims, none_found=draft.none_found, callbacks=callbacks
            )
            if judged.correction and number == _MAX_DRAFTS:
                raise ConflictError(
                    "Each revision began a new turn. Record the user's message before `drive`, not within it."
                )
            return judged

        async def awaited(reply: object) -> Answer:
            from asyncio import to_thread

            number = 1
            while True:
                judged = await to_thread(judge, await reply if inspect.isawaitable(reply) else reply, number)
                if judged.correction is None:
                    return judged
                reply, number = model(judged.correction), number + 1

        reply, number = model(None), 1
        if inspect.isawaitable(reply):
            return awaited(reply)
        while (judged := judge(reply, number)).correction:
            reply, number = model(judged.correction), number + 1
        return judged

    def explain(self) -> list["Account"]:
        """The account of each answer, drafts and withheld ones included. It needs no private key."""
        from ledger.explain.accounts import accounts

        return self._read(lambda history: list(accounts(history.events(None))))


def _attached(claims: object) -> tuple[AttachedClaims, ...]:
    from projections.entailment.v1 import OverLimit, submitted_claims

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


def _called(book: "Rulebook", callbacks: Callbacks, text: str) -> tuple[CallbackOutcome, ...]:
    """Only the rules in force are called, so that one set of callbacks serves through a change of rules."""
    if not isinstance(callbacks, Mapping):
        raise InputError('Give the callbacks by the name of their rule, as in {"in-stock": true}.')
    names = [rule.name for rule in book.own_rules if rule.claim is None and rule.name in callbacks]
    return tuple(_outcome(name, callbacks[name], text) for name in names)


def _outcome(rule: str, callback: object, text: str) -> CallbackOutcome:
    from ledger.rules.schemas import python_value
    from projections.standing.v1 import json_within

    said = callback
    if callable(callback):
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
