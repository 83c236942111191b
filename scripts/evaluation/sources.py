"""`find` and `attest` on WiCE: Wikipedia claims, the pages they cite, and the sentences marked as support."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ledger import Ledger
from ledger.api.run import Run
from scripts.evaluation import wice

_SENTENCES_A_PAGE = 5
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|will|can)\b(?! not|['’])")


@dataclass
class Tally:
    # How many of each label got each status.
    statuses: Counter[tuple[str, str]] = field(default_factory=Counter)
    # For each measure, how many cases there were and how many passed.
    cases: Counter[str] = field(default_factory=Counter)
    passed: Counter[str] = field(default_factory=Counter)

    def count(self, measure: str, passed: bool) -> None:
        self.cases[measure] += 1
        self.passed[measure] += passed


def measure(data: Path, every: int = 1) -> Tally:
    """Each sentence of a page is captured as one paragraph. `every` takes only each n-th claim."""
    rows = wice.rows(data)[::every]
    tally = Tally()
    with TemporaryDirectory() as folder, Ledger.open(Path(folder, "ledger"), create=True) as log:
        for number, row in enumerate(rows):
            run, claim, label = log.run(f"claim {number}"), row["claim"], row["label"]
            page = [" ".join(sentence.split()) for sentence in row["evidence"]]
            source = run.capture(text="\n\n".join(page))
            if label != "not_supported":
                marked = {page[i] for group in row["supporting_sentences"] for i in group}
                matches = run.find(source, claim).matches
                tally.count(f"{label}: a marked sentence among 3", any(m.text in marked for m in matches))
            other = rows[(number + len(rows) // 2) % len(rows)]["claim"]
            tally.count("another page's claim: nothing found", not run.find(source, other).found)
            tally.statuses[label, run.attest(source, claim).status] += 1
            _altered_sentences(run, source.id, page, tally)
    return tally


def _altered_sentences(run: Run, source: str, page: list[str], tally: Tally) -> None:
    sentences = [sentence for sentence in page if 6 <= len(sentence.split()) <= 100]
    for sentence in sentences[:: max(1, len(sentences) // _SENTENCES_A_PAGE)][:_SENTENCES_A_PAGE]:
        tally.count("verbatim sentence: supported", run.attest(source, sentence).status == "supported")
        for change, altered in _alterations(sentence):
            if not any(altered in other for other in page):
                status = run.attest(source, altered).status
                tally.count(f"{change}: not supported", status != "supported")
                tally.count(f"{change}: contradicted", status == "contradicted")


def _alterations(sentence: str) -> Iterator[tuple[str, str]]:
    if re.search("[0-9]", sentence):
        yield "figure changed", re.sub("[0-9]", lambda d: str((int(d[0]) + 3) % 9 + 1), sentence, count=1)
    if _AUXILIARY.search(sentence):
        yield "negation added", _AUXILIARY.sub(r"\g<0> not", sentence, count=1)


def report(data: Path) -> None:
    tally = measure(data)
    print("Sources (WiCE, the held-out half)")
    for name, cases in sorted(tally.cases.items()):
        print(f"  {name:<50}{tally.passed[name]:>4} of {cases:<4} {tally.passed[name] / cases:7.1%}")
    print("  attest on the claims, by WiCE's label:")
    for (label, status), count in sorted(tally.statuses.items()):
        print(f"    {label:<22}{status:<14}{count:>4}")
