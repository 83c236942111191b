"""The built-in assessor of sourced claims, on WiCE's claims and on altered sentences of their pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ledger.sources.capture_bodies import capture_text
from projections.events.lifecycle import ClaimStatus, StatusGiven
from projections.evidence.v1 import RecordedCapture
from projections.lifecycle.v2 import read_source
from projections.lifecycle.v2.assessment import judge
from scripts.evaluation import wice

_UNDECIDED = StatusGiven(rules="lifecycle/2", kind="status", of=0, claim="", status=ClaimStatus.UNVERIFIED)
_SENTENCES_A_PAGE = 3
_STATUSES = ("verified", "deviated", "unverified")
_YEAR = r"\b(?:1[5-9]|20)\d\d\b"


def _once(pattern: str, change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: re.sub(pattern, lambda match: change(match[0]), text, count=1)


def _misquoted(text: str) -> str:
    words = re.sub('["“”]', "", text).split()
    words[len(words) // 2] = "supposedly"
    return f'The page says "{" ".join(words)}"'


CHANGES = {
    "a figure tripled": _once(
        rf"(?<![\w.,:/-])(?!{_YEAR})[1-9]\d+(?![\w:/-]|[.,]\d)", lambda n: str(int(n) * 3)
    ),
    "a year moved by 7": _once(_YEAR, lambda year: str(int(year) + 7)),
    "a negation added": _once(r"\b(?:is|are|was|were) (?!not|no\b)", lambda verb: f"{verb}not "),
    "a quoted word changed": _misquoted,
    "its closing phrase cut off": _once(
        r"(?<=\w) (?:in|at|for|during|after|before|with)(?: \w+){1,5}\.$", lambda _: "."
    ),
}


def _cases(row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield f"WiCE's claim: {row['label']}", row["claim"]
    sentences = [text for text in row["evidence"] if 10 <= len(text.split()) <= 40 and text.endswith(".")]
    for text in sentences:
        yield "Page's sentence: unchanged", text
    for name, change in CHANGES.items():
        for changed in [new for text in sentences if (new := change(text)) != text][:_SENTENCES_A_PAGE]:
            yield f"Page's sentence: {name}", changed


def verdicts(
    data: Path, *, held_out: bool = True, every: int = 1
) -> Iterator[tuple[dict[str, Any], str, str, StatusGiven]]:
    """Each case with its row, its kind and its statement. `every` takes only each n-th page."""
    for row in wice.rows(data, held_out=held_out)[::every]:
        blocks, captured = capture_text("\n\n".join(row["evidence"]))
        source = read_source(RecordedCapture(0, "", captured, blocks))
        for kind, statement in _cases(row):
            yield row, kind, statement, judge(_UNDECIDED, statement, source, None, (), lambda _: None)


def _shows_support(row: dict[str, Any], verdict: StatusGiven) -> bool:
    marked = [row["evidence"][at] for group in row["supporting_sentences"] for at in group]
    return any(passage.text in sentence for passage in verdict.passages for sentence in marked)


def report(data: Path) -> None:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    shown: defaultdict[str, list[bool]] = defaultdict(list)
    for row, kind, statement, verdict in verdicts(data):
        counts[kind][verdict.status] += 1
        if statement == row["claim"] and row["label"] != "not_supported" and verdict.status == "unverified":
            shown[row["label"]].append(_shows_support(row, verdict))
    print("Sourced claims: the built-in assessor (WiCE, the held-out half)")
    print(f"{'':<46}{'claims':>8}" + "".join(f"{status:>12}" for status in _STATUSES))
    for kind, found in sorted(counts.items()):
        print(f"{kind:<46}{found.total():>8}" + "".join(f"{found[status]:>12}" for status in _STATUSES))
    for label, each in sorted(shown.items()):
        print(f"Unverified, {label}: a marked sentence among its passages in {sum(each)} of {len(each)}")
