"""The values of an answer, each with its statement and the words that say what it is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice, takewhile

from projections.events.quotes import ValueKind
from projections.values.v1 import codes, numerals
from projections.values.v1.context import in_context
from projections.values.v1.index import Index
from projections.values.v1.plain import BREAK
from projections.values.v1.readings import Letters, Quantity, Value
from projections.values.v2 import statements, vocabulary
from projections.values.v2.evidence import Evidence
from projections.values.v2.queries import Query
from projections.values.v2.spelling import Spelled, decimal_mark
from projections.values.v2.statements import Statement
from projections.values.v2.words import Word, stems

# The rest of a longer answer is `unchecked`.
MOST_CHARACTERS = 1024 * 1024
MOST_VALUES = 10_000

_STRUCTURED = re.compile(r"\s*+[\[{]", re.ASCII)
_EVERYDAY = re.compile(vocabulary.EVERYDAY, re.ASCII | re.IGNORECASE)
# "7-14", "7 of 14" and "5 to 7" are followed by one noun for both.
_PAIRED = re.compile(r" ?[-/] ?| (?:of|for|to|out of|and|or) |-(?:to)- ?")
_JOINED = re.compile(r"[- *_]++|'s ")
_LABELLED = re.compile(rf"""[ *_`"'(~]*+(?:[-:={BREAK}][ *_`"'#~]*+)?""")
# One digit and a few letters is a small count of something, as in "4WD", more often than it is a code.
_SHORT_NAME = re.compile("[0-9][A-Za-z]{2,3}")
_RATIO = re.compile("[0-9]{2,3}:[0-9]{2}")
_EXAMPLE = re.compile(r"(?i:e\.g|example|instance|such as|like|format|z\. ?b|exemple|ejemplo)", re.ASCII)
_GAP_BEFORE = re.compile(rf"{vocabulary.GAP_BEFORE}[ *~]++\Z", re.ASCII | re.IGNORECASE)
_GAP_AFTER = re.compile(vocabulary.GAP_AFTER, re.ASCII | re.IGNORECASE)
_PASSIVE = re.compile(r"[ *]++(?:(?:has|have) been|was|were|is|are) ([a-z]+ed)\b", re.ASCII)
# The "day" of "a 3-day rental".
_OF_A_VALUE = re.compile("(?<=[0-9]-)")
_MOST_WORDS = 3
# After other counts, as in "two doors, a window and a pair of lamps", these are counts too.
_UNNUMBERED = re.compile(r"(?:(?<=, )|(?<= and ))(?:an? pair of|an?)(?= [a-z])", re.ASCII)


