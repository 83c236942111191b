"""Reads sample results for the caveat gate."""

from collections.abc import Iterator, Mapping

from ledger.errors import InputError
from ledger.explain.caveats import Sample
from ledger.files import StrPath, name_of, read_text
from ledger.jsonwrite import json_text
from projections import exactjson
from projections.exactjson import Json
from projections.standing.v1 import Place, parse_marks, shown


def read_samples(source: StrPath | Mapping[str, object]) -> Iterator[Sample]:
    """One sample, or a file that has one, a JSON array of them, or one on each line."""
    if isinstance(source, Mapping):
        yield _sample("a sample", exactjson.loads(json_text(source)))
        return
    name, text = name_of(source), read_text(source)
    try:
        value = exactjson.loads(text)
    except exactjson.NotJson as error:
        if error.problem != "Extra data":
            raise InputError(f"{name}, {error}. Give the samples as JSON or JSON Lines.") from None
        yield from _lines(name, text)
        return
    for number, each in enumerate(value if isinstance(value, list) else [value], 1):
        yield _sample(f"{name}, sample {number}", each)


def _lines(name: str, text: str) -> Iterator[Sample]:
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip():
            try:
                yield _sample(f"{name}, line {number}", exactjson.loads(line))
            except exactjson.NotJson as error:
                raise InputError(f"{name}, line {number}: {error.problem}. Give one sample a line.") from None


def _sample(place: str, value: Json) -> Sample:
    if not isinstance(value, dict) or "result" not in value:
        raise InputError(f'{place}: this is not a sample. Give {{"tool": ..., "result": ..., "marks": ...}}.')
    sample = Place(value)
    try:
        marks = parse_marks(value.get("marks"))
    except ValueError as error:
        raise InputError(f"{place}, marks: {error}") from None
    try:
        return Sample(place, sample["tool"].text(), shown(value["result"]), marks, sample["failed"].flag())
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
