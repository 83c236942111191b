"""Cuts a file into JSON records, holding one at a time, and finds its feet again after a broken one.

A file is any number of JSON values, one to a line or spread over many. An array is given element by element,
and so is the list in a wrapper such as `{"data": [...]}`, so that neither need fit in memory.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ledger.errors import InputError
from ledger.files import StrPath, name_of, verbatim_pieces
from ledger.importers.jsonvalues import Object, as_object, decode_at
from projections.exactjson import Json

# The keys under which exports keep their records.
WRAPPERS = ("resourceSpans", "batches", "data", "traces", "conversations", "transcripts")

# A title in brackets, or a link in Markdown, does not.
OPENS_AS_JSON = re.compile(r"\s*+(\{|\[\s*+([\[{\]]|\Z))")

_CHUNK = 1 << 20
_SPACE = re.compile(r"[ \t\n\ufeff\x1a\x1e]*")
_MEMBER = re.compile(r'\s*+,?\s*+"([^"\\]*+)"\s*+:\s*+')
_NEXT_LINE = re.compile(r"\s*\n(?=[\[{])")
_LINE_END = re.compile(r"[ \t]*(\n\s*+(?![\]},])|\Z)")


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    # 0 stands for the whole file.
    line: int
    # Its position in an array, from 1.
    element: int | None = None

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return self.file + line + (f", element {self.element}" if self.element else "")


@dataclass(frozen=True, slots=True)
class Record:
    place: Place
    value: Json
    # Elements of one array share a number. It is 0 for a value that stands alone.
    array: int = 0
    # The members that come before its array in the wrapper that holds it.
    around: Object | None = None


@dataclass(frozen=True, slots=True)
class Broken:
    place: Place
    problem: str
    array: int = 0
    # The file began as JSON or as an archive does, so it is more likely damaged than of another kind.
    damaged: bool = False


def records(path: StrPath, opened: Iterator[bytes] | None = None) -> Iterator[Record | Broken]:
    pieces = verbatim_pieces(path, opened)
    yield from _Cutter(_Decoded(chain([next(pieces, "")], pieces), name_of(path)), name_of(path)).records()


class _Decoded:
    """A file's text, up to its end or the first damage."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self.damage: str | None = None
        self._pieces, self._name = pieces, name

    def read(self, size: int) -> str:
        taken = []
        try:
            while size > 0 and (piece := next(self._pieces, "")):
                taken.append(piece)
                size -= len(piece)
        except InputError as error:
            self.damage = str(error).removeprefix(f"{self._name}: ").partition(". ")[0]
        return "".join(taken)


