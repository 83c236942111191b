"""Reads a declaration into typed values, naming the place of whatever is wrong with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from projections.exactjson import Json, Number, Unreadable, dumps, walk

Word = TypeVar("Word", bound=StrEnum)


@dataclass(frozen=True, slots=True)
class Place:
    """A value and the path to it. A key that is left out reads as null. Each reader raises ValueError."""

    value: Json
    path: str = ""

    @property
    def given(self) -> bool:
        return self.value is not None

    def wrong(self, problem: str) -> ValueError:
        return ValueError(f"{self.path or 'the top level'} {problem}")

    def __getitem__(self, key: str) -> "Place":
        return Place(self._members().get(key), f"{self.path}.{key}" if self.path else key)

    def only(self, *keys: str) -> "Place":
        """An object with no other keys, so that a misspelt rule cannot pass for no rule."""
        for key in self._members():
            if key not in keys:
                raise self.wrong(f"has the unknown key {dumps(key[:80])}. Use {', '.join(keys)}.")
        return self

    def readable(self) -> "Place":
        for steps, node in walk(self.value):
            if isinstance(node, Unreadable):
                inner = Place(node, ".".join(map(str, (self.path, *steps) if self.path else steps)))
                raise inner.wrong("is given twice, is nested too deep or is not a finite number. Mend it.")
        return self

    def members(self) -> list[tuple[str, "Place"]]:
        return [(key, self[key]) for key in self._members()]

    def elements(self) -> list["Place"]:
        if not isinstance(self.value, list | None):
            raise self.wrong("must be a list.")
        return [Place(each, f"{self.path}[{i}]") for i, each in enumerate(self.value or ())]

    def text(self, default: str | None = None) -> str:
        if self.value is None and default is not None:
            return default
        if not isinstance(self.value, str) or not self.value:
            raise self.wrong("must be text that is not empty.")
        return self.value

    def name(self) -> str:
        """Text, or a number standing for it, as ids often do."""
        return self.value.text if isinstance(self.value, Number) else self.text()

    def texts(self) -> tuple[str, ...]:
        """A list of texts, or one for a list of one."""
        places = [self] if isinstance(self.value, str) else self.elements()
        return tuple(dict.fromkeys(place.name() for place in places))

    def flag(self) -> bool:
        if not isinstance(self.value, bool | None):
            raise self.wrong("must be true or false.")
        return bool(self.value)

    def count(self, most: int) -> int:
        if self.value is None:
            return 0
        if not (isinstance(self.value, Number) and self.value.is_integer and 0 <= self.value.value <= most):
            raise self.wrong(f"must be a whole number from 0 to {most}.")
        return int(self.value.value)

    def word(self, words: type[Word], default: Word | None = None) -> Word:
        if self.value is None and default is not None:
            return default
        for word in words:
            if self.value == word:
                return word
        raise self.wrong(f"must be one of {', '.join(words)}.")

    def _members(self) -> Mapping[str, Json]:
        if not isinstance(self.value, dict | None):
            raise self.wrong("must be an object.")
        return self.value or {}
