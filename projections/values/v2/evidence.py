"""What a run had been shown before an answer, less all that only repeats the model's own words."""

import re
from functools import cached_property
from typing import NamedTuple

from projections.values.v2 import vocabulary
from projections.values.v2.documents import Document, Origin
from projections.values.v2.figures import Figure
from projections.values.v2.queries import Match, Query
from projections.values.v2.shelves import Shelf, View

_SOURCE_FILE = re.compile(rf'\.(?:{"|".join(vocabulary.SOURCE_FILES.split())})"')


class Support(NamedTuple):
    matches: list[Match]
    # Where a tool or the user did no more than repeat the model.
    echo: Match | None = None
    # A budget ended the search before it had found anything.
    unchecked: bool = False
    # The first answer that had the echoed value, if one had.
    answered: int | None = None


class Evidence:
    def __init__(self, shown: Shelf, own: Shelf, counts: tuple[int, int]) -> None:
        self.view, self._own_shelf, self._own_count = shown.view(counts[0]), own, counts[1]
        # An answer may repeat a value thousands of times, and so may a result.
        self._matches: dict[object, list[Match]] = {}

    @cached_property
    def near(self) -> list[Document]:
        return self.view.near()

    @cached_property
    def _own(self) -> View:
        return self._own_shelf.view(self._own_count)

    def __contains__(self, key: object) -> bool:
        return any(key in document for document in self.near)

    def is_own(self, figure: Figure) -> bool:
        """Whether a figure of a result is the result's own, and no echo of what was passed to a tool."""
        passed = not self._passed.isdisjoint(figure.keys)
        return figure.value.slight or not passed or bool(self.support(Query("", figure.value)).matches)

    @cached_property
    def _passed(self) -> set[str]:
        return {key for each in self._own.near(Origin.PASSED) for key in each.keys}

    def support(self, query: Query, *, everywhere: bool = False) -> Support:
        """Long and old texts are searched only if the rest lack the value, unless `everywhere`."""
        if (sought := query.sought) not in self._matches:
            self._matches[sought] = query.matches(self.near)
        matches = self._matches[sought]
        found = self._vetted(query, matches)
        if not found.matches and (apart := self._vetted(query, query.assembled(self.near)).matches):
            found = Support(matches or apart)
        if not self.view.has_far or query.value.slight or (found.matches and not everywhere):
            return found
        sources = self.view.far()
        while far := self.view.search(query, sources):
            vetted = self._vetted(query, far)
            if vetted.matches:
                # The earlier text may be what the model took the value from.
                return self._vetted(query, query.matches(self.near) + far)
            found = found if found.echo else vetted
        return found._replace(unchecked=far is None and not found.matches)

    def _vetted(self, query: Query, matches: list[Match]) -> Support:
        """A value is evidence from the first place that had it before the model had said it there."""
        if not matches or query.value.slight or not self._own_count:
            return Support(matches)
        sources = [match.spot.document.source for match in matches]
        # A tool never saw the answers, so it can repeat only what was passed to one.
        passed = self._first(query, Origin.PASSED)
        if any(each.origin is Origin.RESULT and (passed is None or each.event < passed) for each in sources):
            return Support(matches)
        answered = self._first(query, Origin.ANSWERED)
        said = [at for at in (passed, answered, self._first(query, Origin.SAID)) if at is not None]
        if any(
            each.origin is not Origin.RESULT and each.event < min(said, default=each.event + 1)
            for each in sources
        ):
            return Support(matches)
        return Support([], matches[0], answered=answered)

    def _first(self, query: Query, origin: Origin) -> int | None:
        """The event in which the model first used the value in this way."""
        matches = query.matches(self._own.near(origin))
        if self._own.has_far:
            matches += self._own.search(query, reversed(list(self._own.far(origin)))) or []
        events = (match.spot.document.source.event for match in matches if match.unrounded is None)
        return min(events, default=None)

    def in_written_code(self, query: Query) -> bool:
        """Whether the value stands in a source file that the model has passed to a tool."""
        files = [each for each in self._own.near(Origin.PASSED) if _SOURCE_FILE.search(each.source.text)]
        return any(each.unrounded is None and each.spot.cell.record.nested for each in query.matches(files))