@dataclass(eq=False)
class Mention:
    value: Value
    statement: Statement
    # It only shows the user what to type, unless the evidence has it.
    idle: bool = False
    # The other end, if it opens a range or a pair.
    last: "Mention | None" = None
    first: "Mention | None" = field(default=None, repr=False)
    # The count before it, if it is only an "a".
    follows: "Mention | None" = None

    @cached_property
    def query(self) -> Query:
        return Query(self.statement.answer, self.value)

    @cached_property
    def _place(self) -> tuple[int, int]:
        """Its words, as positions among those of its statement."""
        words = self.statement.words
        first = bisect_right(words, self.value.start, key=lambda word: word.end)
        return first, bisect_left(words, self.value.end, key=lambda word: word.start)

    @property
    def words_before(self) -> list[Word]:
        return self.statement.words[: self._place[0]]

    @property
    def words_after(self) -> list[Word]:
        return self.statement.words[self._place[1] :]

    @property
    def ranged(self) -> bool:
        """Whether it opens a pair that is not a part and its whole, as "3 of 20" is."""
        return (
            self.last is not None
            and "of" not in self.statement.answer[self.value.end : self.last.value.start]
        )

    @cached_property
    def compares(self) -> bool:
        """Whether it is a gap between two figures, and so is neither: "by 3 points", "$20 cheaper"."""
        answer, start = self.statement.answer, (self.first or self).value.start
        return self.query.number is not None and bool(
            _GAP_BEFORE.search(answer, max(self.statement.start, start - 40), start)
            or _GAP_AFTER.match(answer, (self.last or self).value.end)
        )

    @cached_property
    def noun(self) -> tuple[str, ...]:
        """What it counts or measures: the words that follow it, after those of its own unit."""
        if self.last:
            # The first number of "3 of 20 requests" counts only some of them.
            return self.last.noun if self.ranged else ()
        answer, end = self.statement.answer, self.value.end
        own = self.statement.words[slice(*self._place)]
        noun = [word.stem for word in own if word.stem[0] > "9" and word.stem not in numerals.WORDS] * (
            not self.follows
        )
        noun += ["percent"] * (answer[end - 1] == "%")
        for word in self.words_after[:_MOST_WORDS]:
            if word.stem in vocabulary.FUNCTION or not _JOINED.fullmatch(answer, end, word.start):
                break
            noun.append(word.stem)
            end = word.end
        return tuple(noun)

    @cached_property
    def complement(self) -> tuple[str, ...]:
        """The words by which its noun goes on: those of "7 shots on target" or of "5 g of fibre"."""
        words = self.words_after[: 2 * _MOST_WORDS]
        at = next((at for at, word in enumerate(words) if word.stem in vocabulary.FUNCTION), len(words))
        text = self.statement.answer[self.value.end : words[at].start] if at < len(words) else ","
        if "," in text or words[at].stem not in ("of", "on", "in", "per"):
            return ()
        return tuple(
            takewhile(lambda stem: stem not in vocabulary.FUNCTION, (w.stem for w in words[at + 1 :]))
        )[:2]

    @cached_property
    def predicate(self) -> tuple[str, ...]:
        """All the words that say what it is: its label, its noun, and the verb of "$40 has been refunded"."""
        verb = _PASSIVE.match(self.statement.answer, self.value.end)
        return (*self.label, *self.noun, *self.complement, *(stems(verb[1]) if verb else ())) * (
            not self.compares
        )

    @cached_property
    def label(self) -> tuple[str, ...]:
        """What it is given as: the words of "Total price: $5" or "a rating of 4", or its column's heading."""
        if self.first:
            return self.first.label
        answer, start = self.statement.answer, self.value.start
        if heading := self.statement.heading_of(start):
            return stems(answer[slice(*heading)])[-_MOST_WORDS:]
        label: list[str] = []
        links = vocabulary.LINKS | {"on"} if self.value.kind is ValueKind.DATE else vocabulary.LINKS
        for word in reversed(self.words_before[-3 * _MOST_WORDS :]):
            if not (_JOINED if label else _LABELLED).fullmatch(answer, word.end, start):
                break
            if label and _OF_A_VALUE.match(answer, word.start):
                break
            if word.stem not in vocabulary.FUNCTION and (label or word.stem not in links):
                label.append(word.stem)
            elif label or word.stem not in links:
                break
            start = word.start
        earlier = [word.stem for word in self.words_before[-3 * _MOST_WORDS :] if word.start < start]
        qualifiers = [*label[1:_MOST_WORDS], *(earlier[-_MOST_WORDS:] if earlier[-1:] == ["and"] else ())]
        return () if vocabulary.QUALIFYING.intersection(qualifiers) else tuple(reversed(label[:_MOST_WORDS]))


