"""Which way a local model points on the WiCE claims that the built-in assessor leaves unverified."""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from ledger import Ledger, LocalModel
from ledger.api.lifecycle.scores import Leaning
from scripts.evaluation import wice
from scripts.evaluation.lifecycle import CHANGES

_FALSIFYING = ("a figure tripled", "a year moved by 7", "a negation added")


def report(data: Path, model: LocalModel) -> None:
    """Nothing was fitted to WiCE, so both of its halves are used."""
    kinds: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch, Ledger.open(f"{scratch}/ledger", create=True) as log:
        page = Path(scratch, "page.txt")
        for row in (*wice.rows(data), *wice.rows(data, held_out=False)):
            cases = {row["claim"]: f"WiCE's claim: {row['label']}"}
            for name in _FALSIFYING if row["label"] == "supported" else ():
                cases.setdefault(CHANGES[name](row["claim"]), f"Supported, with {name}")
            page.write_text("\n\n".join(row["evidence"]), encoding="utf-8")
            claims = log.claims.submit_many([{"claim": each, "url": "https://example.com"} for each in cases])
            kinds |= {claim.id: kind for claim, kind in zip(claims, cases.values(), strict=True)}
            log.claims.verify(*claims, copy=page)
        queue = log.claims.queue()
        queue.score(model)
        assert {claim.status for claim in queue.claims} == {"unverified"}
        counts: defaultdict[str, Counter[Leaning]] = defaultdict(Counter)
        for claim in queue.claims:
            counts[kinds[claim.id]][queue.leaning(claim) or Leaning.UNCLEAR] += 1
    print(f"{model.name} at {model.revision}")
    print(f"{'':<40}{'unverified':>12}" + "".join(f"{each:>14}" for each in Leaning))
    for kind, found in sorted(counts.items()):
        print(f"{kind:<40}{found.total():>12}" + "".join(f"{found[each]:>14}" for each in Leaning))
    order = [kinds[claim.id] for claim in queue.claims]
    for first, prefix in (("not_supported", "WiCE's claim: not"), ("falsified", "Supported, with")):
        print(f"A {first} claim comes before a supported one in {_ahead(order, prefix):.1%} of pairs")


def _ahead(order: list[str], prefix: str) -> float:
    flawed = [at for at, kind in enumerate(order) if kind.startswith(prefix)]
    sound = [at for at, kind in enumerate(order) if kind == "WiCE's claim: supported"]
    return sum(one < other for one in flawed for other in sound) / (len(flawed) * len(sound))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder; docs/accuracy.md lists what it holds")
    parser.add_argument("models", nargs="+", metavar="model", help="a name on the hub, or a folder")
    options = parser.parse_args()
    for name in options.models:
        report(options.data, LocalModel(name))
