"""The texts of a run. The latest short ones are read in full, and the others are searched.

Which is which depends only on the texts, and never on what has been read before, so a new process gives the
same verdict as one that has followed the run.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from projections.values.v2 import notations, tables
from projections.values.v2.documents import Document, Origin, Source
from projections.values.v2.figures import Setting, scale_of
from projections.values.v2.needles import Needle, needles
from projections.values.v2.queries import Match, Query
from projections.values.v2.records import Passage, Record
from projections.values.v2.spelling import decimal_mark, is_encoded

# What is read in full: texts up to this length, until there are this many, or this much of one origin.
LONGEST_READ = 64 * 1024
MOST_READ = 200
MOST_CHARACTERS_READ = 256 * 1024
# For one value, the hits that are read and the places that are enough. For one answer, all the hits that are
# read, and the characters that are searched.
MOST_HITS = 500
ENOUGH_PLACES = 8
MOST_STRETCHES = 10_000
MOST_SEARCHED = 2 * 1024**3

_REACH = 300
_BOUNDARY = re.compile(r'[ \n]|\\n|,(?=["\']|[A-Za-z])')
_ANY_DIGIT = str.maketrans("123456789", "0" * 9)


class Shelf:
    def __init__(self) -> None:
        self.sources: list[Source] = []
        self._read: dict[int, Document] = {}

    def view(self, count: int) -> "View":
        """The first `count` texts."""
        near, room = [], dict.fromkeys(Origin, MOST_CHARACTERS_READ)
        for at in range(count - 1, max(-1, count - 1 - MOST_READ), -1):
            source = self.sources[at]
            if len(source.text) <= min(LONGEST_READ, room[source.origin]):
                room[source.origin] -= len(source.text)
                near.append(at)
        if count == len(self.sources):
            self._read = {at: self._read[at] for at in near if at in self._read}
        return View(self, count, near)

    def document(self, at: int) -> Document:
        if at not in self._read:
            source, root = self.sources[at], Record()
            notations.read(Passage(source.text), root)
            self._read[at] = Document(source, root, _setting(source.text))
        return self._read[at]


def _setting(text: str) -> Setting:
    return Setting(decimal_mark(text), scale_of(text))


class View:
    """A shelf as it stood before one answer, with that answer's budgets."""

    def __init__(self, shelf: Shelf, count: int, near: list[int]) -> None:
        self._shelf, self._count, self._near = shelf, count, near
        self.has_far = len(near) < count
        # What has been read round the hits.
        self.stretches: dict[tuple[int, int], Document] = {}
        self._searched = 0
        # Some name had more rows than were read.
        self.crowded = False

    def near(self, *origins: Origin) -> list[Document]:
        """The latest first."""
        sources = self._shelf.sources
        return [self._shelf.document(at) for at in self._near if not origins or sources[at].origin in origins]

    def far(self, *origins: Origin) -> Iterator[Source]:
        near = set(self._near)
        for at in range(self._count - 1, -1, -1) if self.has_far else ():
            if at not in near and (not origins or self._shelf.sources[at].origin in origins):
                yield self._shelf.sources[at]

    def search(self, query: Query, sources: Iterable[Source]) -> list[Match] | None:
        """The value's places in the first of these texts that has it. None if a budget ran out first."""
        wanted: list[Needle] = []
        left = MOST_HITS
        for source in sources:
            wanted = wanted or needles(query)
            found: list[Match] = []
            for stretch in self._around(source, wanted):
                left -= 1
                if stretch is None or left < 0:
                    return found or None
                found += query.matches([stretch])
                if len(found) >= ENOUGH_PLACES:
                    break
            if found:
                return found
        return []

    def read_few(self, source: Source, needle: Needle) -> None:
        """Read the rows that have a name, into `stretches`."""
        self.crowded |= len(list(islice(self._around(source, [needle]), ENOUGH_PLACES + 1))) > ENOUGH_PLACES

    def _around(self, source: Source, wanted: list[Needle]) -> Iterator[Document | None]:
        """The stretch round each hit, but for those that read as an earlier one does. None past a budget."""
        text, shapes, starts = source.text, set(), set()
        for needle in wanted:
            self._searched += len(text)
            if self._searched > MOST_SEARCHED:
                yield None
            for hit in needle.hits(text):
                before, after = text[max(0, hit.start() - 16) : hit.start()], text[hit.end() : hit.end() + 12]
                shape = (
                    before[:-5].translate(_ANY_DIGIT),
                    before[-5:],
                    hit[0],
                    after[:3],
                    after.translate(_ANY_DIGIT),
                )
                if shape in shapes or is_encoded(text[max(0, hit.start() - 40) : hit.end() + 40]):
                    continue
                shapes.add(shape)
                start, end = _stretch(text, *hit.span())
                if start not in starts:
                    starts.add(start)
                    yield self._read(source, start, end)

    def _read(self, source: Source, start: int, end: int) -> Document | None:
        if (source.event, start) not in self.stretches:
            if len(self.stretches) >= MOST_STRETCHES:
                return None
            whole, root = Passage(source.text), Record()
            heading = (0, source.text.find("\n", 0, 2 * _REACH) + 1)
            if not (start and tables.read_row(whole, heading, (start, end), root)):
                notations.read(whole.part(start, end), root)
            setting = _setting(f"{source.text[:_REACH]}\n{source.text[start:end]}")
            self.stretches[source.event, start] = Document(source, root, setting, whole=False)
        return self.stretches[source.event, start]


def _stretch(text: str, start: int, end: int) -> tuple[int, int]:
    """The object that a hit is in, or else its line, or else the words round it."""
    floor, ceiling = max(0, start - _REACH), min(len(text), end + _REACH)
    opening, closing = text.rfind("{", floor, start), text.find("}", end, ceiling)
    if opening > text.rfind("}", floor, start) and closing >= 0:
        return opening, closing + 1
    first, last = text.rfind("\n", floor, start) + 1, text.find("\n", end, ceiling)
    if not first and floor:
        first = cut.end() if (cut := _BOUNDARY.search(text, floor, start - 40)) else floor
    if last < 0:
        last = (
            cut.start() if (cut := _BOUNDARY.search(text, max(end + 40, ceiling - 100), ceiling)) else ceiling
        )
    return first, last
