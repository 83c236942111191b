"""Paths into a result: `a[0].b` and `a.0.b` are the same, `a["x.y"]` quotes a key, and `$` is the root."""

import json
import re
from collections.abc import Iterable
from typing import Generic, TypeAlias, TypeVar, cast

from projections.exactjson import Json

T = TypeVar("T")

# An index is held as its digits, so that a value has one path however it was spelled.
Steps: TypeAlias = tuple[str, ...]
# None stands for `*`: any index or key.
Pattern: TypeAlias = tuple[str | None, ...]

_STEP = re.compile(r'\.([^.\[\]]++)|\[([0-9]++|\*)\]|\[("(?:[^"\\]++|\\.)*+")\]', re.DOTALL)
_PLAIN = re.compile(r"[^.\[\]*$]++(?:\.[^.\[\]*$]++|\[[0-9]++\])*+")
_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")


def parse_pattern(text: str) -> Pattern | None:
    """None if the text is not a path."""
    if text == "$" or text.startswith(("$.", "$[")):
        text = text[1:]
    elif not text.startswith("["):
        text = "." + text
    steps: list[str | None] = []
    at = 0
    while at < len(text):
        step = _STEP.match(text, at)
        if step is None:
            return None
        if step[3] is None:
            name = step[1] or step[2]
            steps.append(None if name == "*" else name)
        else:
            try:
                steps.append(json.loads(step[3], strict=False))
            except ValueError:
                return None
        at = step.end()
    return tuple(steps)


def parse_path(text: str) -> Steps | None:
    """None if the text is not the path of one value."""
    if _PLAIN.fullmatch(text):
        return tuple(text.replace("[", ".").replace("]", "").split("."))
    pattern = parse_pattern(text)
    return None if pattern is None or None in pattern else cast(Steps, pattern)


def descend(node: Json, steps: Steps) -> Json:
    """The value at a path. A missing one is None, which like `null` declares nothing."""
    for step in steps:
        if isinstance(node, dict):
            node = node.get(step)
        elif isinstance(node, list) and _INDEX.fullmatch(step) and int(step) < len(node):
            node = node[int(step)]
        else:
            return None
    return node


def members(node: Json) -> Iterable[tuple[str, Json]]:
    if isinstance(node, list):
        return ((str(index), element) for index, element in enumerate(node))
    return node.items() if isinstance(node, dict) else ()


def expand(document: Json, pattern: Pattern) -> list[tuple[Steps, Json]]:
    """All that a pattern names, in written order. Where a branch lacks the path, its value is None."""
    found: list[tuple[Steps, Json]] = [((), document)]
    for step in pattern:
        deeper: list[tuple[Steps, Json]] = []
        for steps, node in found:
            if not isinstance(node, dict | list):
                deeper.append((steps, None))
            elif step is None:
                deeper.extend(((*steps, key), member) for key, member in members(node))
            else:
                deeper.append(((*steps, step), descend(node, (step,))))
        found = deeper
    return found


class PatternMap(Generic[T]):
    """Values filed under patterns. Of several that match, the one that names a step soonest wins."""

    __slots__ = ("_next", "_value", "wildcards")

    def __init__(self) -> None:
        self._next: dict[str | None, PatternMap[T]] = {}
        self._value: T | None = None
        # How many of the patterns added have a *.
        self.wildcards = 0

    def add(self, pattern: Pattern, value: T) -> None:
        self.wildcards += None in pattern
        node = self
        for step in pattern:
            node = node._next.setdefault(step, PatternMap())
        node._value = value

    def get(self, steps: Steps) -> T | None:
        if not self._next:
            return None if steps else self._value
        nodes = [self]
        for step in steps:
            nodes = [node._next[key] for node in nodes for key in (step, None) if key in node._next]
        return next((node._value for node in nodes if node._value is not None), None)
