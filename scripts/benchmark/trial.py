"""What our trials and the peers' share: the workload, the clock and the way of reporting."""

import json
import resource
import sys
import time
from collections.abc import Callable

Figures = dict[str, float]


def result(n: int) -> str:
    """About 1 KB of JSON, different for each n."""
    rows = [
        {
            "sku": f"A{(n + i) % 9973:04d}",
            "units": (n * 7 + i) % 90 + 13,
            "price": 10.25 + i,
            "note": "in stock",
        }
        for i in range(14)
    ]
    return json.dumps({"total": 5000 + n % 4000, "error_pct": 2.41, "rows": rows})


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def require(condition: object, what: str) -> None:
    if not condition:
        raise SystemExit(f"The trial went wrong: {what}.")


def main(*trials: Callable[..., Figures]) -> None:
    figures = {trial.__name__: trial for trial in trials}[sys.argv[1]](*json.loads(sys.argv[2]))
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(json.dumps(figures | {"megabytes": peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)}))
