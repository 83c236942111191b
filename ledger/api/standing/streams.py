"""An answer that is passed on as it comes, and judged when it ends."""

from asyncio import shield, to_thread
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator

from ledger.api.content import as_text
from ledger.api.journal import Journal
from ledger.api.standing.answers import Answer, Callbacks, judge, rules_for_answer, unless_blocked
from ledger.errors import ConflictError, InputError
from projections.events.standing import AnswerAction


class AnswerStream:
    """Iterate it once. If it breaks off, the part that had been passed on is recorded and judged."""

    def __init__(
        self, journal: Journal, chunks: Iterable[str] | AsyncIterable[str], callbacks: Callbacks | None
    ) -> None:
        self._journal, self._chunks, self._callbacks = journal, chunks, callbacks
        self._parts: list[str] = []
        self._begun = False
        self._answer: Answer | None = None

    @property
    def answer(self) -> Answer:
        if self._answer is None:
            raise ConflictError("The answer has no standing until its stream has been read to the end.")
        return self._answer

    def __iter__(self) -> Iterator[str]:
        if not isinstance(self._chunks, Iterable):
            raise InputError("These chunks come asynchronously. Read the stream with `async for`.")
        held, whole = self._begin(), False
        try:
            for chunk in self._chunks:
                if self._keep(chunk) and not held:
                    yield chunk
            whole = True
        finally:
            self._end(held, whole)
        yield from self._released(held)

    async def __aiter__(self) -> AsyncIterator[str]:
        if not isinstance(self._chunks, AsyncIterable):
            raise InputError("These chunks do not come asynchronously. Read the stream with `for`.")
        held, whole = await to_thread(self._begin), False
        try:
            async for chunk in self._chunks:
                if self._keep(chunk) and not held:
                    yield chunk
            whole = True
        finally:
            await shield(to_thread(self._end, held, whole))
        for chunk in self._released(held):
            yield chunk

    def _begin(self) -> bool:
        if self._begun:
            raise ConflictError("This stream has already been read.")
        self._begun = True
        book = rules_for_answer(self._journal)
        return book.mode == "enforce" or book.schema is not None

    def _keep(self, chunk: str | None) -> bool:
        """Model clients give None for a chunk that has no text."""
        if chunk:
            self._parts.append(as_text(chunk, "chunk"))
        return bool(chunk)

    def _end(self, held: bool, whole: bool) -> None:
        if whole or (self._parts and not held):
            self._answer = judge(self._journal, "".join(self._parts), None, self._callbacks, False, not held)

    def _released(self, held: bool) -> list[str]:
        delivered = unless_blocked(self.answer).action is AnswerAction.DELIVER
        return self._parts if held and delivered else []
