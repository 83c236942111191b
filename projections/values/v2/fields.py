"""The columns that the words beside a value name."""

from enum import IntEnum

from projections.values.v2 import vocabulary
from projections.values.v2.mentions import Mention
from projections.values.v2.scene import Scene
from projections.values.v2.words import parts, stands_for


class Named(IntEnum):
    # One word of the field's name is there.
    LOOSELY = 1
    # Its last word is, and no word that would make it another field: "rebate" for `annual_rebate`.
    BY_NOUN = 2
    WHOLLY = 3


class Fields:
    def __init__(self, scene: Scene) -> None:
        self._parts = {column: _parts(cells[0].field) for column, cells in scene.columns.items()}
        # What a field such as `price_per_night` holds, which is no number of nights.
        self._rates = {
            column: named[: named.index("per")]
            for column, cells in scene.columns.items()
            if "per" in (named := parts(cells[0].field))
        }
        self._columns: dict[str, list[str]] = {}
        for column, named in self._parts.items():
            for part in named:
                self._columns.setdefault(part, []).append(column)
        self._meant: dict[str, frozenset[str]] = {}

    def named_by(self, words: tuple[str, ...], *, head_first: bool) -> dict[str, Named]:
        """`head_first` is for the words after a value, of which the last few may be no part of its noun."""
        meant = [self.meant_by(word) for word in words]
        said = frozenset[str]().union(*meant)
        named = {}
        for column in dict.fromkeys(
            c for each in meant for part in sorted(each) for c in self._columns[part]
        ):
            if head_first and column in self._rates and meant[0].isdisjoint(self._rates[column]):
                continue
            own = self._parts[column]
            covers = [not each.isdisjoint(own) for each in meant]
            if not (covers[0] if head_first else covers[-1]):
                named[column] = Named.LOOSELY
            elif said.issuperset(own):
                named[column] = Named.WHOLLY
            else:
                named[column] = (
                    Named.BY_NOUN if own[-1] in said and (head_first or all(covers)) else Named.LOOSELY
                )
        return named

    def mentioned(self, column: str, words: frozenset[str]) -> bool:
        """Whether any of the words is in the name of the field, or of a record that holds it."""
        own = {*self._parts.get(column, ()), *parts(column.rpartition("*")[2])}
        return not own.isdisjoint(words) or any(not own.isdisjoint(self.meant_by(word)) for word in words)

    def is_twin_meant(self, column: str, twin: str, mention: Mention) -> bool:
        """Whether their names differ in one word, and the value has the twin's beside it and not its own."""
        own, other = set(self._parts[column]), set(self._parts.get(twin, ()))
        if len(own) != len(other) or len(own) < 2 or len(own - other) != 1:
            return False
        (mine,), (its,) = own - other, other - own
        if any(stem[:3] == mine[:3] or mine in self.meant_by(stem) for stem in mention.statement.stems):
            return False
        return any(its in self.meant_by(stem) for stem in mention.predicate)

    def meant_by(self, word: str) -> frozenset[str]:
        """The parts of fields' names that a word may stand for."""
        if word not in self._meant:
            same = next((group for group in vocabulary.SYNONYMS if word in group), frozenset())
            self._meant[word] = frozenset(
                part
                for part in self._columns
                if part in same or (part[0] == word[0] and stands_for(part, word))
            )
        return self._meant[word]


def _parts(field: str) -> tuple[str, ...]:
    return tuple(part for part in parts(field) if part not in vocabulary.FUNCTION)
