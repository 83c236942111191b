"""What one run has been shown and has said, and how an answer stands against it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import Finding
from projections.values.v1.search import Term
from projections.values.v2.actions import Call
from projections.values.v2.arguments import identifiers_in
from projections.values.v2.documents import Origin, Source
from projections.values.v2.evidence import Evidence
from projections.values.v2.judgement import Judgement, Past
from projections.values.v2.queries import Query
from projections.values.v2.shelves import Shelf

# How many of the last answers are remembered, so that what they derived may be said again.
REMEMBERED = 8

_ORIGINS = {Role.USER: Origin.USER, Role.SYSTEM: Origin.SYSTEM}
# An answer's findings, and the spans of its statements.
_Checked = tuple[tuple[Finding, ...], list[tuple[int, int]]]


@dataclass(slots=True)
class _Answered:
    event: int
    text: str
    # How many texts each shelf held before it.
    counts: tuple[int, int]
    # Its supported values, once a later answer has needed them.
    lent: list[Term] | None = None


class ValueRecord:
    """Give it a run's events in order. It keeps the texts, and reads one only when an answer needs it."""

    def __init__(self) -> None:
        # False if a budget ended the last search for an identifier.
        self.complete = True
        # The spans of the last answer's statements.
        self.statements: list[tuple[int, int]] = []
        self._shown, self._own = Shelf(), Shelf()
        self._calls: list[Call] = []
        self._answers: list[_Answered] = []
        # The last work on an answer and on a call, each with its text and the size of the record then.
        self._checked: tuple[object, _Checked] | None = None
        self._sought: tuple[object, tuple[tuple[str, ...], bool]] | None = None

    def add_message(self, index: int, role: Role, text: str) -> None:
        if role is Role.ASSISTANT:
            self._own.sources.append(Source(index, Origin.SAID, text))
        else:
            self._shown.sources.append(Source(index, _ORIGINS.get(role, Origin.SYSTEM), text))

    def add_result(self, index: int, body: ResultServed) -> None:
        self.add_model_words(index, body.arguments)
        if body.from_scope is None:
            self._shown.sources.append(Source(index, Origin.RESULT, body.result, body.tool, body.arguments))
        else:
            self.add_message(index, Role.ASSISTANT, body.result)

    def add_model_words(self, index: int, text: str) -> None:
        """A call's arguments, a finding or a sub-agent's prompt. Where they come back, they are an echo."""
        if text not in ("", "{}"):
            self._own.sources.append(Source(index, Origin.PASSED, text))

    def add_success(self, index: int, body: ResultServed, acts: bool | None) -> None:
        """A call that did not fail. `acts` is whether its tool changes anything, if that is known."""
        self._calls.append(Call(Source(index, Origin.RESULT, body.result, body.tool, body.arguments), acts))

    def add_answer(self, index: int, text: str) -> None:
        """Remember an answer without judging it."""
        self._answers.append(_Answered(index, text, self._counts()))
        self._own.sources.append(Source(index, Origin.ANSWERED, text))

    def check_answer(self, index: int, text: str) -> tuple[Finding, ...]:
        """Judge each value of an answer, in order, and remember the answer."""
        findings, self.statements = self.prepare_answer(text)
        self._checked = None
        self.add_answer(index, text)
        return findings

    def prepare_answer(self, text: str) -> _Checked:
        """The work of `check_answer`, which is kept until the record grows."""
        count, asked = len(self._answers), (text, self._counts(), len(self._calls))
        if self._checked is None or self._checked[0] != asked:
            stood = partial(self._stood, cache(lambda at: self._again(self._answers[at])))
            past = Past(self._calls, lambda: self._earlier(count), stood)
            judgement = Judgement(text, self._evidence(self._counts()), past)
            findings, answer = tuple(judgement.findings()), judgement.answer
            original = answer.spelled.original
            spans = [(original(each.start), original(each.end)) for each in answer.statements if each.words]
            self._checked = asked, (findings, spans)
        return self._checked[1]

    def identifiers(self, arguments: str) -> tuple[str, ...]:
        """The identifiers that a call's arguments pass, as they are spelled, each once."""
        return tuple(identifiers_in(arguments))

    def unseen_identifiers(self, arguments: str) -> tuple[str, ...]:
        """Those of `identifiers` that the evidence lacks. Unless `complete`, it may have them unread."""
        asked = arguments, self._counts()
        if self._sought is None or self._sought[0] != asked:
            self._sought = asked, self._unseen(arguments)
        unseen, self.complete = self._sought[1]
        return unseen

    def _unseen(self, arguments: str) -> tuple[tuple[str, ...], bool]:
        evidence, unseen, complete = self._evidence(self._counts()), [], True
        for spelling, ways in identifiers_in(arguments).items():
            found = [[evidence.support(query) for query in way] for way in ways]
            if not any(
                all(any(match.unrounded is None for match in each.matches) for each in way) for way in found
            ):
                unseen.append(spelling)
                complete &= not any(each.unchecked for way in found for each in way)
        return tuple(unseen), complete

    def _counts(self) -> tuple[int, int]:
        return len(self._shown.sources), len(self._own.sources)

    def _evidence(self, counts: tuple[int, int]) -> Evidence:
        return Evidence(self._shown, self._own, counts)

    def _again(self, answer: _Answered) -> Judgement:
        """An earlier answer, to ask what it lends and what stood in it. Neither needs its past."""
        return Judgement(answer.text, self._evidence(answer.counts), Past((), list, lambda *_: False))

    def _stood(self, again: Callable[[int], Judgement], event: int, query: Query) -> bool:
        at = bisect_left(self._answers, event, key=lambda answer: answer.event)
        self._earlier(at + 1)
        return again(at).stood(query, self._answers[at].lent or [])

    def _earlier(self, count: int) -> list[list[Term]]:
        """What the last of the first `count` answers lend, the nearest first.

        An answer's values may rest on those of the answers before it. So this goes back until enough in a row
        need no others, and works forward from there, which gives what judging all in order would give.
        """
        pending: list[tuple[int, Judgement]] = []
        settled, at = 0, count
        while at and settled < REMEMBERED:
            at -= 1
            answer = self._answers[at]
            if answer.lent is None:
                judgement = self._again(answer)
                if judgement.needs_earlier:
                    pending.append((at, judgement))
                    settled = 0
                    continue
                answer.lent = judgement.lent([])
            settled += 1
        for at, judgement in reversed(pending):
            self._answers[at].lent = judgement.lent(self._lent(at))
        return self._lent(count)

    def _lent(self, count: int) -> list[list[Term]]:
        return [
            answer.lent
            for answer in reversed(self._answers[max(0, count - REMEMBERED) : count])
            if answer.lent
        ]
