"""An answer as sentences, list items and table rows, each with what it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from projections.values.v2 import vocabulary
from projections.values.v2.words import Word, words_in

Span = tuple[int, int]

_LINE = re.compile(r"[^\n]*+\n?")
_FENCE = re.compile(r"[ \t]*+(```++|~~~++) *+([^`\s]*+)[^`]*+", re.ASCII)
_ITEM = re.compile(r"([ \t]*+)([-*+•]|[0-9]{1,3}[.)]) ++")
_HEADING = re.compile(r"#{1,6} |[*_]{2}[^\n]{1,120}[*_]{2}:?\s*+\Z", re.ASCII)
_ROW = re.compile(r"[ \t]*+\|")
_RULE = re.compile(r"[-+|:=*_\s]*+", re.ASCII)
_CELL = re.compile(r"\|([^|\n]*+)")
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bSt)(?<!\bNo)(?<!\b[MD]r)(?<!\bMrs)(?<!\bapprox)"""
    r"""[.!?]["')*_]{0,4}+ ++(?![a-z])|[。！？]""",
    re.ASCII,
)
_OBJECT = re.compile(r"[^{}]++")
_ASKS = re.compile(r"[?？][\"')*_\s]*+\Z", re.ASCII)
_CONFIRM = re.compile(vocabulary.ASKS_TO_GO_AHEAD, re.ASCII | re.IGNORECASE)
_BOLD_WORD = re.compile(r"[ \t]*+(\*\*[A-Za-z]++ )")
# A longer stretch is cut, which bounds the work on each value.
_LONGEST = 2000
_DEEPEST = 8


@dataclass(eq=False)
class Statement:
    answer: str
    start: int
    end: int
    # The heading, the lead-in or the item that it stands under.
    parent: "Statement | None" = None
    # The sentence before it in its paragraph.
    previous: "Statement | None" = None
    # If it is an item, the items of its list.
    items: "list[Statement]" = field(default_factory=list)
    # If it is a row, each cell with its heading.
    cells: list[tuple[Span, Span]] = field(default_factory=list)
    # It is about one thing, wherever that is named in it, as a row or an object is.
    single: bool = False
    # It is code that the answer suggests.
    code: bool = False

    @property
    def text(self) -> str:
        return self.answer[self.start : self.end]

    @cached_property
    def words(self) -> list[Word]:
        return words_in(self.answer, self.start, self.end)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.words)

    @cached_property
    def supposed(self) -> bool:
        """Whether it asks or supposes, and so does not say how things stand."""
        return bool(self.code or _ASKS.search(self.text) or self.stems & vocabulary.SUPPOSING)

    @cached_property
    def proposed(self) -> bool:
        """Whether it lists a term of something new, which need not be that of the thing on record."""
        to_confirm = self.items and _CONFIRM.search(self.answer, self.end, self.end + _LONGEST)
        return bool(to_confirm) or any(each.stems & vocabulary.PROPOSING for each in self.above())

    def above(self) -> Iterator["Statement"]:
        parent = self.parent
        for _ in range(_DEEPEST):
            if parent is None:
                return
            yield parent
            parent = parent.parent

    def heading_of(self, at: int) -> Span | None:
        return next((heading for (start, end), heading in self.cells if start <= at < end), None)


def of_structured(answer: str) -> list[Statement]:
    spans = (piece for found in _OBJECT.finditer(answer) for piece in _cut(*found.span()))
    return [Statement(answer, *span, single=True) for span in spans]


def _cut(start: int, end: int) -> list[Span]:
    return [(at, min(end, at + _LONGEST)) for at in range(start, end, _LONGEST)]


def of_prose(answer: str) -> list[Statement]:
    reader = _Reader(answer)
    for line in _LINE.finditer(answer):
        reader.add(line)
    return reader.statements