class _Cutter:
    def __init__(self, source: _Decoded, name: str) -> None:
        self._source, self._name = source, name
        self._text, self._at, self._arrays = "", 0, 0
        self._line, self._column = 1, 0
        self._opens_as_json = False

    def _place(self, element: int | None = None) -> Place:
        return Place(self._name, self._line, element)

    def records(self) -> Iterator[Record | Broken]:
        self._opens_as_json = bool(self._peek() and OPENS_AS_JSON.match(self._text, self._at))
        while opener := self._peek():
            if len(self._text) - self._at < _CHUNK // 2:
                self._read()
            place, arrays = self._place(), self._arrays
            try:
                self._refuse_a_cut_line()
                if opener == "[":
                    yield from self._array()
                elif opener == "{":
                    yield from self._object()
                else:
                    yield Record(place, self._value())
            except json.JSONDecodeError as error:
                yield self._broken(error, place, self._arrays if self._arrays > arrays else 0)
                if self._line == place.line:
                    self._skip_line()
                while self._peek() and (self._column or self._peek() in "]}"):
                    self._skip_line()
        if self._source.damage:
            yield Broken(self._place(), self._source.damage, damaged=True)

    def _refuse_a_cut_line(self) -> None:
        """In JSON Lines, a line that was cut short must not swallow the whole one that follows it."""
        text, end = self._text, self._text.find("\n", self._at)
        following = _NEXT_LINE.match(text, end) if end >= 0 else None
        if following and text[self._at : end].rstrip().endswith((",", "[", ":")):
            try:
                after = decode_at(text, following.end())[1]
            except json.JSONDecodeError:
                return
            if _LINE_END.match(text, after):
                raise json.JSONDecodeError("The line ends before its record does", text, end)

    def _object(self) -> Iterator[Record | Broken]:
        place = self._place()
        if not self._opens_wrapper() or self._holds_more_than_records():
            yield Record(place, self._value())
            return
        mark = "{"
        around: Object = {}
        while mark == "{" or self._peek() != "}":
            self._take(mark)
            key, mark = self._value(), ","
            self._take(":")
            if key in WRAPPERS and self._peek() == "[":
                yield from self._array(around)
            elif (member := self._value()) and isinstance(member, list) and isinstance(member[0], dict):
                yield Record(place, member)
            else:
                around = {**around, str(key): member}
        self._take("}")

    def _holds_more_than_records(self) -> bool:
        """Whether the object is a conversation after all. Only one that is already in memory is looked at."""
        try:
            members = as_object(decode_at(self._text, self._at)[0])
        except json.JSONDecodeError:
            return False
        lists = [(key, member) for key, member in members.items() if isinstance(member, list) and member]
        return any(
            key not in WRAPPERS or as_object(member[0]).keys() & {"role", "from"} for key, member in lists
        )

    def _opens_wrapper(self) -> bool:
        """Whether the object's first list is an export's. Any other wrapper is read whole, like a record."""
        at = self._at + 1
        while member := _MEMBER.match(self._text, at):
            if self._text.startswith("[", member.end()):
                return member[1] in WRAPPERS
            try:
                at = decode_at(self._text, member.end())[1]
            except json.JSONDecodeError:
                break
        return False

    def _array(self, around: Object | None = None) -> Iterator[Record | Broken]:
        self._arrays += 1
        array, opened, count = self._arrays, self._line, 0
        self._take("[")
        while self._peek() != "]":
            count += 1
            opener, place, column = self._peek(), self._place(count), self._column
            try:
                yield Record(place, self._value(), array, around)
                if self._peek() != "]":
                    self._take(",")
            except json.JSONDecodeError as error:
                if place.line == opened or not opener:
                    raise
                yield self._broken(error, place, array)
                if not self._next_element(place.line, column):
                    return
        self._take("]")

    def _next_element(self, line: int, column: int) -> bool:
        """Go on to the next line that opens an element, or closes the array, going by its indent."""
        if self._line == line:
            self._skip_line()
        while mark := self._peek():
            if (mark in "[{" and self._column == column) or (mark == "]" and self._column < max(column, 1)):
                return True
            self._skip_line()
        return False

    def _value(self) -> Json:
        self._peek()
        while True:
            try:
                value, end = decode_at(self._text, self._at)
                if end + 2 < len(self._text) or not self._read():
                    self._advance(end)
                    return value
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if not cut or not self._read():
                    raise

    def _broken(self, error: json.JSONDecodeError, record: Place, array: int) -> Broken:
        if self._source.damage and self._text.find("\n", error.pos) < 0:
            damage, self._source.damage = self._source.damage, None
            return Broken(record, damage, array, damaged=True)
        line = self._line + self._text.count("\n", self._at, error.pos)
        newline = self._text.rfind("\n", self._at, error.pos)
        column = error.pos - newline if newline >= 0 else self._column + error.pos - self._at + 1
        fault = error.msg.removesuffix(" at").removesuffix(" starting")
        if self._text[error.pos : error.pos + 1] == "\n" and "control character" in fault:
            fault = "The line ends inside a string"
        where = f"column {column}" if line == record.line else f"line {line}, column {column}"
        problem = f"this is not JSON ({fault[0].lower()}{fault[1:]}, at {where})"
        return Broken(record, problem, array, damaged=self._opens_as_json)

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise json.JSONDecodeError(f"Expecting {mark!r}", self._text, self._at)
        self._advance(self._at + 1)

    def _peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def _skip_line(self) -> None:
        while (end := self._text.find("\n", self._at)) < 0:
            self._advance(len(self._text))
            if not self._read():
                return
        self._advance(end + 1)

    def _advance(self, to: int) -> None:
        newline = self._text.rfind("\n", self._at, to)
        self._line += self._text.count("\n", self._at, newline + 1)
        self._column = to - newline - 1 if newline >= 0 else self._column + to - self._at
        self._at = to

    def _read(self) -> bool:
        """Doubles what is held, so that a long record is decoded only a few times."""
        more = self._source.read(max(_CHUNK, len(self._text) - self._at))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
