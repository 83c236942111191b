"""The caveat gate: whether sample results carry the marks that their tool's class needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ledger.explain.reasons import listed
from projections import exactjson
from projections.standing.v1 import Marks, Rulebook, ToolClass, plain

_NEEDS_COVERAGE = (ToolClass.SEARCH, ToolClass.INVENTORY, ToolClass.TRIAGE)
_NEEDS_PROVENANCE = (ToolClass.LOOKUP, ToolClass.SERIES)
_SWEEPING = re.compile(
    r"\b(?:all clear|everything (?:is|was|looks)|no (?:known )?(?:issues|problems|faults|risks?)"
    r"|nothing (?:is )?wrong|(?:complete|full|exhaustive) (?:list|inventory|scan|search)"
    r"|all [a-z]++ (?:are|were) )",
    re.ASCII,
)
_CERTAIN = re.compile(
    r"\b(?:guaranteed|definitely|certainly|proven|100% (?:safe|sure|certain|accurate))\b", re.ASCII
)


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Caveat(StrEnum):
    NO_COVERAGE = "no-coverage"
    NO_PROVENANCE = "no-provenance"
    NO_GRAIN = "no-grain"
    OVERCLAIM = "overclaim"
    NO_CLASS = "no-class"
    NO_SAMPLE = "no-sample"
    TOOL_UNDECLARED = "tool-undeclared"


@dataclass(frozen=True, slots=True)
class Sample:
    # Where it was read from.
    place: str
    tool: str
    result: str
    marks: Marks
    failed: bool = False


@dataclass(frozen=True, slots=True)
class Lint:
    severity: Severity
    code: Caveat
    tool: str
    # The sample's place. None for what is said of the tool as a whole.
    place: str | None
    message: str


def lint(book: Rulebook, samples: Sequence[Sample]) -> Iterator[Lint]:
    """A failed call declares nothing, so it is no sample of its tool."""
    sound = [sample for sample in samples if not sample.failed]
    for sample in sound:
        for code, message in _lacks(book, sample):
            yield Lint(Severity.ERROR, code, sample.tool, sample.place, message)
        for message in _overclaims(book.tool(sample.tool).kind, sample):
            yield Lint(Severity.WARNING, Caveat.OVERCLAIM, sample.tool, sample.place, message)
    sampled = {sample.tool for sample in sound}
    for name, tool in book.tools.items():
        if tool.kind is None:
            yield Lint(Severity.WARNING, Caveat.NO_CLASS, name, None, "It has no class. Give it one.")
        elif name not in sampled and tool.kind in (*_NEEDS_COVERAGE, *_NEEDS_PROVENANCE):
            message = "It has no sample, so nothing shows that it carries its caveats. Add one."
            yield Lint(Severity.ERROR, Caveat.NO_SAMPLE, name, None, message)


def _lacks(book: Rulebook, sample: Sample) -> Iterator[tuple[Caveat, str]]:
    kind, marks = book.tool(sample.tool).kind, sample.marks
    if sample.tool not in book.tools:
        yield Caveat.TOOL_UNDECLARED, "The rules do not declare it. Add it under tools, with its class."
    if kind in _NEEDS_COVERAGE and not marks.coverage:
        yield Caveat.NO_COVERAGE, f"A tool of class {kind} must say what it covered. Add marks.coverage."
    sourced = marks.provenance or (marks.facts and all(fact.provenance for fact in marks.facts))
    if kind in _NEEDS_PROVENANCE and not sourced:
        yield Caveat.NO_PROVENANCE, f"A tool of class {kind} must name its source. Add marks.provenance."
    if kind is ToolClass.SERIES and not marks.grain:
        yield Caveat.NO_GRAIN, "A series must say how far apart its points are. Add marks.period.grain."


def _overclaims(kind: ToolClass | None, sample: Sample) -> Iterator[str]:
    coverage = sample.marks.coverage
    if both := [subject for subject in coverage.checked if subject in coverage.gaps]:
        yield f"It lists {listed(both)} as both checked and not checked. Keep one."
    if sample.marks.absent and not coverage.checked:
        yield "It says that something is absent, but not where it looked. Add marks.coverage.checked."
    texts = (node for _, node in exactjson.walk(exactjson.read(sample.result)) if isinstance(node, str))
    words = plain(" . ".join(texts))
    if (
        (coverage.gaps or not coverage.checked)
        and kind is not ToolClass.ACTION
        and (said := _SWEEPING.search(words))
    ):
        yield f'It says "{said[0].strip()}", which its coverage does not bear out. Say what was checked.'
    if said := _CERTAIN.search(words):
        yield f'It says "{said[0]}", which a model will repeat as certain. State what was observed.'