class _Reader:
    def __init__(self, answer: str) -> None:
        self._answer = answer
        self.statements: list[Statement] = []
        # The last heading, and the last line that was no item, which introduces a list.
        self._heading: Statement | None = None
        self._lead: Statement | None = None
        # The lists that are open, each with its depth.
        self._lists: list[tuple[int, list[Statement]]] = []
        self._columns: list[Span] = []
        self._fence, self._suggested = "", False

    def add(self, line: re.Match[str]) -> None:
        text, (start, end) = line[0], line.span()
        fence = _FENCE.fullmatch(text)
        if not _ROW.match(text):
            self._columns = []
        if fence and not self._fence:
            self._open_fence(fence[1], fence[2].lower())
        elif fence and fence[1].startswith(self._fence):
            self._fence = ""
        elif _RULE.fullmatch(text):
            return
        elif self._fence:
            self._put([Statement(self._answer, *span, code=self._suggested) for span in _cut(start, end)])
        elif _ROW.match(text) and end - start <= _LONGEST:
            self._row(start, end)
        elif item := _ITEM.match(text):
            self._item(2 * len(item[1]) + (item[2][0] in "-*+•"), start + item.end(), end)
        elif (depth := self._parallel(text)) is not None:
            self._item(depth, end - len(text.lstrip(" \t")), end)
        elif self._lists and text[0] in " \t" and _HEADING.match(text.lstrip(" \t")):
            self._item(2 * (len(text) - len(text.lstrip(" \t"))) - 1, start, end)
        elif _HEADING.match(text):
            # A line in bold stands under the last heading, and not in its place.
            self._lead = self._sentences(start, end, None if text[0] == "#" else self._heading)[-1]
            self._heading, self._lists = self._lead if text[0] == "#" else self._heading, []
        elif text[0] in " \t" and self._lists:
            self._sentences(start, end, self._lists[-1][1][-1])
        else:
            self._lead, self._lists = self._sentences(start, end, self._heading)[-1], []

    def _parallel(self, line: str) -> int | None:
        """The depth of the item that an indented line opens as: "**Leg 2**" is no part of "1. **Leg 1**"."""
        bold = _BOLD_WORD.match(line) if line[0] in " \t" else None
        depths = (depth for depth, items in self._lists if bold and items[-1].text.startswith(bold[1]))
        return next(depths, None)

    def _open_fence(self, mark: str, label: str) -> None:
        introduced = self.statements and not self.statements[-1].stems.isdisjoint(vocabulary.RUN_THIS)
        self._fence, self._suggested = (
            mark,
            label not in vocabulary.OUTPUT_FENCES if label else bool(introduced),
        )

    def _row(self, start: int, end: int) -> None:
        cells = [cell.span(1) for cell in _CELL.finditer(self._answer, start, end)]
        headed = list(zip(cells, self._columns, strict=False))
        self._put([Statement(self._answer, start, end, self._lead, cells=headed, single=True)])
        self._columns = self._columns or cells

    def _item(self, depth: int, start: int, end: int) -> None:
        while self._lists and self._lists[-1][0] > depth:
            self._lists.pop()
        if not self._lists or self._lists[-1][0] < depth:
            self._lists.append((depth, []))
        items = self._lists[-1][1]
        first = self._sentences(start, end, self._lists[-2][1][-1] if len(self._lists) > 1 else self._lead)[0]
        first.items = items
        items.append(first)

    def _sentences(self, start: int, end: int, parent: Statement | None) -> list[Statement]:
        ends = [
            found.end() for found in _SENTENCE_END.finditer(self._answer, start, end) if found.end() < end - 1
        ]
        sentences: list[Statement] = []
        for first, last in zip([start, *ends], [*ends, end], strict=True):
            for span in _cut(first, last) or [(first, last)]:
                sentences.append(Statement(self._answer, *span, parent, sentences[-1] if sentences else None))
        return self._put(sentences)

    def _put(self, statements: list[Statement]) -> list[Statement]:
        self.statements += statements
        return statements
