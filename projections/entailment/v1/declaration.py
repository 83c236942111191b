"""What a tool says of its own result: precision, labels, segments, cases and relations."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import cast

from projections.entailment.v1.paths import Pattern, PatternMap, Steps, parse_pattern
from projections.exactjson import MAX_DEPTH, Json

# Paths with * cannot be found by one look-up, so each adds to the cost of reading a figure.
MAX_WILDCARD_PATHS = 1000

_KEYS = ("precision", "not_composable", "labels", "segments", "cases", "relations")


class Precision(StrEnum):
    EXACT = "exact"
    # Half a unit of the last written place either side. It is what a decimal has when none is declared.
    ROUNDED = "rounded"
    ULP = "ulp"
    UNIT = "unit"


@dataclass(frozen=True, slots=True)
class Declaration:
    precision: PatternMap[Precision] = field(default_factory=PatternMap)
    not_composable: PatternMap[bool] = field(default_factory=PatternMap)
    labels: PatternMap[bool] = field(default_factory=PatternMap)
    segments: dict[str, Steps] = field(default_factory=dict)
    # The lists or objects whose elements are the cases.
    cases: Pattern | None = None
    # By name, the lists whose elements are the pairs.
    relations: dict[str, Pattern] = field(default_factory=dict)


NOTHING_DECLARED = Declaration()


def parse_declaration(value: Json) -> Declaration:
    """Raises ValueError, with a message for whoever wrote it."""
    if not isinstance(value, dict):
        raise ValueError(f"it must be a JSON object, with any of the keys {', '.join(_KEYS)}.")
    for key in value:
        if key not in _KEYS:
            raise ValueError(f"{key[:80]!r} is not one of its keys. Use {', '.join(_KEYS)}.")
    declared = Declaration(cases=_collection(value["cases"], "cases") if "cases" in value else None)
    for path, word in _object(value, "precision", '{"orders[*].total": "exact"}').items():
        if word not in ("exact", "ulp", "unit"):
            raise ValueError(f'the precision of {path[:80]!r} must be given once: "exact", "ulp" or "unit".')
        declared.precision.add(_pattern(path, "precision"), Precision(word))
    for key, patterns in (("not_composable", declared.not_composable), ("labels", declared.labels)):
        listed = value.get(key, [])
        if not isinstance(listed, list):
            raise ValueError(f'"{key}" must be one list of paths, such as ["orders[*].status"].')
        for each in listed:
            patterns.add(_pattern(each, key), True)
    for name, place in _object(value, "segments", '{"eu": "regions.eu"}').items():
        pattern = _pattern(place, "segments")
        if None in pattern:
            raise ValueError(f"the segment {name[:80]!r} must be one subtree. Give its path without *.")
        declared.segments[name] = cast(Steps, pattern)
    for name, place in _object(value, "relations", '{"built_from": "lineage"}').items():
        declared.relations[name] = _collection(place, "relations")
    wildcards = declared.precision.wildcards + declared.not_composable.wildcards + declared.labels.wildcards
    if wildcards + sum(None in pattern for pattern in declared.relations.values()) > MAX_WILDCARD_PATHS:
        raise ValueError(f"it is over the limit of {MAX_WILDCARD_PATHS:,} paths with *. Use broader ones.")
    return declared


def _object(declaration: dict[str, Json], key: str, example: str) -> dict[str, Json]:
    value = declaration.get(key, {})
    if not isinstance(value, dict):
        raise ValueError(f'"{key}" must be one object, such as {example}.')
    return value


def _pattern(path: Json, key: str) -> Pattern:
    pattern = parse_pattern(path) if isinstance(path, str) else None
    if pattern is None or len(pattern) > MAX_DEPTH:
        what = repr(path[:80]) if isinstance(path, str) else "a value"
        raise ValueError(
            f'"{key}" has {what} that is not a path. Write paths as orders[*].total or a["x.y"].'
        )
    return pattern


def _collection(path: Json, key: str) -> Pattern:
    """`orders` and `orders[*]` both mean the elements of `orders`."""
    pattern = _pattern(path, key)
    return pattern[:-1] if pattern[-1:] == (None,) else pattern
