"""What one run has been shown, and how each value of an answer stands against it."""

from collections.abc import Iterator
from itertools import islice

from projections.events.conversation import ResultServed, Role
from projections.events.quotes import Finding, ValueKind, ValueStatus
from projections.values.arguments import passed_identifiers
from projections.values.implied import Implied
from projections.values.index import Index, packed, unpacked
from projections.values.plain import Plain
from projections.values.readings import Value
from projections.values.scanner import scan
from projections.values.wording import rounding_ranges, signed_forms
from projections.values.working import Working

# Past any of these, the rest goes unread and a value that is not found is `unchecked`.
MAX_CHARACTERS = 8 * 1024 * 1024
MAX_VALUES = 300_000
MAX_KEYS = 2_000_000
MAX_ANSWER_VALUES = 10_000


class ValueRecord:
    """Give it a run's events in order. It keeps keys and places, and no text."""

    def __init__(self) -> None:
        # False once a budget has left evidence unread.
        self.complete = True
        self._evidence = Index()
        # Where a tool or the user did no more than repeat the model.
        self._echoes = Index()
        # The keys of values that were not in the evidence when the model passed them to a tool, or said them.
        self._passed: set[str] = set()
        self._said: set[str] = set()
        self._unsupported: set[str] = set()
        self._working = Working()

    def add_message(self, index: int, role: Role, text: str) -> None:
        if role is Role.ASSISTANT:
            self._said.update(self._own_keys(text))
        else:
            self._add_evidence(index, text, self._said)

    def add_result(self, index: int, body: ResultServed) -> None:
        """A tool never saw the answers, so it can repeat only what this or an earlier call passed."""
        self.add_model_words(index, body.arguments)
        self._add_evidence(index, body.result, self._passed)

    def add_model_words(self, index: int, text: str) -> None:
        """A call's arguments, or a finding: never evidence, and an echo wherever they come back."""
        keys = self._own_keys(text)
        self._passed.update(keys)
        self._said.update(keys)

    def check_answer(self, index: int, text: str) -> tuple[Finding, ...]:
        """Judge each value of an answer, in order, and remember the answer."""
        plain = _plain(text, keys=False)
        scanned = list(islice(scan(plain.text), MAX_ANSWER_VALUES + 1))
        values = [each for value in scanned[:MAX_ANSWER_VALUES] for each in self._taken_as(plain.text, value)]
        found = [self._look_up(self._evidence, plain.text, value) for value in values]
        formulas = self._working.derive(plain.text, values, [each is not None for each in found])
        findings = []
        for position, (value, match) in enumerate(zip(values, found, strict=True)):
            if value.slight:
                continue
            formula = formulas.get(position)
            if match:
                status, place = match
            elif formula:
                status, place = ValueStatus.DERIVED, None
            else:
                status, place = self._without_support(plain.text, value, tried=position in formulas)
            if status is not ValueStatus.QUOTED:
                self._said.update(value.offers())
            start, end = plain.original(value.start), plain.original(value.end)
            source = None if place is None else unpacked(place)
            findings.append(
                Finding(
                    text=text[start:end],
                    start=start,
                    end=end,
                    kind=value.kind,
                    status=status,
                    source=source,
                    formula=formula,
                )
            )
        if len(scanned) > MAX_ANSWER_VALUES or len(text) > MAX_CHARACTERS:
            end = plain.original(scanned[-1].start) if len(scanned) > MAX_ANSWER_VALUES else MAX_CHARACTERS
            findings.append(
                Finding(text="", start=end, end=end, kind=ValueKind.NUMBER, status=ValueStatus.UNCHECKED)
            )
        return tuple(findings)

    def identifiers(self, arguments: str) -> tuple[str, ...]:
        """The identifiers that a call's arguments pass, as they are spelled, each once."""
        return tuple(passed_identifiers(arguments))

    def unseen_identifiers(self, arguments: str) -> tuple[str, ...]:
        """Those of `identifiers` that are not in the evidence. Unless `complete`, they may be in its unread part."""
        return tuple(
            spelling
            for spelling, value in passed_identifiers(arguments).items()
            if any(
                not each.slight and self._evidence.first_of(each.needs()) is None
                for each in self._taken_as("", value)
            )
        )

    def _add_evidence(self, index: int, text: str, repeated: set[str]) -> None:
        plain = _plain(text)
        implied = Implied(plain.text)
        for value in self._within_budget(text, plain):
            place = packed(index, plain.original(value.start), plain.original(value.end))
            echo = bool(repeated) and self._repeats(value, repeated)
            for key in implied.widened(value).offers():
                if not echo and (key not in repeated or key in self._evidence):
                    self._evidence.add(key, place)
                else:
                    self._echoes.add(key, place)

    def _repeats(self, value: Value, repeated: set[str]) -> bool:
        needs = value.needs()
        if repeated.isdisjoint(needs) and repeated.isdisjoint(keys[0] for keys in value.assembled()):
            return False
        return self._evidence.first_of(needs) is None

    def _own_keys(self, text: str) -> list[str]:
        return [
            key
            for value in self._within_budget(text, _plain(text, keys=False))
            if self._evidence.first_of(value.needs()) is None and _assembled(self._evidence, value) is None
            for key in value.offers()
        ]

    def _within_budget(self, text: str, plain: Plain) -> Iterator[Value]:
        """Each value of a text and each of its parts, for as long as the budgets allow."""
        if len(text) > MAX_CHARACTERS:
            self.complete = False
        for count, value in enumerate(scan(plain.text)):
            if count == MAX_VALUES or len(self._evidence) + len(self._echoes) + len(self._said) >= MAX_KEYS:
                self.complete = False
                return
            if value.readings:
                yield from (*value.parts, value)

    def _taken_as(self, text: str, value: Value) -> tuple[Value, ...]:
        """The value itself, or its parts where the evidence has each of them and not the whole."""
        if not value.readings:
            return ()
        if not value.parts or value.slight or self._look_up(self._evidence, text, value):
            return (value,)
        whole = all(part.slight or self._look_up(self._evidence, text, part) for part in value.parts)
        return value.parts if whole else (value,)

    def _look_up(self, index: Index, text: str, value: Value) -> tuple[ValueStatus, int] | None:
        place = index.first_of(value.needs())
        if place is None:
            place = index.first_of(form.key() for form in signed_forms(text, value))
        if place is None:
            place = _assembled(index, value)
        if place is not None:
            return ValueStatus.QUOTED, place
        for low, high in () if value.slight else rounding_ranges(text, value):
            if (place := index.between(low, high)) is not None:
                return ValueStatus.ROUNDED, place
        return None

    def _without_support(self, text: str, value: Value, *, tried: bool) -> tuple[ValueStatus, int | None]:
        if self._unsupported.isdisjoint(value.needs()) and (echo := self._look_up(self._echoes, text, value)):
            return ValueStatus.ECHOED, echo[1]
        if not (self.complete and tried):
            return ValueStatus.UNCHECKED, None
        self._unsupported.update(value.needs())
        return ValueStatus.UNSUPPORTED, None


def _plain(text: str, *, keys: bool = True) -> Plain:
    return Plain(text[:MAX_CHARACTERS], keys=keys, cut=len(text) > MAX_CHARACTERS)


def _assembled(index: Index, value: Value) -> int | None:
    return next(
        (index.first_of(keys) for keys in value.assembled() if all(key in index for key in keys)), None
    )


def value_record(version: int) -> ValueRecord:
    """An empty record under this version of the values rules."""
    return {1: ValueRecord}[version]()
