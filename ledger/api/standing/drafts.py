"""Asking a model for an answer, and again for as long as the rules say to revise."""

import inspect
from asyncio import to_thread
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from ledger.api.journal import Journal
from ledger.api.standing import answers
from ledger.api.standing.answers import Answer, Callbacks, unless_blocked
from ledger.errors import ConflictError

# Given a correction, or None for the first draft.
Model = Callable[[str | None], object]

# More than any rules can ask for in one turn.
_MAX_DRAFTS = 16


@dataclass(frozen=True)
class Draft:
    """What a model may return to `Run.drive`, when it has more to give than the answer itself."""

    answer: object
    claims: object = None
    none_found: bool = False


def drive(
    journal: Journal, model: Model, callbacks: Callbacks | None
) -> Answer | Coroutine[Any, Any, Answer]:
    def judge(reply: object, number: int) -> Answer:
        draft = reply if isinstance(reply, Draft) else Draft(reply)
        judged = unless_blocked(
            answers.judge(journal, draft.answer, draft.claims, callbacks, draft.none_found, False)
        )
        if judged.correction and number == _MAX_DRAFTS:
            raise ConflictError(
                "Each revision began a new turn. Record the user's message before `drive`, not within it."
            )
        return judged

    async def awaited(reply: object) -> Answer:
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
