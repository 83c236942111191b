"""Redacts each text of a body, and gives a verdict back in the caller's own words."""

import hmac
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, TypeVar, get_args

from pydantic import WithJsonSchema

from ledger.errors import ConflictError
from ledger.redaction import subjects
from ledger.redaction.finders import Finder
from ledger.redaction.swaps import Swap, swapped
from ledger.redaction.texts import Tokens
from projections import exactjson
from projections.events.base import Input, Model, Verdict
from projections.events.conversation import ResultServed
from projections.events.evidence import SourceBlocks, SourceCaptured
from projections.events.quotes import Finding, QuoteSubmitted
from projections.events.runs import HAPPENED, Label, RunLabelled, RunOpened
from projections.events.standing import AnswerServed, CallRequested, CallVerdict, RulesDeclared
from projections.events.tokens import TOKEN
from projections.evidence.v1 import BlockTree

M = TypeVar("M", bound=Model)
V = TypeVar("V", bound=Verdict)

# Who decided, when, and the ids by which events find each other.
_KEPT = {
    "source_time",
    "signed",
    "by",
    "resolved_by",
    "submitted_by",
    "scope",
    "from_scope",
    "call_id",
    "trace",
    "span",
    "parent",
}
_TIES = ("replaces", "replaced_by", "overlaps")
_RUN_ID = re.compile("[0-9a-f]{32}")
_CLAIM_ID = re.compile("claim-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PERIOD = re.compile(r'"period"\s*+:\s*+\{(?:[^{}]|\{[^{}]*+\})*+\}')
_END = re.compile(r'"[12][0-9]{3}(?:-(?:Q[1-4]|[01][0-9](?:-[0-3][0-9](?:[T ][-+:.0-9Z]++)?)?))?"')
_RUNS_REMEMBERED = 1024


class Redactor:
    def __init__(self, finders: Sequence[Finder], key: Callable[[], bytes]) -> None:
        self._finders, self._load_key = finders, key
        self.tokens = lru_cache(_RUNS_REMEMBERED)(self._tokens)

    def redacted(self, run: str, body: Input, before: Input | None) -> Input:
        """`before` is what this gave for the input before it in the commit: a capture follows its blocks."""
        # A run is found by its name, and rules must be applied as they were written.
        if isinstance(body, RulesDeclared):
            return body
        if isinstance(body, RunLabelled):
            return self._labelled(run, body)
        changed = _with_texts(body, self.tokens(run).redacted, only_outside=True)
        if isinstance(body, RunOpened):
            changed = changed.model_copy(update={"name": body.name})
        elif isinstance(body, ResultServed) and body.marks:
            changed = changed.model_copy(update={"marks": _but_for_period(self.tokens(run), body.marks)})
        elif isinstance(body, SourceCaptured) and isinstance(before, SourceBlocks) and before.redacted:
            changed = changed.model_copy(update={"root": BlockTree(before).root().hex()})
        return body if changed == body else changed.model_copy(update={"redacted": True})

    def label(self, run: str, label: Label) -> Label:
        if label.key == HAPPENED or (label.key in _TIES and _RUN_ID.fullmatch(label.value)):
            return label
        tokens, keys = self.tokens(run), (label.key, *subjects.ALL_KEYS * (label.key == "subject"))
        return Label(key=tokens.redacted(label.key), value=tokens.under(keys, label.value))

    def _labelled(self, run: str, body: RunLabelled) -> RunLabelled:
        labels = tuple(self.label(run, each) for each in body.labels)
        if not any(TOKEN.search(f"{each.key}={each.value}") for each in labels):
            return body
        return body.model_copy(
            update={"labels": labels, "redacted": True, "key_check": self.tokens(run).key_check}
        )

    def restored(self, run: str, body: Input, verdict: V) -> V:
        """With the values that the body itself had, at their places in it. No other value is given away."""
        tokens = self.tokens(run)
        if isinstance(body, CallRequested) and isinstance(verdict, CallVerdict) and verdict.supplied:
            verdict = verdict.model_copy(update={"supplied": self.supplied(run, verdict.supplied)})
        text = _judged_text(body)
        if not (swaps := tokens.swaps(text)):
            return verdict
        own = {swap.token.strip('\\"'): text[swap.start : swap.end] for swap in swaps}
        verdict = _with_texts(verdict, lambda each: TOKEN.sub(lambda t: own.get(t[0], t[0]), each), False)
        values: tuple[Finding, ...] = getattr(verdict, "values", ())
        placed = tuple(_placed(finding, text, swaps) for finding in values)
        return verdict.model_copy(update={"values": placed}) if values else verdict

    def supplied(self, run: str, arguments: str) -> str:
        """What a person answered, as the tool must be given it."""
        return TOKEN.sub(lambda found: _supplied(self.tokens(run), found[0]), arguments)

    @cached_property
    def _key(self) -> bytes:
        return self._load_key()

    def _tokens(self, run: str) -> Tokens:
        return Tokens(hmac.digest(self._key, run.encode(), "sha256"), self._finders)


def _but_for_period(tokens: Tokens, marks: str) -> str:
    """With a token for one of its ends, none of the marks could be read."""
    periods = [found.span() for found in _PERIOD.finditer(marks)]
    ends = [found.span() for span in periods for found in _END.finditer(marks, *span)]
    swaps = (
        swap for swap in tokens.swaps(marks) if not any(a < swap.start and swap.end < b for a, b in ends)
    )
    return swapped(marks, swaps)


def _judged_text(body: Input) -> str:
    if isinstance(body, AnswerServed):
        return body.text
    return body.sentence if isinstance(body, QuoteSubmitted) else getattr(body, "arguments", "")


def _supplied(tokens: Tokens, token: str) -> str:
    value = tokens.value_of(token)
    if value is None:
        raise ConflictError(
            "A person's answer was redacted in another process, so the tool cannot be given it."
            " Let the agent's own process record the answer, or have the user say it."
        )
    return exactjson.dumps(value)[1:-1]


def _placed(finding: Finding, text: str, swaps: Sequence[Swap]) -> Finding:
    start, end = _before(finding.start, swaps, False), _before(finding.end, swaps, True)
    return finding.model_copy(update={"start": start, "end": end, "text": text[start:end]})


def _before(offset: int, swaps: Sequence[Swap], is_end: bool) -> int:
    """Where a place in the redacted text was in the real one."""
    for swap in swaps:
        if offset <= swap.start:
            break
        if offset < swap.start + len(swap.token):
            return swap.end if is_end else swap.start
        offset += swap.end - swap.start - len(swap.token)
    return offset


def _with_texts(model: M, change: Callable[[str], str], only_outside: bool) -> M:
    def changed(value: object, is_text: bool) -> object:
        if isinstance(value, Model):
            return _with_texts(value, change, only_outside)
        if isinstance(value, tuple):
            return tuple(changed(each, is_text) for each in value)
        return change(value) if is_text and type(value) is str and not _CLAIM_ID.fullmatch(value) else value

    outside = _from_outside(type(model))
    return model.model_copy(
        update={name: changed(value, name in outside or not only_outside) for name, value in model}
    )


@cache
def _from_outside(model: type[Model]) -> frozenset[str]:
    """Its fields of the type `Text`, so that a new kind of body is redacted with no word here."""

    def is_text(annotation: Any) -> bool:
        return isinstance(annotation, WithJsonSchema) or any(map(is_text, get_args(annotation)))

    fields = model.model_fields.items()
    return (
        frozenset(name for name, each in fields if any(map(is_text, (each.annotation, *each.metadata))))
        - _KEPT
    )
