"""The built-in assessor of sourced claims, on WiCE's claims and on altered sentences of their pages."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ledger.sources.capture_bodies import capture_text
from projections.events.lifecycle import StatementAssessed
from projections.evidence.v1.captures import RecordedCapture
from projections.lifecycle.v1.assessment import assess
from projections.lifecycle.v1.sources import Source

_SENTENCES_A_PAGE = 3
_STATUSES = ("verified", "deviated", "unverified")
_YEAR = r"\b(?:1[5-9]|20)\d\d\b"


def _once(pattern: str, change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: re.sub(pattern, lambda match: change(match[0]), text, count=1)


def _misquoted(text: str) -> str:
    words = re.sub('["“”]', "", text).split()
    words[len(words) // 2] = "supposedly"
    return f'The page says "{" ".join(words)}"'


_CHANGES = {
    "a figure tripled": _once(
        rf"(?<![\w.,:/-])(?!{_YEAR})[1-9]\d+(?![\w:/-]|[.,]\d)", lambda n: str(int(n) * 3)
    ),
    "a year moved by 7": _once(_YEAR, lambda year: str(int(year) + 7)),
    "a negation added": _once(r"\b(?:is|are|was|were) (?!not|no\b)", lambda verb: f"{verb}not "),
    "a quoted word changed": _misquoted,
}


def _cases(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield f"WiCE's claim: {row['label']}", row["claim"]
    sentences = [text for text in row["evidence"] if 10 <= len(text.split()) <= 40 and text.endswith(".")]
    for text in sentences[:_SENTENCES_A_PAGE]:
        yield "Page's sentence: unchanged", text
    for name, change in _CHANGES.items():
        for changed in [new for text in sentences if (new := change(text)) != text][:_SENTENCES_A_PAGE]:
            yield f"Page's sentence: {name}", changed


def report(data: Path) -> None:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in (data / "sources/wice.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        blocks, captured = capture_text("\n\n".join(row["evidence"]))
        source = Source(RecordedCapture(0, "", captured, blocks))
        for kind, statement in _cases(row):
            counts[kind][assess(statement, source, StatementAssessed(claim="")).status] += 1
    print("Sourced claims: the built-in assessor")
    print(f"{'':<42}{'claims':>8}" + "".join(f"{status:>12}" for status in _STATUSES))
    for kind, found in sorted(counts.items()):
        print(f"{kind:<42}{found.total():>8}" + "".join(f"{found[status]:>12}" for status in _STATUSES))
