"""What one run has been shown, and how each value of an answer stands against it."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import Finding, ValueKind, ValueStatus
from projections.values.v1.arguments import is_identifier, without_own_code
from projections.values.v1.arithmetic import Working
from projections.values.v1.codes import as_typed
from projections.values.v1.context import in_context
from projections.values.v1.implied import Implied
from projections.values.v1.index import Index, packed, unpacked
from projections.values.v1.lookup import look_up, same, taken_as
from projections.values.v1.plain import Plain
from projections.values.v1.readings import BARE, Value, size_key
from projections.values.v1.scanner import scan
from projections.values.v1.sheets import sheet_of

# Past any of these the rest goes unread, and a value that is not found is `unchecked`.
MAX_CHARACTERS = 8 * 1024 * 1024
# For one text: each value is a step, and so is each key that it gives.
MAX_STEPS = 500_000
MAX_KEYS = 2_000_000
MAX_ANSWER_VALUES = 10_000
# How many of the values of a user's message are looked at again, for amounts and for codes in small letters.
MAX_TYPED = 100


class ValueRecord:
    """Give it a run's events in order. It keeps keys and places, and not the texts."""

    def __init__(self) -> None:
        # False once a budget has left part of the record unread.
        self.complete = True
        self._evidence = Index()
        # Where a tool or the user did no more than repeat the model.
        self._echoes = Index()
        # The keys of values that were not in the evidence when the model passed them to a tool, and when it
        # used them in any way.
        self._passed: set[str] = set()
        self._said: set[str] = set()
        self._unsupported: set[str] = set()
        self._working = Working(self._evidence)

    def add_message(self, index: int, role: Role, text: str) -> None:
        if role is Role.ASSISTANT:
            self._said.update(self._own_keys(text))
            return
        self._add_evidence(index, text, self._said)
        if role is Role.USER:
            values = islice(scan(_plain(text).text), MAX_TYPED)
            own = (value for value in values if same(self._evidence, value) is not None)
            self._working.hear(text[:MAX_CHARACTERS], own)
            for found, code in islice(as_typed(text[:MAX_CHARACTERS]), MAX_TYPED):
                if self._said.isdisjoint(keys := code.needs()):
                    self._evidence.add(keys[0], packed(index, *found.span()))

    def add_result(self, index: int, body: ResultServed) -> None:
        """A tool never saw the answers, so it can repeat only what this call or an earlier one passed."""
        self.add_model_words(index, body.arguments)
        self._add_evidence(index, body.result, self._passed)
        self._working.results.add(sheet_of(body.result, self._is_evidence))

    def add_model_words(self, index: int, text: str) -> None:
        """A call's arguments, or a finding: never evidence, and an echo wherever they come back."""
        keys = self._own_keys(text)
        self._passed.update(keys)
        self._said.update(keys)

    def check_answer(self, index: int, text: str) -> tuple[Finding, ...]:
        """Judge each value of an answer, in order, and remember the answer.

        One that is too long to read in full ends in an `unchecked` finding with no text.
        """
        plain = _plain(text, keys=False)
        scanned = list(islice(scan(plain.text), MAX_ANSWER_VALUES + 1))
        unread = plain.original(scanned.pop().start) if len(scanned) > MAX_ANSWER_VALUES else MAX_CHARACTERS
        values = [each for value in scanned for each in taken_as(self._evidence, plain.text, value)]
        values = in_context(self._evidence, plain.text, values)
        matches = [look_up(self._evidence, plain.text, value) for value in values]
        formulas = self._working.derive(plain.text, values, matches)
        findings = []
        for at, value in enumerate(values):
            if value.slight:
                continue
            formula = formulas.get(at)
            status, place = (
                match[:2]
                if (match := matches[at])
                else self._unmatched(plain.text, value, formula, tried=at in formulas)
            )
            if status is not ValueStatus.QUOTED:
                self._said.update(value.all_keys())
            start, end = plain.original(value.start), plain.original(value.end)
            findings.append(
                Finding(
                    text=text[start:end],
                    start=start,
                    end=end,
                    kind=value.kind,
                    status=status,
                    source=None if place is None else unpacked(place),
                    formula=formula,
                )
            )
        if unread < len(text):
            kind, status = ValueKind.NUMBER, ValueStatus.UNCHECKED
            findings.append(Finding(text="", start=unread, end=unread, kind=kind, status=status))
        return tuple(findings)

    def identifiers(self, arguments: str) -> tuple[str, ...]:
        """The identifiers that a call's arguments pass, as they are spelled, each once."""
        return tuple(_identifiers(arguments))

    def unseen_identifiers(self, arguments: str) -> tuple[str, ...]:
        """Those of `identifiers` that the evidence lacks. Unless `complete`, it may have them unread."""
        return tuple(
            spelling
            for spelling, value in _identifiers(arguments).items()
            if any(
                not each.slight and same(self._evidence, each) is None
                for each in taken_as(self._evidence, "", value)
            )
        )

    def _add_evidence(self, index: int, text: str, repeated: set[str]) -> None:
        plain = _plain(text)
        for value, keys in self._within_budget(plain, Implied(plain.text).offers):
            place = packed(index, plain.original(value.start), plain.original(value.end))
            echo = bool(repeated) and self._repeats(value, repeated)
            if value.kind is ValueKind.DATE and not echo:
                self._working.moments.note(plain.text, value)
            for key in keys:
                if not echo and (key not in repeated or key in self._evidence):
                    self._evidence.add(key, place)
                else:
                    self._echoes.add(key, place)

    def _repeats(self, value: Value, repeated: set[str]) -> bool:
        needs = value.needs()
        if repeated.isdisjoint(needs) and repeated.isdisjoint(keys[0] for keys in value.assembled()):
            return False
        return same(self._evidence, value) is None

    def _is_evidence(self, figure: Decimal) -> bool:
        return size_key(BARE, figure < 0, figure.copy_abs()) in self._evidence

    def _own_keys(self, text: str) -> list[str]:
        values = self._within_budget(_plain(text, keys=False), Value.all_keys)
        return [key for value, keys in values if same(self._evidence, value) is None for key in keys]

    def _within_budget(
        self, plain: Plain, keys_of: Callable[[Value], list[str]]
    ) -> Iterator[tuple[Value, list[str]]]:
        """Each value of a text and each of its parts, with their keys, for as long as the budgets allow."""
        self.complete &= not plain.cut
        steps = min(MAX_STEPS, MAX_KEYS - len(self._evidence) - len(self._echoes) - len(self._said))
        for whole in scan(plain.text):
            # The last value before a cut may be only the start of one.
            if steps <= 0 or (plain.cut and whole.end == len(plain.text)):
                self.complete = False
                return
            for value in (*whole.parts, whole):
                keys = keys_of(value) if value.readings else []
                steps -= 1 + len(keys)
                yield value, keys

    def _unmatched(
        self, text: str, value: Value, formula: str | None, *, tried: bool
    ) -> tuple[ValueStatus, int | None]:
        if formula:
            return ValueStatus.DERIVED, None
        if self._unsupported.isdisjoint(value.needs()) and (echo := look_up(self._echoes, text, value)):
            return ValueStatus.ECHOED, echo.place
        if not (self.complete and tried):
            return ValueStatus.UNCHECKED, None
        self._unsupported.update(value.needs())
        return ValueStatus.UNSUPPORTED, None


def _plain(text: str, *, keys: bool = True) -> Plain:
    return Plain(text[:MAX_CHARACTERS], keys=keys, cut=len(text) > MAX_CHARACTERS)


def _identifiers(arguments: str) -> dict[str, Value]:
    """By spelling. Arguments past the budgets make the record incomplete when they are added to it."""
    plain = _plain(arguments, keys=False)
    text = without_own_code(plain.text)
    return {
        arguments[plain.original(value.start) : plain.original(value.end)]: value
        for value in islice(scan(text), MAX_STEPS // 2)
        if is_identifier(text, value)
    }
