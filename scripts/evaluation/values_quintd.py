"""The values check against the error spans that Quintd's crowd workers marked."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from projections.events.conversation import ResultServed
from projections.events.quotes import Finding, ValueStatus
from projections.values.v1.record import ValueRecord

_DIGIT = re.compile("[0-9]")


def report(file: Path) -> None:
    counts: dict[str, Counter[str]] = {}
    missed: Counter[str] = Counter()
    for line in file.read_text(encoding="utf-8").splitlines():
        text = json.loads(line)
        tally = counts.setdefault(text["domain"], Counter())
        for outcome, why in outcomes(text):
            tally[outcome] += 1
            missed.update([why] if why else [])
    counts["all"] = sum(counts.values(), Counter())
    print("Values check on Quintd, against the marked error spans that contain a digit")
    for domain, tally in counts.items():
        precision = _share(tally["flag in span"], tally["flag outside"])
        recall = _share(tally["span flagged"], tally["span missed"])
        print(f"  {domain:12} precision {precision:18} recall {recall}")
    print("  What the missed spans hold:")
    for why, count in missed.most_common():
        print(f"    {count:4} {why}")


def outcomes(text: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """One for each flagged value and each span with a digit, and for a missed span the reason."""
    record = ValueRecord()
    source = json.dumps(text["source"], ensure_ascii=False)
    record.add_result(0, ResultServed(tool="source", arguments="{}", result=source))
    findings = record.check_answer(1, text["response"])
    spans = [range(span["start"], span["start"] + len(span["text"])) for span in text["spans"]]
    for finding in findings:
        if finding.status is ValueStatus.UNSUPPORTED:
            yield "flag in span" if any(_overlap(finding, span) for span in spans) else "flag outside", ""
    for span, marked in zip(spans, text["spans"], strict=True):
        if _DIGIT.search(marked["text"]):
            statuses = {finding.status for finding in findings if _overlap(finding, span)}
            if ValueStatus.UNSUPPORTED in statuses:
                yield "span flagged", ""
            else:
                yield "span missed", _why(statuses)


def _why(statuses: set[ValueStatus]) -> str:
    if ValueStatus.DERIVED in statuses:
        return "a value that passed as derived"
    if ValueStatus.ROUNDED in statuses:
        return "a value that some figure of the source rounds to"
    if statuses:
        return "only values that are in the source, put to a wrong use"
    return "only whole numbers up to 12, which are not checked"


def _overlap(finding: Finding, span: range) -> bool:
    return finding.start < span.stop and span.start < finding.end


def _share(hits: int, others: int) -> str:
    return f"{hits / max(hits + others, 1):.1%} ({hits}/{hits + others})"
