"""What release 1.0 is made to write. This package runs under that release's code, and under no other.

Each case is a function that fills one ledger. A case of limits is named for the module whose limits it tries,
and gives inputs on both sides of each.
"""

import json
from pathlib import Path

from ledger import Ledger

from . import (
    conversations,
    entailment,
    public_data,
    sources,
    standing,
    value_budgets,
    value_readings,
    value_sums,
)
from .book import Book

GROUPS = {
    "generated": [conversations],
    "public": [public_data],
    "entailment": [entailment],
    "sources": [sources],
    "standing": [standing],
    "values": [value_readings, value_sums, value_budgets],
}


def write(group, folder, data=None):
    """For each case of the group: FOLDER/CASE/ledger, and expected.json beside it."""
    for module in GROUPS[group]:
        for case in module.CASES:
            home = Path(folder, case.__name__)
            home.mkdir()
            with Ledger.open(home / "ledger", create=True, origin="example.com/first") as log:
                case(book := Book(log, data and Path(data)))
                expected = {"key": str(log.vkey), "size": log.size, "refusals": book.refusals}
            (home / "expected.json").write_text(json.dumps(expected), encoding="utf-8")