class Answer:
    def __init__(self, original: str, evidence: Evidence) -> None:
        self.spelled = Spelled(original[:MOST_CHARACTERS], keys=False)
        self.text = text = self.spelled.text
        self.structured = BREAK in text and _STRUCTURED.match(text) is not None
        self.statements = (statements.of_structured if self.structured else statements.of_prose)(text)
        self._starts = [statement.start for statement in self.statements]
        values = list(islice(self.spelled.values(decimal_mark(text) or "."), MOST_VALUES + 1))
        # Where a budget ended the reading.
        self.unread = (
            self.spelled.original(values.pop().start) if len(values) > MOST_VALUES else MOST_CHARACTERS
        )
        self.mentions = self._mentions(values, evidence) if self.statements else []
        for first, last in zip(self.mentions, self.mentions[1:], strict=False):
            alike = first.value.kind is last.value.kind or first.value.kind is ValueKind.NUMBER
            if alike and not first.first and _PAIRED.fullmatch(text, first.value.end, last.value.start):
                first.last, last.first = last, first

    def mentions_in(self, statement: Statement) -> list[Mention]:
        span = (statement.start, statement.end)
        first, last = (bisect_left(self.mentions, at, key=lambda each: each.value.start) for at in span)
        return self.mentions[first:last]

    def statement_at(self, position: int) -> Statement:
        return self.statements[max(0, bisect_right(self._starts, position) - 1)]

    def _mentions(self, scanned: list[Value], evidence: Evidence) -> list[Mention]:
        values = [each for value in scanned for each in self._taken_as(value, evidence)]
        figures = [value for value in values if not isinstance(value.readings[0], Letters)]
        mentions = []
        for value, read in zip(figures, in_context(Index(), self.text, figures), strict=True):
            # Version 1 passes over constants and the numbers of rows as well as examples.
            lead = self.text[max(0, value.start - 24) : value.start]
            idle = read.slight and not value.slight and _EXAMPLE.search(lead) is not None
            abbreviated = value.kind is ValueKind.IDENTIFIER and _SHORT_NAME.fullmatch(
                self.text, value.start, value.end
            )
            if not (abbreviated or _EVERYDAY.match(self.text, value.start)):
                checked = read._replace(slight=False) if idle else read
                mentions.append(Mention(checked, self.statement_at(value.start), idle))
        for value in values:
            if isinstance(code := value.readings[0], Letters) and self._is_code(value, code, evidence):
                mentions.append(Mention(value._replace(slight=False), self.statement_at(value.start)))
        return sorted([*mentions, *self._unnumbered(mentions)], key=lambda mention: mention.value.start)

    def _unnumbered(self, mentions: list[Mention]) -> Iterator[Mention]:
        for mention in mentions:
            end = mention.value.end
            if mention.value.kind is ValueKind.NUMBER and (
                found := _UNNUMBERED.search(self.text, end, end + 32)
            ):
                between = stems(self.text[end : found.start()])
                if (
                    between in (mention.noun, (*mention.noun, "and"))
                    and self.statement_at(found.start()) is mention.statement
                ):
                    count = Quantity(Decimal(1 + found[0].endswith("of")), Decimal(1))
                    value = Value(*found.span(), ValueKind.NUMBER, (count,), slight=True)
                    yield Mention(value, mention.statement, follows=mention)

    def _taken_as(self, value: Value, evidence: Evidence) -> Iterable[Value]:
        """The value itself, or its parts where the evidence has each of them and not the whole."""
        parts = value.parts or _of_path(self.text, value)
        if not parts or value.slight or evidence.support(Query(self.text, value)).matches:
            return (value,)
        found = (part.slight or evidence.support(Query(self.text, part)).matches for part in parts)
        return parts if all(found) else (value,)

    def _is_code(self, value: Value, code: Letters, evidence: Evidence) -> bool:
        known = Index()
        for key in code.offers():
            if key in evidence:
                known.add(key, 0)
        return codes.checked(known, self.text, value, code)


def _of_path(text: str, value: Value) -> tuple[Value, ...]:
    """A path, an address or a ratio may be joined from known parts. Those with a digit are checked."""
    written = text[value.start : value.end]
    if value.kind is not ValueKind.IDENTIFIER or not (written.count("/") > 1 or _RATIO.fullmatch(written)):
        return ()
    parts = Spelled(written.replace("/", ";").replace(":", ";")).values(".")
    return tuple(
        each._replace(start=value.start + each.start, end=value.start + each.end, parts=()) for each in parts
    )
