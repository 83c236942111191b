"""Second opinions on answers. Each is filed apart, as asserted, and never changes a standing."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias

from ledger.api.content import as_name, as_text
from ledger.api.journal import Journal
from ledger.api.standing.answers import Answer
from ledger.errors import InputError, NotFoundError
from ledger.sources import model_prompts
from ledger.sources.model_endpoint import ModelEndpoint, chat_with
from ledger.store.history import StoredHistory
from projections.events.conversation import MessageRecorded, ResultServed, Role
from projections.events.standing import CORRECTION, AnswerJudged, AnswerServed, MarkedSpan
from projections.lifecycle.v1 import reply_object, text_at

# Given the answer and the evidence, it gives true, false, None or the spans that it objects to.
Detector: TypeAlias = Callable[[str, list[str]], object]
# Whether the answer passed, the spans and a note.
_View: TypeAlias = tuple[bool | None, tuple[MarkedSpan, ...], str]

_LONGEST_NOTE = 500


@dataclass(frozen=True)
class Objection:
    """`text` is `answer[start:end]`."""

    text: str
    start: int
    end: int
    note: str


@dataclass(frozen=True)
class Opinion:
    """A second opinion on the answer at the index `answer`. `passed` is None if it gave no view."""

    index: int
    answer: int
    by: str
    passed: bool | None
    spans: tuple[Objection, ...]
    note: str

    def __bool__(self) -> bool:
        return bool(self.passed)


def file(
    journal: Journal, answer: Answer | int, by: str, passed: bool | None, spans: Iterable[object], note: str
) -> Opinion:
    if not isinstance(passed, bool | None):
        raise InputError("A second opinion is true, false or None.")
    index, text = _answer(journal, answer)
    marked = _spans(spans, text, journal.as_recorded, answer.text if isinstance(answer, Answer) else None)
    if marked and passed is not False:
        raise InputError(
            "Spans are what an opinion objects to, so one that has any has not passed the answer."
            " Add passed=False: from the shell, --failed."
        )
    return _commit(journal, index, text, as_name(by, "judge's name"), (passed, marked, as_text(note, "note")))


def ask(journal: Journal, answer: Answer | int, judge: ModelEndpoint | Detector, by: str | None) -> Opinion:
    if not isinstance(judge, ModelEndpoint) and not callable(judge):
        raise InputError("Give a ModelEndpoint, or a function of the answer and the evidence.")
    own = judge.name if isinstance(judge, ModelEndpoint) else getattr(judge, "__name__", type(judge).__name__)
    name = as_name(own if by is None else by, "judge's name")
    index, text = _answer(journal, answer)
    journal.require(AnswerJudged(answer=index, by=name))
    evidence = journal.read(lambda history: _evidence(history, index))
    if isinstance(judge, ModelEndpoint):
        return _commit(journal, index, text, name, _of_model(judge, text, evidence))
    return _commit(journal, index, text, name, _of_detector(judge, text, evidence))


def _answer(journal: Journal, answer: Answer | int) -> tuple[int, str]:
    index = answer.index if isinstance(answer, Answer) else answer
    if type(index) is not int or not 0 <= index < 2**62:
        raise InputError("An answer is given as an Answer, or as its index.")
    event = journal.read(lambda history: history.event(index))
    if event is None or not isinstance(event.body, AnswerServed):
        raise NotFoundError(
            f"Event {index} is not an answer in this run. `claimledger show RUN` lists its events."
        )
    return index, event.body.text


def _commit(journal: Journal, index: int, text: str, by: str, view: _View) -> Opinion:
    passed, spans, note = view
    recorded = journal.commit(AnswerJudged(answer=index, by=by, passed=passed, spans=spans, note=note))[0]
    # A retry under an idempotency key gives what the first attempt filed.
    filed = recorded.event.body
    assert isinstance(filed, AnswerJudged)
    objections = tuple(Objection(text[s.start : s.end], s.start, s.end, s.note) for s in filed.spans)
    return Opinion(recorded.event.index, index, filed.by, filed.passed, objections, filed.note)


def _evidence(history: StoredHistory, answer: int) -> list[str]:
    """What the model had been shown, oldest first, without anything that a model wrote."""
    texts = []
    for event in history.events([MessageRecorded.TYPE, ResultServed.TYPE], -1, answer):
        match body := event.body:
            case ResultServed(from_scope=None):
                texts.append(body.result)
            case MessageRecorded(role=Role.SYSTEM) | MessageRecorded(role=Role.USER, scope=None):
                texts += [] if body.text.startswith(CORRECTION) else [body.text]
    return texts


def _spans(
    given: object, text: str, recorded: Callable[[str], str] = str, real: str | None = None
) -> tuple[MarkedSpan, ...]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError("Give the spans as a list.")
    return tuple(_span(each, text, recorded, real) for each in given)


def _span(
    given: object, text: str, recorded: Callable[[str], str] = str, real: str | None = None
) -> MarkedSpan:
    """Words of the answer, (start, end[, note]), or a mapping with start and end or text, and a note.

    `text` is the answer as it was recorded. Where that was redacted, places are those of the `real` one.
    """
    if isinstance(given, str):
        given = {"text": given}
    elif isinstance(given, Sequence) and len(given) in (2, 3):
        given = dict(zip(("start", "end", "note"), given, strict=False))
    if not isinstance(given, Mapping):
        raise InputError("A span is words of the answer, (start, end, note), or a mapping with those keys.")
    start, end, words = given.get("start"), given.get("end"), given.get("text")
    if start is None and end is None and isinstance(words, str):
        if not words or (words := recorded(words)) not in text:
            raise InputError(f"The answer does not have the words {words[:80]!r}.")
        start, end = text.index(words), text.index(words) + len(words)
    elif real and real != text and type(start) is int and type(end) is int and 0 <= start < end <= len(real):
        start, end = len(recorded(real[:start])), len(recorded(real[:end]))
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise InputError(f"The span {start!r} to {end!r} is not within the answer's {len(text)} characters.")
    return MarkedSpan(start=start, end=end, note=as_text(given.get("note") or "", "span's note"))


def _of_detector(detector: Detector, text: str, evidence: list[str]) -> _View:
    try:
        said = detector(text, evidence)
        if inspect.iscoroutine(said):
            said.close()
            return None, (), "It gave a coroutine. Await it yourself, and file its view with judge_answer."
        if isinstance(said, bool | None):
            return said, (), ""
        spans = _spans(said, text)
    except Exception as error:
        return None, (), f"{type(error).__name__}: {error}"[:_LONGEST_NOTE]
    return not spans, spans, ""


def _of_model(model: ModelEndpoint, text: str, evidence: list[str]) -> _View:
    shown = model_prompts.latest_within_budget(evidence)
    with closing(chat_with(model)) as chat:
        exchange = model_prompts.review(chat, text, shown)
    if exchange.reply is None:
        return None, (), f"No opinion came from the model ({exchange.error})."
    listed = (reply_object(exchange.reply) or {}).get("objections")
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        return None, (), f"The reply is not the JSON that was asked for: {exchange.reply}"[:_LONGEST_NOTE]
    spans, notes = [], []
    for each in (each for each in listed if isinstance(each, dict)):
        words, why = (text_at(each, "words") or "").strip(), text_at(each, "why") or ""
        if words and words in text:
            spans.append(_span({"text": words, "note": why[:_LONGEST_NOTE]}, text))
        else:
            notes.append(f"It objects to words that are not in the answer: {words[:200]!r}.")
    if shown != evidence:
        notes.append(
            f"It was shown only the latest {model_prompts.EVIDENCE_BUDGET:,} characters of evidence."
        )
    return False if spans else None if listed else True, tuple(dict.fromkeys(spans)), " ".join(notes)
